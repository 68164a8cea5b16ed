"""Where the bundled files and a user's own files live. Nothing here creates a folder."""

import os
from pathlib import Path
from typing import Literal

import platformdirs

_PACKAGE = Path(__file__).parent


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


def config_folder() -> Path:
    """What the user writes: `config.toml` and `themes/`."""
    home = os.environ.get("CURATOR_HOME")
    return Path(home) if home else platformdirs.user_config_path("curator-tui")


def state_folder() -> Path:
    """What the app remembers, such as the theme and unsaved text."""
    home = os.environ.get("CURATOR_HOME")
    return Path(home, "state") if home else platformdirs.user_state_path("curator-tui")
