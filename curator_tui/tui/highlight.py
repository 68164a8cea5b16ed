"""JSON, diffs and read-only code as Rich text that is safe to draw, in a theme's colours.

Pass `app.current_theme`, and draw again on `app.theme_changed_signal`:

    highlight_code(source, "pipeline.py", theme)   a file name, or a language such as "cpp"
    highlight_json(text, theme)                    JSON text, valid or not
    highlight_diff(unified_diff, theme)            changed words are marked within changed lines
    highlight_plain(text, theme)                   anything else

Nothing is read as markup, and control and invisible characters become pictures. Line feeds and
tabs stay, so the result has as many lines as the source.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate, groupby, pairwise
from typing import TYPE_CHECKING

from rich.style import Style
from rich.text import Span, Text
from textual.theme import Theme

from curator_tui.base.display import visible
from curator_tui.data.text_diff import changed_spans
from curator_tui.tui.themes import Palette, palette

if TYPE_CHECKING:
    from pygments.lexer import Lexer

MAX_LEXED_CHARS = 100_000
"""Text past this is drawn plain, since lexing it would hold up the screen."""

Mark = tuple[int, int, Style]
"""A style for the characters of some source text from one offset up to another."""

_UNUSUAL = re.compile(r"[^ -~]")
_CONTROL_TOKEN = re.compile(
    r"<[|｜][^\s<>|｜]{1,40}[|｜]>|\[/?INST\]|<</?SYS>>|</?(?:s|bos|eos|pad|unk|think)>"
    r"|<(?:start|end)_of_turn>"
)
_LEXERS = {
    "python": "py pyi",
    "javascript": "js mjs",
    "c": "h",
    "cpp": "c++ cc cxx hpp",
    "json": "jsonl ndjson",
    "toml": "",
    "sql": "",
    "yaml": "yml",
}
# The first of these that a Pygments token's name starts with gives its style.
_ROLES = (
    ("Comment.Preproc", "keyword"),
    ("Comment", "comment"),
    ("Keyword.Constant", "number"),
    ("Keyword.Type", "type"),
    ("Keyword", "keyword"),
    ("Operator.Word", "keyword"),
    ("Operator", "operator"),
    ("Punctuation", "operator"),
    ("Literal.String", "string"),
    ("Literal", "number"),
    ("Name.Tag", "key"),
    ("Name.Builtin.Pseudo", "type"),
    ("Name.Builtin", "function"),
    ("Name.Function", "function"),
    ("Name.Decorator", "function"),
    ("Name.Class", "type"),
    ("Name.Exception", "type"),
)


def highlight_code(source: str, name: str, theme: Theme) -> Text:
    """A language that is not known is drawn plain."""
    styles = palette(theme)
    return safe_text(source, syntax_marks(source, name, styles), styles, keep_lines=True)


def highlight_json(text: str, theme: Theme) -> Text:
    return highlight_code(text, "json", theme)


def highlight_plain(text: str, theme: Theme) -> Text:
    return safe_text(text, (), palette(theme), keep_lines=True)


def highlight_diff(diff: str, theme: Theme, name: str = "python") -> Text:
    """`name` is the file or the language of the code in the diff."""
    styles = palette(theme)
    lines = diff.split("\n")
    words = _changed_words(lines, styles) if len(diff) <= MAX_LEXED_CHARS else {}
    marks: list[Mark] = []
    start = 0
    for number, line in enumerate(lines):
        if start > MAX_LEXED_CHARS:
            break
        own = [*_diff_line_marks(lines, number, name, styles), *words.get(number, ())]
        marks += [(start + left, start + right, style) for left, right, style in own]
        start += len(line) + 1
    return safe_text(diff, marks, styles, keep_lines=True)


def safe_text(
    source: str,
    marks: Iterable[Mark],
    styles: Palette,
    *,
    keep_lines: bool = False,
    over: Iterable[Mark] = (),
) -> Text:
    """Style `source`. Pictures and control tokens stand out from `marks`, but not from `over`."""
    shown = visible(source, keep_lines=keep_lines)
    head = source[:MAX_LEXED_CHARS]
    marks = [*marks, *((*found.span(), styles.special) for found in _CONTROL_TOKEN.finditer(head))]
    if shown == source:
        return Text(shown, spans=[Span(*mark) for mark in (*marks, *over)])
    # A picture may be longer than its character, which moves all that comes after it.
    lengths = [1] * len(head)
    for found in _UNUSUAL.finditer(head):
        if (picture := visible(found[0], keep_lines=keep_lines)) != found[0]:
            lengths[found.start()] = len(picture)
            marks.append((*found.span(), styles.special))
    moved = [0, *accumulate(lengths)]
    spans = [
        Span(moved[start], moved[min(end, len(head))], style)
        for start, end, style in (*marks, *over)
        if start < len(head)
    ]
    return Text(shown, spans=spans)


def syntax_marks(source: str, name: str, styles: Palette) -> list[Mark]:
    lexer = _lexer(name.rpartition(".")[2].lower())
    if lexer is None:
        return []
    head = source[:MAX_LEXED_CHARS]
    # Some lexers see a comment only if its line is ended.
    return [
        (start, min(start + len(text), len(head)), getattr(styles, role))
        for start, token, text in lexer.get_tokens_unprocessed(head + "\n")
        if (role := _role(token))
    ]


@cache
def _lexer(word: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name  # Not at the top: the first frame needs none.

    for language, other_words in _LEXERS.items():
        if word == language or word in other_words.split():
            return get_lexer_by_name(language)
    return None


@cache
def _role(token: tuple[str, ...]) -> str | None:
    name = ".".join(token)
    return next((role for prefix, role in _ROLES if name.startswith(prefix)), None)


def _sign(lines: list[str], number: int) -> str:
    """A diff line's first character, or `@` for any heading."""
    for first in (number, number - 1):
        pair = [line[:4] for line in lines[max(first, 0) : first + 2]]
        if pair == ["--- ", "+++ "]:
            return "@"
    return lines[number][:1]


def _diff_line_marks(lines: list[str], number: int, name: str, styles: Palette) -> Iterator[Mark]:
    line, sign = lines[number], _sign(lines, number)
    if sign not in ("+", "-", " "):
        yield 0, len(line), styles.secondary if sign == "@" else styles.muted
        return
    if sign != " ":
        yield 0, len(line), styles.added_line if sign == "+" else styles.removed_line
        yield 0, 1, (styles.success if sign == "+" else styles.error) + Style(bold=True)
    for start, end, style in syntax_marks(line[1:], name, styles):
        yield start + 1, end + 1, style


def _changed_words(lines: list[str], styles: Palette) -> dict[int, list[Mark]]:
    """Marks for each line of a removed run that is followed by an added run as long."""
    signed = groupby(range(len(lines)), lambda number: _sign(lines, number))
    runs = [(sign, list(numbers)) for sign, numbers in signed]
    marks: dict[int, list[Mark]] = {}
    for (sign, old), (next_sign, new) in pairwise(runs):
        if (sign, next_sign) != ("-", "+") or len(old) != len(new):
            continue
        for before, after in zip(old, new, strict=True):
            changes = changed_spans(lines[before][1:], lines[after][1:])
            marks[before] = [(c.old_start + 1, c.old_end + 1, styles.deleted) for c in changes]
            marks[after] = [(c.new_start + 1, c.new_end + 1, styles.inserted) for c in changes]
    return marks
