"""`preview`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from curator_tui.base.errors import InputError
from curator_tui.cli.options import ThemeName
from curator_tui.cli.output import say
from curator_tui.data.change_report import report_on_files
from curator_tui.data.opening import open_data, pairing_key

_DATA = "JSON Lines, JSON, CSV, TSV, Parquet or text, perhaps compressed, or a folder of shards."


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help=_DATA)],
    other: Annotated[
        Path | None, typer.Argument(metavar="[OTHER]", help="A later version of the same data.")
    ] = None,
    key: Annotated[
        str | None,
        typer.Option(
            "--key", metavar="FIELD", help="The field that pairs rows. [default: one such as id]"
        ),
    ] = None,
    theme: ThemeName = None,
) -> None:
    """Look through a data set: filter, sort, count and summarise it. With two, see what changed.

    Without a terminal, the changes between two files are printed.
    """
    files = [(str(path), open_data(path)) for path in (file, other) if path is not None]
    if key is not None and other is None:
        raise InputError("pairs the rows of two files, so give a second", "--key")
    key = pairing_key(files, key) if other else None
    if other and not sys.stdout.isatty():
        say(report_on_files(*files[0], *files[1], key))
        return
    from curator_tui.tui.launch import require_terminal
    from curator_tui.tui.preview.app import PreviewApp

    require_terminal("curator-tui preview FILE OTHER")
    app = PreviewApp(files, key, theme)
    app.run()
    if app.return_code:
        raise typer.Exit(1)
