"""Warn of personal data and keys. A warning gives line numbers, and never what was found."""

import re
from collections.abc import Iterator, Mapping, Sequence

from curator_tui.data.content import Content
from curator_tui.data.formats import readable

_PLACES_LISTED = 3
_SEARCHED_BYTES = 16 << 20
_KEY = r"(?:sk-|gh[pos]_|github_pat_|hf_|xox[bp]-|AIza)[\w-]{30}|AKIA[A-Z0-9]{16}|PRIVATE KEY-----"
_IN_ROWS = {
    "an email address": r"@(?<=\w@)[\w-]{1,63}(?:\.[\w-]{1,63}){0,5}\.[A-Za-z]{2}",
    "a phone number": r"\d(?<![\d.-]\d)\d\d\)?[ .-]\d{3}[ .-]\d{4}(?!\d)"
    r"|-(?<=\b1-)\d{3}-\d{3}-\d{4}|\+\d(?:[ ()-]{0,2}\d){8,14}(?!\d)",
    "a card or social security number": r"\d(?<![\w-]\d)\d\d"
    r"(?:-\d\d-|\d(?:[ -]\d{4}){2}[ -])\d{4}\b",
    "a key or token": _KEY,
}
_SECRET = re.compile(
    rf"{_KEY}|://[^\s/:@]{{1,99}}:[^\s/@]{{3,99}}@"
    r"""|(?i:token|secret|key|passw(?:or)?d)["']? ?[:=] ?["']?(?=[\w/+-]{0,99}\d)[\w/+-]{12}"""
    r"""|(?i:passw(?:or)?d)["']? ?(?:: ?["']?[^\s"'$]{6}|= ?["'][^\s"']{4})"""
)


def personal_data_warnings(rows: Sequence[tuple[str, str]]) -> Iterator[str]:
    """`rows` holds each row's place and its text."""
    for kind, pattern in _IN_ROWS.items():
        search = re.compile(pattern).search
        if places := [place for place, text in rows if search(text)]:
            count = "1 row looks" if len(places) == 1 else f"{len(places):,} rows look"
            yield f"{count} like personal data: {kind} ({_lines(places)})"


def key_warnings(files: Mapping[str, Content]) -> Iterator[str]:
    for name, content in files.items():
        lines = readable(content).read(_SEARCHED_BYTES).decode(errors="replace").split("\n")
        if places := [str(n) for n, line in enumerate(lines, 1) if _SECRET.search(line)]:
            yield f"{name} seems to hold a key or a password ({_lines(places)})."


def _lines(places: Sequence[str]) -> str:
    more = ", …" if len(places) > _PLACES_LISTED else ""
    return f"line{'s' * (len(places) > 1)} {', '.join(places[:_PLACES_LISTED])}{more}"
