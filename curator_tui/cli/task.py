"""`task`"""

import typer

from curator_tui.cli.task_check import check
from curator_tui.cli.task_debug import debug
from curator_tui.cli.task_make import import_, new

command = typer.Typer()
command.command()(new)
command.command("import")(import_)
command.command()(check)
command.command()(debug)
