"""Calls between two Python processes. Data is copied; anything else stays behind as a `Remote`.

No code crosses, and no comparison is ever left to the other side. A problem that needs more than
this, such as a DataFrame, is graded in one process instead.
"""

import builtins
import collections
import io
import marshal
import operator
import pickle
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from copy import copy
from importlib import import_module
from typing import Any, NoReturn

from .channel import MODULE, Channel, load_program, show_traceback

# Values that are rebuilt by calling their class, and the arguments for that.
_PARTS: dict[str, Callable[[Any], tuple[Any, ...]]] = {
    "builtins.int": lambda value: (int.__int__(value),),
    "builtins.float": lambda value: (float.__float__(value),),
    "builtins.str": lambda value: (str.__str__(value),),
    "builtins.complex": lambda value: (value.real, value.imag),
    "builtins.range": lambda value: (value.start, value.stop, value.step),
    "builtins.slice": lambda value: (value.start, value.stop, value.step),
    **{f"builtins.{name}": lambda value: (list(value),) for name in ("list", "tuple", "bytes")},
    **{f"builtins.{name}": lambda value: (list(value),) for name in ("set", "frozenset")},
    "builtins.dict": lambda value: (list(value.items()),),
    "collections.Counter": lambda value: (dict(value),),
    "collections.OrderedDict": lambda value: (list(value.items()),),
    "collections.defaultdict": lambda value: (value.default_factory, dict(value)),
    "collections.deque": lambda value: (list(value), value.maxlen),
    "collections.UserList": lambda value: (value.data,),
    "collections.UserString": lambda value: (value.data,),
    "array.array": lambda value: (value.typecode, value.tolist()),
    "decimal.Decimal": lambda value: (str(value),),
    "fractions.Fraction": lambda value: (value.numerator, value.denominator),
    "datetime.timedelta": lambda value: (value.days, value.seconds, value.microseconds),
}
_PICKLE_DEPTH = 10_000
"""A linked list takes several levels of recursion for each node."""
_DATES = ("datetime.datetime", "datetime.date", "datetime.time")
_VIEWS = ("builtins.dict_keys", "builtins.dict_values", "builtins.dict_items")
_TYPES = (bool, int, float, complex, str, bytes, list, tuple, set, frozenset, dict)
_MUTABLE = (list, dict, set, bytearray, collections.deque)
_SCALARS = frozenset((bool, int, float, str, bytes, type(None)))
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "call": operator.call,
    "getitem": operator.getitem,
    "setitem": operator.setitem,
    **{each.__name__: each for each in (getattr, iter, next, len, bool, str)},
}
# The candidate's object must not answer `startswith` or `issubset` for itself.
_DATA_TYPES = (str, list, dict, set, float)
# A pickle calls by name. This stands for `Peer.rebuild`, and no other name is ever looked up.
_REBUILD = id


class Remote:
    """An object in the other process. It equals only itself, and has no order or arithmetic."""

    def __init__(self, peer: "Peer", reference: int | str, label: str) -> None:
        self._peer, self._reference, self.__name__ = peer, reference, label

    def __repr__(self) -> str:
        return f"<{self.__name__} object>"

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self._peer.ask("call", self._reference, arguments, keywords)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or self._peer.withholds(name):
            raise AttributeError(f"{self.__name__!r} object has no attribute {name!r}")
        return self._peer.ask("getattr", self._reference, (name,), {})


def _forward(operation: str) -> Callable[..., Any]:
    return lambda self, *arguments: self._peer.ask(operation, self._reference, arguments, {})


for _name in _OPERATIONS.keys() - {"call", "getattr"}:
    setattr(Remote, f"__{_name}__", _forward(_name))


class _Writer(pickle.Pickler):
    reducer_override: Callable[[Any], Any]


class _SharingWriter(_Writer):
    """Sends the objects that both sides hold by their place in the list of those."""

    places: dict[int, int]

    def persistent_id(self, value: Any) -> int | None:
        return self.places.get(id(value))


