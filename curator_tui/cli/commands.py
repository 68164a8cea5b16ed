"""The list of commands. Only the one that is asked for gets imported."""

from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, Any

import typer

from curator_tui import __version__
from curator_tui.cli.options import DEFAULT_OUT, Out, TaskPaths, ThemeName

_COMMANDS = {
    "play": "Play a task, resume an episode, or watch an agent play.",
    "preview": "Look through a data set, or at the changes between two.",
    "open": "Work on a pipeline of your own in the playground.",
    "tasks": "List the tasks.",
    "run": "Let an agent play tasks, without a screen.",
    "replay": "Step through a recording.",
    "review": "Accept, reject and annotate recordings for training.",
    "verify": "Replay recordings and check their scores.",
    "export": "Turn recordings into training data.",
    "report": "Compare players: solve rates with intervals.",
    "task": "Write, import, check, share and grade tasks.",
    "code-eval": "Generate and grade HumanEval-style completions.",
    "eval-set": "Score what a player did against expected actions.",
    "study": "Collect a human baseline.",
    "serve": "Serve the environment to trainers (OpenEnv).",
    "mcp": "Let a coding agent play, over MCP.",
    "workshop": "Serve the playground to a room's browsers.",
    "doctor": "Say what this machine provides.",
}


def build_app(arguments: Sequence[str]) -> typer.Typer:
    app = typer.Typer(
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_root)
    for name, summary in _COMMANDS.items():
        command = _load(name) if name in arguments else lambda: None
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, help=summary, no_args_is_help=True)
        else:
            app.command(name, short_help=summary)(command)
    return app


def _load(name: str) -> Any:
    return import_module(f"curator_tui.cli.{name.replace('-', '_')}").command


def _root(
    context: typer.Context,
    tasks: TaskPaths = None,
    out: Out = DEFAULT_OUT,
    theme: ThemeName = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Repair broken data-curation pipelines. With no command, opens the task picker."""
    if version:
        print(f"curator-tui {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from curator_tui.cli.picker import open_picker

        open_picker(task_paths=tasks or (), out=out, theme=theme)
    elif tasks or theme or out != DEFAULT_OUT:
        raise typer.BadParameter(f"put options after the command, {context.invoked_subcommand}")
