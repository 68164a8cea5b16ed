"""Which words differ between two texts, in bounded time however long they are."""

import re
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

LETTER = r"[^\W\u3040-\u9fff]"
"""Part of a longer word. Chinese and Japanese have no spaces, so each character stands alone."""

_WORD = re.compile(rf"{LETTER}+|.", re.DOTALL)
_SHORT_CHARS = 240
_MOST_COMPARED_CHARS = 700
_MOST_STRETCHES = 100
_ANCHOR_CHARS = 24


class Change(NamedTuple):
    old_start: int
    old_end: int
    new_start: int
    new_end: int


def changed_spans(old: str, new: str) -> list[Change]:
    """In order. A stretch that would take too long to compare counts as one change."""
    changes: list[Change] = []
    pending = [Change(0, len(old), 0, len(new))]
    budget = _MOST_STRETCHES
    while pending:
        stretch, budget = pending.pop(), budget - 1
        if old[stretch.old_start : stretch.old_end] == new[stretch.new_start : stretch.new_end]:
            continue
        stretch = _trimmed(old, new, stretch)
        if budget > 0 and (halves := _halves(old, new, stretch)):
            pending += reversed(halves)
            continue
        for change in _by_words(old, new, stretch) if budget > 0 else [stretch]:
            # A lone space or comma that two rewritten words happen to share would only split them.
            if changes and change.old_start - changes[-1].old_end <= 1:
                last = changes.pop()
                change = change._replace(old_start=last.old_start, new_start=last.new_start)
            changes.append(change)
    return changes


def _trimmed(old: str, new: str, stretch: Change) -> Change:
    """Without the whole words that both sides start or end with."""
    i, i_end, j, j_end = stretch
    one, other = old[i:i_end], new[j:j_end]
    head = _shared_words(one, other)
    tail = _shared_words(one[head:][::-1], other[head:][::-1])
    return Change(i + head, i_end - tail, j + head, j_end - tail)


def _shared_words(one: str, other: str) -> int:
    """The length of the common prefix, found by halving so that the comparing is done in C."""
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        if one[low:middle] == other[low:middle]:
            low = middle
        else:
            high = middle - 1
    goes_on = re.search(LETTER, one[low : low + 1] + other[low : low + 1])
    part_of_word = re.match(rf"{LETTER}{{1,20}}(?!{LETTER})", one[max(low - 21, 0) : low][::-1])
    return low - part_of_word.end() if goes_on and part_of_word else low


def _halves(old: str, new: str, stretch: Change) -> list[Change]:
    """Split a long stretch at some text that both sides hold at about the same place."""
    i, i_end, j, j_end = stretch
    if min(i_end - i, j_end - j) < _SHORT_CHARS:
        return []
    for eighths in (4, 3, 5, 2, 6, 1, 7):
        at = i + (i_end - i) * eighths // 8
        anchor, expected = old[at : at + _ANCHOR_CHARS], j + (j_end - j) * eighths // 8
        places = new.find(anchor, expected, j_end), new.rfind(anchor, j, expected + len(anchor))
        if found := [place for place in places if 0 <= place <= j_end - len(anchor)]:
            place = min(found, key=lambda place: abs(place - expected))
            return [Change(i, at, j, place), Change(at, i_end, place, j_end)]
    return []


def _by_words(old: str, new: str, stretch: Change) -> list[Change]:
    i, i_end, j, j_end = stretch
    if (i_end - i) * (j_end - j) > _MOST_COMPARED_CHARS**2 or i == i_end or j == j_end:
        return [stretch]
    old_words, new_words = _WORD.findall(old, i, i_end), _WORD.findall(new, j, j_end)
    old_at = list(accumulate(map(len, old_words), initial=i))
    new_at = list(accumulate(map(len, new_words), initial=j))
    matcher = SequenceMatcher(str.isspace, old_words, new_words)
    return [
        Change(old_at[a], old_at[a_end], new_at[b], new_at[b_end])
        for tag, a, a_end, b, b_end in matcher.get_opcodes()
        if tag != "equal"
    ]
