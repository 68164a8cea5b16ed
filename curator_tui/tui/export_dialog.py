"""Turn the folder of recordings into training data."""

from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalScroll
from textual.widgets import Checkbox, Input, OptionList, Static

from curator_tui.base.errors import CuratorError, InputError
from curator_tui.base.paths import expand_home
from curator_tui.core.recording_files import find_recordings
from curator_tui.export.exporter import export
from curator_tui.export.options import ExportOptions, export_formats
from curator_tui.tui.dialogs import Dialog, Reader, plain
from curator_tui.tui.themes import palette
from curator_tui.tui.threads import in_thread

_SHAPES = export_formats()
_FORMATS = list(_SHAPES)
_HELD_OUT = 0.1
_MOST_WARNINGS = 10


class _TickBox(Checkbox):
    """Textual's own shows an X either way, and tells on from off by colour alone."""

    BUTTON_INNER = " "

    def watch_value(self) -> None:
        self.BUTTON_INNER = "✓" if self.value else " "
        super().watch_value()


class ExportDialog(Dialog[None]):
    AUTO_FOCUS = "OptionList"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "export", "Export", priority=True)]
    DEFAULT_CSS = """
    ExportDialog {
        & > VerticalScroll.box { width: 72; height: auto; }
        &.-short > VerticalScroll.box { padding: 0 2; }
        OptionList { height: auto; margin: 1 0; }
        HorizontalGroup { margin-top: 1; }
        HorizontalGroup Static { width: 9; }
        Input.-textual-compact { width: 1fr; padding: 0 1; background: $panel; }
        #status { display: none; margin-top: 1; }
    }
    """

    def __init__(self, folder: Path) -> None:
        super().__init__("Export", "enter exports · tab moves · space ticks · esc cancels")
        self._folder, self._busy = folder, False
        self._may_replace: Path | None = None
        lines = (f" {name:<10}{_SHAPES[name].description}" for name in _FORMATS)
        self._formats = OptionList(*lines, markup=False, compact=True)
        self._unsolved = _TickBox("Take unsolved episodes too", compact=True)
        self._notes = _TickBox("Put notes before actions, as reasoning", compact=True)
        self._split = _TickBox("Hold out a tenth of the seeds for validation", compact=True)
        self._output = Input(_suggested(_FORMATS[0]), compact=True)
        self._status = Static(id="status")

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="box", can_focus=False):
            yield Static(plain(f"Make training data of the episodes in {self._folder}."))
            yield from (self._formats, self._unsolved, self._notes, self._split)
            yield HorizontalGroup(Static("Write to"), self._output)
            yield self._status

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        chosen = _FORMATS[event.option_index]
        if self._output.value in map(_suggested, _FORMATS):
            self._output.value = _suggested(chosen)
        # Pairs and archives take unsolved episodes in any case.
        self._unsolved.disabled = bool(_SHAPES[chosen].pair_row) or _SHAPES[chosen].archival

    def action_export(self) -> None:
        if not self._busy:
            self._busy = True
            self.run_worker(self._export())

    async def _export(self) -> None:
        styles = palette(self.app.current_theme)
        try:
            output = self._checked_output()
            self._show(Text("Exporting…", styles.muted))
            results, warnings = await in_thread(_run, self._folder, output, self._options())
        except CuratorError as error:
            self._show(Text.assemble(plain(str(error)), style=styles.error))
            return
        finally:
            self._busy = False
        body = plain("\n".join(results))
        for warning in warnings:
            body.append_text(Text.assemble(plain(f"\n\n{warning}"), style=styles.warning))
        self.answer(None)
        self.app.push_screen(Reader("Exported", body))

    def _options(self) -> ExportOptions:
        return ExportOptions(
            format=_FORMATS[self._formats.highlighted or 0],
            min_score=0 if self._unsolved.value and not self._unsolved.disabled else None,
            notes=self._notes.value,
            validation=_HELD_OUT if self._split.value else 0,
        )

    def _checked_output(self) -> Path:
        if not (name := self._output.value.strip()):
            raise InputError("Type where to write the export.")
        try:
            output = expand_home(name)
            is_taken = output.exists()
        except (OSError, RuntimeError) as error:
            raise InputError(str(getattr(error, "strerror", error)), name) from None
        if is_taken and output != self._may_replace:
            self._may_replace = output
            raise InputError(f"{name} exists. Press enter again to replace it.")
        return output

    def _show(self, text: Text) -> None:
        self._status.update(text)
        self._status.display = True
        self.call_after_refresh(self._status.scroll_visible, animate=False)


def _suggested(chosen: str) -> str:
    return f"exports/{chosen}" + ("" if _SHAPES[chosen].archival else ".jsonl")


def _run(folder: Path, output: Path, options: ExportOptions) -> tuple[list[str], list[str]]:
    """What was done, and the warnings."""
    about_files: list[str] = []
    files = find_recordings([folder]) if folder.exists() else []
    summary = export(files, output, options, about_files.append)
    warnings = [*summary.warnings(), *about_files[:_MOST_WARNINGS]]
    return [*summary.written(), "", *summary.kept()], warnings
