"""Keeps keys that arrive together, as over a slow line, from overtaking each other.

Textual types a character at once, but runs a key's binding only when the key has bubbled up to
the back of the app's queue, behind every key that came after it. So "left, x" could put the x on
the wrong side, and what follows a key that opens a dialog could land in the code beneath.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from textual.app import App
from textual.events import Key
from textual.message import Message
from textual.widget import Widget

_PATIENCE_SECONDS = 3


class KeyOrder:
    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._was_typing = False
        self._away: Key | None = None

    async def deliver(self, key: Key, handle: Callable[[Key], Awaitable[None]]) -> None:
        """See a key from the terminal through to the end, before the app takes the next."""
        if not (self._was_typing and self._is_typed(key)):
            await self._catch_up()
            if self._focused is None:  # A dialog was still being built.
                await self._catch_up()
        if not self._app.screen_stack:  # The app has closed meanwhile.
            return
        self._was_typing = self._is_typed(key)
        if self._was_typing:
            await handle(key)
            return
        self._away = key
        await handle(key)
        await self._catch_up()
        came_back, self._away = self._away is None, None
        if came_back and self._app.screen_stack:
            await handle(key)
            await self._catch_up()  # A dialog that this closes must answer before the next key.

    def catches(self, message: Message) -> bool:
        """Whether this is the key being delivered, on its way back to look for a binding."""
        if message is not self._away:
            return False
        self._away = None
        return True

    @property
    def _focused(self) -> Widget | None:
        return self._app.focused if self._app.screen_stack else None

    def _is_typed(self, key: Key) -> bool:
        focused = self._focused
        return focused is not None and focused.check_consume_key(key.key, key.character)

    async def _catch_up(self) -> None:
        """Wait for each queue from the focus up to the screen."""
        if not self._app.screen_stack:
            return
        for node in (self._app.focused or self._app.screen).ancestors_with_self:
            reached = asyncio.Event()
            if isinstance(node, Widget) and node.call_later(reached.set):
                with suppress(TimeoutError):
                    await asyncio.wait_for(reached.wait(), _PATIENCE_SECONDS)
