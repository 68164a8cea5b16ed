"""A user's own files, packed for a worker that cannot see them."""

import atexit
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from uuid import uuid4

from curator_tui.errors import InputError

_MAX_PARCEL_BYTES = 1 << 30

_unpacked: dict[str, Path] = {}


@dataclass(frozen=True)
class Parcel:
    roots: tuple[str, ...]
    """Where each packed path is, inside the parcel."""
    files: dict[str, bytes]
    identity: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def of(cls, paths: Iterable[Path]) -> Self:
        roots, files, size = [], {}, 0
        for number, path in enumerate(paths):
            path = path.resolve()
            path = path.parent if path.name == "task.toml" else path
            roots.append(f"{number}/{path.name}")  # The name stays: it is a task's id.
            for file in _files_at(path):
                size += file.stat().st_size
                if size > _MAX_PARCEL_BYTES:
                    raise InputError("tasks of over 1 GB in all cannot be sent to a cluster", path)
                files[f"{number}/{file.relative_to(path.parent).as_posix()}"] = file.read_bytes()
        return cls(tuple(roots), files)

    def unpack(self) -> tuple[Path, ...]:
        """The packed paths on this machine. They are written once for each process."""
        if self.identity not in _unpacked:
            folder = Path(tempfile.mkdtemp(prefix="curator-parcel-"))
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            for name, data in self.files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(data)
            _unpacked[self.identity] = folder
        return tuple(_unpacked[self.identity] / root for root in self.roots)


def _files_at(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir():
        for child in path.iterdir():
            if not child.name.startswith(".") and child.name != "__pycache__":
                yield from _files_at(child)
