"""A task's released forms. Each is `released/HASH.zip` in its folder, and outside its hash."""

import shutil
import tempfile
import zipfile
import zlib
from multiprocessing.util import Finalize
from pathlib import Path

from curator_tui.base.atomic_write import atomic_open
from curator_tui.base.errors import InputError
from curator_tui.curation.folder import RELEASED_FORM, files_under, hash_folder


def released_archives(folder: Path) -> dict[str, Path]:
    """By the hash of the form that each holds."""
    paths = sorted(folder.glob("released/*.zip"))
    return {path.stem: path for path in paths if RELEASED_FORM.fullmatch(f"released/{path.name}")}


def release(folder: Path) -> Path:
    """Keep the task as it is now. The same files always give the same archive."""
    path = folder / "released" / f"{hash_folder(folder)}.zip"
    files = {n: file for n, file in files_under(folder).items() if not RELEASED_FORM.fullmatch(n)}
    try:
        path.parent.mkdir(exist_ok=True)
        with atomic_open(path) as stream, zipfile.ZipFile(stream, "w") as archive:
            for name, file in files.items():
                archive.writestr(zipfile.ZipInfo(name), file.read_bytes(), zipfile.ZIP_DEFLATED, 9)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path) from None
    return path


def unpack(path: Path) -> Path:
    """The archive as a task folder, which lasts as long as this process."""
    try:
        scratch = tempfile.mkdtemp(prefix="curator-released-")
        # Unlike `atexit`, this runs in a pool's workers too, and never in a forked child.
        Finalize(None, shutil.rmtree, (scratch, True), exitpriority=0)
        folder = Path(scratch, path.parents[1].name)
        with zipfile.ZipFile(path) as archive:
            archive.extractall(folder)
    except OSError as error:
        raise InputError(f"cannot be unpacked: {error.strerror}", path) from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"is damaged: {error}", path) from None
    if hash_folder(folder) != path.stem:
        raise InputError("is damaged: its files do not have the hash in its name", path)
    return folder
