"""A folder that one process at a time writes to: a participant's, or a workshop's."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from curator_tui.base.errors import CuratorError, RecordingError
from curator_tui.core.recording_files import Writer

LOCK_FILE = ".lock"


def lock_folder(folder: Path, if_held: CuratorError) -> Writer:
    """Make the folder, and hold it until the result is closed."""
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / LOCK_FILE).touch()
    try:
        return Writer(folder / LOCK_FILE)
    except RecordingError:
        raise if_held from None


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RecordingError(f"{folder}: cannot be written: {error.strerror}") from None
