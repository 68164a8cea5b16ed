"""Textual's web driver, for an app that outlives the browser's connection."""

import time
from typing import Any

from textual.drivers.web_driver import WebDriver
from textual.events import InputEvent
from textual.message import Message

_LONGEST_GAP_SECONDS = 2
"""A browser is heard twice a second, so a longer gap means that the link was down."""

# The second screen, no cursor, and bracketed paste.
_MODES = "\x1b[?1049h\x1b[?25l\x1b[?2004h"


class ConnectedTime:
    """Seconds for which the browser is known to have been there.

    A stretch is added only once the browser has been heard at its end. So no part of an outage is
    ever on a clock, and a time budget cannot run out during one.
    """

    def __init__(self) -> None:
        self._seconds, self._heard_at = 0.0, float("-inf")

    def __call__(self) -> float:
        return self._seconds

    def heard(self, now: float) -> None:
        if (gap := now - self._heard_at) < _LONGEST_GAP_SECONDS:
            self._seconds += gap
        self._heard_at = now

    def interrupt(self) -> None:
        self._heard_at = float("-inf")


class BrowserDriver(WebDriver):
    """Knows two more packets: `heard`, for each answer to a ping, and `reconnected`."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.connected_time = ConnectedTime()

    def process_message(self, message: Message) -> None:
        if isinstance(message, InputEvent):
            self.connected_time.heard(time.monotonic())
        super().process_message(message)

    def on_meta(self, packet_type: str, payload: dict[str, object]) -> None:
        if packet_type == "heard":
            self.connected_time.heard(time.monotonic())
        elif packet_type == "reconnected":
            self.connected_time.interrupt()
            self._app.call_later(self._draw_anew)
        else:
            super().on_meta(packet_type, payload)

    def _draw_anew(self) -> None:
        """After a reload the browser has a new terminal, which knows nothing."""
        self.write(_MODES)
        self._enable_mouse_support()
        self._app.refresh()
