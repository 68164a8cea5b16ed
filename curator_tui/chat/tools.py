"""The five commands, as functions that a model can call."""

from typing import Any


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
