"""The code in a chat reply, in any language, and the program that is made of it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

Repair = Literal["extracted", "reindented", "restated", "closed"]

MOST_READINGS = 20
"""How many blocks of a reply, or places to cut it, are tried."""

_FENCE = re.compile(
    r"(?:^([ \t]*)|(?<=[:.] ))(?:```+|~~~+) *([\w+#]*)[^\n`]*$|```+[ \t]*$"
    r"|^\[/?PYTHON\]$|^</?code>$",
    re.MULTILINE,
)
_NOT_CODE = {"bash", "sh", "shell", "console", "text", "txt", "plaintext", "output", "json"}


@dataclass(frozen=True)
class Program:
    source: str
    repairs: tuple[Repair, ...] = ()


def code_blocks(reply: str) -> list[str]:
    """What a chat reply has in fences, less its reasoning. The last fence may be left open."""
    reply = reply.replace("\r\n", "\n").rpartition("</think>")[2]
    fences = list(_FENCE.finditer(reply))
    blocks = []
    if len(fences) % 2 and not fences[0][2] and reply[: fences[0].start()].startswith((" ", "\t")):
        blocks.append(reply[: fences.pop(0).start()])  # The prompt opened this one.
    remaining = iter(fences)
    for opening in remaining:
        indent = opening[1] or ""
        # As in Markdown, a fence that is indented further, say in a docstring, closes nothing.
        ends = (fence.start() for fence in remaining if len(fence[1] or "") < len(indent) + 4)
        block = reply[opening.end() + 1 : next(ends, None)]
        if (opening[2] or "").lower() not in _NOT_CODE:
            blocks.append(re.sub(rf"(?m)^{indent}", "", block))
    return [block for block in blocks if block.strip()][-MOST_READINGS:]


def with_helpers(main: str, others: Sequence[str], defined: Callable[[str], set[str]]) -> str:
    """Only the blocks that define what it needs join it: the rest are often tests or examples."""
    names = {block: defined(block) for block in others}
    needed, known, chosen = set(re.findall(r"[\w$]+", main)), defined(main), set[str]()
    while block := next((b for b in reversed(others) if names[b] & (needed - known)), None):
        chosen.add(block)
        needed.update(re.findall(r"[\w$]+", block))
        known |= names[block]
    return "\n".join([*(block for block in dict.fromkeys(others) if block in chosen), main])
