"""`open`"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from curator_tui.base.atomic_write import atomic_write
from curator_tui.base.errors import CuratorError
from curator_tui.cli.options import DEFAULT_OUT, Out, ThemeName
from curator_tui.cli.output import complain, say, tell, warn
from curator_tui.cli.task_import import (
    DataPaths,
    Entry,
    Include,
    InputName,
    Into,
    Outputs,
    RunCommand,
    make_task,
)
from curator_tui.core.recording import Recording
from curator_tui.core.recording_files import store
from curator_tui.curation.folder import free_folder
from curator_tui.curation.importing.privacy import key_warnings
from curator_tui.curation.importing.sources import Request
from curator_tui.curation.importing.watching import LIMITS, Usage, Version
from curator_tui.curation.opening.pipeline import OwnPipeline
from curator_tui.data.content import Content
from curator_tui.sandbox import shared_sandbox
from curator_tui.tui.launch import check_out_folder, launch, require_terminal
from curator_tui.tui.own_pipeline import OpenApp


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of your pipeline.")],
    data: DataPaths,
    run: RunCommand = None,
    objective: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What the output must be.")
    ] = None,
    entry: Entry = None,
    reads: InputName = None,
    writes: Outputs = None,
    include: Include = None,
    seconds: Annotated[
        float, typer.Option(min=1, max=3600, help="The time limit of each run.")
    ] = LIMITS["seconds"],
    into: Into = Path(),
    out: Out = DEFAULT_OUT,
    theme: ThemeName = None,
) -> None:
    """Work on a pipeline of your own. Your folder changes only when you accept a diff."""
    app = OpenApp(out=out, theme=theme)
    check_out_folder(out)
    require_terminal(instead="curator-tui task import")
    tell("Running a copy of the pipeline, to see what it needs…")
    usage = Usage(data, run, entry, reads, writes or (), include or ())
    pipeline = OwnPipeline(folder, usage, shared_sandbox(trusted=True), objective, seconds)
    app.pipeline, app.session = pipeline, pipeline.session()
    recording = app.session.recording
    try:
        launch(app)
    finally:
        if not app.accepted:
            _keep_edits(pipeline, recording)
    if app.accepted:
        say(f"Wrote to {folder}: {', '.join(pipeline.changes(recording.code_at()))}")
        (pipeline.own_state / "edits.patch").unlink(missing_ok=True)
        _offer_task(pipeline, app.accepted, into)
        _offer_recording(pipeline, recording, out)


def _keep_edits(pipeline: OwnPipeline, recording: Recording) -> None:
    say(f"{pipeline.folder} is unchanged. Open it in the same way to go on.")
    if changes := pipeline.changes(recording.code_at()):
        patch = pipeline.own_state / "edits.patch"
        atomic_write(patch, pipeline.patch(changes).encode())
        say(f"Your saved edits are also in {shlex.quote(str(patch))}")


def _offer_task(pipeline: OwnPipeline, fixed: Version, into: Path) -> None:
    """The broken code now exists only in this process, so a refusal can be answered at once."""
    question, objective = "Make this bug into a task?", pipeline.stated_objective
    while typer.confirm(question):
        try:
            task_id = typer.prompt("Its id", default=f"{pipeline.info.id}_bug")
            free_folder(task_id, into)
            objective = typer.prompt(
                "What must the output be?", default=objective, prompt_suffix=" "
            )
            make_task(Request(task_id, pipeline.before, fixed, pipeline.usage, objective, into))
            return
        except CuratorError as error:
            complain(str(error))
            question = "Try again?"


def _offer_recording(pipeline: OwnPipeline, recording: Recording, out: Path) -> None:
    assert recording.path
    for warning in key_warnings({name: Content.of(text) for name, text in pipeline.code.items()}):
        warn(warning)
    if typer.confirm("Keep your episode as a recording? It holds your code and some of your data."):
        say(f"Recorded in {store(out, recording.path.read_bytes())}")
    recording.path.unlink()