class _Reader(pickle.Unpickler):
    rebuild: Callable[..., Any]
    shared: Sequence[Any]

    def find_class(self, module: str, name: str) -> Any:
        return self.rebuild

    def persistent_load(self, place: int) -> Any:
        return self.shared[place]


class Peer:
    """One end of the bridge. `classes` are the prompt's, of which each end has its own copy."""

    def __init__(self, channel: Channel, names: dict[str, Any], classes: Collection[str]) -> None:
        self.channel, self.names, self.classes = channel, names, classes
        self.lent: list[Any] = []

    def withholds(self, attribute: str) -> bool:
        """Whether it is never asked of the other side's objects."""
        return False

    def ask(self, operation: str, target: int | str, arguments: Any, keywords: Any) -> Any:
        shared = self.mutables_in((*arguments, *keywords.values()))
        self.send(pickle.dumps((operation, target, self.dumps((arguments, keywords, shared)))))
        while (message := self.receive())[0] not in ("returned", "raised"):
            self.answer(*message)
        kind, outcome, changed = message
        if changed is not None:
            outcome = self.adopt(outcome, shared) if changed else self.loads(outcome, shared)
        if kind == "raised":
            raise self.exception(outcome[0], outcome[1], operation)
        return outcome

    def answer(self, operation: str, target: int | str, packed: bytes) -> None:
        shared: list[Any] = []
        before = b""
        try:
            arguments, keywords, shared = self.loads(packed)
            before = self.dumps(shared) if shared else b""
            value = self.perform(operation, target, arguments, keywords)
            reply = self.reply("returned", value, shared, before)
        except Exception as error:
            if self.channel.shows_prints and operation != "next":
                show_traceback(error)
            lineage = [kind.__name__ for kind in type(error).mro()]
            try:
                reply = self.reply("raised", (lineage, str(error)), shared, before)
            except Exception:  # What it left in the arguments cannot be sent.
                reply = self.reply("raised", (lineage, str(error)), [], b"")
        self.send(reply)

    def reply(self, kind: str, outcome: Any, shared: list[Any], before: bytes) -> bytes:
        """The last item is None when the outcome owes nothing to the `shared` objects."""
        if shared and self.dumps(shared) != before:
            contents = [self.contents(each).copy() for each in shared]
            return self.dumps((kind, self.dumps((outcome, contents), shared), True))
        if shared and not {*map(id, self.mutables_in([outcome]))}.isdisjoint(map(id, shared)):
            return self.dumps((kind, self.dumps(outcome, shared), False))
        return self.dumps((kind, outcome, None))

    def perform(self, operation: str, target: int | str, arguments: Any, keywords: Any) -> Any:
        if isinstance(target, str) and target not in self.names:
            raise NameError(f"name {target!r} is not defined")
        subject = self.names[target] if isinstance(target, str) else self.lent[target]
        if operation == "fetch":
            return subject
        return _OPERATIONS[operation](subject, *arguments, **keywords)

    def exception(self, lineage: list[str], message: str, operation: str) -> Exception:
        """The nearest that this side has to the other's exception."""
        for name in lineage:
            kind = self.names.get(name) if name in self.classes else getattr(builtins, name, None)
            # Raised from a call, this one would quietly end a `map` that the test is looping over.
            if kind is StopIteration and operation != "next":
                kind = RuntimeError
            if isinstance(kind, type) and issubclass(kind, Exception) and "Group" not in name:
                shown = {"__str__": lambda _: str(message), "raised_remotely": True}
                error: Exception = kind.__new__(type(str(lineage[0]), (kind,), shown))
                error.args = (message,)
                return error
        return RuntimeError(message)

    def contents(self, value: Any) -> Any:
        """The container that holds a mutable object's state, or None for any other value."""
        kind = type(value)
        if issubclass(kind, _MUTABLE):
            return value
        is_instance = kind.__name__ in self.classes and not issubclass(kind, tuple | BaseException)
        if is_instance and not hasattr(kind, "__members__"):
            return getattr(value, "__dict__", {})
        return None

    def mutables_in(self, values: Collection[Any]) -> list[Any]:
        found: dict[int, Any] = {}
        seen, waiting = set(), [values]
        while waiting:
            items = waiting.pop()
            for item in () if _SCALARS.issuperset(map(type, items)) else items:
                if type(item) in _SCALARS or id(item) in seen:
                    continue
                seen.add(id(item))
                if (contents := self.contents(item)) is not None:
                    found[id(item)] = item
                    waiting.append(contents.values() if isinstance(contents, dict) else contents)
                elif isinstance(item, tuple):
                    waiting.append(item)
        return list(found.values())

    def adopt(self, packed: bytes, shared: list[Any]) -> Any:
        """Make the shared objects what the call left them as, and give its outcome."""
        outcome, contents = self.loads(packed, shared)
        for mine, theirs in zip(map(self.contents, shared), contents, strict=True):
            mine.clear()
            (mine.update if isinstance(mine, dict | set) else mine.extend)(theirs)
        return outcome

    def send(self, frame: bytes) -> None:
        self.channel.send(frame)

    def receive(self) -> Any:
        return self.loads(self.channel.receive())

    def dumps(self, value: Any, shared: Sequence[Any] = ()) -> bytes:
        stream, limit = io.BytesIO(), sys.getrecursionlimit()
        writer = (_SharingWriter if shared else _Writer)(stream, 5)
        if isinstance(writer, _SharingWriter):
            writer.places = {id(each): place for place, each in enumerate(shared)}
        writer.reducer_override = self.reduce
        sys.setrecursionlimit(max(limit, _PICKLE_DEPTH))
        try:
            writer.dump(value)
        finally:
            sys.setrecursionlimit(limit)
        return stream.getvalue()

    def loads(self, frame: bytes, shared: Sequence[Any] = ()) -> Any:
        reader = _Reader(io.BytesIO(frame))
        reader.rebuild, reader.shared = self.rebuild, shared
        return reader.load()

    def reduce(self, value: Any) -> Any:
        """How to send a value that is not exactly of a built-in type."""
        kind = type(value)
        if value is _REBUILD:
            return NotImplemented
        if kind.__name__ in self.classes and not isinstance(value, tuple | BaseException):
            if hasattr(kind, "__members__"):
                return _REBUILD, ("member", kind.__name__, value.name)
            return _REBUILD, ("instance", kind.__name__), value.__getstate__()
        return _REBUILD, _as_data(value) or self.lend(value)

    def lend(self, value: Any) -> tuple[Any, ...]:
        if type(value) is Remote:
            return "own", value._reference
        index = next((n for n, each in enumerate(self.lent[:64]) if each is value), len(self.lent))
        self.lent[index : index + 1] = [value]
        return "remote", index, type(value).__name__

    def rebuild(self, tag: str, *parts: Any) -> Any:
        if tag == "own":
            return self.lent[parts[0]] if isinstance(parts[0], int) else Remote(self, parts[0], "")
        if tag == "remote":
            remote = Remote(self, int(parts[0]), str(parts[1]))
            return _generator(remote) if parts[1] == "generator" else remote
        if tag in ("member", "instance", "namedtuple") and parts[0] in self.classes:
            kind = self.names[parts[0]]
            if tag == "namedtuple":
                return tuple.__new__(kind, parts[2])
            return kind[parts[1]] if tag == "member" else object.__new__(kind)
        return _from_data(tag, *parts)


