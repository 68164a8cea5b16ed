"""`search_and_replace`: apply an edit, or say exactly why not."""

import difflib
from collections.abc import Iterator
from itertools import islice

from curator_tui.core.formatting import check_syntax
from curator_tui.core.rewards import SLIP, RefusalError
from curator_tui.core.workspace import Workspace

MAX_FILE_BYTES = 64 * 1024

_MATCHES_LISTED = 20
_CLOSEST_LINES = 12
_SHOWN_CHARS = 200
_WHITESPACE_PICTURES = str.maketrans({" ": "·", "\t": "→", "\r": "␍", "\n": "↵"})


def edited_text(workspace: Workspace, path: str, old_text: str, new_text: str) -> str:
    """The file's text after the edit, checked but not yet formatted."""
    workspace.check_writable(path)
    if path not in workspace.code:
        if old_text:
            raise workspace.missing(path)
        workspace.check_creatable(path)
    text = _replace_once(workspace.code.get(path, ""), old_text, new_text, path)
    _check_size(text, path)
    if path.endswith(".py"):
        _check_python(text, path)
    return text


def occurrences(text: str, part: str) -> Iterator[int]:
    """Where `part` starts. Overlapping matches count, since each is a different edit."""
    position = text.find(part)
    while position >= 0:
        yield position
        position = text.find(part, position + 1)


def split_lines(text: str) -> list[str]:
    """Lines with their endings. Unlike `str.splitlines`, only a line feed ends one."""
    *whole, rest = text.split("\n")
    return [f"{line}\n" for line in whole] + ([rest] if rest else [])


def unified_diff(path: str, before: str, after: str) -> str:
    lines = difflib.unified_diff(split_lines(before), split_lines(after), path, path, n=2)
    return "".join(line if line.endswith("\n") else f"{line}\n" for line in lines)


def _replace_once(text: str, old_text: str, new_text: str, path: str) -> str:
    if text and not old_text:
        advice = f"{path} is not empty, so old_text must say what to replace."
        raise RefusalError(SLIP, "several matches", advice)
    found = list(islice(occurrences(text, old_text), _MATCHES_LISTED + 1))
    if not found:
        advice = f"old_text does not occur in {path}. {_closest_text(text, old_text)}"
        raise RefusalError(SLIP, "no match", advice)
    if len(found) > 1:
        lines = ", ".join(str(text.count("\n", 0, at) + 1) for at in found[:_MATCHES_LISTED])
        times = f"more than {_MATCHES_LISTED}" if len(found) > _MATCHES_LISTED else len(found)
        advice = (
            f"old_text occurs {times} times in {path}, at lines {lines}. "
            "Include more of the text around it, so that it occurs once."
        )
        raise RefusalError(SLIP, "several matches", advice)
    return text.replace(old_text, new_text, 1)


def _closest_text(text: str, old_text: str) -> str:
    lines = split_lines(text)
    if not lines:
        return "The file is empty: fill it with an empty old_text."
    wanted = split_lines(old_text.strip("\n"))[:_CLOSEST_LINES] or [old_text]
    pairs_of_line = [_letter_pairs(line) for line in lines]
    pairs_wanted = [_letter_pairs(line) for line in wanted]

    def likeness(start: int) -> float:
        window = zip(pairs_of_line[start : start + len(wanted)], pairs_wanted, strict=False)
        # Missing letters count fully and spare ones little: old_text may be part of a line.
        return sum(len(have & want) - len(have - want) / 10 for have, want in window)

    first = max(range(len(lines)), key=likeness)
    shown = lines[first : first + len(wanted)]
    pictured = "\n".join(line[:_SHOWN_CHARS].translate(_WHITESPACE_PICTURES) for line in shown)
    return f"The closest text is at line {first + 1} (· is a space, → a tab):\n{pictured}"


def _letter_pairs(line: str) -> set[str]:
    letters = "".join(line[:_SHOWN_CHARS].split())
    return {letters[index : index + 2] for index in range(len(letters))}


def _check_size(text: str, path: str) -> None:
    try:
        size = len(text.encode())
    except UnicodeEncodeError as error:
        line = text.count("\n", 0, error.start) + 1
        raise _syntax_refusal(path, "a lone surrogate cannot be saved as UTF-8", line) from None
    if size > MAX_FILE_BYTES:
        advice = f"{path} would be {size:,} bytes; a file is at most {MAX_FILE_BYTES // 1024} KB."
        raise RefusalError(SLIP, "file too large", advice)


def _check_python(text: str, path: str) -> None:
    try:
        check_syntax(text)
    except SyntaxError as error:
        lines = text.split("\n")
        number = error.lineno or text.count("\n", 0, max(text.find("\0"), 0)) + 1
        quoted = "".join(lines[number - 1 : number]).strip()[:_SHOWN_CHARS]
        cause = f"{type(error).__name__}: {error.msg}\n    {quoted}"
        raise _syntax_refusal(path, cause, number) from None


def _syntax_refusal(path: str, cause: str, line: int) -> RefusalError:
    advice = f'The edit was not made: it has a syntax error.\nFile "{path}", line {line}: {cause}'
    return RefusalError(SLIP, "syntax error", advice)
