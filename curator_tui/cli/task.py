"""`task`"""

import typer

from curator_tui.cli.task_check import check

command = typer.Typer()
command.command()(check)
