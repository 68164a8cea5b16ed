"""The table of actions: each one's name, fields, description and behaviour.

The chat's tools, `CuratorTools`, MCP, the server's page and the log all read this table. A
recording names the set of commands that it was played with, so a released set never changes: a new
action, or new wording, goes into a new set.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, Field, create_model

from curator_tui.base.display import counted
from curator_tui.base.errors import InputError
from curator_tui.core import rewards
from curator_tui.core.edits import edited_text, unified_diff
from curator_tui.core.formatting import format_python, same_program
from curator_tui.core.python_step import WHOLE_TABLE, closing_table, python_job
from curator_tui.core.reading import head, read_page, search
from curator_tui.core.schema import Table
from curator_tui.core.task import Code, Instance
from curator_tui.core.workspace import Workspace, workspace_path
from curator_tui.data.change_report import describe_changes
from curator_tui.data.content import Content
from curator_tui.data.formats import readable
from curator_tui.data.shards import find_data
from curator_tui.sandbox.job import Job, RunResult, Sandbox


@dataclass(frozen=True)
class Context:
    """What an action works on."""

    workspace: Workspace
    instance: Instance
    sandbox: Sandbox
    recorded_text: str | None = None
    """In a replay, how the recording formatted this edit, perhaps with another black."""


@dataclass(frozen=True)
class Effect:
    workspace: Workspace
    """As it is afterwards."""
    printed: str
    reason: str
    reward: float = rewards.FREE
    succeeded: bool = True
    edited_path: str | None = None
    run: RunResult | None = None
    dataset_head: str | None = None
    changes: str | None = None
    table: Table | None = None
    whole_table: Content | None = None


@dataclass(frozen=True)
class Action:
    name: str
    verb: str
    """What the log calls it."""
    description: str
    perform: Callable[["DataCuratorAction", Context], Effect] | None
    """None for the action that ends the episode."""
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    """Both name fields of `DataCuratorAction`."""

    @property
    def fields(self) -> tuple[str, ...]:
        return (*self.required, *self.optional)

    @property
    def parameters(self) -> dict[str, Any]:
        """A JSON Schema of its fields."""
        properties = {}
        for name in self.fields:
            field = DataCuratorAction.model_fields[name]
            kind = "integer" if field.annotation == int | None else "string"
            properties[name] = {"type": kind, "description": field.description}
        return {"type": "object", "properties": properties, "required": list(self.required)}


class CommandSet:
    """The actions that an episode offers."""

    def __init__(self, name: str, *actions: Action) -> None:
        self.name = name
        self.actions: Mapping[str, Action] = {action.name: action for action in actions}

    @cached_property
    def tools(self) -> list[dict[str, Any]]:
        """As the `tools` of a chat-completions request, and of a training row."""
        functions = (
            {"name": name, "description": action.description, "parameters": action.parameters}
            for name, action in self.actions.items()
        )
        return [{"type": "function", "function": function} for function in functions]

    @cached_property
    def model(self) -> type[BaseModel]:
        """`DataCuratorAction` without the commands and fields that this set lacks."""
        used = {name for action in self.actions.values() for name in action.fields}
        known = DataCuratorAction.model_fields
        fields: dict[str, Any] = {"command": (Literal[tuple(self.actions)], known["command"])}
        fields |= {name: (one.annotation, one) for name, one in known.items() if name in used}
        return create_model("DataCuratorAction", **fields)


def _list_directory(action: "DataCuratorAction", context: Context) -> Effect:
    return Effect(context.workspace, "\n".join(context.workspace.paths()), "listed the files")


def _read_file(action: "DataCuratorAction", context: Context) -> Effect:
    workspace = context.workspace
    content = workspace.content(workspace_path(action.filepath))
    return Effect(workspace, read_page(content, action.start_line, action.contains), "read a file")


def _search_and_replace(action: "DataCuratorAction", context: Context) -> Effect:
    workspace, recorded_text = context.workspace, context.recorded_text
    path = workspace_path(action.filepath)
    workspace.check_writable(path)
    if action.old_text is None or action.new_text is None:
        raise rewards.invalid_action("search_and_replace needs both old_text and new_text.")
    text = edited_text(workspace, path, action.old_text, action.new_text)
    before = workspace.code.get(path)
    if path.endswith(".py"):
        if recorded_text is not None and same_program(text, recorded_text):
            text = recorded_text
        else:
            text = format_python(text)
    if before == text:
        printed = f"{path} is unchanged."
    else:
        verb = "Created" if before is None else "Edited"
        printed = f"{verb} {path}.\n{unified_diff(path, before or '', text)}"
    edited = replace(workspace, code={**workspace.code, path: text})
    return Effect(edited, printed, "edited a file", edited_path=path)


def _execute_pipeline(action: "DataCuratorAction", context: Context) -> Effect:
    workspace, instance = context.workspace, context.instance
    run = instance.run(workspace.code, context.sandbox)
    output = find_data(run.files, workspace.layout.output)
    if run.succeeded:
        reward, reason = rewards.FREE, "ran the pipeline"
    elif run.ending == "timed_out":
        reward, reason = rewards.TIME_OUT, "time-out"
    else:
        reward, reason = rewards.FAULT, "crash"
    if not run.succeeded and workspace.code == instance.code:
        reward, reason = rewards.FREE, f"{reason} of untouched code"
    parts = (run.stdout, run.stderr, _closing_line(run, workspace.layout.output))
    return Effect(
        replace(workspace, outputs=run.files),
        "\n".join(part.removesuffix("\n") for part in parts if part),
        reason,
        reward,
        succeeded=run.succeeded,
        run=run,
        dataset_head=head(readable(output)) if output and run.succeeded else None,
    )


def _closing_line(run: RunResult, output_path: str) -> str:
    if not run.succeeded:
        return f"[{run.explanation or f'The run failed with exit code {run.exit_code}.'}]"
    if not (output := find_data(run.files, output_path)):
        return f"[The run finished, but wrote no {output_path}.]"
    lines = readable(output).count_lines()
    return f"[The run finished. {output_path} has {counted(lines, 'line')}.]"


def _read_or_search(action: "DataCuratorAction", context: Context) -> Effect:
    workspace = context.workspace
    if action.filepath or not action.contains:
        content = readable(workspace.data_or_content(workspace_path(action.filepath)))
        page = read_page(content, action.start_line, action.contains)
        return Effect(workspace, page, "read a file")
    found = search(workspace.code, {**workspace.data, **workspace.outputs}, action.contains)
    return Effect(workspace, found, "searched the files")


def _execute_and_compare(action: "DataCuratorAction", context: Context) -> Effect:
    effect, layout = _execute_pipeline(action, context), context.workspace.layout
    before = find_data(context.workspace.data, layout.input)
    after = find_data(effect.workspace.outputs, layout.output)
    if effect.run and effect.run.refusal:
        return replace(effect, printed=f"{effect.printed}\n[{effect.run.refusal}]")
    if not (effect.succeeded and before and after):
        return effect
    previous = find_data(context.workspace.outputs, layout.output)
    changes = describe_changes(layout.input, before, layout.output, after, layout.key, previous)
    return replace(effect, changes=changes)


def _run_python(action: "DataCuratorAction", context: Context) -> Effect:
    if action.code is None:
        raise rewards.invalid_action("run_python needs code.")
    workspace = context.workspace
    run = context.sandbox.run(python_job(action.code, workspace, own_job(context.instance)))
    streams = (run.stderr, run.stdout) if run.succeeded else (run.stdout, run.stderr)
    parts = (*streams, *(f"[{why}]" for why in (run.explanation, run.refusal) if why))
    printed = "\n".join(part.removesuffix("\n") for part in parts if part)
    return Effect(
        workspace,
        printed or "[It printed nothing.]",
        "ran Python",
        succeeded=run.succeeded,
        table=closing_table(run) if run.succeeded else None,
        whole_table=run.files.get(WHOLE_TABLE),
    )


def own_job(instance: Instance) -> Job:
    """A job with the limits and the packages of the instance's runs."""
    job: Callable[[Code], Job] | None = getattr(instance, "job", None)
    return job(instance.code) if job else Job({}, "")


