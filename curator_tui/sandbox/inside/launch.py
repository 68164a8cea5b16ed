"""Start a run in this process: set its limits, then run its script or execute its program.

A script behaves as it would under `python SCRIPT`, although this interpreter is already running.
"""

import _thread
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
from collections.abc import Callable

from . import AT_START

if sys.platform != "win32":
    import _signal  # type: ignore[import-not-found]
    import resource

CANNOT_START = "The sandbox could not start the program: "
SHELL_REFUSED = b".shell-refused"
"""Left in a confined run's home by `os.system`, which otherwise fails without a word."""
NEW_SESSION = "--new-session"
"""Has `main` leave its terminal and process group before the run begins."""
RESERVE_BYTES = 16 << 20
"""Memory that is set aside while a script runs, and freed to print its traceback."""
CPU_COUNT = 4
"""What `os.cpu_count()` says, so that a pool of workers has one size on every machine."""

_THREAD_STACK_BYTES = 2 << 20
_PYC_HEADER_BYTES = 16
_preloaded: set[str] = set()
_preloaded_script: dict[str, Callable[[], object]] = {}


def main() -> None:
    """The way in for an interpreter that was started for this one run."""
    if sys.platform != "win32" and NEW_SESSION in sys.argv:
        os.setsid()
    tidy_interpreter()
    os._exit(launch(bytes.fromhex(sys.argv[-1])))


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
    os.cpu_count = lambda: CPU_COUNT
    _thread.stack_size(_THREAD_STACK_BYTES)  # Stacks count against the limit on memory.
    _preloaded.update(sys.modules.keys() - AT_START - {"_multiprocessing"})


def preload_script(path: str) -> None:
    """Import the script of `Job.preload`. Every run of this interpreter then calls its `main`."""
    with open(path, "rb") as stream:
        exec(marshal.loads(stream.read()[_PYC_HEADER_BYTES:]), _preloaded_script)


def launch(request: bytes) -> int:
    """Carry out what `interpreter.request` wrote, and return the exit code."""
    arguments, is_python, environment, limits, shadowed, import_paths = marshal.loads(request)
    if sys.platform != "win32":
        for name, limit in limits:
            with contextlib.suppress(ValueError, OSError):  # The user's own limit is lower.
                resource.setrlimit(getattr(resource, name), (limit, limit))
    arguments = list(map(os.fsdecode, arguments))
    environment = {os.fsdecode(name): os.fsdecode(value) for name, value in environment}
    if not is_python:
        return _execute_program(arguments, environment)
    os.environ.update(environment)
    if not _preloaded.isdisjoint(shadowed):
        # All of them go, since one of them may have imported the module that is now shadowed.
        for name in _preloaded:
            sys.modules.pop(name, None)
    own = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    installed = [path for path in map(os.fsdecode, import_paths) if path not in sys.path]
    sys.path[:] = [*map(os.path.abspath, own), *sys.path, *installed]
    if "CURATOR_ACTIVITY_LOG" in environment:
        __import__("curator_audit")
    known = len(sys.modules)
    code = _run_main(arguments)
    _shut_down(known)
    return code


def _execute_program(arguments: list[str], environment: dict[str, str]) -> int:
    try:
        if sys.platform == "win32":
            import subprocess

            return subprocess.call(arguments)
        for ignored in (_signal.SIGPIPE, _signal.SIGXFSZ):
            _signal.signal(ignored, _signal.SIG_DFL)
        os.execve(arguments[0], arguments, environment)
    except OSError as error:
        print(f"{CANNOT_START}{error}", file=sys.stderr)
        return 127


def _run_main(arguments: list[str]) -> int:
    """Do what Python does with these arguments, and return the exit code."""
    main = sys.modules["__main__"] = type(sys)("__main__")
    names = vars(main)
    names["__builtins__"] = builtins
    first = arguments[0]
    if first in ("-m", "-c") and len(arguments) > 1:
        sys.argv = [first, *arguments[2:]]
        sys.path.insert(0, os.getcwd() if first == "-m" else "")
        if first == "-c":
            return _guarded(lambda: exec(compile(arguments[1], "<string>", "exec"), names))
        import runpy

        return _guarded(lambda: runpy._run_module_as_main(arguments[1]))  # type: ignore[attr-defined]
    path = os.path.abspath(first)
    sys.argv = arguments
    sys.path.insert(0, os.path.dirname(path))
    if _preloaded_script:
        return _guarded(_preloaded_script["main"])
    names.update(__file__=path, __cached__=None, __loader__=SourceFileLoader("__main__", path))
    try:
        with open(path, "rb", buffering=0) as stream:
            source = stream.read()
    except OSError as error:
        print(f"python: can't open file {path!r}: {error.strerror}", file=sys.stderr)
        return 2
    if path.endswith(".pyc"):
        return _guarded(lambda: exec(marshal.loads(source[_PYC_HEADER_BYTES:]), names))
    return _guarded(lambda: exec(compile(source, path, "exec"), names))


def _guarded(run: Callable[[], object]) -> int:
    reserve = mmap.mmap(-1, RESERVE_BYTES)
    sys.setrecursionlimit(sys.getrecursionlimit() + _depth() + 1)
    try:
        run()
    except SystemExit as request:
        return _exit_code(request.code)
    except BaseException as error:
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
    traceback = error.__traceback__
    while traceback and traceback.tb_frame.f_code.co_filename == __file__:
        traceback = traceback.tb_next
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
