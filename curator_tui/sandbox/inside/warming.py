"""What a spare does while it waits: after a fork, each first touch of memory is a page fault."""

import contextlib
import os
import select

from . import kernel

_IDLE_SECONDS = 0.03
"""A spare that has waited this long is in no busy batch, so it has processor time to spend."""
_REHEARSAL = """
import json, re
def keep(row: dict, words=("a", "b")) -> bool:
    '''Text.'''
    return not any(word in row["text"].lower().split() for word in words)
with open(os.devnull, encoding="utf-8") as source, open(os.devnull, "w") as target:
    for line in [*source, '{"id": 1, "text": "x \\\\u00e9", "more": [1.5, null]}'] * 9:
        if line.strip() and keep(row := json.loads(line)):
            target.write(f"{json.dumps(row, ensure_ascii=False)}\\n")
re.compile(r"\\b(?:warm|up[a-z]+)\\d{2,}\\b", re.I).sub("", "text")
"""

_regions: list[tuple[int, int]] = []
"""The start and length of each stretch of memory that a child shares until it writes there."""


def rehearse() -> None:
    """Do what most scripts do."""
    exec(_REHEARSAL, {"os": os})


def survey_memory() -> None:
    """For the server to call: a confined child cannot read /proc."""
    with contextlib.suppress(OSError), open("/proc/self/maps", "rb") as maps:
        for span, access, *_ in map(bytes.split, maps):
            if access == b"rw-p":
                start, end = (int(address, 16) for address in span.split(b"-"))
                _regions.append((start, end - start))


def warm_up_until_readable(descriptor: int, *, may_copy: bool) -> None:
    def is_needed(within: float = 0) -> bool:
        return bool(select.select([descriptor], [], [], within)[0])

    if is_needed():
        return
    rehearse()
    if may_copy and not is_needed(within=_IDLE_SECONDS):
        for region in _regions:
            kernel.copy_now(*region)
            if is_needed():
                return
