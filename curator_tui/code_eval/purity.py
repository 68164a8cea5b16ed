"""Tell which Python programs leave no trace in the process that runs them.

Starting a process costs several times what most samples do, so such programs may follow one
another in one solver. This is no security boundary: every solver is confined and apart from the
test. It only keeps one sample from changing another's verdict. Whatever is not listed here simply
gets a process of its own.
"""

import bisect
import builtins
import collections
import dis
import heapq
import itertools
import math
import re
import string
import sys
from types import CodeType

_TYPES = (str, bytes, list, dict, set, tuple, int, float, complex, range, re.Pattern, re.Match)
_CONTAINERS = (collections.Counter, collections.OrderedDict, collections.deque)
_MODULES = """__future__ bisect collections copy functools hashlib heapq itertools math re string
    typing"""
_MEMBERS = """annotations Counter OrderedDict defaultdict deque deepcopy cache cmp_to_key lru_cache
    reduce md5 sha1 sha256 digest hexdigest compile escape I IGNORECASE M MULTILINE S DOTALL
    Any Callable Dict Iterable Iterator List Optional Sequence Set Tuple Union"""
_PLAIN_BUILTINS = """abs all any ascii bin bool bytearray bytes callable chr complex dict divmod
    enumerate filter float format frozenset hash hex int isinstance iter len list map max min next
    oct ord pow print range repr reversed round set slice sorted str sum tuple type zip"""
# None of these leads to a module, a frame, or a shared object that can be changed.
_ATTRIBUTES = frozenset(
    name
    for name in (
        *(name for owner in (*_TYPES, *_CONTAINERS, math, itertools) for name in dir(owner)),
        *heapq.__all__,
        *(name for name in dir(bisect) if "sort" in name or "bisect" in name),
        *(name for name in string.__all__ if name.islower()),
        *_MEMBERS.split(),
    )
    if not name.startswith("_")
)
_OTHER_BUILTINS = frozenset(name for name in dir(builtins) if name.islower()).union(
    ("__builtins__", "exit", "quit", "help", "license", "credits", "copyright")
) - {*_PLAIN_BUILTINS.split(), "__name__", "__doc__"}

# Bytecode is read by hand, since `dis` takes longer than running the sample would.
_IS_KNOWN_BYTECODE = sys.version_info < (3, 16)
_FLAG_BITS = {
    "LOAD_GLOBAL": 1,
    "LOAD_ATTR": 1 if sys.version_info >= (3, 12) else 0,
    "IMPORT_NAME": 2 if sys.version_info >= (3, 15) else 0,
}
_GLOBAL_USES = {"LOAD_GLOBAL", "LOAD_NAME", "STORE_GLOBAL", "STORE_NAME", "DELETE_NAME"}
_ATTRIBUTE_USES = {"LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM"}
_REFUSED = {dis.opmap["LOAD_BUILD_CLASS"], dis.opmap["MATCH_CLASS"]}
_NAMING = frozenset(dis.hasname)
_MOST_NAMES = 255 >> max(_FLAG_BITS.values())
"""So that no name's index needs an extended argument."""


def leaves_no_trace(code: CodeType) -> bool:
    names, operations = code.co_names, code.co_code[::2]
    if not _IS_KNOWN_BYTECODE or len(names) > _MOST_NAMES or ("*",) in code.co_consts:
        return False
    if not _REFUSED.isdisjoint(operations):
        return False
    for operation, argument in set(zip(operations, code.co_code[1::2], strict=True)):
        if operation in _NAMING:
            use = dis.opname[operation]
            if not _is_harmless(use, names[argument >> _FLAG_BITS.get(use, 0)]):
                return False
    return all(leaves_no_trace(each) for each in code.co_consts if isinstance(each, CodeType))


def _is_harmless(use: str, name: str) -> bool:
    if use in _GLOBAL_USES:
        return name not in _OTHER_BUILTINS
    if use in _ATTRIBUTE_USES:
        return name in _ATTRIBUTES
    return use == "IMPORT_NAME" and name in _MODULES.split()
