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


_Hex = Annotated[str, BeforeValidator(_six_digit_hex)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class _Colors(_Table):
    background: _Hex
    """Behind and between the panes."""
    surface: _Hex
    """Behind code and data."""
    panel: _Hex
    """Behind bars and dialogs."""
    foreground: _Hex
    """Ordinary text."""
    muted: _Hex
    """Line numbers, hints and borders at rest."""
    primary: _Hex
    """The focused pane, the cursor and selections."""
    secondary: _Hex
    """Lesser highlights, such as the histogram."""
    accent: _Hex
    """Keys, control tokens and invisible characters."""
    success: _Hex
    """What passed or was added."""
    warning: _Hex
    """What was altered, and search matches."""
    error: _Hex
    """What failed, is broken or was dropped."""


class _Syntax(_Table):
    keyword: _Hex
    string: _Hex
    number: _Hex
    """Numbers and other constants."""
    comment: _Hex
    function: _Hex
    type: _Hex
    key: _Hex
    """The names of fields in data."""
    operator: _Hex
    """Operators and punctuation."""


class ThemeFile(_Table):
    format: Literal[1] = 1
    dark: bool
    """Whether text is lighter than its background."""
    colors: _Colors
    syntax: _Syntax
