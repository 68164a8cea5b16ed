"""The Python tester: runs one test, and calls the candidate across the bridge."""

import ast
import builtins
import contextlib
import json
import marshal
import math
import os
import reprlib
import sys
from collections.abc import Sequence
from copy import copy
from importlib import import_module
from typing import Any

from .bridge import MODULE, Channel, Peer, Remote

TEST_FILE, PROMPT_FILE = "<test>", "<prompt>"
# The candidate's object must not answer `startswith` or `issubset` for itself.
_DATA_METHODS = frozenset(name for kind in (str, list, dict, set, float) for name in dir(kind))
_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = _SHORT.maxlong = 200
_SHORT.maxlist = _SHORT.maxtuple = _SHORT.maxdict = _SHORT.maxset = 20
_SHORT.maxlevel = 3


class _Names(dict[str, Any]):
    """The test's globals. The candidate is asked only for names that nothing else provides."""

    peer: Peer

    def __missing__(self, name: str) -> Any:
        if name.startswith("__") or hasattr(builtins, name):
            raise KeyError(name)
        if name in sys.stdlib_module_names:
            return import_module(name)
        return self.peer.ask("fetch", name, (), {})


class _Tester(Peer):
    def __init__(self, channel: Channel, order: dict[str, Any]) -> None:
        names = _Names(__name__=MODULE)
        names.peer = self
        super().__init__(channel, names, order["classes"])
        self.withheld = _DATA_METHODS.difference(order["members"])
        self.keeps_arguments = order["keep_arguments"]
        self.asked = self.mutated = self.garbled = False
        self.last: Any = None

    def ask(self, operation: str, target: int | str, arguments: Any, keywords: Any) -> Any:
        self.asked = True
        self.last = super().ask(operation, target, arguments, keywords)
        return self.last

    def perform(self, operation: str, target: int | str, arguments: Any, keywords: Any) -> Any:
        """The candidate may use what the test handed it, and may not look behind it."""
        if not isinstance(target, int):
            raise NameError(target)
        if operation == "getattr":
            is_open = type(self.lent[target]).__module__ in (MODULE, "_io", "re")
            if not is_open or type(arguments[0]) is not str or arguments[0].startswith("_"):
                raise AttributeError(arguments[0])
        return super().perform(operation, target, arguments, keywords)

    def adopt(self, packed: bytes, shared: list[Any]) -> Any:
        self.mutated = True
        return super().adopt(packed, [*map(copy, shared)] if self.keeps_arguments else shared)

    def send(self, frame: bytes) -> None:
        super().send(b">" + frame)

    def receive(self) -> Any:
        try:
            kind, first, second = super().receive()
        except Exception:
            self.garbled = True
            raise
        return kind, first, second

    def loads(self, frame: bytes, shared: Sequence[Any] = ()) -> Any:
        try:
            return super().loads(frame, shared)
        except Exception:
            self.garbled = True  # Remembered, in case the test swallows the exception.
            raise


def _run_test(peer: Peer, order: dict[str, Any], candidate: Remote) -> None:
    if "random" in order["test"]:
        import_module("random").seed(0)
    exec(order["test_code"], peer.names)
    if peer.names.get("check", candidate) is not candidate:
        peer.names["check"](candidate)


def _verdict(peer: _Tester, order: dict[str, Any]) -> dict[str, Any]:
    test, name = order["test"], order["name"]
    try:
        exec(order["prelude"], peer.names)
    except Exception as error:
        return {"reason": "unusable", "detail": _describe(error)}
    peer.names.pop("check", None)
    candidate = peer.names[name] = Remote(peer, name, name)
    if not test:
        return {"trials": [_try_pair(peer, candidate, *pair) for pair in order["pairs"]]}
    if isinstance(order["test_code"], str):
        return {"reason": "unusable", "detail": f"SyntaxError: {order['test_code']}"}
    try:
        _run_test(peer, order, candidate)
    except BaseException as error:
        if not peer.asked:
            return {"reason": "unusable", "detail": _describe(error)}
        if hasattr(error, "raised_remotely"):
            return {"reason": "exception", "detail": _describe(error)}
        return {"reason": "wrong answer", "detail": _failure(error, test, peer.last)}
    if peer.garbled:
        return {"reason": "wrong answer", "detail": "its answer could not be read"}
    if not peer.asked:
        return {"reason": "unusable", "detail": f"it never calls {name}"}
    return {"reason": "passed"} | ({"mutated": True} if peer.mutated else {})


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")[:300]


def _failure(error: BaseException, test: str, last: Any) -> str:
    line, traceback = "", error.__traceback__
    while traceback:
        if traceback.tb_frame.f_code.co_filename == TEST_FILE:
            line = test.split("\n")[traceback.tb_lineno - 1].strip()
        traceback = traceback.tb_next
    cause = "" if isinstance(error, AssertionError) else f" ({_describe(error)})"
    return f"got {_SHORT.repr(last)} at `{line:.200}`{cause}"


def _try_pair(peer: _Tester, candidate: Remote, given: str, wanted: str) -> tuple[str, str]:
    try:
        arguments = eval(given.strip() or "()", peer.names)
        got = candidate(*arguments) if isinstance(arguments, tuple) else candidate(arguments)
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
    channel = Channel(show_prints=False)
    sys.stderr = sys.stdout
    sys.set_int_max_str_digits(0)
    sys.setrecursionlimit(5000)
    order = marshal.loads(channel.receive())
    channel.send(b"=" + json.dumps(_verdict(_Tester(channel, order), order)).encode())
    os._exit(0)
