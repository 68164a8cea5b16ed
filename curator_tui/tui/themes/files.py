"""Find theme files, and turn one into a Textual theme."""

import re
from pathlib import Path
from typing import Any

from textual.color import Color
from textual.theme import Theme

from curator_tui.base.errors import InputError
from curator_tui.base.paths import bundled, config_folder
from curator_tui.data import read_toml, validated

DEFAULT_THEME = "dark"

_TEXT_COLORS = ("primary", "secondary", "accent", "success", "warning", "error")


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
    from curator_tui.tui.themes.model import ThemeFile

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
