"""The Python tester: runs one test, against a program across the bridge or in this process."""

import ast
import contextlib
import json
import marshal
import math
import os
import reprlib
import sys
from importlib import import_module
from types import FrameType
from typing import Any

from .bridge import Candidate, serve
from .channel import MODULE, Channel, load_program
from .plus import MismatchError, compare

TEST_FILE, PROMPT_FILE = "<test>", "<prompt>"
_PROGRAM_FILE = f"{MODULE}.py"
_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = _SHORT.maxlong = 200
_SHORT.maxlist = _SHORT.maxtuple = _SHORT.maxdict = _SHORT.maxset = 20
_SHORT.maxlevel = 3


class _LocalProgram:
    """A program in this process. It has the attributes of the bridge's `Candidate`."""

    mutated = garbled = asked = False
    last = ()

    def __init__(self, order: dict[str, Any]) -> None:
        self.names = load_program(order["program"])
        sys.settrace(self._notice_call)

    def _notice_call(self, frame: FrameType, *_: object) -> None:
        """A test that never calls the program would pass anything."""
        if frame.f_code.co_filename == _PROGRAM_FILE:
            self.asked = True
            sys.settrace(None)


def _verdict(channel: Channel, order: dict[str, Any]) -> dict[str, Any]:
    name = order["name"]
    try:
        program = _LocalProgram(order) if "program" in order else Candidate(channel, order)
    except Exception as error:
        return {"reason": "unusable", "detail": _describe(error)}
    if name not in program.names:
        return {"reason": "exception", "detail": f"NameError: name {name!r} is not defined"}
    if order["pairs"] is not None:
        return {"trials": [_try_pair(program.names, name, *pair) for pair in order["pairs"]]}
    try:
        _run_test(program, order, channel)
    except BaseException as error:
        return _failure(error, program, order["test"])
    if program.garbled:
        return {"reason": "wrong answer", "detail": "its answer could not be read"}
    if not program.asked:
        return {"reason": "unusable", "detail": f"it never calls {name}"}
    return {"reason": "passed", "mutated": program.mutated}


def _run_test(program: Candidate | _LocalProgram, order: dict[str, Any], channel: Channel) -> None:
    names, name = program.names, order["name"]
    candidate, check = names[name], names.get("check")
    if "random" in order["test"]:
        import_module("random").seed(0)
    if order["plus"]:
        own = {"__name__": "reference"}
        exec(order["test_code"], own)
        compare(
            order["task_id"],
            order["plus"],
            own[name],
            candidate,
            lambda seconds: channel.send(b"~%f" % seconds),
        )
        return
    exec(order["test_code"], names)
    if names.get("check") is not check and not (program.asked and order["calls_check"]):
        names["check"](candidate)


def _failure(error: BaseException, program: Candidate | _LocalProgram, test: str) -> dict[str, Any]:
    lines, traceback = {}, error.__traceback__
    while traceback:
        lines[traceback.tb_frame.f_code.co_filename] = traceback.tb_lineno
        traceback = traceback.tb_next
    if not program.asked:
        return {"reason": "unusable", "detail": _describe(error)}
    if _PROGRAM_FILE in lines and not isinstance(error, Exception):
        raise error  # It exits, as it would in a process of its own.
    if _PROGRAM_FILE in lines or hasattr(error, "raised_remotely"):
        return {"reason": "exception", "detail": _describe(error)}
    if isinstance(error, MismatchError):
        place, given, got, wanted = error.args[0], *map(_SHORT.repr, error.args[1:])
        detail = f"got {got:.200}, expected {wanted:.200} for {place}, {given:.200}"
        return {"reason": "wrong answer", "detail": detail}
    parts = [f"got {_SHORT.repr(value):.200}" for value in program.last]
    if TEST_FILE in lines:
        line = test.split("\n")[lines[TEST_FILE] - 1].strip()
        parts.append(f"at `{line:.200}`")
    if not isinstance(error, AssertionError):
        parts.append(f"({_describe(error)})")
    return {"reason": "wrong answer", "detail": " ".join(parts)}


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")[:300]


def _try_pair(names: dict[str, Any], name: str, given: str, wanted: str) -> tuple[str, str]:
    try:
        arguments = eval(given.strip() or "()", names)
        got = names[name](*arguments) if isinstance(arguments, tuple) else names[name](arguments)
    except Exception as error:
        return "exception", _describe(error)
    # Outputs are often written with `str`, which drops a text's quotes.
    right = isinstance(got, str) and got == wanted
    with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, OverflowError):
        right = right or _close(got, ast.literal_eval(wanted))
    return "passed" if right else "wrong answer", _SHORT.repr(got)


def _close(got: Any, wanted: Any) -> bool:
    if isinstance(wanted, float) and isinstance(got, int | float):
        return math.isclose(got, wanted, rel_tol=1e-6, abs_tol=1e-6)
    if isinstance(wanted, list | tuple) and isinstance(got, type(wanted)):
        return len(got) == len(wanted) and all(map(_close, got, wanted))
    return bool(got == wanted)


def main() -> None:
    channel = Channel()
    if "candidate" in sys.argv:
        serve(channel)
    verdict = _verdict(channel, marshal.loads(channel.receive()))
    channel.send(b"=" + json.dumps(verdict).encode())
    os._exit(0)
