"""What the study's pages say."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from curator_tui.base.display import counted, visible
from curator_tui.core.recording import Budgets
from curator_tui.study.definition import Study
from curator_tui.study.progress import Item
from curator_tui.tui.keys import Keymap
from curator_tui.tui.themes import Palette
from curator_tui.tui.wording import clock

PSEUDONYM = (
    "Choose a name to be known by in the results, or keep this one. It should not give away who "
    "you are.\n\nNote it down: you will need it if you ever want your recordings deleted."
)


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
