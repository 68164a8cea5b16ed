"""Wait until an app has nothing left to do, however slow the machine is.

`Pilot.pause` and `Pilot.press` guess that from the process's CPU time, so a process that is
starved looks idle to them. This watches the app's queues and threads instead.
"""

import asyncio
import time
from contextlib import suppress

from textual.errors import NoWidget
from textual.strip import Strip
from textual.worker import Worker

from curator_tui.tui.threads import in_thread

_PATIENCE_SECONDS = 120
# A task that wakes another takes a turn of the event loop, and no such chain is this long.
_QUIET_TURNS = 12


def strips(app):
    """The lines of the top screen: each widget's, laid over one another."""
    screen, placed = app.screen, []
    for widget in screen.walk_children(with_self=True):
        with suppress(NoWidget):
            if widget.visible:
                placed.append((screen.find_widget(widget), widget))
    lines = [Strip.blank(screen.size.width)] * screen.outer_size.height
    for place, widget in sorted(placed, key=lambda pair: pair[0].order):
        if (seen := place.visible_region).area and _is_shown(widget):
            own = widget.render_lines(seen.translate(-place.region.offset))
            for y, line in zip(seen.line_range, own, strict=True):
                lines[y] = Strip.join([lines[y].crop(0, seen.x), line, lines[y].crop(seen.right)])
    return lines


def drawn(app):
    return "\n".join(strip.text for strip in strips(app)) if app.screen_stack else ""


async def rest(app, until=lambda: True, *, threads=True):
    """Return when only a timer or the next key could change anything, and `until` holds.

    `until` is asked only at rest, so it never meets a screen that is half built. Pass
    `threads=False` while the test itself holds up one of the app's threads.
    """
    deadline, quiet_rounds = time.monotonic() + _PATIENCE_SECONDS, 0
    while True:
        assert not app.return_code, "The app has crashed."
        assert time.monotonic() < deadline, drawn(app)
        await _finish_handlers_and_drawing(app, deadline)
        if threads and any(map(_waits_for_thread, asyncio.all_tasks())):
            quiet_rounds = 0
            await asyncio.sleep(0.005)
            continue
        quiet_rounds = quiet_rounds + 1 if await _queues_stay_empty(app) else 0
        if quiet_rounds >= 2:  # What was called after one frame may have asked for another.
            if until():
                return
            quiet_rounds = 0
            await asyncio.sleep(0.02)


def _is_shown(widget):
    return all(node.display for node in widget.ancestors_with_self)


async def _finish_handlers_and_drawing(app, deadline):
    for ask in ("call_later", "call_after_refresh"):
        node, done = app if ask == "call_later" else _top(app), asyncio.Event()
        if node is None or not getattr(node, ask)(done.set):
            continue
        while not done.is_set() and node in (app, _top(app)) and node.is_running:
            assert time.monotonic() < deadline, drawn(app)
            with suppress(TimeoutError):
                await asyncio.wait_for(done.wait(), 0.02)
    if app.is_running:
        with suppress(TimeoutError):
            await asyncio.wait_for(app.animator.wait_until_complete(), 5)


def _top(app):
    return app.screen if app.is_running and app.screen_stack else None


async def _queues_stay_empty(app):
    screens = app.screen_stack if app.is_running else ()
    nodes = [app, *(node for top in screens for node in top.walk_children(with_self=True))]
    for _ in range(_QUIET_TURNS):
        await asyncio.sleep(0)
        if any(node.is_running and node.message_queue_size for node in nodes):
            return False
    return not any(node.is_running and not node.is_mounted for node in nodes[1:])


def _waits_for_thread(task):
    """In `in_thread`, or in a worker that has no coroutine of ours to run."""
    coroutine, awaited = task.get_coro(), []
    while hasattr(coroutine, "cr_code"):
        awaited.append(coroutine.cr_code)
        coroutine = coroutine.cr_await
    if in_thread.__code__ in awaited:
        return True
    run = Worker.run.__code__
    return run in awaited and awaited[-1].co_filename == run.co_filename
