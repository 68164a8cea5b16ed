"""Write a file so that it appears complete or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO


def atomic_write(path: Path, data: bytes, mode: int | None = None) -> None:
    with atomic_open(path, mode) as file:
        file.write(data)


@contextmanager
def atomic_open(path: Path, mode: int | None = None) -> Iterator[BinaryIO]:
    """A file that is already there stays as private as it was."""
    if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
        with path.open("wb") as file:
            yield file
        return
    path = Path(os.path.realpath(path))  # A link stays a link.
    if mode is None:
        mode = path.stat().st_mode & 0o777 if path.exists() else 0o666
    # A name of its own, or two writers would mix their bytes in one draft.
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with open(draft, "xb", opener=partial(os.open, mode=mode)) as file:
            yield file
        draft.replace(path)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