class _TestNames(dict[str, Any]):
    """The test's globals. The candidate is asked only for names that nothing else provides."""

    peer: Peer

    def __missing__(self, name: str) -> Any:
        if name.startswith("__") or hasattr(builtins, name):
            raise KeyError(name)
        if name in sys.stdlib_module_names:
            return import_module(name)
        return self.peer.ask("fetch", name, (), {})


class Candidate(Peer):
    """The tester's end of the bridge."""

    asked = mutated = garbled = False
    last: tuple[Any, ...] = ()
    """The latest answer, once there is one."""

    def __init__(self, channel: Channel, order: dict[str, Any]) -> None:
        names = _TestNames(__name__=MODULE)
        names.peer, self._order = self, order
        super().__init__(channel, names, order["classes"])
        sys.setrecursionlimit(5000)
        exec(order["prelude"], names)
        names[order["name"]] = Remote(self, order["name"], order["name"])

    def withholds(self, attribute: str) -> bool:
        is_method = any(hasattr(kind, attribute) for kind in _DATA_TYPES)
        return is_method and attribute not in self._order["members"]

    def ask(self, operation: str, target: int | str, arguments: Any, keywords: Any) -> Any:
        self.asked = True
        self.last = (super().ask(operation, target, arguments, keywords),)
        return self.last[0]

    def perform(self, operation: str, target: int | str, arguments: Any, keywords: Any) -> Any:
        """The candidate may call or iterate what the test handed it, and never look inside."""
        if not isinstance(target, int):
            raise NameError(target)
        if operation == "getattr":
            raise AttributeError(f"{arguments[0]}, of the test's object, is in another process")
        return super().perform(operation, target, arguments, keywords)

    def adopt(self, packed: bytes, shared: list[Any]) -> Any:
        self.mutated = True
        is_hidden = self._order["keep_arguments"]
        return super().adopt(packed, [*map(copy, shared)] if is_hidden else shared)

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


