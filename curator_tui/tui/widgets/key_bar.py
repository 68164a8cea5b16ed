"""The bottom line: as many of the keys that work here as fit, each one clickable."""

from rich.style import Style
from rich.text import Text
from textual.widget import Widget

from curator_tui.tui.keys import EVERYWHERE, is_bound, key_label
from curator_tui.tui.themes import palette

# The most needed come first, after any that are not named here: a focused widget's own.
_ORDER = (
    *("step_back", "step_forward", "autoplay", "objective", "next_pane", "console"),
    *("faster", "slower", "hint", "maximise", "note", "pause", "close"),
)


class KeyBar(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = """
    KeyBar {
        dock: bottom;
        height: 1;
        background: $panel;
        link-style: none;
        link-style-hover: bold;
        link-background-hover: $primary 30%;
    }
    """
    auto_links = False

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Text:
        always = {command.id for command in EVERYWHERE}
        own: dict[str, Text] = {}
        pinned: dict[str, Text] = {}
        for key, (_, binding, enabled, _) in self.screen.active_bindings.items():
            if enabled and is_bound(key) and (binding.show or binding.id in always):
                entries = pinned if binding.id in always else own
                entries.setdefault(
                    binding.id or binding.action, self._entry(key, binding.description)
                )
        right = Text().join(pinned[c.id] for c in EVERYWHERE if c.id in pinned)
        if sum(entry.cell_len for entry in own.values()) + right.cell_len > self.size.width:
            right = Text().join(pinned[name] for name in ("help", "quit") if name in pinned)
        line, room = Text(no_wrap=True), self.size.width - right.cell_len
        for action in sorted(own, key=lambda name: _ORDER.index(name) if name in _ORDER else -1):
            if line.cell_len + own[action].cell_len <= room:
                line.append(own[action])
        line.pad_right(room - line.cell_len)
        return line + right

    def _entry(self, key: str, label: str) -> Text:
        styles = palette(self.app.current_theme)
        entry = Text.assemble(" ", (key_label(key, short=True), styles.special), f" {label} ")
        entry.stylize(Style(meta={"@click": f"app.simulate_key({key!r})"}))
        return entry
