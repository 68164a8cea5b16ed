"""The workshop's options, and the configuration that visitors' apps are started with."""

import re
from dataclasses import dataclass
from pathlib import Path

from curator_tui.base.errors import InputError
from curator_tui.core.schema import Strict
from curator_tui.study.definition import Study

HOST_SEAT = 0
LINGER_SECONDS = 300
"""How long an app waits for its browser to come back."""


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
    id_param: str | None = None
    """The query parameter that carries a participant's id. With one, people join only by link."""
    completion: str | None = None
    """The code or address that a participant is given at the end. `{id}` stands for their id."""

    def __post_init__(self) -> None:
        for flag, value in (("--id-param", self.id_param), ("--completion", self.completion)):
            if value is not None and not self.study:
                raise InputError("is for a study; add --study FILE", flag)
            if value is not None and not (value.strip() and value.isprintable()):
                raise InputError("must be one line of visible text", flag)
        if self.id_param and not re.fullmatch(r"[\w.-]+", self.id_param, re.ASCII):
            raise InputError(
                "must be just the parameter's name, such as PROLIFIC_PID", "--id-param"
            )
        if "{id}" in (self.completion or "") and not self.id_param:
            raise InputError("holds {id}, which needs --id-param", "--completion")


class SharedConfig(Strict):
    """What all of a workshop's apps share."""

    task_paths: tuple[Path, ...]
    solutions_flag: Path
    """Solutions are open while this file exists."""
    study: Study | None
    has_completion: bool = False
    """A web page thanks the participant, so the app does not."""


class AppConfig(Strict):
    """What one app is started with."""

    folder: Path
    name: str = "host"
    visitor: str | None = None
    """Their id."""
    seat: int = HOST_SEAT
    replay: Path | None = None
    """A recording to show the room, in place of play."""

    @property
    def log(self) -> Path:
        return self.folder / "errors.log"
