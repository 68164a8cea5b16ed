"""The preview itself: it turns keys and clicks into changes of its listings, and redraws."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Literal

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.message import Message
from textual.widget import Widget

from curator_tui.base.display import visible
from curator_tui.data.content import Content
from curator_tui.data.row_diff import Kind
from curator_tui.tui.preview import keys
from curator_tui.tui.preview.bars import TABS, PreviewBar, PreviewPrompt, title_bar, top_bar
from curator_tui.tui.preview.changes import ChangeListing
from curator_tui.tui.preview.listing import Filter, Listing, Query
from curator_tui.tui.preview.tabs import Jobs, Tab, Tabs
from curator_tui.tui.preview.views import RowList, RowReader
from curator_tui.tui.themes import Palette

_TALL = 16
_SLOW_BYTES = 20_000


class DatasetPreview(Widget, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = keys.BINDINGS
    DEFAULT_CSS = """
    DatasetPreview {
        width: 1fr;
        height: 1fr;
        background: $surface;
        color: $foreground;
        #preview-tabs, #preview-title { background: $panel; }
        RowList, RowReader {
            height: 5fr;
            background: $surface;
            overflow: hidden auto;
            scrollbar-size-vertical: 1;
        }
        RowList { height: 6fr; }
    }
    """

    @dataclass
    class Viewed(Message):
        """The person turned to a file's view. The changes count as a view of the output."""

        name: str

    @dataclass
    class Searched(Message):
        """The person entered a search of a file."""

        name: str
        text: str

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.tab: Tab = "input"
        self.other_outputs: Sequence[str] = ()
        """Files that also take rows, so a row that seems dropped may be there."""
        self._key: str | None = None
        self._mode: Literal["list", "row", "summary"] = "list"
        self._peeking = True
        self._jobs = Jobs(self, held=True)
        self._tabs = Tabs(self._jobs)
        self._list, self._reader, self._prompt = RowList(), RowReader(), PreviewPrompt()
        self._tab_bar = PreviewBar(self._draw_tabs, "preview-tabs")
        self._heading = PreviewBar(self._draw_heading, "preview-heading")
        self._title = PreviewBar(self._draw_title, "preview-title")

    def compose(self) -> ComposeResult:
        yield from (
            self._tab_bar,
            self._heading,
            self._list,
            self._title,
            self._reader,
            self._prompt,
        )

    @property
    def key(self) -> str | None:
        """The field that pairs an output row with its input row."""
        return self._key

    @key.setter
    def key(self, key: str | None) -> None:
        if key != self._key:
            self._key = key
            self._tabs.compare(key)
            self._update()

    @property
    def listing(self) -> Listing | None:
        return self._tabs.listings.get(self.tab)

    def show_input(self, name: str, content: Content) -> None:
        if self._tabs.put("input", name, content):
            self._tabs.compare(self._key)
        self._turn_to("input")

    def show_output(self, name: str, content: Content | None) -> None:
        """Turn to the changes. With no content, forget the last output."""
        if self._tabs.put("output", name, content):
            self._tabs.compare(self._key)
        if content is not None:
            self._turn_to("changes" if "changes" in self._tabs.listings else "output")
        else:
            self._turn_to("file" if self.tab == "file" else "input")

    def show_file(self, name: str, content: Content) -> None:
        tab = self._tabs.tab_of(name)
        if self._tabs.put(tab, name, content) and tab != "file":
            self._tabs.compare(self._key)
        self._turn_to(tab)

    def find(self) -> None:
        if self.listing:
            self._prompt.ask("Find", "text in any letter case, then Enter", self._search)

    def go_to_row(self) -> None:
        if self.listing:
            self._prompt.ask("Go to line", "a number, then Enter", self._go_to, r"\d[\d,_]{0,14}|")

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._update())
        self._jobs.release()
        self.call_later(self._update)

    def on_progressed(self) -> None:
        self._update()

    def on_resize(self) -> None:
        self._update()

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        self._list.refresh()

    def on_row_list_clicked(self, event: RowList.Clicked) -> None:
        event.stop()
        self._move_to(event.index)
        if event.double:
            self.action_open()

    def on_mouse_scroll_left(self, event: events.MouseScrollLeft) -> None:
        self.action_sideways(-1)

    def on_mouse_scroll_right(self, event: events.MouseScrollRight) -> None:
        self.action_sideways(1)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "close":  # Otherwise Escape is left to the screen.
            filtered = self.listing and self.listing.filter
            return bool(self._prompt.display or self._mode != "list" or filtered)
        return not self._prompt.is_asking

    def action_find(self) -> None:
        self.find()

    def action_go_to_row(self) -> None:
        self.go_to_row()

    def action_view(self, tab: Tab) -> None:
        if tab != "file" or tab in self._tabs.listings:
            self._turn_to(tab)
            if self.listing:
                self.post_message(self.Viewed(self.listing.dataset.name))

    def action_step_view(self, step: int) -> None:
        tabs = TABS if "file" in self._tabs.listings else TABS[:-1]
        self.action_view(tabs[(tabs.index(self.tab) + step) % len(tabs)])

    def action_open(self) -> None:
        can_open = self._mode == "list" and self.listing and self.listing.count
        self._mode = "row" if can_open else "list"
        self._update()

    def action_summary(self) -> None:
        if self.listing:
            self._tabs.summarise(self.tab)
            self._mode = "list" if self._mode == "summary" else "summary"
            self._update()

    def action_close(self) -> None:
        if self._prompt.display:
            self._prompt.close()
        elif self._mode != "list":
            self.action_open()
        else:
            self.action_clear_filter()

    def action_raw(self) -> None:
        self._list.raw = not self._list.raw
        self._update()

    def action_peek(self) -> None:
        self._peeking = not self._peeking
        self._update()

    def action_copy(self) -> None:
        if (listing := self.listing) and listing.count:
            text = listing.row(listing.position(listing.cursor)).text
            self.app.copy_to_clipboard(text.encode(errors="replace").decode())
            self.notify("Copied the row.", timeout=2)

    def action_next_stop(self) -> None:
        self._reader.next_stop()

    def action_only_broken(self) -> None:
        if self.listing:
            self._toggle(Filter("broken", self.listing.broken))

    def action_only(self, kind: Kind) -> None:
        if isinstance(self.listing, ChangeListing):
            self._toggle(Filter(kind, partial(self.listing.of_kind, kind)))

    def action_clear_filter(self) -> None:
        self._filter(None)

    def action_move(self, lines: int) -> None:
        if self._mode != "list":
            self._reader.scroll_to(y=self._reader.scroll_y + lines, animate=False)
        elif self.listing:
            self._move_to(self.listing.cursor + lines)

    def action_page(self, direction: int) -> None:
        view = self._list if self._mode == "list" else self._reader
        self.action_move(direction * max(view.size.height - 1, 1))

    def action_edge(self, direction: int) -> None:
        self.action_move(direction << 40)

    def action_sideways(self, step: int) -> None:
        if self.listing and self._mode == "row":
            self._move_to(self.listing.cursor + step)
        elif self.listing and self._mode == "list":
            self.listing.shift_by(step)
            self._update()

    def _search(self, text: str) -> None:
        if listing := self.listing:
            query = Query(text)
            label = f"with “{visible(text[:12])}{'…' * (len(text) > 12)}”"
            self._filter(Filter(label, partial(listing.matching, query), query))
            self.post_message(self.Searched(listing.dataset.name, text))

    def _go_to(self, typed: str) -> None:
        if self.listing:
            self.listing.go_to_line(int(typed.replace(",", "").replace("_", "")))
            self._mode = "list" if self._mode == "summary" else self._mode
            self._update()
            self._list.reveal_cursor(centre=True)

    def _toggle(self, new: Filter) -> None:
        current = self.listing and self.listing.filter
        self._filter(None if current and current.label == new.label else new)

    def _filter(self, new: Filter | None) -> None:
        self._tabs.filter(self.tab, new)
        self._mode = "list"
        self._update()
        self._list.reveal_cursor(centre=True)

    def _move_to(self, index: int) -> None:
        if self.listing:
            self.listing.move_to(index)
            self._list.reveal_cursor()
            self._update()

    def _turn_to(self, tab: Tab) -> None:
        self.tab, self._mode = tab, "list"
        self._update()

    def _update(self) -> None:
        """Bring every part into line with the state."""
        if not self._reader.is_mounted:
            return
        listing = self.listing
        if listing is None or (self._mode == "row" and not listing.count):
            self._mode = "list"
        peek = self._peeking and self.size.height >= _TALL and bool(listing and listing.count)
        self._heading.display = self._list.display = self._mode == "list"
        self._title.display = self._reader.display = self._mode != "list" or peek
        self._list.placeholder = (
            "" if self.tab == "input" else "Run the pipeline to see its output."
        )
        self._list.show(listing)
        if listing and self._reader.display:
            self._show_document(listing)
        for bar in (self._tab_bar, self._heading, self._title):
            bar.refresh()

    def _show_document(self, listing: Listing) -> None:
        look, summary = self._list.look, listing.summary
        if self._mode == "summary":
            subject = (listing, summary.rows_read, summary.done)
            self._reader.show(subject, summary.lines, look, slow=False)
        else:
            position = listing.position(listing.cursor)
            slow = listing.size_of(position) > _SLOW_BYTES
            self._reader.show(
                (listing, position), partial(listing.lines, position), look, slow=slow
            )

    def _draw_tabs(self, width: int, styles: Palette) -> Text:
        return top_bar(self._tabs.listings, self.tab, width, styles)

    def _draw_heading(self, width: int, styles: Palette) -> Text:
        if not (listing := self.listing):
            return Text()
        heading = Text(" ") + listing.heading(self._list.look)
        others = [name for name in self.other_outputs if not name.endswith(".json")]
        if others and isinstance(listing, ChangeListing) and listing.diff.counts["dropped"]:
            heading.append(f"dropped rows may be in {visible(', '.join(others))}", styles.muted)
        return heading

    def _draw_title(self, width: int, styles: Palette) -> Text:
        listing, title = self.listing, ""
        if listing and self._mode == "summary":
            title = f"Summary of {listing.dataset.name}"
        elif listing and listing.count:
            title = listing.title(listing.position(listing.cursor))
        opened, steps = self._mode != "list", self._mode == "row"
        return title_bar(title, width, styles, opened=opened, steps=steps)
