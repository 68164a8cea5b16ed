"""Where the bundled files and a user's own files live. Nothing here creates a folder."""

import os
from pathlib import Path
from typing import Literal

import platformdirs

from curator_tui.base.errors import InputError

_PACKAGE = Path(__file__).parents[1]


def bundled(name: Literal["tasks", "themes"]) -> Path:
    """A folder that a wheel holds inside the package, and a checkout holds beside it."""
    packaged = _PACKAGE / "_bundled" / name
    return packaged if packaged.is_dir() else _PACKAGE.parent / name


def expand_home(text: str) -> Path:
    """A path as a user wrote it. `Path.expanduser` raises where `~name` is nobody's home."""
    try:
        return Path(text).expanduser()
    except (RuntimeError, ValueError):
        return Path(text)


def require_existing(path: Path, what: str = "file or folder") -> None:
    """From Python 3.14, `Path.exists` calls a path missing when it is only out of reach."""
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise InputError(f"there is no such {what}", path) from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from None


def config_folder() -> Path:
    """What the user writes: `config.toml` and `themes/`."""
    home = os.environ.get("CURATOR_HOME")
    return Path(home) if home else platformdirs.user_config_path("curator-tui")


def state_folder() -> Path:
    """What the app remembers, such as the theme and unsaved text."""
    home = os.environ.get("CURATOR_HOME")
    return Path(home, "state") if home else platformdirs.user_state_path("curator-tui")