BASIC = CommandSet(
    "basic",
    Action("list_directory", "list", "List the files.", _list_directory),
    Action(
        "read_file", "read", "Show a file.", _read_file, ("filepath",), ("start_line", "contains")
    ),
    Action(
        "search_and_replace",
        "edit",
        "Edit code. old_text must occur exactly once; empty creates a .py file.",
        _search_and_replace,
        ("filepath", "old_text", "new_text"),
    ),
    Action("execute_pipeline", "run", "Run the code.", _execute_pipeline),
    Action("submit", "submit", "End the episode; the code is graded on hidden data.", None),
)
FULL = CommandSet(
    "full",
    BASIC.actions["list_directory"],
    Action(
        "read_file",
        "read",
        "Show a file. With contains and no filepath, search every file.",
        _read_or_search,
        optional=BASIC.actions["read_file"].fields,
    ),
    BASIC.actions["search_and_replace"],
    replace(BASIC.actions["execute_pipeline"], perform=_execute_and_compare),
    Action(
        "run_python",
        "python",
        "Run Python in a throwaway copy of the workspace, and show what it prints and its last"
        " value. rows(path) gives a data file's rows as dicts. sql(query) asks SQLite, where each"
        " data file is a table named by its stem.",
        _run_python,
        ("code",),
    ),
    BASIC.actions["submit"],
)
COMMAND_SETS = {commands.name: commands for commands in (FULL, BASIC)}
NEWEST = FULL
"""What a new episode gets. It has every action of the older sets."""

if TYPE_CHECKING:
    Command = str
else:
    Command = Literal[tuple(NEWEST.actions)]


class DataCuratorAction(BaseModel):
    """One command. Unknown keys are ignored."""

    command: Command = Field(description="What to do.")
    filepath: str | None = Field(default=None, description="A path in the workspace.")
    old_text: str | None = Field(default=None, description="The exact text to replace.")
    new_text: str | None = Field(default=None, description="The text to put in its place.")
    start_line: int | None = Field(default=None, description="The first line to show, from 1.")
    contains: str | None = Field(default=None, description="Show only the lines with this text.")
    code: str | None = Field(default=None, description="The Python to run.")


def command_set(name: str) -> CommandSet:
    if name not in COMMAND_SETS:
        raise InputError(f"must be {' or '.join(COMMAND_SETS)}, not {name!r:.100}", "commands")
    return COMMAND_SETS[name]
