"""Which words differ between two texts, in bounded time however long they are."""

import re
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

_WORD = re.compile(r"\w+|.", re.DOTALL)
_MAX_WORDS = 1200
_EXACT_WORDS = 300


class Change(NamedTuple):
    old_start: int
    old_end: int
    new_start: int
    new_end: int


def changed_spans(old: str, new: str) -> list[Change]:
    """In order. A stretch with too many words to compare counts as one change."""
    if old == new:
        return []
    start = _shared_length(old, new)
    start -= _word_length(old[max(start - 40, 0) : start][::-1])
    tail = _shared_length(old[start:][::-1], new[start:][::-1])
    tail -= _word_length(old[len(old) - tail :][:40])
    old_end, new_end = len(old) - tail, len(new) - tail
    if max(old_end, new_end) - start > 8 * _MAX_WORDS:
        return [Change(start, old_end, start, new_end)]
    old_words, new_words = _WORD.findall(old[start:old_end]), _WORD.findall(new[start:new_end])
    most = max(len(old_words), len(new_words))
    if most > _MAX_WORDS:
        return [Change(start, old_end, start, new_end)]
    old_at = list(accumulate(map(len, old_words), initial=start))
    new_at = list(accumulate(map(len, new_words), initial=start))
    matcher = SequenceMatcher(None, old_words, new_words, autojunk=most > _EXACT_WORDS)
    changes: list[Change] = []
    for tag, i, i_end, j, j_end in matcher.get_opcodes():
        if tag == "equal":
            continue
        change = Change(old_at[i], old_at[i_end], new_at[j], new_at[j_end])
        # A lone space or comma that two rewritten words happen to share would only split them.
        if changes and change.old_start - changes[-1].old_end <= 1:
            last = changes.pop()
            change = change._replace(old_start=last.old_start, new_start=last.new_start)
        changes.append(change)
    return changes


def _shared_length(one: str, other: str) -> int:
    """The length of the common prefix, by halving, so that the comparing is done in C."""
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        if one[low:middle] == other[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low


def _word_length(text: str) -> int:
    word = re.match(r"\w+", text)
    return word.end() if word else 0
