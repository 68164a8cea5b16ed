"""Framed messages to and from a judge or a solver, and those that wait for more work."""

import contextlib
import time
from collections import defaultdict
from collections.abc import Iterator

from curator_tui.sandbox import Conversation, Job, RunLostError, Sandbox

HEADER_BYTES = 4
MAX_FRAME_BYTES = 64 << 20
_GATHER_SECONDS = 0.02

_idle: defaultdict[Sandbox, defaultdict[str, list["Link"]]] = defaultdict(lambda: defaultdict(list))


class Link:
    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.is_new = True
        self.keep = False
        """Set by whoever borrowed it, when it is fit for more work."""
        self.overflowed = False
        self.owed = 0
        """How many of the frames that were last waited for have yet to come."""
        self._unread = bytearray()

    def send(self, message: bytes) -> None:
        self.conversation.send(len(message).to_bytes(HEADER_BYTES) + message)

    def receive(self, most: int = 1) -> bytes:
        """Wait for one frame, and take up to `most` if they come promptly. Empty at the end."""
        unread, end, self.owed, patience = self._unread, 0, most, 0.0
        while self.owed:
            size = HEADER_BYTES + int.from_bytes(unread[end : end + HEADER_BYTES])
            if end + size <= len(unread):
                end, self.owed = end + size, self.owed - 1
                continue
            if end:
                patience = patience or time.monotonic() + _GATHER_SECONDS
                left = patience - time.monotonic()
                data = self.conversation.poll(left) if left > 0 else b""
            else:
                self.overflowed = size > MAX_FRAME_BYTES
                data = b"" if self.overflowed else self.conversation.receive()
            if not data:
                break
            unread += data
        frames = bytes(unread[:end])
        del unread[:end]
        return frames


@contextlib.contextmanager
def borrow(sandbox: Sandbox, role: str | None, job: Job) -> Iterator[Link]:
    """An idle process of that role, or else a new one. With no role, it serves only once."""
    idle = _idle[sandbox][role] if role else []
    try:
        link = idle.pop()
    except IndexError:
        link = Link(sandbox.converse(job))
    link.keep = False
    try:
        yield link
    except RunLostError:
        for others in list(_idle[sandbox].values()):  # They were lost with it.
            with contextlib.suppress(IndexError):
                while True:
                    others.pop().conversation.close()
        raise
    finally:
        if role and link.keep:
            link.is_new = False
            idle.append(link)
        else:
            link.conversation.close()
