"""One save is one action: the smallest edit that turns one text into another."""

from itertools import islice

from curator_tui.engine.edits import occurrences, split_lines
from curator_tui.schema import DataCuratorAction


def edit_between(path: str, before: str | None, after: str) -> DataCuratorAction | None:
    """An edit whose `old_text` is the shortest unique run of whole lines that covers the change.

    `before` is None for a new file. There is no action when nothing changed.
    """
    if before == after:
        return None
    old, new = split_lines(before or ""), split_lines(after)
    same_above = _shared_start(old, new)
    same_below = _shared_start(old[same_above:][::-1], new[same_above:][::-1])
    start, stop = _shortest_unique_run(old, same_above, len(old) - same_below)
    return DataCuratorAction(
        command="search_and_replace",
        filepath=path,
        old_text="".join(old[start:stop]),
        new_text="".join(new[start : stop + len(new) - len(old)]),
    )


def _shared_start(first: list[str], second: list[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def _shortest_unique_run(lines: list[str], first: int, last: int) -> tuple[int, int]:
    text = "".join(lines)

    def is_unique(start: int, stop: int) -> bool:
        return len(list(islice(occurrences(text, "".join(lines[start:stop])), 2))) == 1

    # A run that holds a unique run is unique, so as `stop` moves down, `start` never moves up.
    best, start = (0, len(lines)), 0
    for stop in range(last, len(lines) + 1):
        if stop - first >= best[1] - best[0]:
            break
        if not is_unique(start, stop):
            continue
        while start < first and is_unique(start + 1, stop):
            start += 1
        if stop - start < best[1] - best[0]:
            best = (start, stop)
    return best
