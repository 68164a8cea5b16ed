"""The Python judge: runs one test after another, each against a solver of its own."""

import ast
import builtins
import contextlib
import io
import json
import math
import reprlib
import sys
from collections import deque
from collections.abc import Sequence
from copy import copy
from functools import lru_cache
from importlib import import_module
from types import CodeType
from typing import Any

from .bridge import MODULE, Channel, Peer, Remote
from .forecast import MAX_BYTES, Rehearsal

_TEST_FILE = "<test>"
# A stranger's object must not answer `startswith` or `issubset` for itself.
_DATA_METHODS = frozenset(name for kind in (str, list, dict, set, float) for name in dir(kind))
_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = _SHORT.maxlong = 200
_SHORT.maxlist = _SHORT.maxtuple = _SHORT.maxdict = _SHORT.maxset = 20
_SHORT.maxlevel = 3


class _Names(dict[str, Any]):
    """The test's globals. The solver is asked only for names that nothing else provides."""

    peer: Peer

    def __missing__(self, name: str) -> Any:
        if name.startswith("__") or hasattr(builtins, name):
            raise KeyError(name)
        if name in sys.stdlib_module_names:
            return import_module(name)
        return self.peer.ask("fetch", name, (), {})


class _Judge(Peer):
    def __init__(self, channel: Channel, order: dict[str, Any]) -> None:
        names = _Names(__name__=MODULE)
        names.peer = self
        super().__init__(channel, names, order["classes"])
        self.withheld = _DATA_METHODS.difference(order["members"])
        self.keeps_arguments = order["keep_arguments"]
        self.asked = self.mutated = self.garbled = self.mispredicted = False
        self.sent: list[bytes] = []
        self.room, self.borrowed = MAX_BYTES, False
        self.foreseen: deque[bytes] = deque()
        self.unsent, self.replies = b"", io.BytesIO()
        self.last: Any = None

    def ask(self, operation: str, target: int | str, arguments: Any, keywords: Any) -> Any:
        self.asked = True
        self.borrowed |= isinstance(target, int)
        self.last = super().ask(operation, target, arguments, keywords)
        return self.last

    def perform(self, operation: str, target: int | str, arguments: Any, keywords: Any) -> Any:
        """The solver may use what the test handed it, and may not look behind it."""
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

    def send_ahead(self, requests: Sequence[bytes]) -> None:
        self.foreseen.extend(requests)
        self.unsent = b"".join(map(_framed, requests))

    def send(self, frame: bytes) -> None:
        self.room -= len(frame) + 4
        if self.room >= 0:
            self.sent.append(frame)
        if not (self.foreseen or self.mispredicted):
            self.unsent += _framed(frame)
        elif self.mispredicted or self.foreseen.popleft() != frame:
            self.mispredicted = True
            raise SystemExit

    def receive(self) -> Any:
        if not (size := self.replies.read(4)):
            self.channel.send(b">" + (len(self.foreseen) + 1).to_bytes(4) + self.unsent)
            self.unsent, self.replies = b"", io.BytesIO(self.channel.receive())
            size = self.replies.read(4)
        try:
            kind, first, second = self.loads(self.replies.read(int.from_bytes(size)))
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


def _framed(frame: bytes) -> bytes:
    return len(frame).to_bytes(4) + frame


@lru_cache(maxsize=2048)
def _forecast(channel: Channel, prelude: str, test: str, name: str, *classes: str) -> list[bytes]:
    rehearsal = Rehearsal(channel, {"__name__": MODULE}, classes)
    with contextlib.suppress(BaseException):
        _load_prompt(rehearsal, prelude, name)
        _run_test(rehearsal, test, name)
    return rehearsal.requests


def _load_prompt(peer: Peer, prelude: str, name: str) -> Remote:
    exec(_compiled(prelude, "<prompt>"), peer.names)
    peer.names.pop("check", None)
    candidate = peer.names[name] = Remote(peer, name, name)
    return candidate


def _run_test(peer: Peer, test: str, name: str) -> None:
    candidate = peer.names[name]
    if "random" in test:
        import_module("random").seed(0)
    exec(_compiled(test, _TEST_FILE), peer.names)
    if peer.names.get("check", candidate) is not candidate:
        peer.names["check"](candidate)


@lru_cache(maxsize=2048)
def _compiled(source: str, name: str) -> CodeType:
    return compile(source, name, "exec", dont_inherit=True)


def _judge(peer: _Judge, order: dict[str, Any]) -> dict[str, Any]:
    prelude, test, name = order["prelude"], order["test"], order["name"]
    try:
        candidate = _load_prompt(peer, prelude, name)
        _compiled(test, _TEST_FILE)
    except Exception as error:
        return {"reason": "unusable", "detail": _describe(error)}
    if not test:
        return {"trials": [_try_pair(peer, candidate, *pair) for pair in order["pairs"]]}
    # On made-up answers, a `while` loop might never end.
    is_foreseeable = order["predict"] and "while" not in test
    forecast = (
        _forecast(peer.channel, prelude, test, name, *order["classes"]) if is_foreseeable else []
    )
    peer.send_ahead(forecast)
    try:
        _run_test(peer, test, name)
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
    if not (peer.lent or peer.borrowed or peer.mispredicted or peer.mutated) and peer.room >= 0:
        forecast[:] = peer.sent  # A run that passed knows the calls better than a rehearsal.
    return {"reason": "passed"} | ({"mutated": True} if peer.mutated else {})


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")[:300]


def _failure(error: BaseException, test: str, last: Any) -> str:
    line, traceback = "", error.__traceback__
    while traceback:
        if traceback.tb_frame.f_code.co_filename == _TEST_FILE:
            line = test.split("\n")[traceback.tb_lineno - 1].strip()
        traceback = traceback.tb_next
    cause = "" if isinstance(error, AssertionError) else f" ({_describe(error)})"
    return f"got {_SHORT.repr(last)} at `{line:.200}`{cause}"


def _try_pair(peer: _Judge, candidate: Remote, given: str, wanted: str) -> tuple[str, str]:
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
    while True:
        order = json.loads(channel.receive())
        peer = _Judge(channel, order)
        verdict = _judge(peer, order)
        verdict |= {"mispredicted": peer.mispredicted, "settled": peer.asked and not peer.lent}
        channel.send(b"=" + json.dumps(verdict).encode())
