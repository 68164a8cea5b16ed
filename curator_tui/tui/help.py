"""F1: what this screen is for, and its keys as they are now bound."""

from typing import Any

from rich.console import Group
from rich.table import Table
from rich.text import Text

from curator_tui.tui.dialogs import Reader
from curator_tui.tui.keys import EVERYWHERE, Keymap, key_label
from curator_tui.tui.screen import CommandScreen
from curator_tui.tui.themes import palette


class HelpDialog(Reader):
    def __init__(self, screen: CommandScreen[Any], keymap: Keymap) -> None:
        styles = palette(screen.app.current_theme)
        table = Table.grid(padding=(0, 2))
        table.add_column(style=styles.special, no_wrap=True)
        table.add_column()
        table.add_column(style=styles.muted, no_wrap=True)
        for command in (*screen.available(), *EVERYWHERE):
            labels = dict.fromkeys(map(key_label, keymap.keys(command.id)))
            table.add_row(Text(" ".join(labels) or "palette"), Text(command.help), command.id)
        table.add_row()
        for key, meaning in screen.OTHER_KEYS:
            table.add_row(Text(key), Text(meaning))
        remap = 'To remap a key, put its id under [keys] in config.toml, as in run = "ctrl+e".'
        body = Group(Text(screen.ABOUT), "", table, "", Text(remap, styles.muted))
        super().__init__("Help", body)
