"""Changes to lines of code. Nothing here knows of a screen."""

import re
from collections.abc import Sequence

from curator_tui.data.text_diff import Change

_INDENT = "    "

_OPENS_BLOCK = re.compile(r"[:(\[{]\s*(?:#[^'\"]*)?$")
_ENDS_BLOCK = re.compile(r"\s*(?:return|raise|pass|break|continue)\b")
_SLASH_COMMENTS = (".js", ".mjs", ".ts", ".c", ".h", ".cc", ".cpp", ".hpp", ".cxx")


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def indent_after(line: str) -> str:
    """The indentation of the line that Enter begins after this text."""
    indent = indent_of(line)
    if _OPENS_BLOCK.search(line) and not line.lstrip().startswith(("#", "//")):
        return indent + ("\t" if "\t" in indent else _INDENT)
    is_whole = sum(map(line.count, "([{")) == sum(map(line.count, ")]}"))
    return dedented(indent) if is_whole and _ENDS_BLOCK.match(line) else indent


def indented(line: str) -> str:
    return _INDENT + line if line.strip() else line


def dedented(line: str) -> str:
    return re.sub(r"^(?:\t| {1,4})", "", line)


def comment_mark(path: str) -> str:
    return "//" if path.lower().endswith(_SLASH_COMMENTS) else "#"


def toggled_comments(lines: Sequence[str], mark: str) -> list[str]:
    """Uncomment the lines if all are comments; otherwise comment them out at one depth."""
    written = [line for line in lines if line.strip()]
    if all(line.lstrip().startswith(mark) for line in written):
        return [re.sub(rf"^(\s*){mark} ?", r"\1", line) for line in lines]
    depth = min(len(indent_of(line)) for line in written)
    return [f"{line[:depth]}{mark} {line[depth:]}" if line.strip() else line for line in lines]


def same_place(offset: int, changes: Sequence[Change]) -> int:
    """Where an offset lies once these changes are made."""
    for change in reversed(changes):
        if offset > change.old_start:
            if offset >= change.old_end:
                return offset - change.old_end + change.new_end
            return min(offset - change.old_start + change.new_start, change.new_end)
    return offset
