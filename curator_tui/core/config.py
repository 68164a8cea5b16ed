"""The user's `config.toml`. It is read before the first frame, so pydantic is not used here."""

from dataclasses import dataclass, field
from pathlib import Path

from curator_tui.base.errors import InputError
from curator_tui.base.paths import config_folder, expand_home
from curator_tui.data import read_toml


@dataclass(frozen=True)
class Config:
    tasks: tuple[Path, ...] = ()
    """Task folders and files that every command finds, as with `--tasks`."""
    keys: dict[str, str] = field(default_factory=dict)
    """The id of a key binding, and the keys that replace its own."""


def load_config() -> Config:
    path = config_folder() / "config.toml"
    try:
        if not path.is_file():
            return Config()
    except PermissionError:  # A home folder that belongs to someone else.
        return Config()
    values = read_toml(path)
    tasks, keys = values.pop("tasks", []), values.pop("keys", {})
    if values:
        raise InputError(f"{next(iter(values))}: unknown key; the keys are tasks and keys", path)
    if isinstance(tasks, str):
        tasks = [tasks]
    if not (isinstance(tasks, list) and all(isinstance(entry, str) for entry in tasks)):
        raise InputError("tasks: must be a list of paths", path)
    if wrong := [entry for entry in tasks if "\0" in entry or not entry.strip()]:
        raise InputError(f"tasks: {wrong[0]!r:.100} is not a path", path)
    if not (isinstance(keys, dict) and all(isinstance(key, str) for key in keys.values())):
        raise InputError('keys: must be a table with lines such as run = "f5"', path)
    return Config(tuple(path.parent / expand_home(entry) for entry in tasks), keys)
