"""Whole files in the dataset preview: a run's inputs, its outputs, and what was expected."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets.option_list import Option

from curator_tui.base.display import visible
from curator_tui.data.content import Content
from curator_tui.tui.debug.findings import Findings
from curator_tui.tui.debug.lists import Lines
from curator_tui.tui.preview import DatasetPreview
from curator_tui.tui.themes import palette


class FileView(Vertical):
    DEFAULT_CSS = """
    FileView {
        Lines, Lines:focus {
            height: auto;
            max-height: 20%;
            border: none;
            background: $surface;
            background-tint: transparent;
        }
    }
    """

    def __init__(self) -> None:
        super().__init__(id="files")
        self.lines, self.preview = Lines(markup=False), DatasetPreview()
        self._files: dict[str, tuple[str, Content]] = {}
        self._shown: Findings | None = None

    def compose(self) -> ComposeResult:
        yield from (self.lines, self.preview)

    def show(self, findings: Findings) -> None:
        layout, inputs = findings.instance.layout, findings.inputs
        made = findings.inspection.run.files
        outputs = {n: c for n, c in made.items() if n not in findings.code and inputs.get(n) != c}
        groups = {"input": inputs, "actual": outputs, "expected": findings.expected}
        muted, options, self._files = palette(self.app.current_theme).muted, [], {}
        for role, files in groups.items():
            for name in sorted(files, key=lambda name: name not in (layout.input, layout.output)):
                is_main = name == {"input": layout.input, "actual": layout.output}.get(role)
                self._files[f"{role}/{name}"] = (name if is_main else f"{role}/{name}", files[name])
                line = Text.assemble((f" {role:<9}", muted), visible(name))
                options.append(Option(line, id=f"{role}/{name}"))
        if findings is not self._shown:
            self._shown, self.preview.key = findings, layout.key
            self.preview.other_outputs = layout.other_outputs
            self.preview.show_input(layout.input, inputs[layout.input])
            self.preview.show_output(layout.output, outputs.get(layout.output))
        self.lines.put(options, self.lines.current)

    def on_option_list_option_highlighted(self, event: Lines.OptionMessage) -> None:
        event.stop()
        if file := self._files.get(self.lines.current or ""):
            self.preview.show_file(*file)

    def on_option_list_option_selected(self, event: Lines.OptionSelected) -> None:
        self.on_option_list_option_highlighted(event)
        self.preview.focus()
