"""An episode's events in words, for the log and the timeline."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from rich.style import Style
from rich.text import Text
from textual.theme import Theme

from curator_tui.base.display import visible
from curator_tui.core.recording import End, Event, Handover, Hint, Note, Step
from curator_tui.tui.highlight import highlight_plain
from curator_tui.tui.themes import Palette, palette
from curator_tui.tui.wording import OUTCOMES, signed

_VERBS = {
    "list_directory": "list",
    "read_file": "read",
    "search_and_replace": "edit",
    "execute_pipeline": "run",
    "submit": "submit",
}
# Python's tracebacks, then the `file:line` of compilers and Node.
_PLACE = re.compile(r'File "([^"]+)", line (\d+)|([\w./-]+\.\w+):(\d+)')
_KEPT_LINES = 150
_LINE_CHARS = 2000
_BOLD = Style(bold=True)


@dataclass(frozen=True)
class Place:
    path: str
    line: int


def verb(step: Step) -> str:
    return _VERBS.get(step.command or "", "invalid")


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


def step_heading(step: Step, styles: Palette) -> Text:
    failed, sought = has_failed(step), step.action.get("contains")
    subject = f" {file_of(step) or ''}".rstrip() + (f" for “{sought}”" if sought else "")
    heading = Text.assemble(
        ("✗" if failed else "✓", styles.error if failed else styles.success),
        (f" {step.number} ", styles.muted),
        (verb(step), styles.primary + _BOLD),
        visible(subject[:200]),
        (f" · {step.actor}" if step.actor != "human" else "", styles.muted),
    )
    if step.edit:
        signs = [line[:1] for line in step.observation.terminal_output.split("\n")[3:]]
        heading.append(f" (+{signs.count('+')} -{signs.count('-')})", styles.muted)
    if reward := step.reward.value:
        heading.append(f"  {signed(reward)}", styles.success if reward > 0 else styles.error)
    return heading


def narrate(event: Event, theme: Theme) -> Iterator[Text]:
    """The log's lines for one event."""
    styles = palette(theme)
    match event:
        case Step():
            yield from _step_lines(event, theme)
        case Note():
            yield _remark("Note", event.text, styles.secondary)
        case Hint():
            yield _remark("Hint", event.text, styles.warning)
        case Handover():
            yield _remark("Handed to", event.player.name, styles.secondary)
        case End() if event.outcome != "submitted":
            yield _remark(OUTCOMES[event.outcome].capitalize(), event.summary, styles.warning)


def _step_lines(step: Step, theme: Theme) -> Iterator[Text]:
    styles, printed = palette(theme), step.observation.terminal_output
    for said in (step.reply.reasoning, step.reply.text) if step.reply else ():
        if said:
            yield from Text(visible(_abridged(said), keep_lines=True), styles.comment).split("\n")
    yield step_heading(step, styles)
    if step.edit or (step.command == "read_file" and not has_failed(step)):
        return  # The file is in its own pane.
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
