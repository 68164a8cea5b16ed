"""The log: what each step printed. A line that names a place in the code leads there."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rich.text import Text
from textual.message import Message
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from curator_tui.core.recording import Event, Step
from curator_tui.tui.episode.narration import Place, narrate, place_in
from curator_tui.tui.themes import palette

_MAX_LINES = 2000


class _Line(Option):
    def __init__(self, text: Text, place: Place | None = None) -> None:
        text.expand_tabs(4)
        super().__init__(text or " ")
        self.place = place


class Log(OptionList):
    ALLOW_MAXIMIZE = True
    DEFAULT_CSS = """
    Log {
        max-height: 100%;
        padding: 0 1;
        & > .option-list--option-hover { background: transparent; }
    }
    """

    @dataclass
    class Followed(Message):
        place: Place

    def __init__(self) -> None:
        super().__init__(id="log", classes="pane", markup=False)
        self.border_title = "Log"
        self.opening = Text()
        self.latest_error: Place | None = None
        self._events: list[Event] = []
        self._paths: Collection[str] = ()

    @property
    def text(self) -> str:
        return "\n".join(str(option.prompt) for option in self.options)

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._rewrite())

    def on_resize(self) -> None:
        self.call_after_refresh(self._keep_place)

    def show(self, events: Sequence[Event], code_paths: Collection[str]) -> None:
        known, self._events, self._paths = self._events, list(events), code_paths
        follows_on = known and self._events[: len(known)] == known
        if follows_on and self.option_count < _MAX_LINES:
            self._append([line for event in events[len(known) :] for line in self._lines_of(event)])
        else:
            self._rewrite()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        if isinstance(event.option, _Line) and event.option.place:
            self.post_message(self.Followed(event.option.place))

    def _rewrite(self) -> None:
        lines: list[_Line] = []
        for event in reversed(self._events):
            lines[:0] = self._lines_of(event)
            if len(lines) > _MAX_LINES // 2:
                lines.insert(0, _Line(Text("… earlier steps are in the recording …")))
                break
        else:
            lines[:0] = [_Line(self.opening)] if self.opening else []
        self.clear_options()
        self._append(lines)

    def _append(self, lines: list[_Line]) -> None:
        if not lines:
            return
        self.add_options(lines)
        places = (o.place for o in reversed(self.options) if isinstance(o, _Line) and o.place)
        self.latest_error = next(places, None)
        self.highlighted = self.option_count - 1
        self.call_after_refresh(self._keep_place)

    def _keep_place(self) -> None:
        if self.highlighted == self.option_count - 1:
            self.scroll_end(animate=False)
        else:
            self.scroll_to_highlight()

    def _lines_of(self, event: Event) -> list[_Line]:
        theme, lines = self.app.current_theme, []
        may_lead = isinstance(event, Step) and not event.edit
        for text in narrate(event, theme):
            if place := place_in(text.plain, self._paths) if may_lead else None:
                start = len(text.plain) - len(text.plain.lstrip())
                text.stylize(palette(theme).primary, start)
                text.stylize("underline", start)
            lines.append(_Line(text, place))
        return lines
