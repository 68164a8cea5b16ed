"""A task's folder as one file to send: a zip archive, so that anyone can read it before use."""

import hashlib
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from curator_tui.base.atomic_write import atomic_open
from curator_tui.base.errors import InputError
from curator_tui.base.paths import state_folder
from curator_tui.curation.folder import check_task_id, files_under, new_folder
from curator_tui.curation.spec import inside_workspace

SUFFIX = ".task"
SUFFIXES = (SUFFIX, ".zip")
"""A folder that was zipped by hand counts too."""
TRUST_NOTICE = (
    "A task's generate.py and grade.py are trusted code: they run unconfined, with your rights."
    " Read them before you use someone else's task."
)
_MAX_FILES = 10_000
_MAX_BYTES = 2 << 30


def pack(folder: Path, target: Path) -> None:
    """The same files always give the same bytes."""
    check_task_id(folder.name)
    if target.resolve().is_relative_to(folder.resolve()):
        raise InputError("is inside the task's folder, and would change the task", target)
    files = files_under(folder)
    _check_size([path.stat().st_size for path in files.values()], folder)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with atomic_open(target) as stream, zipfile.ZipFile(stream, "w") as archive:
            for name, path in files.items():
                member = zipfile.ZipInfo(f"{folder.name}/{name}")
                member.compress_type, member.external_attr = zipfile.ZIP_DEFLATED, 0o100644 << 16
                with path.open("rb") as source, archive.open(member, "w") as sink:
                    shutil.copyfileobj(source, sink)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", target) from None


def is_packed(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and path.is_file()


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """The task's folder. An error in one of its files is given as that of the packed file."""
    folder = _unpack(path)
    try:
        yield folder
    except InputError as error:
        inner = Path(error.source or "")
        if not inner.is_relative_to(folder):
            raise
        raise InputError(error.cause, path / inner.relative_to(folder), error.line) from None


def _unpack(path: Path) -> Path:
    """It is unpacked once into the state folder, where workers find it too."""
    try:
        with path.open("rb") as stream, zipfile.ZipFile(stream) as archive:
            task_id, members = _contents(archive, path)
            stream.seek(0)
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
            folder = state_folder().absolute() / "unpacked" / digest[:32] / task_id
            if not folder.is_dir():
                # A file whose name was damaged would otherwise be left out without a word.
                if damaged := archive.testzip():
                    raise zipfile.BadZipFile(f"{damaged!r:.100} is damaged")
                _extract(archive, members, folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, UnicodeError) as error:
        raise InputError(f"is not a whole packed task: {error}", path) from None
    except RuntimeError:
        cause = "has a password or an unknown compression; make it with `task pack`"
        raise InputError(cause, path) from None
    return folder


def _contents(archive: zipfile.ZipFile, path: Path) -> tuple[str, dict[str, zipfile.ZipInfo]]:
    """The task's id, and its files by their path in its folder."""
    _check_size([member.file_size for member in archive.infolist()], path)
    members = {member.filename.replace("\\", "/"): member for member in archive.infolist()}
    names = (name.rpartition("/") for name in members if name.count("/") <= 1)
    tops = [top for top, _, name in names if name in ("task.toml", "family.toml")]
    if len(tops) != 1:
        raise InputError(f"holds {len(tops) or 'no'} task.toml; a packed task has one", path)
    prefix, task_id = tops[0] and f"{tops[0]}/", tops[0] or path.stem
    try:
        check_task_id(task_id)
        return task_id, {
            inside_workspace(name.removeprefix(prefix)): member
            for name, member in members.items()
            if name.startswith(prefix) and not name.endswith("/")
        }
    except ValueError as error:
        raise InputError(str(error), path) from None


def _check_size(sizes: list[int], source: Path) -> None:
    if len(sizes) > _MAX_FILES or sum(sizes) > _MAX_BYTES:
        limits = f"{_MAX_FILES:,} files or {_MAX_BYTES >> 30} GB"
        raise InputError(f"is over a packed task's limit of {limits}", source)


def _extract(
    archive: zipfile.ZipFile, members: Mapping[str, zipfile.ZipInfo], folder: Path
) -> None:
    try:
        with new_folder(folder) as draft:
            for name, member in members.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as source, (draft / name).open("wb") as sink:
                    shutil.copyfileobj(source, sink)
    except InputError:
        if not folder.is_dir():  # Otherwise another process unpacked it meanwhile.
            raise
