"""What a batch has spent at one provider, and how long all its requests must hold back."""

import random
import threading
import time
from collections.abc import Callable

from curator_tui.base.errors import FatalAgentError

_FIRST_PAUSE, _LONGEST_PAUSE = 1.0, 60.0
_ALIKE_FAILURES = 3


class Meter:
    """Shared by the threads of a batch."""

    def __init__(self, token_budget: int | None, on_notice: Callable[[str], object]) -> None:
        self.prompt_tokens = self.completion_tokens = 0
        self._token_budget, self._on_notice = token_budget, on_notice
        self._lock = threading.Lock()
        self._open_at = self._waited = 0.0
        self._pause = _FIRST_PAUSE
        self._failures: list[str] = []
        self._noticed: set[str] = set()

    def wait_for_turn(self) -> None:
        while (left := self._open_at - time.monotonic()) > 0:
            # Spread out, or every thread would come back at once and be refused again.
            time.sleep(left + random.uniform(0, min(left / 2, 2)))
        if self._token_budget and self.prompt_tokens + self.completion_tokens >= self._token_budget:
            raise FatalAgentError(
                f"The budget of {self._token_budget:,} tokens is spent. What was played is"
                " recorded; add --resume to go on."
            )

    def hold_back(self, seconds: float | None, why: str) -> None:
        """Stop all requests for a while. Without `seconds`, each stop is twice the last."""
        with self._lock:
            now = time.monotonic()
            if seconds is None:
                if now < self._open_at:  # Another thread met the same limit.
                    return
                seconds, self._pause = self._pause, min(2 * self._pause, _LONGEST_PAUSE)
            if (added := now + seconds - max(now, self._open_at)) > 0:
                self._open_at, self._waited = now + seconds, self._waited + added
        if added >= _FIRST_PAUSE - 0.01:
            self._on_notice(f"{why}, so the batch waits for {seconds:.0f} s")

    def count(self, prompt_tokens: int, completion_tokens: int) -> None:
        with self._lock:
            self.prompt_tokens += prompt_tokens
            self.completion_tokens += completion_tokens
            self._pause, self._failures = max(_FIRST_PAUSE, self._pause / 2), []

    def keeps_failing(self, failure: str) -> bool:
        """Note an episode's first request that failed. True once several in a row did so alike."""
        with self._lock:
            self._failures = [*self._failures, failure][-_ALIKE_FAILURES:]
            return self._failures.count(failure) == _ALIKE_FAILURES

    def notice_once(self, message: str) -> None:
        if message not in self._noticed:
            self._noticed.add(message)
            self._on_notice(message)

    def status(self) -> str:
        text = f"{self.prompt_tokens:,} prompt and {self.completion_tokens:,} completion tokens"
        if (left := self._open_at - time.monotonic()) > 0:
            return f"{text}; waiting {left:.0f} s more"
        return text + f"; waited {self._waited:.0f} s" * (self._waited >= 1)
