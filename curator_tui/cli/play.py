"""`play`"""

from pathlib import Path
from typing import Annotated

import typer

from curator_tui.agents.model_settings import ModelOptions
from curator_tui.agents.specs import SPEC_FORMS
from curator_tui.base.errors import InputError
from curator_tui.cli.catalogs import open_catalog
from curator_tui.cli.options import ScreenOptions, with_model_options, with_screen_options
from curator_tui.cli.output import warn
from curator_tui.cli.picker import open_picker, show
from curator_tui.core.recording_files import read_recording
from curator_tui.core.replay import check_unfinished, recorded_task
from curator_tui.tui.launch import check_out_folder, require_terminal


@with_model_options
@with_screen_options
def command(
    task: Annotated[
        str | None, typer.Argument(metavar="TASK", help="A task id, or a task folder.")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Makes the data.  [default: 0]")] = None,
    agent: Annotated[
        str | None, typer.Option("--agent", metavar="SPEC", help=f"Watch {SPEC_FORMS}.")
    ] = None,
    resume: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Go on with an unfinished recording.")
    ] = None,
    *,
    screen: ScreenOptions,
    model_options: ModelOptions,
) -> None:
    """Play a task, go on with an unfinished episode, or watch an agent play."""
    if resume and (task or seed is not None):
        raise InputError("--resume takes its task and seed from the recording; give neither")
    if not (task or resume):
        if agent or seed is not None:
            raise InputError("name a task; `curator-tui tasks` lists them")
        open_picker(screen.tasks or (), screen.out, screen.theme, screen.commands)
        return
    catalog = open_catalog(screen.tasks, [task] if task else ())
    app = screen.episode_app(catalog, model_options)
    playground = app.playground
    spec = playground.load_agent(agent) if agent else None
    if resume:
        recording = read_recording(resume)
        check_unfinished(recording)
        recorded_task(recording, catalog)
        if recording.warning:
            warn(recording.warning)
    else:
        check_out_folder(screen.out)
    require_terminal()  # Before the episode begins, or it would leave a recording behind.
    if resume:
        app.stage = playground.resume(resume, spec)
    elif spec:
        app.stage = playground.watch(catalog.find(task or ""), seed or 0, spec)
    else:
        app.stage = playground.play(catalog.find(task or ""), seed or 0)
    show(app)
