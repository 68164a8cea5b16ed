"""Wait until an app has nothing left to do, however slow the machine is.

`Pilot.pause` and `Pilot.press` guess that from the process's CPU time, so a process that is
starved looks idle to them. This asks the event loop instead.
"""

import asyncio
import time

from textual.message_pump import MessagePump
from textual.worker import Worker

from curator_tui.tui.threads import in_thread

_PATIENCE_SECONDS = 120
_HANDLERS = {MessagePump._dispatch_message.__code__}
_THREADS = {in_thread.__code__, Worker._run_threaded.__code__}


def drawn(app):
    if not app.screen_stack:
        return ""
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def rest(app, until=lambda: True, *, threads=True):
    """Return when only a timer or the next key could change anything, and `until` holds.

    `until` is asked only at rest, so it never meets a screen that is half built. Pass
    `threads=False` while the test itself holds up one of the app's threads.
    """
    deadline = time.monotonic() + _PATIENCE_SECONDS
    waits = _HANDLERS | _THREADS if threads else _HANDLERS
    while True:
        await asyncio.sleep(0)
        assert app._exception is None, app._exception
        assert time.monotonic() < deadline, drawn(app)
        if asyncio.get_running_loop()._ready:
            continue
        if _is_drawing(app) or any(_is_inside(task, waits) for task in asyncio.all_tasks()):
            await asyncio.sleep(0.002)
        elif until():
            return
        else:
            await asyncio.sleep(0.02)


def _is_drawing(app):
    """Textual leaves these to timers of its own."""
    if not (app.is_running and app.screen_stack):
        return False
    screen = app.screen
    return bool(
        app._resize_event
        or app.animator._animations
        or screen._layout_required
        or screen._scroll_required
        or screen._repaint_required
        or screen._dirty_widgets
        or screen._callbacks
    )


def _is_inside(task, functions):
    coroutine = task.get_coro()
    while hasattr(coroutine, "cr_code"):
        if coroutine.cr_code in functions:
            return True
        coroutine = coroutine.cr_await
    return False
