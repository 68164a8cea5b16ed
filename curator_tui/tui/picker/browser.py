"""A screen with a filtered list of any length, and the details of its current row beside it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, ClassVar, Generic, NamedTuple, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical, VerticalScroll
from textual.events import Click
from textual.message import Message
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from curator_tui.base.display import has_all
from curator_tui.tui.screen import CommandScreen
from curator_tui.tui.themes import Palette, palette
from curator_tui.tui.widgets.key_bar import KeyBar

_PAGE = 200
if TYPE_CHECKING:
    from curator_tui.tui.playground import Stage

Item = TypeVar("Item")


class _Heading(NamedTuple):
    name: str


class _Rows(OptionList):
    def on_click(self, event: Click) -> None:
        """One click shows a row's details; only a second opens it."""
        index = event.style.meta.get("option")
        if index is not None and index != self.highlighted and not self.options[index].disabled:
            event.prevent_default()
            self.highlighted = index


class FilterList(Vertical, Generic[Item]):
    """Only the rows that have been scrolled to are built."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,up", "to_list", show=False),
        Binding("escape", "clear", show=False),
    ]
    DEFAULT_CSS = """
    FilterList {
        & > Input.-textual-compact { padding: 0 1; background: $panel; }
        & > #heading { padding: 0 1; height: 1; color: $text-muted; text-wrap: nowrap; }
        & > #empty { padding: 1; color: $text-muted; }
        & > OptionList.-textual-compact {
            height: 1fr;
            max-height: 100%;
            background: $surface;
            text-wrap: nowrap;
            text-overflow: ellipsis;
            &:focus { background-tint: transparent; }
            & > .option-list--option { padding: 0 1; }
            & > .option-list--option-disabled { color: $text-secondary; text-style: bold; }
            & > .option-list--option-highlighted {
                background: $primary 25%;
                color: $foreground;
                text-style: bold;
            }
        }
    }
    """

    class Moved(Message):
        """`current` has changed."""

    class Chosen(Message):
        """The player wants `current`."""

    def __init__(
        self,
        title: str,
        draw: Callable[[Item, int], Text],
        words_of: Callable[[Item], str],
        heading: Callable[[int], str],
        *,
        hint: str = "/ to filter",
        words: str = "",
        group_of: Callable[[Item], str] | None = None,
    ) -> None:
        """`draw` and `heading` are given the width. The filter searches `words_of`.

        With `group_of`, each run of items in one group gets that name as a heading.
        """
        super().__init__(classes="pane")
        self.border_title = title
        self._draw, self._words, self._heading = draw, words_of, heading
        self._items: Sequence[Item] = ()
        self._when_empty = "Loading…"
        self._group_of = group_of
        self.matches: list[Item] = []
        self._rows: list[Item | _Heading] = []
        self._filter = Input(placeholder=hint, compact=True, select_on_focus=bool(words))
        self._first_words = words
        self._list = _Rows(compact=True, markup=False)
        self._empty = Static(self._when_empty, id="empty", markup=False)

    def compose(self) -> ComposeResult:
        self._filter.value = self._first_words
        yield from (self._filter, Static(id="heading", markup=False), self._empty, self._list)

    @property
    def current(self) -> Item | None:
        index = self._list.highlighted
        row = None if index is None else self._rows[index]
        return None if isinstance(row, _Heading) else row

    @property
    def is_filtering(self) -> bool:
        return self._filter.has_focus

    @property
    def words(self) -> str:
        return self._filter.value.strip()

    def fill(self, items: Sequence[Item], when_empty: str, current: Item | None = None) -> None:
        self._items, self._when_empty = items, when_empty
        self.redraw(current)

    def redraw(self, current: Item | None = None) -> None:
        wanted, kept = self.words, current or self.current
        self.matches = [item for item in self._items if has_all(self._words(item), wanted)]
        self._rows = list(self._grouped())
        first = kept if kept in self.matches else next(iter(self.matches), None)
        index = 0 if first is None else self._rows.index(first)
        self._list.clear_options()
        self._build_until(index + _PAGE)
        self._list.highlighted = index if self.matches else None
        self._empty.display = not self.matches
        self._empty.update(
            "Nothing matches. Escape clears it." if self._items else self._when_empty
        )
        self.query_one("#heading", Static).update(self._heading(self._width))
        total = f"{len(self._items):,}"
        self.border_subtitle = f"{len(self.matches):,} of {total}" if wanted else total
        self.post_message(self.Moved())

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.redraw())
        self.watch(self._list, "scroll_y", self._build_ahead, init=False)

    def on_resize(self) -> None:
        if self._items:
            self.redraw()

    def start_filtering(self) -> None:
        self.screen.set_focus(self._filter)

    def action_to_list(self) -> None:
        self.screen.set_focus(self._list)

    def action_clear(self) -> None:
        self._filter.clear()
        self.action_to_list()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "clear" or bool(self._filter.value) or self._filter.has_focus

    def on_input_changed(self) -> None:
        if self._items:
            self.redraw()

    def on_input_submitted(self) -> None:
        self.action_to_list()
        self.on_option_list_option_selected()

    def on_option_list_option_highlighted(self) -> None:
        if self._list.highlighted == 1:  # The first heading cannot be reached by the cursor.
            self._list.scroll_home(animate=False)
        self.post_message(self.Moved())

    def on_option_list_option_selected(self) -> None:
        if self.current is not None:
            self.post_message(self.Chosen())

    @property
    def _width(self) -> int:
        return self.size.width - 3  # Padding and the scroll bar.

    def _build_ahead(self, top: float) -> None:
        if top + self.size.height + _PAGE // 4 > self._list.option_count:
            self._build_until(self._list.option_count + _PAGE)

    def _build_until(self, count: int) -> None:
        self._list.add_options(
            Option(row.name, disabled=True)
            if isinstance(row, _Heading)
            else self._draw(row, self._width)
            for row in self._rows[self._list.option_count : count]
        )

    def _grouped(self) -> Iterator[Item | _Heading]:
        for name, items in groupby(self.matches, self._group_of or (lambda _: "")):
            if name:
                yield _Heading(name)
            yield from items


def columns(widths: Sequence[int], *cells: Text | str) -> Text:
    """Cells cut or padded to their widths. A width of 0 leaves its cell out."""
    fitted = []
    for width, cell in zip(widths, cells, strict=True):
        if width > 0:
            text = Text.assemble(cell)
            text.truncate(width, overflow="ellipsis", pad=True)
            fitted.append(text)
    return Text("  ").join(fitted)


class Browser(CommandScreen[None], Generic[Item]):
    AUTO_FOCUS = "OptionList"
    DEFAULT_CSS = """
    Browser {
        & > #title { height: 1; padding: 0 1; background: $panel; text-wrap: nowrap; }
        & > #notice { display: none; padding: 0 1; background: $primary 20%; }
        & > Container { layout: horizontal; }
        FilterList { width: 1fr; height: 1.3fr; }
        #details { width: 1fr; height: 1fr; padding: 0 1; }
        &.-wide FilterList { width: 1.7fr; height: 1fr; }
        &.-narrow > Container { layout: vertical; }
    }
    """

    def __init__(self, rows: FilterList[Item], tagline: str, id: str | None = None) -> None:
        super().__init__(id=id)
        self.rows, self._tagline = rows, tagline
        self.details = Static()
        self._busy = False

    @property
    def styles_now(self) -> Palette:
        return palette(self.app.current_theme)

    def compose(self) -> ComposeResult:
        yield Static(f"[b $text-primary]curator-tui[/]  [$text-muted]{self._tagline}", id="title")
        yield Static(id="notice", markup=False)
        with Container():
            yield self.rows
            yield VerticalScroll(self.details, id="details", classes="pane")
        yield KeyBar()

    def action_filter(self) -> None:
        self.rows.start_filtering()

    def action_export(self) -> None:
        from curator_tui.tui.export_dialog import ExportDialog

        self.app.push_screen(ExportDialog(self.app.out))

    def show_notice(self, text: str) -> None:
        notice = self.query_one("#notice", Static)
        notice.update(text)
        notice.display = bool(text)

    def title_details(self, title: Text) -> None:
        pane = self.query_one("#details")
        pane.border_title = title
        pane.scroll_home(animate=False)

    async def load(self) -> None:
        """Fill the list, or bring it up to date."""
        raise NotImplementedError

    def go(self, begin: "Callable[[], Stage]") -> None:
        """Visit the stage that `begin` makes, and come back here."""

        async def there_and_back() -> None:
            try:
                await self.app.visit(await self.app.attempt(begin))
            finally:
                self._busy = False
            await self.load()

        if not self._busy:
            self._busy = True
            self.run_worker(there_and_back())


def score_text(score: float, styles: Palette) -> Text:
    if score == 1:
        return Text("✓ solved", styles.success)
    return Text(f"{'◐' if score else '✗'} {score:.2f}", styles.warning if score else styles.error)
