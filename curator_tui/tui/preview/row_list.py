"""The scrolling list. It draws only the lines in view, whatever the length of the listing."""

import time

from rich.style import Style
from rich.text import Text
from textual import events
from textual.cache import LRUCache
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from curator_tui.tui.preview.bars import as_strip
from curator_tui.tui.preview.listing import Listing
from curator_tui.tui.preview.marked import Look, Marked
from curator_tui.tui.themes import palette

_FRAME_SECONDS = 0.05


class RowList(ScrollView, can_focus=False, inherit_bindings=False):
    ALLOW_SELECT = False

    class Clicked(Message):
        def __init__(self, index: int, *, double: bool) -> None:
            super().__init__()
            self.index, self.double = index, double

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
        query = listing.filter.query if listing and listing.filter else None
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

    def on_resize(self) -> None:
        self.reveal_cursor()

    def on_click(self, event: events.Click) -> None:
        index = self.scroll_offset.y + event.y
        if self.listing and index < self.listing.count:
            self.post_message(self.Clicked(index, double=event.chain > 1))

    def render_lines(self, crop: Region) -> list[Strip]:
        listing = self.listing
        layout = listing and (listing.dataset.indexed, len(str(listing.dataset.last_line)))
        if (drawn_for := (listing, layout, self.look)) != self._drawn_for:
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
