"""What a theme file may hold."""

import re
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict


def _six_digit_hex(value: object) -> str:
    found = isinstance(value, str) and re.fullmatch(r"#((?:[0-9a-fA-F]{3}){1,2})", value.strip())
    if not found:
        raise ValueError('must be a colour such as "#74b0ff"')
    digits = found[1].lower()
    return "#" + (digits if len(digits) == 6 else "".join(digit * 2 for digit in digits))


Hex = Annotated[str, BeforeValidator(_six_digit_hex)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Colors(_Table):
    background: Hex
    """Behind and between the panes."""
    surface: Hex
    """Behind code and data."""
    panel: Hex
    """Behind bars and dialogs."""
    foreground: Hex
    """Ordinary text."""
    muted: Hex
    """Line numbers, hints and borders at rest."""
    primary: Hex
    """The focused pane, the cursor and selections."""
    secondary: Hex
    """Lesser highlights, such as the histogram."""
    accent: Hex
    """Keys, control tokens and invisible characters."""
    success: Hex
    """What passed or was added."""
    warning: Hex
    """What was altered, and search matches."""
    error: Hex
    """What failed, is broken or was dropped."""


class Syntax(_Table):
    keyword: Hex
    string: Hex
    number: Hex
    """Numbers and other constants."""
    comment: Hex
    function: Hex
    type: Hex
    key: Hex
    """The names of fields in data."""
    operator: Hex
    """Operators and punctuation."""


class ThemeFile(_Table):
    format: Literal[1] = 1
    dark: bool
    """Whether text is lighter than its background."""
    colors: Colors
    syntax: Syntax
