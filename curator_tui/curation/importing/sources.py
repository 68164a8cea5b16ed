"""What `task import` is given, and the workspace that two versions of a pipeline make."""

import io
import tokenize
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from curator_tui.base.errors import InputError
from curator_tui.base.paths import require_existing
from curator_tui.core.edits import MAX_FILE_BYTES, split_lines
from curator_tui.core.formatting import check_syntax, format_python
from curator_tui.core.schema import Difficulty
from curator_tui.curation.authoring.checks import FAULT_WORDS
from curator_tui.curation.importing.git import before_and_after
from curator_tui.curation.importing.watching import Usage, Version, content_of, read_tree
from curator_tui.curation.spec import Files
from curator_tui.data import read_lines
from curator_tui.data.content import Content
from curator_tui.data.formats import ROW_A_LINE_SUFFIXES, is_packed
from curator_tui.data.text import join_lines


def from_path(path: Path, entry: str | None) -> Version:
    """A folder, or one script, which then gets the name of the entry."""
    require_existing(path, "folder")
    if path.is_file() and path.suffix == ".py":
        return Version({entry or Files().entry: content_of(path)}, path)
    if not path.is_dir():
        raise InputError("is neither a folder nor a .py file", path)
    return Version(read_tree(path), path)


def from_commit(repo: Path, commit: str) -> tuple[Version, Version]:
    before, after = before_and_after(repo, commit)
    return Version(before, repo), Version(after, repo)


@dataclass(frozen=True)
class Request:
    task_id: str
    broken: Version
    fixed: Version
    usage: Usage
    objective: str
    into: Path
    title: str | None = None
    difficulty: Difficulty = "medium"
    key: str | None = None
    tolerance: float | None = None


def text_of(name: str, content: Content, place: Path) -> str:
    path = place / name if place.is_dir() else place
    return join_lines(read_lines(path, content), path)


def editable_text(name: str, content: Content, place: Path, *, rows: bool = False) -> str | None:
    """The text of code, configuration or a template. With `rows`, that of a small table too."""
    if name.endswith(".py"):
        return text_of(name, content, place)
    is_data = is_packed(content) or (name.lower().endswith(ROW_A_LINE_SUFFIXES) and not rows)
    try:
        text = None if is_data or content.size > MAX_FILE_BYTES else text_of(name, content, place)
    except InputError:
        return None
    return None if text is None or "\0" in text else text


@dataclass
class Sources:
    """The files that either version needs."""

    broken: dict[str, str] = field(default_factory=dict)
    fixed: dict[str, str] = field(default_factory=dict)
    """Formatted Python, configuration and templates."""
    side_files: dict[str, Content] = field(default_factory=dict)
    """The rest, which become data."""
    uncommented: list[str] = field(default_factory=list)
    """Files that lost a comment such as a TODO, which a player would take for a clue."""


def read_sources(broken: Version, fixed: Version, needed: Collection[str]) -> Sources:
    sources = Sources()
    for name in sorted(needed):
        versions = [version for version in (broken, fixed) if name in version.tree]
        differs = versions[0].tree[name].read() != versions[-1].tree[name].read()
        texts = [editable_text(name, one.tree[name], one.place, rows=differs) for one in versions]
        old, new = texts[0], texts[-1]
        if old is None or new is None:
            if differs:
                limit = f"text of at most {MAX_FILE_BYTES >> 10} KB"
                cause = f"the fix changes {name}, but players can edit only {limit}"
                raise InputError(cause, fixed.place)
            sources.side_files[name] = versions[0].tree[name]
            continue
        if name.endswith(".py"):
            checked = [_python(name, old, versions[0]), _python(name, new, versions[-1])]
            old, new = (format_python(_without_clues(text)) for text in checked)
            sources.uncommented += [name] * (_without_clues(checked[0]) != checked[0])
        # Players can neither delete a file nor create one that is not Python.
        sources.fixed[name] = new if new.strip() else old
        if name in broken.tree or not name.endswith(".py"):
            sources.broken[name] = old
    return sources


def _python(name: str, text: str, version: Version) -> str:
    try:
        check_syntax(text)
    except SyntaxError as error:
        path = version.place / name if version.place.is_dir() else version.place
        raise InputError(f"not valid Python: {error.msg}", path, error.lineno) from None
    return text


def _without_clues(text: str) -> str:
    lines = split_lines(text)
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.COMMENT and FAULT_WORDS.search(token.string):
            row, column = token.start
            code = lines[row - 1][:column].rstrip()
            lines[row - 1] = code and f"{code}\n"
    return "".join(lines)
