"""`curator-tui` with no command. Nothing here may load typer, pydantic or the catalog."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from curator_tui.display import visible
from curator_tui.errors import InputError
from curator_tui.tui.launch import check_out_folder, farewell, launch

if TYPE_CHECKING:
    from curator_tui.tui.app import CuratorApp


def open_picker(
    task_paths: Sequence[Path] = (), out: Path = Path("trajectories"), theme: str | None = None
) -> None:
    for path in task_paths:
        if not path.exists():
            raise InputError("there is no such file or folder of tasks", path)
    check_out_folder(out)
    from curator_tui.tui.picker.app import PickerApp

    show(PickerApp(task_paths=task_paths, out=out, theme=theme))


def show(app: "CuratorApp") -> None:
    """Run the app, then say where its episodes went."""
    try:
        launch(app)
    finally:
        for line in farewell(app):
            print(visible(line))
