"""`replay`"""

from pathlib import Path
from typing import Annotated

import typer

from curator_tui.agents.model_settings import ModelOptions
from curator_tui.agents.specs import SPEC_FORMS
from curator_tui.cli.options import (
    ScreenOptions,
    or_bundled,
    with_model_options,
    with_screen_options,
)
from curator_tui.cli.output import warn
from curator_tui.cli.picker import show
from curator_tui.core.catalog import Catalog
from curator_tui.core.recording_files import read_recording
from curator_tui.tui.playground import Replay


@with_model_options
@with_screen_options
def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A recording.")],
    agent: Annotated[
        str | None,
        typer.Option("--agent", metavar="SPEC", help=f"Whom to hand back to: {SPEC_FORMS}."),
    ] = None,
    *,
    screen: ScreenOptions,
    model_options: ModelOptions,
) -> None:
    """Step through a recording. That runs no code; taking over does, in a new recording."""
    recording = read_recording(file)
    if recording.warning:
        warn(recording.warning)
    # Not `open_catalog`: no task need be loaded until somebody takes over.
    app = screen.episode_app(Catalog(map(or_bundled, screen.tasks or ())), model_options)
    if agent:
        app.playground.load_agent(agent)
    app.stage = Replay(recording)
    show(app)
