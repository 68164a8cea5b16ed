"""The two lists at the side: the code to run, and how each case class came out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from curator_tui.base.display import visible
from curator_tui.core.task import Code
from curator_tui.curation import CurationTask
from curator_tui.curation.spec import choose_faults
from curator_tui.tui.debug.findings import Choice, Findings
from curator_tui.tui.themes import palette


class Lines(OptionList):
    """One line an option, with a cursor that stays on its id when the options are replaced."""

    ALLOW_MAXIMIZE = True
    DEFAULT_CSS = """
    Lines {
        padding: 0;
        max-height: 100%;
        text-wrap: nowrap;
        text-overflow: ellipsis;
        & > .option-list--option-disabled { color: $text-muted; }
        & > .option-list--option-highlighted {
            background: $primary 12%;
            color: $foreground;
            text-style: none;
        }
        &:focus > .option-list--option-highlighted {
            background: $primary 25%;
            color: $foreground;
            text-style: bold;
        }
        &:focus:nocolor > .option-list--option-highlighted { text-style: bold reverse; }
    }
    """

    @property
    def current(self) -> str | None:
        return option.id if (option := self.highlighted_option) else None

    def put(self, options: Sequence[Option], cursor: str | None) -> None:
        ids, scrolled = [option.id for option in options], self.scroll_y
        self.set_options(options)
        self.scroll_y = scrolled
        first = next((index for index, name in enumerate(ids) if name), None)
        self.highlighted = ids.index(cursor) if cursor and cursor in ids else first


class Switches(Lines):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "select", "Switch"),
    ]

    @dataclass
    class Flipped(Message):
        kind: str
        name: str

        def applied(self, choice: Choice, task: CurationTask, played: Code | None) -> Choice:
            """A near miss and played code are each the whole code, so they replace the faults."""
            if self.kind == "fault":
                on = {*choice.planted(task)} ^ {self.name}
                return choice.with_faults(tuple(f.name for f in task.spec.faults if f.name in on))
            if self.kind == "miss":
                name = None if choice.near_miss == self.name else self.name
                return replace(choice, near_miss=name, played=None)
            code = played if choice.played is None else None
            return replace(choice, near_miss=None, played=code)

    def __init__(self) -> None:
        super().__init__(id="switches", classes="pane", markup=False)
        self.border_title = "Code to run"

    def show(self, task: CurationTask, choice: Choice, *, has_played: bool) -> None:
        spec, on = task.spec, choice.planted(task)
        picked = choose_faults(spec, choice.seed) if spec.planted else ()
        options = [Option(" Faults" + " (* this seed's)" * bool(picked), disabled=True)]
        for name in (fault.name for fault in spec.faults):
            label = name + " *" * (name in picked)
            options.append(self._switch(f"fault:{name}", label, "[x]", name in on))
        options += [Option(" Near misses", disabled=True)] if spec.near_misses else []
        for name in (miss.name for miss in spec.near_misses):
            options.append(self._switch(f"miss:{name}", name, "(•)", name == choice.near_miss))
        if has_played:
            options.append(Option(" Your last episode", disabled=True))
            options.append(self._switch("played:", "your code", "(•)", choice.played is not None))
        self.put(options, self.current)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        kind, _, name = (event.option.id or "").partition(":")
        self.post_message(self.Flipped(kind, name))

    def _switch(self, id: str, label: str, mark: str, is_on: bool) -> Option:
        styles = palette(self.app.current_theme)
        box = (mark, styles.warning) if is_on else (f"{mark[0]} {mark[2]}", styles.muted)
        return Option(Text.assemble(" ", box, " ", visible(label)), id=id)


class ClassList(Lines):
    def __init__(self) -> None:
        super().__init__(id="classes", classes="pane", markup=False)
        self.border_title = "Case classes"

    def show(self, findings: Findings) -> None:
        """The cursor goes to a class that fails, unless it is on one or the author is here."""
        styles, results = palette(self.app.current_theme), findings.inspection.classes
        counts = [
            "/".join(f"{n:,}" for n in (len(result.differences), result.cases) if n)
            for result in results
        ]
        width, options = max(map(len, counts)), []
        for result, count in zip(results, counts, strict=True):
            line = Text.assemble(
                (" ✓", styles.success) if result.passed else (" ✗", styles.error),
                ("!" if findings.surprise(result) else " ", styles.warning),
                (f"{count:>{width}} ", styles.muted),
                visible(result.name),
            )
            options.append(Option(line, id=result.name))
        failed = [result.name for result in results if not result.passed]
        stays = self.has_focus or self.current in failed or not failed
        self.put(options, self.current if stays else failed[0])
        self.border_subtitle = f"{len(failed)} of {len(results)} fail" if failed else "all pass"
