"""Write a new task's folder. It appears whole, or not at all."""

import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from curator_tui.base.errors import InputError
from curator_tui.curation.folder import files_under

_TASK_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")


def new_task(task_id: str, into: Path) -> Path:
    """Write a small task that passes every check, and return its folder."""
    folder = free_folder(task_id, into)
    template = files_under(Path(__file__).parent / "template")
    write_folder(folder, {n.removesuffix(".in"): path.read_bytes() for n, path in template.items()})
    return folder


def free_folder(task_id: str, into: Path) -> Path:
    if not _TASK_ID.fullmatch(task_id):
        cause = "use up to 100 letters, digits, _, - and ., starting with a letter or digit"
        raise InputError(f"{task_id!r:.100} cannot be a task's id; {cause}")
    if os.path.lexists(into / task_id):
        raise InputError("already exists; choose another id, or remove it first", into / task_id)
    return into / task_id


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
            draft = Path(scratch, folder.name)
            for name, data in files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(data)
            draft.rename(folder)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", folder) from None
