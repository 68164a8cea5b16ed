"""Changes that nearly every row shares, such as a renamed field, so that they can be said once."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from curator_tui.data.values import ABSENT, TYPE_NAMES, differences, one_line

Difference = tuple[str, Any, Any]
"""A path, with the old and the new value there."""

_LEAST_ROWS = 3
_LEAST_SHARE = 0.9
_MOST_DIFFERENCES = 500
_LONGEST_CONSTANT = 60
_LIST_PLACE = re.compile(r"\[\d+\]")


class SharedChange(NamedTuple):
    kind: Literal["removed", "added", "renamed", "retyped", "replaced", "gains", "loses"]
    path: str
    old: str = ""
    new: str = ""
    """For `gains` and `loses`, these two are the text at the start and at the end."""

    def __str__(self) -> str:
        if self.kind == "renamed":
            return f"{self.path} is renamed to {self.new}"
        if self.kind in ("removed", "added"):
            return f"{self.path} is {self.kind}"
        if self.kind in ("gains", "loses"):
            ends = {"start": self.old, "end": self.new}
            where = (f"{one_line(text)} at its {end}" for end, text in ends.items() if text)
            return f"{self.path} {self.kind} {' and '.join(where)}"
        return f"{self.path} goes from {self.old} to {self.new}"


class SharedChanges:
    """Found from a sample of paired rows, which includes those that did not change."""

    def __init__(self, sample: Sequence[tuple[Any, Any]] = ()) -> None:
        found = [_differences(old, new) for old, new in sample]
        seen = Counter(kind for row in found for kind in dict.fromkeys(map(_kind_of, row)))
        least = max(_LEAST_ROWS, _LEAST_SHARE * len(sample))
        common = [kind for kind, count in seen.items() if kind and count >= least]
        self._renames = _renames(found, common)
        self._changes: dict[SharedChange | None, SharedChange] = {kind: kind for kind in common}
        for old, new in self._renames.items():
            renamed = SharedChange("renamed", old, new=new)
            self._changes[SharedChange("removed", old)] = renamed
            self._changes[SharedChange("added", new)] = renamed
        self.rows = dict.fromkeys(self._changes.values(), 0)
        """How many rows have each change, among those given to `count`."""

    def __bool__(self) -> bool:
        return bool(self.rows)

    def count(self, old: Any, new: Any) -> bool:
        """Count a row's shared changes, and say whether it has any other."""
        found = _differences(old, new)
        for change in {self._changes.get(_kind_of(each)) for each in found}:
            if change:
                self.rows[change] += 1
        return not found or len(found) >= _MOST_DIFFERENCES or any(self._others(found))

    def others(self, old: Any, new: Any) -> list[Difference]:
        """A row's differences, less the shared ones."""
        return list(self._others(_differences(old, new)))

    def added_values(self, old: Any, new: Any) -> list[Difference]:
        """What a row holds in the fields that every row gained."""
        changes = ((each, self._changes.get(_kind_of(each))) for each in _differences(old, new))
        return [each for each, change in changes if change and change.kind == "added"]

    def sentences(self, pairs: int) -> list[str]:
        """What changed, given how many rows are on both sides."""
        by_count: dict[int, list[SharedChange]] = {}
        for change, count in self.rows.items():
            by_count.setdefault(count, []).append(change)
        return [
            f"In {'every row' if count == pairs else f'{count:,} of {pairs:,} rows'}, "
            f"{'; '.join(_phrases(changes))}."
            for count, changes in sorted(by_count.items(), reverse=True)
        ]

    def _others(self, found: list[Difference]) -> Iterator[Difference]:
        added = {path: new for path, old, new in found if old is ABSENT} if self._renames else {}
        for path, old, new in found:
            if _kind_of((path, old, new)) not in self._changes:
                yield path, old, new
            elif new is ABSENT and (name := self._renames.get(path)):
                yield from differences(old, added.get(name, ABSENT), name)


def _differences(old: Any, new: Any) -> list[Difference]:
    return [each for each, _ in zip(differences(old, new), range(_MOST_DIFFERENCES), strict=False)]


def _kind_of(difference: Difference) -> SharedChange | None:
    """What a difference has in common with the same change to another row."""
    path, old, new = difference
    path = _LIST_PLACE.sub("[]", path) if "[" in path else path
    if old is ABSENT or new is ABSENT:
        return SharedChange("added" if old is ABSENT else "removed", path)
    if not path or isinstance(old, dict | list) or isinstance(new, dict | list):
        return None
    if type(old) is not type(new) and (old == new or old == one_line(new) or new == one_line(old)):
        return SharedChange("retyped", path, TYPE_NAMES[type(old)], TYPE_NAMES[type(new)])
    if isinstance(old, str) and isinstance(new, str) and old and new:
        short, long = sorted((old, new), key=len)
        if len(long) - len(short) <= _LONGEST_CONSTANT and short in long:
            start, _, end = long.partition(short)
            return SharedChange("gains" if long is new else "loses", path, start, end)
    if max(len(str(old)), len(str(new))) <= _LONGEST_CONSTANT:
        return SharedChange("replaced", path, one_line(old), one_line(new))
    return None


def _renames(found: list[list[Difference]], common: list[SharedChange]) -> dict[str, str]:
    """A removed field is renamed when an added one has its value in most rows."""
    gone, come = ({c.path for c in common if c.kind == kind} for kind in ("removed", "added"))
    votes: Counter[tuple[str, str]] = Counter()
    for row in found if gone and come else ():
        holders: dict[str, list[str]] = {}
        for path, old, new in row:
            if old is ABSENT and path in come:
                holders.setdefault(one_line(new), []).append(path)
        for path, old, new in row:
            if new is ABSENT and path in gone:
                votes.update((path, name) for name in holders.get(one_line(old), ()))
    renames: dict[str, str] = {}
    for (old_name, new_name), count in votes.most_common():
        if 2 * count > len(found) and old_name not in renames and new_name not in renames.values():
            renames[old_name] = new_name
    return renames


def _phrases(changes: list[SharedChange]) -> Iterator[str]:
    for kind in ("removed", "added"):
        if paths := [change.path for change in changes if change.kind == kind]:
            yield f"{', '.join(paths)} {'are' if paths[1:] else 'is'} {kind}"
    yield from (str(change) for change in changes if change.kind not in ("removed", "added"))
