"""The preview itself: it turns keys and clicks into changes of its listings, and redraws."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Literal

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.message import Message
from textual.widget import Widget

from curator_tui.base.display import visible
from curator_tui.base.errors import InputError
from curator_tui.data.content import Content
from curator_tui.data.row_diff import Kind
from curator_tui.tui import preview_keys
from curator_tui.tui.preview import actions, questions
from curator_tui.tui.preview.bars import (
    TABS,
    PreviewBar,
    PreviewPrompt,
    short_name,
    spread,
    title_bar,
    top_bar,
)
from curator_tui.tui.preview.changes import ChangeListing
from curator_tui.tui.preview.counts import CountListing
from curator_tui.tui.preview.listing import FileListing, Listing, RowListing
from curator_tui.tui.preview.marked import clickable
from curator_tui.tui.preview.selection import Selection
from curator_tui.tui.preview.tabs import Jobs, Tab, Tabs, is_summarised_unasked
from curator_tui.tui.preview.views import RowList, RowReader
from curator_tui.tui.themes import Palette

_TALL = 16
_SLOW_BYTES = 20_000
_Mode = Literal["list", "row", "summary"]


class DatasetPreview(Widget, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = preview_keys.BINDINGS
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

    @dataclass
    class Looked(Message):
        """Something new is in sight, and `action` shows a model the same."""

        name: str
        action: actions.Action
        passing: bool
        """It came by scrolling or turning a tab, and is not the answer to a question."""
        view: Hashable
        """Equal for looks at the same list, whichever of its `rows` are in sight."""
        rows: range
        is_plain: bool
        """The rows are listed as the file has them."""

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.tab: Tab = "input"
        self.other_outputs: Sequence[str] = ()
        """Files that also take rows, so a row that seems dropped may be there."""
        self.labels: dict[Tab, str] = {"input": "Input", "output": "Output", "changes": "Changes"}
        self.takes_questions = True
        """False where no action could give a model a filter's or a count's answer."""
        self._changes_tab: Tab = "changes"
        self._latest_output: Content | None = None
        self._asked = False
        self._looked: object = None
        self._mode: _Mode = "list"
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
        return self._tabs.key

    @key.setter
    def key(self, key: str | None) -> None:
        if key != self._tabs.key:
            self._tabs.key = key
            self._tabs.compare()
            self._turn_to(self.tab)

    @property
    def listing(self) -> Listing | None:
        """What the list shows: rows, or counts of their values."""
        return self._tabs.shown(self.tab)

    @property
    def rows(self) -> RowListing | None:
        return self._tabs.listings.get(self.tab)

    def show_input(self, name: str, content: Content) -> None:
        if self._tabs.put("input", name, content):
            self._tabs.compare()
        self._turn_to("input")

    def show_output(self, name: str, content: Content | None) -> None:
        """Turn to the changes. The output that was shown last becomes the previous run's."""
        if self._tabs.put("output", name, content):
            self._tabs.compare()
        if content is None:
            self._turn_to("file" if self.tab == "file" else "input")
            return
        self.set_previous_output(self._latest_output)
        self._latest_output = content
        self._turn_to("changes" if "changes" in self._tabs.listings else "output")

    def set_previous_output(self, content: Content | None) -> None:
        """For a screen that does not show runs in the order in which they were made."""
        self._tabs.previous = content
        self._tabs.discard("rerun")
        self._turn_to(self.tab)

    def show_file(self, name: str, content: Content) -> None:
        tab = self._tabs.tab_of(name)
        if self._tabs.put(tab, name, content) and tab != "file":
            self._tabs.compare()
        self._turn_to(tab)

    def name_sides(self, old: str, new: str) -> None:
        """What the changes call their two files, in place of the input and the output."""
        self._tabs.sides = old, new

    def find(self) -> None:
        if self.rows:
            self.ask("Find", "text in any letter case, then Enter", self._search)

    def go_to_row(self) -> None:
        if self.rows:
            number = r"\d[\d,_]{0,14}|"
            self._prompt.ask("Go to line", "a number, then Enter", self._go_to, allowed=number)

    def ask(self, label: str, hint: str, answer: Callable[[str], None]) -> None:
        """Ask on the pane's prompt. If `answer` raises a `CuratorError`, that is shown there."""
        self._prompt.ask(label, hint, answer)

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._update())
        self._jobs.release()
        self.call_later(self._update)

    def on_progressed(self) -> None:
        self._update()

    def on_row_list_moved(self, event: RowList.Moved) -> None:
        event.stop()
        self._report_look()

    def on_resize(self) -> None:
        self._update()

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        self._list.refresh()
        self._report_look()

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
            return self._closer() is not None
        if action in ("where", "count", "sort", "same_value") and not self.takes_questions:
            return False
        return not self._prompt.is_asking

    def action_find(self) -> None:
        self.find()

    def action_go_to_row(self) -> None:
        self.go_to_row()

    def action_where(self) -> None:
        if rows := self.rows:
            last = questions.latest(rows, "where")
            text = last.expression.text if last and last.expression else ""
            hint = 'a condition, such as score > 10 and source == "a"'
            self._ask_of(
                rows, "Where", hint, lambda t: self._select(questions.where(rows, t)), text
            )

    def action_count(self, anything: bool = False) -> None:
        if rows := self.rows:
            self._of_field(rows, "Count", anything or self.listing is not rows, self._count)

    def action_sort(self, anything: bool = False) -> None:
        if rows := self.rows:
            self._of_field(rows, "Sort by", anything or self.listing is not rows, self._sort)

    def action_same_value(self) -> None:
        if (rows := self.rows) and rows is self.listing and rows.count:
            self._of_field(
                rows, "Same", False, lambda r, t: self._select(questions.like_this_row(r, t))
            )

    def action_column(self, column: int) -> None:
        """A click on a heading chooses its column, and a second one sorts by it."""
        if isinstance(rows := self.rows, FileListing):
            if rows.column == column and self.takes_questions:
                self.action_sort()
            rows.column = column
            self._update()

    def action_view(self, tab: Tab) -> None:
        if tab in self.labels or tab in self._tabs.listings:
            self._turn_to(tab)
            if self.listing:
                self.post_message(self.Viewed(self.listing.dataset.name))

    def action_step_view(self, step: int) -> None:
        tabs = [tab for tab in TABS if tab in self.labels or tab in self._tabs.listings]
        current = tabs.index("changes" if self.tab == "rerun" else self.tab)
        self.action_view(tabs[(current + step) % len(tabs)])

    def action_versus(self) -> None:
        if self._tabs.previous and "output" in self._tabs.listings:
            self._changes_tab = "changes" if self.tab == "rerun" else "rerun"
            self._turn_to("changes")
        elif self.labels["input"] == "Input":
            self.notify("Run twice to compare an output with the one before it.", timeout=3)

    def action_fold(self) -> None:
        if isinstance(rows := self.rows, ChangeListing) and rows.diff.done:
            self._tabs.reset(self.tab)
            rows.diff.folded = not rows.diff.folded
            self._move_to(0)

    def action_open(self) -> None:
        listing = self.listing
        if isinstance(listing, CountListing) and listing.count and self._mode == "list":
            key = listing.keys[listing.cursor]
            self._select(questions.with_value(listing.rows, listing.expression, key))
        else:
            self._set_mode("row" if self._mode == "list" and listing and listing.count else "list")

    def action_summary(self) -> None:
        if self.rows:
            self._asked = self._mode != "summary"
            self._set_mode("summary" if self._asked else "list")

    def action_close(self) -> None:
        if close := self._closer():
            close()
            self._update()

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
        if self.rows:
            self._toggle(questions.broken(self.rows))

    def action_only(self, kind: Kind) -> None:
        if isinstance(self.rows, ChangeListing):
            self._toggle(questions.of_kind(self.rows, kind))

    def action_clear_filter(self) -> None:
        if (rows := self.rows) and rows.selection:
            self._tabs.go_back(self.tab, rows.selection.parent)
            self._set_mode("list")
            self._list.reveal_cursor(centre=True)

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
            self.listing.shift_by(step, self._list.look)
            self._update()

    def _closer(self) -> Callable[[], None] | None:
        """What Escape does: it closes, or stops, the innermost thing."""
        rows = self.rows
        if self._prompt.display:
            return self._prompt.close
        if self._mode != "list":
            return partial(self._set_mode, "list")
        if self.listing is not rows:
            return partial(self._tabs.close_counts, self.tab)
        if rows and rows.selection:
            return self.action_clear_filter
        if isinstance(rows, ChangeListing) and not (rows.diff.done or rows.stopped):
            return partial(self._tabs.stop_comparing, self.tab)
        return None

    def _ask_of(
        self, rows: RowListing, label: str, hint: str, answer: Callable[[str], None], text: str = ""
    ) -> None:
        if any(file.columns or file.summary.fields for file in rows.files):
            self._prompt.ask(label, hint, answer, text=text, names=questions.field_names(rows))
        else:
            self.notify("These rows have no fields. Find works on any text.", timeout=3)

    def _of_field(
        self, rows: RowListing, label: str, ask: bool, answer: Callable[[RowListing, str], None]
    ) -> None:
        """Use the current column, where there is one."""
        if rows.field and not (ask or self._list.raw):
            try:
                return answer(rows, rows.field)
            except InputError as error:  # A column's name may be one that cannot be typed.
                return self.notify(visible(str(error)), markup=False)
        hint = "a field, or anything such as len(text); Tab completes"
        return self._ask_of(rows, label, hint, partial(answer, rows))

    def _count(self, rows: RowListing, text: str) -> None:
        if rows is self.rows:
            self._tabs.count(self.tab, questions.count(rows, text))
            self._asked = True
            self._set_mode("list")

    def _sort(self, rows: RowListing, text: str) -> None:
        if selection := questions.sort(rows, text):
            self._select(selection)
        else:
            self.action_clear_filter()

    def _search(self, text: str) -> None:
        if rows := self.rows:
            self._select(questions.find(rows, text))
            self.post_message(self.Searched(rows.dataset.name, text))

    def _go_to(self, typed: str) -> None:
        if rows := self.rows:
            position = rows.position_of(int(typed.replace(",", "").replace("_", "")))
            if self.listing is not rows or rows.index_of(position) is None:
                self._tabs.reset(self.tab)
            rows.move_to(rows.index_of(position) or 0)
            self._set_mode("list" if self._mode == "summary" else self._mode)
            self._list.reveal_cursor(centre=True)

    def _toggle(self, new: Selection) -> None:
        current = self.rows and self.rows.selection
        if current and (current.kind, current.label) == (new.kind, new.label):
            self.action_clear_filter()
        else:
            self._select(new)

    def _select(self, new: Selection) -> None:
        if new.source is self.rows:  # A run may have ended while the person typed.
            self._tabs.select(self.tab, new)
            self._asked = True
            self._set_mode("list")
            self._list.reveal_cursor(centre=True)

    def _set_mode(self, mode: _Mode) -> None:
        self._mode = mode
        self._tabs.summarise(self.tab, mode == "summary")
        self._update()

    def _move_to(self, index: int) -> None:
        if self.listing:
            self.listing.move_to(index)
            self._list.reveal_cursor()
            self._update()

    def _turn_to(self, tab: Tab) -> None:
        if tab in ("changes", "rerun"):
            if getattr(self._tabs.listings.get(self._changes_tab), "stopped", False):
                self._tabs.compare()
            if self._changes_tab == "rerun":
                self._tabs.compare_runs()
            tab = self._changes_tab if self._changes_tab in self._tabs.listings else "changes"
        self.tab, self._asked = tab, False
        self._set_mode("list")

    def _update(self) -> None:
        """Bring every part into line with the state."""
        if not self._reader.is_mounted:
            return
        listing = self.listing
        if listing is None or (self._mode == "row" and not listing.count):
            self._mode = "list"
        peek = self._peeking and self.size.height >= _TALL and bool(listing and listing.count)
        peek = peek and listing is self.rows
        self._heading.display = self._list.display = self._mode == "list"
        self._title.display = self._reader.display = self._mode != "list" or peek
        self._list.placeholder = (
            "" if self.tab == "input" else "Run the pipeline to see its output."
        )
        self._heading.styles.height = 1 + len(self._notes())
        self._list.show(listing)
        if listing and self._reader.display:
            self._show_document(listing)
        for bar in (self._tab_bar, self._heading, self._title):
            bar.refresh()
        self._report_look()

    def _report_look(self) -> None:
        rows, listing, seen = self.rows, self.listing, self._list.in_sight
        if not (rows and listing and self.size.height and self._is_settled(rows)):
            return
        if self._mode == "row":
            seen = range(listing.cursor, listing.cursor + 1)
        state = (listing, rows.selection, self._mode, seen if self._mode != "summary" else None)
        if state == self._looked or (self._mode == "list" and listing.count and not seen):
            return
        if self._mode == "summary":
            action = actions.summary_action(rows)
        elif isinstance(listing, CountListing):
            action = actions.counts_action(listing, seen)
        elif isinstance(rows, FileListing) or self.has_focus or self._asked:
            action = actions.rows_action(rows, seen)
        else:
            return  # The run's own observation tells of the changes that open with it.
        is_summary = self._mode == "summary"
        view, shown = (listing, rows.selection, is_summary), range(0) if is_summary else seen
        is_plain = listing is rows and not (rows.selection or is_summary)
        name, passing = rows.dataset.name, not self._asked
        self.post_message(self.Looked(name, action, passing, view, shown, is_plain))
        self._looked, self._asked = state, False

    def _is_settled(self, rows: RowListing) -> bool:
        if self.tab == "rerun" or not rows.dataset.indexed:  # No action reads an earlier output.
            return False
        waits = [rows.selection, self.listing, getattr(rows, "diff", None)]
        waits += [rows.summary] * (self._mode == "summary" or is_summarised_unasked(rows))
        return all(getattr(work, "done", True) for work in waits)

    def _notes(self) -> list[Text]:
        look = replace(self._list.look, width=max(self.size.width - 2, 8), height=self.size.height)
        return self.listing.notes(look) if self.listing else []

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

    def _draw_tabs(self, width: int, styles: Palette) -> list[Text]:
        labels = dict(self.labels)
        if file := self._tabs.listings.get("file"):
            labels["file"] = short_name(file.dataset.name)
        if self.tab == "rerun":
            labels["changes"] = "Since last run"
        return [
            top_bar(labels, self._tabs, self.tab, width, styles, questions=self.takes_questions)
        ]

    def _draw_heading(self, width: int, styles: Palette) -> list[Text]:
        if not (listing := self.listing):
            return []
        heading = Text(" ") + listing.heading(self._list.look)
        if isinstance(listing, ChangeListing):
            others = [name for name in self.other_outputs if not name.endswith(".json")]
            if others and listing.diff.counts["dropped"] and self.tab == "changes":
                heading.append(f"dropped rows may be in {visible(', '.join(others))}", styles.muted)
            if self._tabs.previous:
                against = "input" if self.tab == "rerun" else "last run"
                links = [
                    clickable(w, styles.special, "versus") for w in (f"v: vs {against} ", "v ")
                ]
                heading.rstrip()
                heading = spread(heading, links, width)
        return [heading, *(Text(" ") + note for note in self._notes())]

    def _draw_title(self, width: int, styles: Palette) -> list[Text]:
        listing, title = self.listing, ""
        if listing and self._mode == "summary":
            title = f"Summary of {listing.dataset.name}"
        elif listing and listing.count:
            title = listing.title(listing.position(listing.cursor))
        opened, steps = self._mode != "list", self._mode == "row"
        return [title_bar(title, width, styles, opened=opened, steps=steps)]
