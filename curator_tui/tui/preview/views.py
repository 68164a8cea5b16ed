"""The pane's two scrolling views. Each draws only the lines in sight, however many there are."""

import time
from collections.abc import Callable
from dataclasses import replace

from rich.style import Style
from rich.text import Text
from textual import events
from textual.cache import LRUCache
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from curator_tui.data.content import Tick, no_tick
from curator_tui.tui.preview.document import Document, Line
from curator_tui.tui.preview.listing import Listing
from curator_tui.tui.preview.marked import Look, Marked, as_strip
from curator_tui.tui.preview.tabs import Jobs
from curator_tui.tui.themes import palette

_FRAME_SECONDS = 0.05
# A long row that the cursor only passes over is never laid out.
_SETTLE_SECONDS = 0.04


class RowList(ScrollView, can_focus=False, inherit_bindings=False):
    """Scrolls through a listing."""

    ALLOW_SELECT = False

    class Clicked(Message):
        def __init__(self, index: int, *, double: bool) -> None:
            super().__init__()
            self.index, self.double = index, double

    class Moved(Message):
        """Other rows may be in sight."""

    def __init__(self) -> None:
        super().__init__()
        self.listing: Listing | None = None
        self.raw = False
        self.placeholder = ""
        self._strips: LRUCache[int, Strip] = LRUCache(512)
        self._drawn_for: object = None
        self._deadline = 0.0

    @property
    def look(self) -> Look:
        listing = self.listing
        query = listing.selection.query if listing and listing.selection else None
        return Look(
            palette(self.app.current_theme),
            width=max(self.size.width - 2, 8),  # Less the cursor's mark and the scroll bar.
            raw=self.raw,
            shift=listing.shift if listing else 0,
            pattern=query.pattern if query else None,
        )

    def show(self, listing: Listing | None) -> None:
        """Catch up with a listing, which may be a new one or may have grown."""
        changed = listing is not self.listing
        if changed and self.listing:
            self.listing.top = self.scroll_offset.y
        self.listing = listing
        self.virtual_size = Size(0, listing.count if listing else 0)
        if changed:
            self._scroll_to_line(listing.top if listing else 0)
        self.refresh()

    def reveal_cursor(self, *, centre: bool = False) -> None:
        if self.listing and (height := self.size.height):
            cursor, top = self.listing.cursor, self.scroll_offset.y
            wanted = cursor - height // 2 if centre else top
            self._scroll_to_line(max(min(wanted, cursor), cursor - height + 1))

    @property
    def in_sight(self) -> range:
        top = self.scroll_offset.y
        return range(top, min(top + self.size.height, self.listing.count if self.listing else 0))

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.post_message(self.Moved())

    def on_resize(self) -> None:
        self.reveal_cursor()
        self.post_message(self.Moved())

    def on_click(self, event: events.Click) -> None:
        index = self.scroll_offset.y + event.y
        if self.listing and index < self.listing.count:
            self.post_message(self.Clicked(index, double=event.chain > 1))

    def render_lines(self, crop: Region) -> list[Strip]:
        listing = self.listing
        if (drawn_for := (listing, listing and listing.layout, self.look)) != self._drawn_for:
            self._drawn_for = drawn_for
            self._strips.clear()
        self._deadline = 0
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        listing, look, index = self.listing, self.look, self.scroll_offset.y + y
        base = self.rich_style
        if not listing or index >= listing.count:
            empty = y == (self.size.height - 1) // 2 and not (listing and listing.count)
            text = self._why_empty(look) if empty else Text()
            return as_strip(self, text, self.size.width).apply_style(base)
        mark = Text(" ")
        if index == listing.cursor:
            focused = self.parent is self.screen.focused
            mark = Text().append("▌", look.styles.primary if focused else look.styles.muted)
            base += look.styles.cursor_line + Style(bold=focused)
        parts = [as_strip(self, mark, 1), self._strip(listing, listing.position(index), look)]
        return Strip.join(parts).adjust_cell_length(self.size.width).apply_style(base)

    def _strip(self, listing: Listing, position: int, look: Look) -> Strip:
        """When rows are huge, those that would delay this frame are left to the next."""
        if (strip := self._strips.get(position)) is None:
            self._deadline = self._deadline or time.monotonic() + _FRAME_SECONDS
            if time.monotonic() > self._deadline:
                self.call_later(self.refresh)
                return as_strip(self, Text("…"), look.width + 1)
            strip = as_strip(self, listing.draw(position, look), look.width + 1)
            self._strips[position] = strip
        return strip

    def _why_empty(self, look: Look) -> Text:
        words = self.listing.why_empty() if self.listing else self.placeholder
        text = Marked().add(words, look.styles.muted).clip(look.width, Look(look.styles, 0))
        text.align("center", self.size.width)
        return text

    def _scroll_to_line(self, line: int) -> None:
        self.scroll_to(y=line, animate=False, force=True)


class RowReader(ScrollView, can_focus=False, inherit_bindings=False):
    """Scrolls through a document: an opened row, or a summary."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.document: Document | None = None
        self._jobs = Jobs(self)
        self._wanted: tuple[object, Callable[[Look], list[Line]], Look, bool] | None = None
        self._built_for: object = None
        self._ready: tuple[object, Document] | None = None
        self._stop = 0

    def show(
        self, subject: object, lines: Callable[[Look], list[Line]], look: Look, *, slow: bool
    ) -> None:
        """Nothing is rebuilt while `subject` and the look stay equal. `slow` uses a thread."""
        self._wanted = subject, lines, look, slow
        if not self.size.width:
            return
        look = replace(look, width=max(self.size.width - 2, 8), height=self.size.height, shift=0)
        if (built_for := (subject, look)) == self._built_for:
            return
        self._built_for = built_for

        def build(tick: Tick) -> None:
            tick(_SETTLE_SECONDS if slow else 0)
            document = Document(look, lines(look)).wrap(tick)
            tick()
            self._ready = built_for, document

        if slow:
            self._adopt(None)
            self._jobs.start("document", build)
        else:
            self._jobs.stop("document")
            build(no_tick)
            self.on_progressed()

    def next_stop(self) -> None:
        """Scroll to the next match or change, and round to the first."""
        if self.document and self.document.stops:
            self._stop = (self._stop + 1) % len(self.document.stops)
            self._scroll_to_line(self.document.stops[self._stop] - 1)

    def on_resize(self) -> None:
        if self._wanted:
            subject, lines, look, slow = self._wanted
            self.show(subject, lines, look, slow=slow)

    def on_progressed(self) -> None:
        ready = self._ready
        if ready and ready[0] == self._built_for and ready[1] is not self.document:
            self._adopt(ready[1])

    def render_line(self, y: int) -> Strip:
        document, index = self.document, self.scroll_offset.y + y
        text = Text(" ")
        if document is not None and index < len(document):
            text.append_text(document.draw(index))
        return as_strip(self, text, self.size.width).apply_style(self.rich_style)

    def _adopt(self, document: Document | None) -> None:
        self.document, self._stop = document, 0
        self.virtual_size = Size(0, len(document) if document else 0)
        first = document.stops[0] if document and document.stops else 0
        self._scroll_to_line(0 if first < self.size.height - 1 else first - 1)
        self.refresh()

    def _scroll_to_line(self, line: int) -> None:
        self.scroll_to(y=line, animate=False, force=True)
