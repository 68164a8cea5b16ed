"""Themes: one TOML file colours the app, the editor and highlighted data together.

Widgets that draw their own text take Rich styles from `palette(app.current_theme)`. CSS uses
Textual's variables: `$surface` is a pane's background, and `$text-muted`, `$text-primary` and the
like are legible on every background. A bundled theme is applied without importing pydantic.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.style import Style
from textual.app import App
from textual.color import Color
from textual.theme import BUILTIN_THEMES, Theme

from curator_tui.base.errors import InputError
from curator_tui.base.paths import bundled, config_folder, state_folder
from curator_tui.data import read_toml, validated

DEFAULT_THEME = "dark"

_TEXT_COLORS = ("primary", "secondary", "accent", "success", "warning", "error")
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
_MAX_NAME_BYTES = 300
# A theme cannot be hashed. Holding it here keeps its id from being used again.
_palettes: dict[int, tuple[Theme, "Palette"]] = {}


def theme_name(text: str) -> str:
    """The name for a file's stem, or for what a user typed. Textual makes a CSS class of it."""
    return re.sub(r"[^a-z0-9_]+", "-", text.lower()).strip("-") or "theme"


def bundled_files() -> dict[str, Path]:
    return _files_in(bundled("themes"))


def user_files() -> dict[str, Path]:
    return _files_in(config_folder() / "themes")


def load_bundled(name: str) -> Theme:
    """The tests validate these files, so that starting does not wait for pydantic."""
    return _build(name, read_toml(bundled_files()[name]))


def load_validated(path: Path) -> Theme:
    from curator_tui.tui.theme_file import ThemeFile

    values = read_toml(path)
    if values.get("format", 1) != 1:
        raise InputError("format: this version reads themes of format 1 only", path)
    if "extends" in values:
        values = _laid_over_base(values, path)
    return _build(theme_name(path.stem), validated(ThemeFile, values, path).model_dump())


def _files_in(folder: Path) -> dict[str, Path]:
    try:
        paths = sorted(folder.iterdir())
    except OSError:  # Absent, or in a home folder that belongs to someone else.
        return {}
    return {
        theme_name(path.stem): path
        for path in paths
        if path.suffix.lower() == ".toml" and not path.name.startswith(".")
    }


def _laid_over_base(values: dict[str, Any], path: Path) -> dict[str, Any]:
    bases, name = bundled_files(), values.pop("extends")
    if not isinstance(name, str) or theme_name(name) not in bases:
        raise InputError(f"extends: must be one of {', '.join(bases)}", path)
    merged = read_toml(bases[theme_name(name)])
    for key, value in values.items():
        both_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = merged[key] | value if both_tables else value
    return merged


def _build(name: str, values: dict[str, Any]) -> Theme:
    colors = dict(values["colors"])
    muted = colors.pop("muted")
    surface, foreground, primary = colors["surface"], colors["foreground"], colors["primary"]

    def tint(color: str, amount: float) -> str:
        return Color.parse(surface).blend(Color.parse(color), amount).hex

    variables = {
        **{f"syntax-{role}": color for role, color in values["syntax"].items()},
        **{f"text-{role}": colors[role] for role in _TEXT_COLORS},
        "text-muted": muted,
        "foreground-muted": muted,
        "border": primary,
        "border-blurred": tint(muted, 0.5),
        "block-cursor-background": primary,
        "block-cursor-foreground": colors["background"],
        "block-cursor-blurred-background": tint(primary, 0.2),
        "block-cursor-blurred-foreground": foreground,
        "button-color-foreground": colors["background"],
        "footer-background": colors["panel"],
        "footer-key-foreground": colors["accent"],
        "input-selection-background": tint(primary, 0.3),
        "scrollbar": tint(muted, 0.4),
        "scrollbar-hover": tint(muted, 0.7),
        "scrollbar-active": primary,
        "scrollbar-background": surface,
        "scrollbar-background-hover": surface,
        "scrollbar-background-active": surface,
        "scrollbar-corner-color": surface,
    }
    return Theme(name=name, dark=values["dark"], text_alpha=1, variables=variables, **colors)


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
    """The theme as Rich styles. Each that carries meaning differs by more than its colour."""
    if id(theme) not in _palettes:
        _palettes[id(theme)] = theme, _palette(theme)
    return _palettes[id(theme)][1]


def _palette(theme: Theme) -> Palette:
    variables = theme.to_color_system().generate() | theme.variables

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


def apply_theme(app: App[Any], name: str | None = None) -> None:
    """Start in the named theme, or else the remembered one.

    A name that cannot be loaded raises `InputError`. A remembered one gives way to the default.
    """
    if name is not None:
        theme = _load(theme_name(name))
    else:
        try:
            theme = _load(_remembered())
        except InputError:
            theme = load_bundled(DEFAULT_THEME)
    app.register_theme(theme)
    app.theme = theme.name


def register_themes(app: App[Any]) -> list[InputError]:
    """Offer our themes in place of Textual's, and remember each later change of `app.theme`."""
    themes = {name: load_bundled(name) for name in bundled_files()}
    problems = []
    for name, path in user_files().items():
        try:
            themes[name] = load_validated(path)
        except InputError as problem:
            problems.append(problem)
    for name in BUILTIN_THEMES.keys() - {app.theme}:
        app.unregister_theme(name)
    for theme in themes.values():
        app.register_theme(theme)
    app.watch(app, "theme", _remember, init=False)
    return problems


def _load(name: str) -> Theme:
    own, bundled = user_files(), bundled_files()
    if name in own:
        return load_validated(own[name])
    if name in bundled:
        return load_bundled(name)
    raise InputError(f"No theme is called {name}. They are: {', '.join(bundled | own)}")


def _remembered() -> str:
    try:
        with (state_folder() / "theme").open("rb") as stream:
            return theme_name(stream.read(_MAX_NAME_BYTES).decode(errors="ignore"))
    except OSError:
        return DEFAULT_THEME


def _remember(name: str) -> None:
    with suppress(OSError):  # In a read-only home, the choice lasts until the app closes.
        state_folder().mkdir(parents=True, exist_ok=True)
        (state_folder() / "theme").write_text(name + "\n", "utf-8")
