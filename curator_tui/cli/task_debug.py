"""`task debug`"""

from typing import Annotated

import typer

from curator_tui.authoring.workbench import Workbench
from curator_tui.catalog import Catalog
from curator_tui.cli.options import DEFAULT_OUT, Out, TaskPaths, ThemeName
from curator_tui.cli.output import say
from curator_tui.errors import InputError
from curator_tui.kinds.curation import CurationTask
from curator_tui.tui.launch import check_out_folder, launch, require_terminal


def debug(
    name: Annotated[str, typer.Argument(metavar="TASK", help="A task id, or a task folder.")],
    seed: Annotated[int, typer.Option(min=0, help="The seed to start on.")] = 0,
    tasks: TaskPaths = None,
    out: Out = DEFAULT_OUT,
    theme: ThemeName = None,
) -> None:
    """See a task's hidden rows, faults and checks while you edit it."""
    task = Catalog(tasks or ()).find(name)
    if not isinstance(task, CurationTask):
        raise InputError(f"{name} is not a curation task, so it has no faults or case classes")
    check_out_folder(out)
    from curator_tui.tui.debug.app import DebugApp

    app = DebugApp(Workbench(task.folder), seed, out=out, theme=theme)
    require_terminal(instead="curator-tui task check")
    try:
        launch(app)
    finally:
        for session in app.sessions:
            say(f"Debug episode recorded in {session.recording.path}")
