"""Run a script in this interpreter, so that it cannot be told from `python SCRIPT`."""

import atexit
import builtins
import contextlib
import gc
import marshal
import mmap
import os
import site
import sys
from _frozen_importlib_external import SourceFileLoader
from _io import _IOBase

from . import AT_START

RESERVE_BYTES = 16 << 20
_Module = type(sys)
_PYC_HEADER_BYTES = 16
_preloaded: set[str] = set()


def tidy_interpreter() -> None:
    """Undo what starting with `-S` and importing this package did. Call it after preloading."""
    site.setquit()
    site.setcopyright()
    site.sethelper()
    sys.path[:] = [entry for entry in sys.path[:-1] if entry]
    for name in [name for name in sys.modules if name.partition(".")[0] == "inside"]:
        del sys.modules[name]
    for name in ("LD_LIBRARY_PATH", "MALLOC_ARENA_MAX"):
        os.environ.pop(name, None)
    _preloaded.update(sys.modules.keys() - AT_START)


def run_script(arguments: list[str], modules: list[str], import_paths: list[bytes]) -> int:
    """Run `arguments[0]` and return its exit code. `modules` are those that its folder offers."""
    if not _preloaded.isdisjoint(modules):
        # All of them go, since one of them may have imported the module that is now shadowed.
        for name in _preloaded:
            sys.modules.pop(name, None)
    path = os.path.abspath(arguments[0])
    sys.argv = arguments
    sys.path[:] = [os.path.dirname(path), *sys.path, *map(os.fsdecode, import_paths)]
    known = len(sys.modules)
    code = _execute(path)
    _shut_down(known)
    return code


def _execute(path: str) -> int:
    main = sys.modules["__main__"] = _Module("__main__")
    loader = SourceFileLoader("__main__", path)
    vars(main).update(__file__=path, __cached__=None, __builtins__=builtins, __loader__=loader)
    try:
        with open(path, "rb", buffering=0) as stream:
            source = stream.read()
    except OSError as error:
        print(f"python: can't open file {path!r}: {error.strerror}", file=sys.stderr)
        return 2
    reserve = mmap.mmap(-1, RESERVE_BYTES)
    sys.setrecursionlimit(sys.getrecursionlimit() + _depth())
    try:
        if path.endswith(".pyc"):
            exec(marshal.loads(source[_PYC_HEADER_BYTES:]), vars(main))
        else:
            exec(compile(source, path, "exec", dont_inherit=True), vars(main))
    except SystemExit as request:
        return _exit_code(request.code)
    except BaseException as error:
        # Printing a traceback takes memory, even when a lack of it is what ended the script.
        reserve.close()
        failure = error
    else:
        return 0
    return _report(failure)


def _depth() -> int:
    """How much of the recursion limit is used up before the script's first line."""
    depth, frame = int(sys.version_info < (3, 12)), sys._getframe().f_back
    while frame:
        depth, frame = depth + 1, frame.f_back
    return depth


def _exit_code(code: object) -> int:
    if code is None or isinstance(code, int):
        return (code or 0) & 0xFF
    with contextlib.suppress(Exception):
        print(code, file=sys.stderr)
    return 1


def _report(error: BaseException) -> int:
    traceback = error.__traceback__ and error.__traceback__.tb_next
    error.__traceback__ = traceback
    try:
        sys.excepthook(type(error), error, traceback)
    except SystemExit as request:
        return _exit_code(request.code)
    except BaseException:
        sys.__excepthook__(type(error), error, traceback)
    return 1


def _shut_down(known_modules: int) -> None:
    """The parts of Python's own shutdown that a script can notice, at a fraction of its cost."""
    with contextlib.suppress(BaseException):
        if threading := sys.modules.get("threading"):
            threading._shutdown()
    with contextlib.suppress(BaseException):
        atexit._run_exitfuncs()
    with contextlib.suppress(BaseException):
        if _flush_files():
            for name in ["__main__", *list(sys.modules)[known_modules:]]:
                sys.modules.pop(name, None)
            gc.collect()
            _flush_files()
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(BaseException):
            stream.flush()


def _flush_files() -> bool:
    """Flush the files left open, and say whether any object has more to do when it is freed."""
    objects = gc.get_objects()
    finalized = {kind for kind in set(map(type, objects)) if hasattr(kind, "__del__")}
    unfinished = False
    for thing in [thing for thing in objects if type(thing) in finalized] if finalized else ():
        with contextlib.suppress(Exception):
            if not isinstance(thing, _IOBase):
                unfinished = True
            elif not thing.closed:
                unfinished = True
                if type(thing).__module__ == "_io":
                    thing.flush()
    return unfinished
