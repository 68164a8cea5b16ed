"""The workshop's options, and the configuration that visitors' apps are started with."""

from dataclasses import dataclass
from pathlib import Path

from curator_tui.core.schema import Strict
from curator_tui.study.definition import Study


@dataclass(frozen=True)
class WorkshopSettings:
    host: str = "127.0.0.1"
    port: int = 8000
    out: Path = Path("workshop")
    code: str | None = None
    """Without one, the folder's last code, or else a new one."""
    seats: int = 40
    url: str | None = None
    """The address that visitors use, where a proxy or a name stands in front of the server."""
    study: Study | None = None


class SharedConfig(Strict):
    """What all of a workshop's apps share."""

    task_paths: tuple[Path, ...]
    solutions_flag: Path
    """Solutions are open while this file exists."""
    study: Study | None


class AppConfig(Strict):
    """What one app is started with."""

    folder: Path
    name: str = "host"
    seat: int = 0
    replay: Path | None = None
    """A recording to show the room, in place of play."""

    @property
    def log(self) -> Path:
        return self.folder / "errors.log"


def study_folder(visitor_folder: Path) -> Path:
    return visitor_folder / "study"


def recordings_folder(visitor_folder: Path) -> Path:
    return visitor_folder / "recordings"
