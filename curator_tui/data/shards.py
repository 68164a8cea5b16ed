"""A folder of shards, or a pattern such as `out/*.parquet`, taken as one data set."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import chain, islice
from pathlib import Path, PurePosixPath

from curator_tui.base.errors import InputError
from curator_tui.data.compression import split_compression
from curator_tui.data.content import Content

MAX_SHARDS = 100_000

_ROW_SUFFIXES = (
    (".parquet",),
    (".jsonl", ".ndjson"),
    (".csv",),
    (".tsv",),
    (".npy",),
    (".json",),
    (".txt",),
)
"""A folder's shards are its files of the first kind here that it has, or else all of them."""
_MIXING_KINDS = 4
"""So many of the first kinds join those shards if they are numbered in the same way."""
_NUMBER = re.compile(r"\d+")


@dataclass(frozen=True)
class Shards(Content):
    """Files whose rows follow one another. It has no bytes of its own: read it with `formats`."""

    source: bytes = b""
    files: tuple[tuple[str, Content], ...] = ()

    @property
    def size(self) -> int:
        return sum(content.size for _, content in self.files)


def find_data(files: Mapping[str, Content], name: str) -> Content | None:
    """The file of that name, or the shards of a folder such as `out/`, or of a pattern."""
    if name in files:
        return files[name]
    names = data_names(files, name)
    return Shards(files=tuple((path, files[path]) for path in names)) if names else None


def data_names(paths: Collection[str], name: str) -> list[str]:
    """The files that `find_data` takes, in order."""
    if name in paths:
        return [name]
    if name.endswith("/"):
        names = _shard_names((path for path in paths if path.startswith(name)), len(name))
    else:
        names = [path for path in paths if fnmatchcase(path, name)]
    return sorted(names, key=_natural_order)


def content_at(path: Path) -> Content:
    """A file on disk, or the shards below a folder."""
    if not path.is_dir():
        return Content(path)
    found = list(islice(path.rglob("*"), MAX_SHARDS + 1))
    if len(found) > MAX_SHARDS:
        raise InputError(f"is over the limit of {MAX_SHARDS:,} files", path)
    names = _shard_names((file.relative_to(path).as_posix() for file in found if file.is_file()), 0)
    if not names:
        raise InputError("is a folder with no data file in it", path)
    names.sort(key=_natural_order)
    return Shards(files=tuple((name, Content(path / name)) for name in names))


def _shard_names(names: Iterable[str], start: int) -> list[str]:
    """Names that start with `.` or `_` are a writer's own notes, such as `_SUCCESS`."""
    by_suffix: dict[str, list[str]] = {}
    for name in names:
        if not re.search(r"(?:^|/)(?:\.|_(?![^/]*=))", name[start:]):
            suffix = PurePosixPath(split_compression(name.lower())[0]).suffix
            by_suffix.setdefault(suffix, []).append(name)
    kinds = [[n for suffix in kind for n in by_suffix.get(suffix, ())] for kind in _ROW_SUFFIXES]
    found = next(filter(None, kinds), [name for names in by_suffix.values() for name in names])
    # `part-2.csv` goes on from `part-1.parquet`, but `part-1.csv` would be a copy of it.
    stems = set(map(_stem, found))
    shapes = {_NUMBER.sub("0", stem) for stem in stems}
    for name in chain(*kinds[:_MIXING_KINDS]):
        if _stem(name) not in stems and _NUMBER.sub("0", _stem(name)) in shapes:
            found.append(name)
            stems.add(_stem(name))
    return found


def _stem(name: str) -> str:
    return split_compression(name)[0].rpartition(".")[0]


def _natural_order(name: str) -> tuple[str, str]:
    """`part-2` comes before `part-10`."""
    return _NUMBER.sub(lambda digits: digits[0].zfill(24), name), name
