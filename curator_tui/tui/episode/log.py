"""The log: an episode's events in words. A line that names a place in the code leads there."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from rich.style import Style
from rich.text import Text
from textual.events import Key
from textual.message import Message
from textual.theme import Theme
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from curator_tui.base.display import visible
from curator_tui.core.actions import NEWEST
from curator_tui.core.edits import unified_diff
from curator_tui.core.recording import End, Event, Handover, Hint, Note, Step
from curator_tui.tui.console.prompt import ConsolePrompt
from curator_tui.tui.console.questions import is_sql
from curator_tui.tui.console.tables import DrawnTable
from curator_tui.tui.editor.navigation import Place
from curator_tui.tui.highlight import highlight_code, highlight_plain
from curator_tui.tui.themes import Palette, palette
from curator_tui.tui.widgets.page import Selectable
from curator_tui.tui.widgets.pane_group import MainPane

OUTCOMES = {
    "submitted": "submitted",
    "out_of_steps": "out of steps",
    "out_of_time": "out of time",
    "gave_up": "gave up",
    "error": "error",
}
# Python's tracebacks, then the `file:line` of compilers and Node.
_PLACE = re.compile(r'File "([^"]+)", line (\d+)|([\w./-]+\.\w+):(\d+)')
_KEPT_LINES = 150
_LINE_CHARS = 2000
_BOLD = Style(bold=True)
_MAX_LINES = 2000


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


def signed(reward: float) -> str:
    return f"{reward:+.2f}" if round(reward, 2) else "0"


def verb(step: Step) -> str:
    """A command that is not one of ours is a tool of an eval set, and goes by its own name."""
    action = NEWEST.actions.get(step.command or "")
    return action.verb if action else visible(step.command or "invalid")[:40]


def file_of(step: Step) -> str | None:
    path = step.edit.path if step.edit else step.action.get("filepath")
    return path.removeprefix("./") if step.command and isinstance(path, str) else None


def has_failed(step: Step) -> bool:
    return step.observation.last_command_status == "Error"


def place_in(line: str, paths: Collection[str]) -> Place | None:
    for found in _PLACE.finditer(line[:_LINE_CHARS]):
        name, number = (found[1] or found[3]).replace("\\", "/"), (found[2] or found[4])[:9]
        fits = [path for path in paths if name == path or name.endswith(f"/{path}")]
        if fits and not name.startswith("<"):  # That would be one of the interpreter's modules.
            return Place(max(fits, key=len), int(number))
    return None


def step_heading(step: Step, styles: Palette, other_verb: str = "") -> Text:
    failed, sought = has_failed(step), step.action.get("contains")
    subject = f" {file_of(step) or ''}".rstrip() + (f" for “{sought}”" if sought else "")
    heading = Text.assemble(
        ("✗" if failed else "✓", styles.error if failed else styles.success),
        (f" {step.number} ", styles.muted),
        (other_verb or verb(step), styles.primary + _BOLD),
        visible(subject[:200]),
        (f" · {step.actor}" if step.actor != "human" else "", styles.muted),
    )
    if step.edit:
        old, new = (str(step.action.get(field, "")) for field in ("old_text", "new_text"))
        signs = [line[:1] for line in unified_diff("", old, new).split("\n")[2:]]
        heading.append(f" (+{signs.count('+')} -{signs.count('-')})", styles.muted)
    if reward := step.reward.value:
        heading.append(f"  {signed(reward)}", styles.success if reward > 0 else styles.error)
    return heading


def narrate(event: Event, theme: Theme, typed: str | None = None) -> Iterator[Text]:
    """The log's lines for one event. `typed` is what a person wrote for a step of Python."""
    styles = palette(theme)
    match event:
        case Step():
            yield from _step_lines(event, theme, typed)
        case Note():
            yield _remark("Note", event.text, styles.secondary)
        case Hint():
            yield _remark("Hint", event.text, styles.warning)
        case Handover():
            yield _remark("Handed to", event.player.name, styles.secondary)
        case End() if event.outcome == "submitted":
            colour = styles.success if event.score == 1 else styles.warning
            yield _remark(f"Score {event.score:.2f}", event.summary, colour)
            failed = (verdict.name for verdict in event.verdicts if not verdict.passed)
            yield from (
                Text(f"✗ {visible(name)}", styles.error) for name in islice(failed, _KEPT_LINES)
            )
        case End():
            yield _remark(OUTCOMES[event.outcome].capitalize(), event.summary, styles.warning)


