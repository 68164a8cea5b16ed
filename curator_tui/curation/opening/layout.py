"""Give an edited file its author's layout back, wherever the edit did not reach.

The playground formats Python with black. Written back as it is, a one-line fix would come with a
change to every line that the author had laid out differently.
"""

import codecs
import re
from collections.abc import Callable
from difflib import SequenceMatcher

from curator_tui.core.edits import split_lines
from curator_tui.core.formatting import same_program


def with_own_layout(original: str, formatted: str, edited: str) -> str:
    """A three-way merge in which the edit wins. If that alters the program, it is not used."""
    own, base, new = map(split_lines, (original, formatted, edited))
    in_own, in_new = _places(base, own, _bare), _places(base, new, str)
    anchors = [(n, in_own[n], in_new[n]) for n in sorted(in_own.keys() & in_new.keys())]
    merged, starts = [], (0, 0, 0)
    for stops in [*anchors, (len(base), len(own), len(new))]:
        before, theirs, after = (
            lines[start:stop]
            for lines, start, stop in zip((base, own, new), starts, stops, strict=True)
        )
        merged += (theirs if before == after else after) + own[stops[1] : stops[1] + 1]
        starts = (stops[0] + 1, stops[1] + 1, stops[2] + 1)
    text = "".join(merged)
    return text if same_program(text, edited) and _comments(text) == _comments(edited) else edited


def _places(base: list[str], other: list[str], key: Callable[[str], str]) -> dict[int, int]:
    """For each line of `base` that `other` has too, where it is there."""
    matcher = SequenceMatcher(None, [*map(key, base)], [*map(key, other)], autojunk=False)
    blocks = matcher.get_matching_blocks()
    return {ours + n: theirs + n for ours, theirs, size in blocks for n in range(size)}


def _bare(line: str) -> str:
    return "".join(line.split()).replace("'", '"')


def _comments(text: str) -> list[str]:
    return [_bare(comment) for comment in re.findall(r"#.*", text)]


def saved_like(original: bytes, text: str) -> bytes:
    """With the line endings and the byte-order mark that the file had."""
    marks = {
        codecs.BOM_UTF8: "utf-8-sig",
        codecs.BOM_UTF16_LE: "utf-16",
        codecs.BOM_UTF16_BE: "utf-16",
    }
    encoding = next((name for mark, name in marks.items() if original.startswith(mark)), "utf-8")
    before = original.decode(encoding, errors="replace")
    is_windows = 2 * before.count("\r\n") > before.count("\n")
    return (text.replace("\n", "\r\n") if is_windows else text).encode(encoding)
