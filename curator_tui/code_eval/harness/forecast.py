"""Guess which calls a test will make, so that they can all be sent to the solver at once.

No verdict rests on a guess: the real test checks each of its calls against the forecast, and
where they differ the sample starts over without one.
"""

from collections.abc import Iterator
from typing import Any

from .bridge import Peer

MAX_BYTES = 1 << 15
"""Within a pipe's buffer, so that sending never waits on a solver that is replying."""


class Rehearsal(Peer):
    """A peer with no other side. It notes each call, and answers with what suits any test."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.requests: list[bytes] = []
        self._room = MAX_BYTES

    def ask(self, operation: str, target: int | str, arguments: Any, keywords: Any) -> Any:
        shared = self.mutables_in((*arguments, *keywords.values()))
        request = self.request(operation, target, arguments, keywords, shared)
        self._room -= len(request) + 4
        if self.lent or self._room < 0:
            raise SystemExit
        self.requests.append(request)
        return _Anything()


class _Anything:
    def __eq__(self, other: object) -> bool:
        return True

    def __sub__(self, other: object) -> int:
        return 0

    __rsub__ = __sub__

    def __iter__(self) -> Iterator[None]:
        return iter(())
