"""The five commands, as functions that a model can call.

What each command does to a workspace, and what the player is told.
"""

from dataclasses import dataclass, replace
from typing import Any

from curator_tui.base.display import counted
from curator_tui.core import rewards
from curator_tui.core.edits import edited_text, unified_diff
from curator_tui.core.formatting import format_python, same_program
from curator_tui.core.moves import Move, call_as_move
from curator_tui.core.reading import head, read_page
from curator_tui.core.schema import DataCuratorAction, Reply
from curator_tui.core.task import Instance
from curator_tui.core.workspace import Workspace, workspace_path
from curator_tui.sandbox.job import RunResult, Sandbox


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


class FiveCommands:
    def opening(self, workspace: Workspace) -> str:
        return "\n".join(["The workspace holds:", *workspace.paths()])

    def read(self, move: Move) -> Move:
        return move

    def moves_of(self, reply: Reply) -> list[Move]:
        """A move for each call, or one invalid move when there is none."""
        if not reply.calls:
            return [Move({}, None, reply.problem or "the reply held no command.")]
        return [call_as_move(call) for call in reply.calls]

    def is_last(self, move: Move) -> bool:
        return move.action is not None and move.action.command == "submit"

    def perform(
        self,
        move: Move,
        workspace: Workspace,
        instance: Instance,
        sandbox: Sandbox,
        recorded_text: str | None,
    ) -> Effect:
        assert move.action is not None
        match move.action.command:
            case "read_file":
                return _read_file(workspace, move.action)
            case "search_and_replace":
                return _search_and_replace(workspace, move.action, recorded_text)
            case "execute_pipeline":
                return _execute_pipeline(workspace, instance, sandbox)
        return Effect(workspace, "\n".join(workspace.paths()), "listed the files")


def _read_file(workspace: Workspace, action: DataCuratorAction) -> Effect:
    content = workspace.content(workspace_path(action.filepath))
    return Effect(workspace, read_page(content, action.start_line, action.contains), "read a file")


def _search_and_replace(
    workspace: Workspace, action: DataCuratorAction, recorded_text: str | None
) -> Effect:
    """`recorded_text` is how a recording formatted this edit, perhaps with another black."""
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
            text = format_python(text, before)
    if before == text:
        printed = f"{path} is unchanged."
    else:
        verb = "Created" if before is None else "Edited"
        printed = f"{verb} {path}.\n{unified_diff(path, before or '', text)}"
    edited = replace(workspace, code={**workspace.code, path: text})
    return Effect(edited, printed, "edited a file", edited_path=path)


def _execute_pipeline(workspace: Workspace, instance: Instance, sandbox: Sandbox) -> Effect:
    run = instance.run(workspace.code, sandbox)
    output = run.files.get(workspace.layout.output)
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
        dataset_head=head(output) if output and run.succeeded else None,
    )


def _closing_line(run: RunResult, output_path: str) -> str:
    if not run.succeeded:
        return f"[{run.explanation or f'The run failed with exit code {run.exit_code}.'}]"
    if output_path not in run.files:
        return f"[The run finished, but wrote no {output_path}.]"
    lines = run.files[output_path].count_lines()
    return f"[The run finished. {output_path} has {counted(lines, 'line')}.]"


def _tool(
    name: str, description: str, required: tuple[str, ...] = (), **fields: Any
) -> dict[str, Any]:
    parameters = {"type": "object", "properties": fields, "required": list(required)}
    function = {"name": name, "description": description, "parameters": parameters}
    return {"type": "function", "function": function}


def _field(description: str, kind: str = "string") -> dict[str, str]:
    return {"type": kind, "description": description}


_PATH = _field("A path in the workspace.")

TOOL_SCHEMAS = (
    _tool("list_directory", "List the files."),
    _tool(
        "read_file",
        "Show a file.",
        ("filepath",),
        filepath=_PATH,
        start_line=_field("The first line to show, from 1.", "integer"),
        contains=_field("Show only the lines with this text."),
    ),
    _tool(
        "search_and_replace",
        "Edit code. old_text must occur exactly once; empty creates a .py file.",
        ("filepath", "old_text", "new_text"),
        filepath=_PATH,
        old_text=_field("The exact text to replace."),
        new_text=_field("The text to put in its place."),
    ),
    _tool("execute_pipeline", "Run the code."),
    _tool("submit", "End the episode; the code is graded on hidden data."),
)
"""As the `tools` of a chat-completions request, and of a training row."""
