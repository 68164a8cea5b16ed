"""`workshop`"""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from curator_tui.base.addresses import is_loopback
from curator_tui.base.errors import require_extra
from curator_tui.cli.catalogs import open_catalog
from curator_tui.cli.options import TaskPaths
from curator_tui.cli.output import say, tell, warn
from curator_tui.study.definition import load_study, pinned_tasks
from curator_tui.workshop.settings import WorkshopSettings

if TYPE_CHECKING:
    from curator_tui.workshop.server import Invitation

_DEFAULT = WorkshopSettings()


def command(
    host: Annotated[
        str, typer.Option(help="The address to listen on; 0.0.0.0 lets the room in.")
    ] = _DEFAULT.host,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks one.")] = _DEFAULT.port,
    code: Annotated[
        str | None,
        typer.Option(
            "--code", metavar="CODE", help="The join code.  [default: made once, and kept]"
        ),
    ] = None,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for visitors and their recordings.")
    ] = _DEFAULT.out,
    seats: Annotated[int, typer.Option(min=1, help="How many may join.")] = _DEFAULT.seats,
    study: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Lead each visitor through this study.")
    ] = None,
    url: Annotated[
        str | None, typer.Option(help="The address that visitors use, if a proxy is in front.")
    ] = None,
    tasks: TaskPaths = None,
    id_param: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Serve the study by a link with ?NAME=a person's id."),
    ] = None,
    completion: Annotated[
        str | None,
        typer.Option(metavar="CODE|URL", help="What a participant is given on finishing."),
    ] = None,
) -> None:
    """Serve the playground to a room's browsers."""
    require_extra("web", "textual_serve", "segno")
    from curator_tui.workshop.server import serve

    catalog, definition = open_catalog(tasks), load_study(study) if study else None
    if definition:
        pinned_tasks(definition, catalog, study)
    settings = WorkshopSettings(host, port, out, code, seats, url, definition, id_param, completion)
    serve(settings, catalog, _announce, warn)
    tell(f"Stopped. For the results: curator-tui report {shlex.quote(str(out))}")


def _announce(invitation: "Invitation") -> None:
    first, *others = invitation.urls
    say(f"Address:    {first}")
    for other in others:
        say(f"        or  {other}")
    say(f"Join code:  {invitation.code}")
    say(f"Host link:  {invitation.host_url}")
    if invitation.study_url:
        say(f"Study link: {invitation.study_url}")
    tell("\nKeep the host link to yourself: it opens the leaderboard and the controls.")
    if is_loopback(first):
        tell("Only this machine can join. To let the room in, add --host 0.0.0.0.")
    tell("Ctrl-C stops the workshop, and the same command goes on with it.")
