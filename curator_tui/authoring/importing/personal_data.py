"""Spot rows that look like personal data. Finding none proves nothing."""

import re
from collections.abc import Iterator, Sequence

from curator_tui.authoring.importing.records import Record

_LINES_LISTED = 3
_PATTERNS = {
    "an email address": r"@(?<=\w@)[\w-]{1,63}(?:\.[\w-]{1,63}){0,5}\.[A-Za-z]{2}",
    "a phone number": r"\d(?<![\d.-]\d)\d\d\)?[ .-]\d{3}[ .-]\d{4}(?!\d)"
    r"|-(?<=\b1-)\d{3}-\d{3}-\d{4}|\+\d(?:[ ()-]{0,2}\d){8,14}(?!\d)",
    "a card or social security number": r"\d(?<![\w-]\d)\d\d"
    r"(?:-\d\d-|\d(?:[ -]\d{4}){2}[ -])\d{4}\b",
    "a key or token": r"(?:sk-|ghp_|hf_)[A-Za-z0-9_-]{30}|AKIA[A-Z0-9]{16}|PRIVATE KEY-----",
}


def personal_data_warnings(records: Sequence[Record]) -> Iterator[str]:
    """They give line numbers, and never repeat what was found."""
    for kind, pattern in _PATTERNS.items():
        search = re.compile(pattern).search
        if lines := [record.line for record in records if search(record.text)]:
            places = ", ".join(map(str, lines[:_LINES_LISTED]))
            count = "1 row looks" if len(lines) == 1 else f"{len(lines):,} rows look"
            more = ", …" if len(lines) > _LINES_LISTED else ""
            plural = "s" * (len(lines) > 1)
            yield f"{count} like personal data: {kind} (line{plural} {places}{more})"
