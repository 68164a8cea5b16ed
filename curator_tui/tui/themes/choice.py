"""Which theme an app starts in, which it offers, and remembering the choice."""

from contextlib import suppress
from typing import Any

from textual.app import App
from textual.theme import BUILTIN_THEMES, Theme

from curator_tui.base.errors import InputError
from curator_tui.base.paths import state_folder
from curator_tui.tui.themes import files

_MAX_NAME_BYTES = 300


def apply_theme(app: App[Any], name: str | None = None) -> None:
    """Start in the named theme, or else the remembered one.

    A name that cannot be loaded raises `InputError`. A remembered one gives way to the default.
    """
    if name is not None:
        theme = _load(files.theme_name(name))
    else:
        try:
            theme = _load(_remembered())
        except InputError:
            theme = files.load_bundled(files.DEFAULT_THEME)
    app.register_theme(theme)
    app.theme = theme.name


def register_themes(app: App[Any]) -> list[InputError]:
    """Offer our themes in place of Textual's, and remember each later change of `app.theme`."""
    themes = {name: files.load_bundled(name) for name in files.bundled_files()}
    problems = []
    for name, path in files.user_files().items():
        try:
            themes[name] = files.load_validated(path)
        except InputError as problem:
            problems.append(problem)
    for name in BUILTIN_THEMES.keys() - {app.theme}:
        app.unregister_theme(name)
    for theme in themes.values():
        app.register_theme(theme)
    app.watch(app, "theme", _remember, init=False)
    return problems


def _load(name: str) -> Theme:
    own, bundled = files.user_files(), files.bundled_files()
    if name in own:
        return files.load_validated(own[name])
    if name in bundled:
        return files.load_bundled(name)
    raise InputError(f"No theme is called {name}. They are: {', '.join(bundled | own)}")


def _remembered() -> str:
    try:
        with (state_folder() / "theme").open("rb") as stream:
            return files.theme_name(stream.read(_MAX_NAME_BYTES).decode(errors="ignore"))
    except OSError:
        return files.DEFAULT_THEME


def _remember(name: str) -> None:
    with suppress(OSError):  # In a read-only home, the choice lasts until the app closes.
        state_folder().mkdir(parents=True, exist_ok=True)
        (state_folder() / "theme").write_text(name + "\n", "utf-8")