def _as_data(value: Any) -> tuple[Any, ...] | None:
    kind = type(value)
    if kind is type and value in _TYPES:
        return "type", _TYPES.index(value)
    if isinstance(value, tuple) and hasattr(kind, "_fields"):
        return "namedtuple", kind.__name__, tuple(kind._fields), list(value)
    for name in (f"{base.__module__}.{base.__name__}" for base in kind.__mro__):
        if name in _PARTS:
            return name, *_PARTS[name](value)
        if name in _DATES:
            return name, value.isoformat()
        if name in _VIEWS:
            return name, list(value)
    return _as_plain(value)


def _as_plain(value: Any) -> tuple[Any, ...] | None:
    """A library's value that an honest answer may use in place of a built-in one."""
    numpy, numbers = sys.modules.get("numpy"), sys.modules.get("numbers")
    if numpy and isinstance(value, numpy.generic):
        return "plain", value.item()
    if numpy and type(value) is numpy.ndarray and value.dtype.kind in "biufcSU":
        return "array", value.dtype.str, value.shape, bytearray(value.tobytes())
    if numbers and isinstance(value, numbers.Integral):
        return "plain", int(value)
    if numbers and isinstance(value, numbers.Rational):
        return "fractions.Fraction", int(value.numerator), int(value.denominator)
    return ("plain", dict(value)) if isinstance(value, Mapping) else None


def _from_data(tag: str, *parts: Any) -> Any:
    module, _, name = tag.partition(".")
    if tag in _PARTS:
        return getattr(import_module(module), name)(*parts)
    if tag in _DATES:
        return getattr(import_module(module), name).fromisoformat(*parts)
    makers: dict[str, Callable[..., Any]] = {
        "plain": lambda value: value,
        "array": _array,
        "type": _TYPES.__getitem__,
        "namedtuple": lambda name, fields, items: collections.namedtuple(name, fields)(*items),
        "builtins.dict_keys": lambda keys: dict.fromkeys(keys).keys(),
        "builtins.dict_values": lambda values: dict(enumerate(values)).values(),
        "builtins.dict_items": lambda items: dict(items).items(),
    }
    return makers[tag](*parts)


def _array(kind: str, shape: tuple[int, ...], data: bytearray) -> Any:
    return import_module("numpy").frombuffer(data, kind).reshape(shape)


def _generator(remote: Any) -> Iterator[Any]:
    while True:
        try:
            yield next(remote)
        except StopIteration:
            return


def serve(channel: Channel) -> NoReturn:
    """Be the candidate."""
    code, classes = marshal.loads(channel.receive())
    peer = Peer(channel, load_program(code), classes)
    while True:
        peer.answer(*pickle.loads(channel.receive()))
