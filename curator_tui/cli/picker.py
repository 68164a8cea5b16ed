"""`curator-tui` with no command. Without options, it loads no typer, pydantic or catalog."""

import gc
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from curator_tui.base.display import visible
from curator_tui.tui.launch import check_out_folder, farewell, launch

if TYPE_CHECKING:
    from curator_tui.tui.app import CuratorApp


def open_picker(
    task_paths: Sequence[Path] = (),
    out: Path = Path("trajectories"),
    theme: str | None = None,
    commands: str | None = None,
) -> None:
    if task_paths:  # A mistake in these is worth a slower start.
        from curator_tui.cli.catalogs import open_catalog

        task_paths = open_catalog(task_paths).paths
    check_out_folder(out)
    # Starting up makes little garbage, and looking for it would delay the first frame by a tenth.
    gc.disable()
    try:
        from curator_tui.tui.app import PickerApp

        app = PickerApp(task_paths=task_paths, out=out, theme=theme)
        if commands:
            app.playground.commands = commands
        show(app)
    finally:
        gc.enable()


def show(app: "CuratorApp") -> None:
    """Run the app, then say where its episodes went."""
    try:
        launch(app)
    finally:
        for line in farewell(app):
            print(visible(line))
