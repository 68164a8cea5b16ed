"""Themes: one TOML file colours the app, the editor and highlighted data together.

    apply_theme(app, name)      in `App.__init__`; `name` is `--theme`, or None for the last used
    register_themes(app)        once, after the first frame; returns a problem for each bad file
    palette(app.current_theme)  Rich styles for text that a widget draws itself
    editor.follow_app_theme(a)  in a `TextArea`'s `on_mount`

In CSS, use Textual's own variables: `$surface` is the background of a pane, and `$text-muted`,
`$text-primary`, `$text-success` and the like are legible on every background.

A bundled theme is applied without importing pydantic, Pygments or `TextArea`.
"""

from curator_tui.tui.themes.choice import apply_theme, register_themes
from curator_tui.tui.themes.styles import Palette, palette

__all__ = ["Palette", "apply_theme", "palette", "register_themes"]
