"""What a person typed, as a test of rows and a pattern to highlight."""

import re
import sys
from collections.abc import Iterator

from curator_tui.tui.preview.dataset import Dataset
from curator_tui.tui.preview.forms import Row
from curator_tui.tui.preview.jobs import Job
from curator_tui.tui.preview.values import one_line

_CODE_POINT = re.compile(r"‹?U\+([0-9A-F]{4,6})›?", re.IGNORECASE)


class Query:
    """Plain text in any letter case. It is found as the file spells it, or as the screen does."""

    def __init__(self, text: str) -> None:
        meant = _CODE_POINT.sub(_character, text).replace("↵", "\n")
        spellings = {text, meant, one_line(meant)[1:-1]}
        self._needles = {spelling.lower() for spelling in spellings}
        longest_first = sorted(spellings, key=len, reverse=True)
        self.pattern = re.compile("|".join(map(re.escape, longest_first)), re.IGNORECASE)

    def matches(self, row: Row) -> bool:
        return self._is_in(row.text) or (row.parsed and self._is_in_values(row))

    def positions(self, dataset: Dataset, job: Job) -> Iterator[int]:
        for first, records in dataset.blocks(job):
            if self._may_be_in(b"\n".join(records)):
                for position, record in enumerate(records, first):
                    if self._may_be_in(record) and self.matches(dataset.form.read(record)):
                        yield position

    def _is_in(self, text: str) -> bool:
        text = text.lower()
        return any(needle in text for needle in self._needles)

    def _is_in_values(self, row: Row) -> bool:
        # A table's rows do not hold its column names.
        is_json = row.text.lstrip().startswith(("{", "[", '"')) and "\\" in row.text
        return self._is_in(one_line(row.value if is_json else list(row.fields.values()))[1:-1])

    def _may_be_in(self, raw: bytes) -> bool:
        """False is certain, and saves parsing. An escape could hide anything."""
        escaped = b"\\u" in raw or b"\\/" in raw or b'""' in raw
        return escaped or self._is_in(raw.decode(errors="surrogateescape"))


def _character(found: re.Match[str]) -> str:
    code = int(found[1], 16)
    return chr(code) if code <= sys.maxunicode else found[0]
