"""The app's theme, for a `TextArea`."""

from rich.style import Style
from textual.theme import Theme
from textual.widgets import TextArea
from textual.widgets.text_area import TextAreaTheme

from curator_tui.tui.themes.styles import palette

# Each style of the palette, and the tree-sitter captures that take it.
_CAPTURES = {
    "keyword": "keyword keyword.function keyword.return keyword.operator conditional repeat "
    "exception include",
    "string": "string string.documentation",
    "number": "number float boolean none constant constant.builtin json.null",
    "comment": "comment preproc",
    "function": "function function.call function.builtin method method.call attribute "
    "attribute.builtin",
    "type": "type type.builtin type.class type.definition class constructor variable.builtin",
    "key": "json.label",
    "operator": "operator punctuation.bracket punctuation.delimiter punctuation.special",
    "special": "string.escape",
}


def _editor_theme(theme: Theme) -> TextAreaTheme:
    styles = palette(theme)
    return TextAreaTheme(
        name=f"curator-{theme.name}",
        base_style=styles.text + styles.surface,
        gutter_style=styles.muted + styles.surface,
        cursor_style=Style(color=styles.surface.bgcolor, bgcolor=styles.primary.color),
        cursor_line_style=styles.cursor_line,
        cursor_line_gutter_style=styles.primary + styles.cursor_line + Style(bold=True),
        bracket_matching_style=Style(bold=True, underline=True),
        selection_style=styles.text + styles.selection,
        syntax_styles={
            capture: getattr(styles, role)
            for role, captures in _CAPTURES.items()
            for capture in captures.split()
        },
    )


def follow_app_theme(area: TextArea) -> None:
    """Colour a mounted editor like the app, now and whenever the theme changes."""

    def adopt(theme: Theme) -> None:
        colors = _editor_theme(theme)
        area.register_theme(colors)
        area.theme = colors.name

    adopt(area.app.current_theme)
    area.app.theme_changed_signal.subscribe(area, adopt)
