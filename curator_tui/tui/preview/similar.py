"""With no key, tell an altered row from one dropped and another added, by the words they share."""

import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import islice

from curator_tui.tui.preview.dataset import Dataset
from curator_tui.tui.preview.jobs import Job
from curator_tui.tui.preview.pairing import UNPAIRED, Pairing
from curator_tui.tui.preview.values import leaves
from curator_tui.tui.spans import LETTER

_WORD = re.compile(rf"{LETTER}+|\w")
_LEAST_LIKENESS = 0.4
_MOST_COMPARISONS = 1_000_000
_LEAST_WINDOW, _MOST_WINDOW = 8, 400


def pair_similar(pairing: Pairing, job: Job) -> None:
    """Look in each gap between rows already paired, as a sequence diff does."""
    if pairing.exhausted:
        return
    window = _MOST_COMPARISONS // (pairing.old_of.count(UNPAIRED) + 1)
    for olds, news in _gaps(pairing, job):
        one_for_one = len(olds) == len(news)
        too_many = one_for_one and window < _LEAST_WINDOW
        found = 0 if too_many else _pair_by_words(pairing, olds, news, window, job)
        if one_for_one and not found:
            for old, new in zip(olds, news, strict=True):
                pairing.join(old, new, altered=True)
                if not new % 2048:
                    job.tick()


def _gaps(pairing: Pairing, job: Job) -> Iterator[tuple[Sequence[int], Sequence[int]]]:
    """Each run of unpaired output rows, after the unpaired input rows at the same place."""
    anchor, news = -1, array("i")
    for new in range(len(pairing.after) + 1):
        if not new % 2048:
            job.tick()
        old = pairing.old_of[new] if new < len(pairing.after) else len(pairing.before)
        if old == UNPAIRED:
            news.append(new)
        elif old >= 0:
            if news and (olds := _unpaired_from(pairing, anchor + 1, job)):
                yield olds, news
            anchor, news = old, array("i") if news else news


def _unpaired_from(pairing: Pairing, start: int, job: Job) -> Sequence[int]:
    olds = array("i")
    for old in range(start, len(pairing.before)):
        if pairing.new_of[old] >= 0:
            break
        if pairing.new_of[old] == UNPAIRED:
            olds.append(old)
        if not old % 2048:
            job.tick()
    return olds


def _pair_by_words(
    pairing: Pairing, olds: Sequence[int], news: Sequence[int], window: int, job: Job
) -> int:
    """Give each output row the likest of the next few input rows. Returns how many found one."""
    window = max(_LEAST_WINDOW, min(window, _MOST_WINDOW))
    upcoming = ((old, _words(pairing.before, old)) for old in olds)
    candidates: dict[int, set[str]] = {}
    found = 0
    for count, new in enumerate(news):
        if count * window % 256 < window:
            job.tick()
        candidates.update(islice(upcoming, window - len(candidates)))
        words = _words(pairing.after, new)
        likeness = {
            old: 2 * len(words & other) / (len(words) + len(other) or 1)
            for old, other in candidates.items()
        }
        best = max(likeness, key=likeness.__getitem__, default=None)
        if best is not None and likeness[best] >= _LEAST_LIKENESS:
            pairing.join(best, new, altered=True)
            found += 1
            passed = [old for old in candidates if old <= best]
            for old in (best, *passed[: -window // 4]):
                del candidates[old]
    return found


def _words(dataset: Dataset, position: int) -> set[str]:
    """From values only, so that a row is known again under other field names."""
    values = islice(leaves(dataset.row(position).value), 50)
    text = " ".join(str(value)[:1000] for value in values)
    return set(_WORD.findall(text[:2000].lower()))
