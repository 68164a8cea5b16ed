"""A theme as Rich styles. Each that carries meaning differs by more than its colour."""

from dataclasses import dataclass
from functools import lru_cache

from rich.style import Style
from textual.color import Color
from textual.theme import Theme

# A theme of Textual's own has no syntax colours, so it lends these.
_STAND_INS = {
    "keyword": "text-accent",
    "string": "text-success",
    "number": "text-warning",
    "comment": "foreground",
    "function": "text-primary",
    "type": "text-secondary",
    "key": "text-primary",
    "operator": "foreground",
}


@dataclass(frozen=True, eq=False)
class Palette:
    text: Style
    muted: Style
    primary: Style
    secondary: Style
    success: Style
    warning: Style
    error: Style

    keyword: Style
    string: Style
    number: Style
    comment: Style
    function: Style
    type: Style
    key: Style
    operator: Style

    special: Style
    """Pictures of invisible characters, and control tokens."""
    inserted: Style
    """A span that a change put in."""
    deleted: Style
    """A span that a change took out."""
    match: Style
    """What a search found."""

    surface: Style
    """This and the rest set only the background."""
    added_line: Style
    removed_line: Style
    cursor_line: Style
    selection: Style


def palette(theme: Theme) -> Palette:
    return _palette(_ByIdentity(theme))


class _ByIdentity:
    """Lets a theme, which cannot be hashed, key a cache."""

    def __init__(self, theme: Theme) -> None:
        self.theme = theme

    def __hash__(self) -> int:
        return id(self.theme)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and other.theme is self.theme


@lru_cache(32)
def _palette(held: _ByIdentity) -> Palette:
    variables = held.theme.to_color_system().generate() | held.theme.variables

    def color(name: str) -> Color:
        return Color.parse(variables[name].split()[0])

    def ink(name: str) -> Style:
        return Style(color=color(name).rich_color)

    def wash(name: str, amount: float) -> Style:
        return Style(bgcolor=color("surface").blend(color(name), amount).rich_color)

    syntax = {
        role: ink(f"syntax-{role}" if f"syntax-{role}" in variables else stand_in)
        for role, stand_in in _STAND_INS.items()
    }
    syntax["comment"] += Style(italic=True)
    return Palette(
        text=ink("foreground"),
        muted=ink("foreground-muted"),
        primary=ink("text-primary"),
        secondary=ink("text-secondary"),
        success=ink("text-success"),
        warning=ink("text-warning"),
        error=ink("text-error"),
        special=ink("text-accent") + Style(bold=True),
        inserted=ink("foreground") + wash("success", 0.26) + Style(bold=True, underline=True),
        deleted=ink("foreground") + wash("error", 0.26) + Style(strike=True),
        match=Style(
            color=color("surface").rich_color, bgcolor=color("warning").rich_color, bold=True
        ),
        surface=wash("surface", 0),
        added_line=wash("success", 0.1),
        removed_line=wash("error", 0.1),
        cursor_line=wash("primary", 0.09),
        selection=wash("primary", 0.22),
        **syntax,
    )
