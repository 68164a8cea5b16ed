"""A study's pages, each a text with one thing to choose or type, and the words on them."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalGroup, VerticalScroll
from textual.widget import Widget
from textual.widgets import Input, OptionList, Static

from curator_tui.base.display import counted, visible
from curator_tui.base.errors import InputError
from curator_tui.core.recording import Budgets
from curator_tui.study.definition import Study
from curator_tui.study.progress import Item
from curator_tui.tui.episode.log import clock
from curator_tui.tui.keys import Keymap
from curator_tui.tui.screen import CommandScreen, Result
from curator_tui.tui.themes import Palette
from curator_tui.tui.widgets.key_bar import KeyBar

_LONGEST_ANSWER = 500
PSEUDONYM = (
    "Choose a name to be known by in the results, or keep this one. It should not give away who "
    "you are.\n\nNote it down: you will need it if you ever want your recordings deleted."
)


class Page(CommandScreen[Result]):
    ABOUT = "A study. You may quit at any time, and later go on from where you stopped."
    OTHER_KEYS = (("↑ ↓", "Choose"), ("enter", "Go on"), ("pgup pgdn", "Scroll the text"))
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("pageup", "turn(-1)", show=False, priority=True),
        Binding("pagedown", "turn(1)", "More text", priority=True),
    ]
    DEFAULT_CSS = """
    Page {
        align: center middle;
        .box { width: 84; padding: 1 2; }
        &.-short .box { padding: 0 1; }
        #text { height: auto; max-height: 100%; }
        #reply { dock: bottom; padding-top: 1; }
        OptionList, OptionList:focus { max-height: 10; background: $panel; }
        Input.-textual-compact { padding: 0 1; background: $panel; }
        #problem { display: none; color: $text-error; }
    }
    """
    FOOTING = ""

    def __init__(self, heading: str, *body: Widget) -> None:
        super().__init__()
        self.heading, self._body = heading, body

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="box") as box:
            box.border_title, box.border_subtitle = Text(visible(self.heading)), self.FOOTING
            yield VerticalScroll(*self._body, id="text", can_focus=False)
            yield VerticalGroup(*self.controls(), id="reply")
        yield KeyBar()

    def controls(self) -> list[Widget]:
        return []

    def on_resize(self) -> None:
        self.call_after_refresh(self.refresh_bindings)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "turn" or any(text.max_scroll_y for text in self.query("#text"))

    def action_turn(self, direction: int) -> None:
        text = self.query_one("#text")
        text.scroll_relative(y=direction * (text.size.height - 1), animate=False)


class ChoicePage(Page[int]):
    """Gives the index of the choice. Unless one is `suggested`, a stray Enter chooses nothing."""

    FOOTING = "↑↓ choose · enter goes on"

    def __init__(
        self, heading: str, *body: Widget, choices: Sequence[str], suggested: int | None = None
    ) -> None:
        super().__init__(heading, *body)
        self._choices, self._suggested = choices, suggested

    def controls(self) -> list[Widget]:
        return [OptionList(*(Text(f" ○ {visible(one)}") for one in self._choices), compact=True)]

    def on_mount(self) -> None:
        self.query_one(OptionList).highlighted = self._suggested

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.leave(event.option_index)


class LinePage(Page[str]):
    """Gives a line of text. `read` may tidy it, or raise to ask again."""

    FOOTING = "enter goes on"

    def __init__(
        self, heading: str, *body: Widget, value: str = "", read: Callable[[str], str] = str.strip
    ) -> None:
        super().__init__(heading, *body)
        self._value, self._read = value, read

    def controls(self) -> list[Widget]:
        return [Input(self._value, max_length=_LONGEST_ANSWER, compact=True), Static(id="problem")]

    def on_input_submitted(self, event: Input.Submitted) -> None:
        try:
            self.leave(self._read(event.value))
        except InputError as error:
            problem = self.query_one("#problem", Static)
            problem.update(Text(visible(str(error))))
            problem.display = True


def effort(study: Study) -> str:
    minutes, tasks = study.budgets.minutes, counted(len(study.tasks), "task")
    limit = f", with up to {minutes:g} minutes for each" if minutes else ""
    return f"**{'Some practice, then ' if study.practice else ''}{tasks}{limit}.**"


def name_of(item: Item) -> str:
    return "the practice" if item.position is None else f"task {item.position}"


def checklist(items: Sequence[Item], styles: Palette) -> Table:
    """A title hints at the fault, so it stays hidden until the task's clock has started."""
    table = Table.grid(padding=(0, 2))
    upcoming = next((item for item in items if item.is_open), None)
    for item in items:
        label = "Practice" if item.position is None else f"Task {item.position}"
        mark = Text("›" if item is upcoming else " ", styles.primary)
        title = "" if item.status == "waiting" else visible(item.task.info.title)
        state = "its recording is missing or damaged" if item.status == "lost" else ""
        if item.recording and (end := item.recording.end):
            mark, state = Text("✓", styles.success), f"score {end.score:.2f}"
        elif item.recording:
            state = f"{clock(item.recording.seconds)} used"
        table.add_row(mark, label, Text(title), Text(state, styles.muted))
    return table


def briefing(item: Item, budgets: Budgets, keymap: Keymap) -> str:
    if item.position is None:
        return "The practice is not scored and has no time limit. Use it to learn the keys."
    spent = item.recording.seconds if item.recording else 0
    limits = [f"**{clock(max(0, budgets.seconds - spent))}**"] if budgets.seconds else []
    if budgets.steps:
        taken = len(item.recording.steps) if item.recording else 0
        limits.append(f"**{counted(budgets.steps - taken, 'step')}**")
    left = " left" if item.recording else ""
    opening = f"You have {' and '.join(limits)}{left}, and one" if limits else "You have one"
    return (
        f"{opening} attempt. The clock runs only while the task is on the screen.\n\n"
        f"- `{keymap.label('objective')}` shows the objective, `{keymap.label('run')}` runs your "
        f"code and `{keymap.label('submit')}` submits it.\n"
        f"- `{keymap.label('pause')}` pauses. Please do not work on the task during a pause.\n"
        f"- If you are stuck, submit what you have: a part of the repair earns part of the score."
    )
