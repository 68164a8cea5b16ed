"""The files of a task's folder."""

import hashlib
import os
from pathlib import Path

from curator_tui.errors import InputError
from curator_tui.readers import read_text


def files_under(folder: Path) -> dict[str, Path]:
    """By relative path, sorted, without what Python, editors and file managers leave behind."""
    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not _is_litter(name)]
        for path in (Path(parent, name) for name in names if not _is_litter(name)):
            if path.exists() and not path.is_file():
                raise InputError("is a pipe or a device, which a task cannot hold", path)
            found[path.relative_to(folder).as_posix()] = path
    return dict(sorted(found.items()))


def _is_litter(name: str) -> bool:
    return name == "__pycache__" or name.startswith(".") or name.endswith((".pyc", "~"))


def read_code(folder: Path) -> dict[str, str]:
    return {name: read_text(path) for name, path in files_under(folder).items()}


def hash_folder(folder: Path) -> str:
    whole = hashlib.sha256()
    for name, path in files_under(folder).items():
        whole.update(os.fsencode(name) + b"\0" + _hash_file(path))
    return whole.hexdigest()


def _hash_file(path: Path) -> bytes:
    digest = hashlib.sha256()
    try:
        # Latin-1 passes every byte through, and text mode makes each line ending a line feed.
        with path.open(encoding="latin-1") as stream:
            while chunk := stream.read(1 << 20):
                digest.update(chunk.encode("latin-1"))
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from None
    return digest.digest()