def _step_lines(step: Step, theme: Theme, typed: str | None) -> Iterator[Text]:
    styles, printed = palette(theme), step.observation.terminal_output
    for said in (step.reply.reasoning, step.reply.text) if step.reply else ():
        if said:
            yield from Text(visible(_abridged(said), keep_lines=True), styles.comment).split("\n")
    yield step_heading(step, styles)
    if step.edit or (step.command == "read_file" and file_of(step) and not has_failed(step)):
        return  # The file is in its own pane.
    if step.command == "submit" and not has_failed(step):
        return  # The end has the grade.
    if step.command == "run_python":
        code = _abridged(str(step.action.get("code", "")) if typed is None else typed)
        lines = highlight_code(code, "sql" if is_sql(code) else "python", theme).split("\n")
        yield from (Text("› ", styles.primary) + line for line in lines)
    if step.table:
        printed = printed[: max(0, len(printed) - step.table.chars)]
    if printed or not step.table:
        yield from highlight_plain(_abridged(printed), theme).split("\n")


def _remark(label: str, text: str, style: Style) -> Text:
    return Text.assemble((f"» {label}: ", style + _BOLD), visible(text[:5000], keep_lines=True))


def _abridged(text: str) -> str:
    lines = [
        line if len(line) <= _LINE_CHARS else line[:_LINE_CHARS] + "…"
        for line in text.rstrip("\n").split("\n")
    ]
    if (left_out := len(lines) - 2 * _KEPT_LINES) > 1:
        lines[_KEPT_LINES:-_KEPT_LINES] = [f"… {left_out:,} lines are not shown …"]
    return "\n".join(lines)


class _Line(Option):
    def __init__(self, text: Text, place: Place | None = None) -> None:
        text.expand_tabs(4)
        super().__init__(text or " ")
        self.place = place


class _TableLines(Option):
    def __init__(self, step: Step, drawn: DrawnTable) -> None:
        super().__init__(drawn)
        self.step = step


class Log(Selectable, OptionList):
    FOCUS_ON_CLICK = False  # The pane grows with the focus, which must wait for a drag to end.
    DEFAULT_CSS = """
    Log, Log:focus {
        height: 1fr;
        max-height: 100%;
        padding: 0 0 0 1;
        scrollbar-gutter: stable;
        border: none;
        background: $surface;
        background-tint: transparent;
        & > .option-list--option-hover { background: transparent; }
    }
    """

    @dataclass
    class Followed(Message):
        place: Place

    @dataclass
    class TableChosen(Message):
        step: Step

    def __init__(self) -> None:
        super().__init__(markup=False)
        self.typed: dict[int, str] = {}
        """By step number, what the person wrote at the console."""
        self.looks: set[int] = set()
        """The steps that stand for what another pane showed. Each gets one line."""
        self.opening = Text()
        self.latest_error: Place | None = None
        self._events: list[Event] = []
        self._paths: Collection[str] = ()

    @property
    def text(self) -> str:
        return "\n".join(str(option.prompt) for option in self.options)

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._rewrite())

    def on_mouse_up(self) -> None:
        self.focus(scroll_visible=False)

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
        elif isinstance(event.option, _TableLines):
            self.post_message(self.TableChosen(event.option.step))

    def _rewrite(self) -> None:
        lines: list[Option] = []
        for event in reversed(self._events):
            lines[:0] = self._lines_of(event)
            if len(lines) > _MAX_LINES // 2:
                lines.insert(0, _Line(Text("… earlier steps are in the recording …")))
                break
        else:
            lines[:0] = [_Line(self.opening)] if self.opening else []
        self.clear_options()
        self._append(lines)

    def _append(self, lines: list[Option]) -> None:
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

    def _lines_of(self, event: Event) -> list[Option]:
        theme, lines = self.app.current_theme, list[Option]()
        step, styles = event if isinstance(event, Step) else None, palette(theme)
        if step and step.number in self.looks:
            return [
                _Line(step_heading(step, styles, "look" if step.command == "run_python" else ""))
            ]
        for text in narrate(event, theme, self.typed.get(step.number) if step else None):
            if place := place_in(text.plain, self._paths) if step and not step.edit else None:
                start = len(text.plain) - len(text.plain.lstrip())
                text.stylize(styles.primary, start)
                text.stylize("underline", start)
            lines.append(_Line(text, place))
        if step and step.table:
            lines.append(_TableLines(step, DrawnTable(step.table, styles)))
        return lines


class LogPane(MainPane):
    """The log, and under it the console's prompt where the episode has one."""

    def __init__(self, prompt: ConsolePrompt | None) -> None:
        self.lines, self.prompt = Log(), prompt
        super().__init__(self.lines, *([prompt] if prompt else []), id="log", classes="pane")
        self.border_title = "Log and console" if prompt else "Log"

    def take_focus(self) -> None:
        if self.screen.maximized:
            self.screen.maximize(self, container=False)
        self.screen.set_focus(self.prompt.field if self.prompt else self.lines)

    def on_key(self, event: Key) -> None:
        """What is typed in the log goes to the prompt."""
        if self.prompt and self.lines.has_focus and event.is_printable and event.character:
            event.stop()
            self.take_focus()
            self.prompt.field.insert(event.character)
