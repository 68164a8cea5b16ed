"""A run's temporary folder: fill it, measure it, take files out of it, remove it."""

import contextlib
import fnmatch
import os
import shutil
import stat
import tempfile
import weakref
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

from curator_tui.content import Content
from curator_tui.errors import SandboxError

IN_MEMORY_BYTES = 4 << 20
MAX_DEPTH = 32
_SAFE_OPEN = sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


def fill(folder: Path, files: Mapping[str, Content]) -> None:
    for name, content in files.items():
        if name.startswith("/") or ".." in name.split("/"):
            raise SandboxError(f"{name} is not a path inside the workspace")
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with content.open() as source, path.open("wb") as target:
            shutil.copyfileobj(source, target)


def walk(folder: Path, prefix: str = "") -> Iterator[tuple[str, os.stat_result]]:
    """Each entry's relative path and status. Links are not followed."""
    with contextlib.suppress(OSError), os.scandir(folder / prefix) as entries:
        for entry in entries:
            with contextlib.suppress(OSError):
                status = entry.stat(follow_symlinks=False)
                yield prefix + entry.name, status
                if stat.S_ISDIR(status.st_mode) and prefix.count("/") < MAX_DEPTH:
                    yield from walk(folder, f"{prefix}{entry.name}/")


def collect(folder: Path, patterns: Sequence[str]) -> dict[str, Content]:
    found = {}
    for name, status in walk(folder):
        wanted = any(name == pattern or fnmatch.fnmatchcase(name, pattern) for pattern in patterns)
        if wanted and stat.S_ISREG(status.st_mode):
            with open(os.open(folder / name, os.O_RDONLY | _SAFE_OPEN), "rb") as stream:
                small = status.st_size <= IN_MEMORY_BYTES
                found[name] = Content(stream.read(status.st_size)) if small else _spill(stream)
    return dict(sorted(found.items()))


def _spill(stream: BinaryIO) -> Content:
    descriptor, name = tempfile.mkstemp(prefix="curator-")
    content = Content(Path(name))
    weakref.finalize(content, Path(name).unlink, missing_ok=True)
    with open(descriptor, "wb") as target:
        shutil.copyfileobj(stream, target)
    return content
