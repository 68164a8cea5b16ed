"""A task's folder: its files, its hash, and its generator and grader, which are trusted code."""

import builtins
import hashlib
import itertools
import os
import re
import shutil
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, TextIO

from curator_tui.base.atomic_write import atomic_open
from curator_tui.base.errors import CuratorError, InputError
from curator_tui.base.paths import require_existing
from curator_tui.data import read_text
from curator_tui.data.content import Content

RELEASED_FORM = re.compile(r"released/[0-9a-f]{64}\.zip")
MAX_PROJECT_FILES = 20_000
_TASK_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")
_serial = itertools.count()


def files_under(folder: Path) -> dict[str, Path]:
    """By relative path, sorted, without what Python, editors and file managers leave behind."""
    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_litter(name)]
        for path in (Path(parent, name) for name in names if not is_litter(name)):
            if path.exists() and not path.is_file():
                raise InputError("is a pipe or a device, which a task cannot hold", path)
            found[path.relative_to(folder).as_posix()] = path
    return dict(sorted(found.items()))


def project_files(folder: Path) -> dict[str, Path]:
    """The regular files of a user's own folder, without litter and installed packages."""
    require_existing(folder, "folder")
    if not folder.is_dir():
        raise InputError("is not a folder", folder)
    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not _is_foreign(Path(parent, name))]
        for path in (Path(parent, name) for name in names if not is_litter(name)):
            if os.path.isfile(path):  # noqa: PTH113 - `Path.is_file` raises for a closed folder.
                found[path.relative_to(folder).as_posix()] = path
        if len(found) > MAX_PROJECT_FILES:
            cause = f"holds over {MAX_PROJECT_FILES:,} files; name the pipeline's own folder"
            raise InputError(cause, folder)
    return dict(sorted(found.items()))


def _is_foreign(folder: Path) -> bool:
    """A Python environment, Node's packages, or a task that was imported from this project."""
    marks = ("pyvenv.cfg", "conda-meta", "cases/hidden.jsonl")
    is_marked = any(os.path.lexists(folder / mark) for mark in marks)
    return is_marked or folder.name == "node_modules" or is_litter(folder.name)


def is_litter(name: str) -> bool:
    return name == "__pycache__" or name.startswith(".") or name.endswith((".pyc", "~"))


def check_task_id(task_id: str) -> None:
    if not _TASK_ID.fullmatch(task_id):
        cause = "use up to 100 letters, digits, _, - and ., starting with a letter or digit"
        raise InputError(f"{task_id!r:.100} cannot be a task's id; {cause}")


def free_folder(task_id: str, into: Path) -> Path:
    check_task_id(task_id)
    if os.path.lexists(into / task_id):
        raise InputError("already exists; choose another id, or remove it first", into / task_id)
    return into / task_id


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Yield a draft of the same name, which becomes `folder` unless the block raises."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder.parent) as scratch:
            draft = Path(scratch, folder.name)
            draft.mkdir()
            yield draft
            draft.rename(folder)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", folder) from None


def write_files(folder: Path, files: Mapping[str, bytes | Content]) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        content = data if isinstance(data, Content) else Content(data)
        with content.open() as source, (folder / name).open("wb") as target:
            shutil.copyfileobj(source, target)


def write_folder(folder: Path, files: Mapping[str, bytes | Content]) -> None:
    """The folder appears whole, or not at all."""
    with new_folder(folder) as draft:
        write_files(draft, files)


def replace_files(folder: Path, files: Mapping[str, Content]) -> None:
    """Every file is written before any is put in place, so a full disk changes nothing."""
    try:
        with ExitStack() as stack:
            for name, content in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                target = stack.enter_context(atomic_open(folder / name))
                with content.open() as source:
                    shutil.copyfileobj(source, target)
                target.flush()
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", folder) from None


def read_code(folder: Path) -> dict[str, str]:
    return {name: read_text(path) for name, path in files_under(folder).items()}


def hash_folder(folder: Path) -> str:
    whole = hashlib.sha256()
    for name, path in files_under(folder).items():
        if not RELEASED_FORM.fullmatch(name):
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


class Plugins:
    """The modules of one task. They import each other by name, and no other task sees them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._modules: dict[str, ModuleType] = {}
        self._lock = threading.RLock()

    def call(self, name: str, *arguments: object) -> Any:
        """Call the function `name` of the file `name.py`."""
        with self.blamed(name):
            return self.function(name)(*arguments)

    def function(self, name: str) -> Any:
        with self.blamed(name):
            function = getattr(self._load(name), name, None)
            if not callable(function):
                raise InputError(f"defines no function {name}()", self._folder / f"{name}.py")
            return function

    def module(self, name: str) -> ModuleType:
        with self.blamed(name):
            return self._load(name)

    @contextmanager
    def blamed(self, name: str) -> Iterator[None]:
        """Turn an exception into an error that names the task's own line."""
        try:
            yield
        except CuratorError:
            raise
        except (Exception, SystemExit) as error:
            frames = traceback.walk_tb(error.__traceback__)
            places: list[tuple[str, int | None]]
            places = [(frame.f_code.co_filename, line) for frame, line in frames]
            cause = str(error)
            if isinstance(error, SyntaxError):
                places.append((error.filename or "", error.lineno))
                cause = error.msg
            own = [place for place in places if self._folder in Path(place[0]).parents[:2]]
            path, line = own[-1] if own else (self._folder / f"{name}.py", None)
            raise InputError(f"{type(error).__name__}: {cause}", path, line) from None

    def _load(self, name: str) -> ModuleType:
        with self._lock:
            if name not in self._modules:
                path = self._folder / f"{name}.py"
                module = ModuleType(f"_curator_task_{next(_serial)}_{name}")
                module.__file__ = str(path)
                own = {"__import__": self._import, "print": _print_aside}
                vars(module)["__builtins__"] = vars(builtins) | own
                # Dataclasses look their module up by name.
                self._modules[name] = sys.modules[module.__name__] = module
                try:
                    exec(compile(read_text(path), path, "exec", dont_inherit=True), vars(module))
                except BaseException:
                    del self._modules[name], sys.modules[module.__name__]
                    raise
            return self._modules[name]

    def _import(self, name: str, *arguments: Any, **options: Any) -> ModuleType:
        if (self._folder / f"{name}.py").is_file():
            return self._load(name)
        return builtins.__import__(name, *arguments, **options)


def _print_aside(*values: object, file: TextIO | None = None, **options: Any) -> None:
    """An author's `print` must not end up among a command's results."""
    print(*values, file=file or sys.stderr, **options)
