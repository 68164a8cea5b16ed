import subprocess
import sys
from pathlib import Path

import pytest
from textual.app import App
from textual.color import Color
from textual.theme import BUILTIN_THEMES
from textual.widgets import TextArea

from curator_tui.base.errors import InputError
from curator_tui.tui import themes
from curator_tui.tui.editor.area import follow_app_theme
from curator_tui.tui.themes import apply_theme, palette, register_themes
from tests.tui.resting import rest

BUNDLED = sorted(themes.bundled_files())
SAMPLE = Path(__file__).parent.parent / "fixtures" / "themes" / "format-1.toml"
INKS = (
    *("text", "muted", "primary", "secondary", "success", "warning", "error", "special"),
    *("keyword", "string", "number", "comment", "function", "type", "key", "operator"),
)


def contrast(one, other):
    """The WCAG 2 ratio of two Rich colours."""

    def luminance(color):
        channels = color.get_truecolor().normalized
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    darker, lighter = sorted([luminance(one), luminance(other)])
    return lighter / darker


def write_theme(home, name, text, encoding="utf-8"):
    (home / "themes").mkdir(exist_ok=True)
    (home / "themes" / name).write_bytes(text.encode(encoding))


class Themed(App):
    def __init__(self, name=None):
        super().__init__()
        apply_theme(self, name)

    def compose(self):
        yield TextArea.code_editor("def f(): pass", language="python")

    def on_mount(self):
        follow_app_theme(self.query_one(TextArea))
        self.problems = register_themes(self)


def test_the_promised_themes_are_bundled():
    assert {"dark", "light", "projector", "high-contrast"} < set(BUNDLED)


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_theme_is_valid_and_loads_the_same_unvalidated(name):
    assert themes.load_validated(themes.bundled_files()[name]) == themes.load_bundled(name)


@pytest.mark.parametrize("name", BUNDLED)
def test_all_text_is_legible_on_all_that_it_is_drawn_on(name):
    theme = themes.load_bundled(name)
    styles = palette(theme)
    washes = (styles.surface, styles.cursor_line, styles.added_line, styles.removed_line)
    grounds = [style.bgcolor for style in washes]
    grounds += [Color.parse(ground).rich_color for ground in (theme.background, theme.panel)]
    pairs = [(getattr(styles, ink).color, ground) for ink in INKS for ground in grounds]
    for style in (styles.inserted, styles.deleted, styles.match, styles.text + styles.selection):
        pairs.append((style.color, style.bgcolor))
    least = 7 if name in ("projector", "high-contrast") else 4.5
    assert [(a.name, b.name) for a, b in pairs if contrast(a, b) < least] == []


def test_marks_differ_by_more_than_colour():
    styles = palette(themes.load_bundled("dark"))
    plain = [style.without_color for style in (styles.text, styles.inserted, styles.deleted)]
    assert len(set(map(str, [*plain, styles.match.without_color]))) == 4


@pytest.mark.parametrize("name", sorted(BUILTIN_THEMES))
def test_textuals_own_themes_have_a_palette_too(name):
    assert palette(BUILTIN_THEMES[name]).keyword.color is not None


def test_starting_imports_nothing_slow():
    program = """
import sys
from textual.app import App
import curator_tui.tui.highlight
from curator_tui.tui.themes import apply_theme
apply_theme(app := App())
print(app.theme, *(m for m in sys.modules if m in ("pydantic", "pygments") or "text_area" in m))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == ["dark"], done.stderr


async def test_a_change_reaches_the_editor_and_is_remembered():
    async with Themed().run_test() as pilot:
        assert sorted(pilot.app.available_themes) == BUNDLED
        pilot.app.theme = "paper"
        await rest(pilot.app)
        editor = pilot.app.query_one(TextArea)
        keyword = next(part for part in editor.render_line(0) if "ef" in part.text)
        assert keyword.style.color == palette(pilot.app.current_theme).keyword.color
        assert editor.styles.background == Color.parse(pilot.app.current_theme.surface)
    assert Themed().theme == "paper"


async def test_a_theme_named_for_one_run_is_not_remembered():
    async with Themed("High Contrast").run_test() as pilot:
        await rest(pilot.app)
        assert pilot.app.theme == "high-contrast"
    assert Themed().theme == "dark"


async def test_a_home_that_cannot_be_written_is_no_error(private_home):
    (private_home / "state").write_text("a file, where the folder should be")
    async with Themed().run_test() as pilot:
        pilot.app.theme = "light"
        await rest(pilot.app)
        assert pilot.app.current_theme.name == "light"


def test_an_unknown_name_lists_the_themes():
    with pytest.raises(InputError, match=r"No theme is called neon\. They are: dark, ember"):
        Themed("neon")


@pytest.mark.parametrize("remembered", [b"gone", b"bad", b"\xff\x00", b""])
def test_a_remembered_theme_that_will_not_load_gives_the_default(private_home, remembered):
    write_theme(private_home, "bad.toml", "dark = ")
    (private_home / "state").mkdir()
    (private_home / "state" / "theme").write_bytes(remembered)
    assert Themed().theme == "dark"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_users_theme_of_format_1_extends_a_bundled_one(private_home, encoding):
    write_theme(private_home, "My Rose.TOML", SAMPLE.read_text().replace("\n", "\r\n"), encoding)
    theme = Themed("my-rose").current_theme
    assert (theme.primary, theme.surface) == ("#ff88cc", themes.load_bundled("dark").surface)
    assert palette(theme).string.color.name == "#ffe9a8"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\ndark = = 1", "bad.toml:2: not valid TOML"),
        ("dark = true", "bad.toml: colors: is missing; syntax: is missing"),
        ('extends = "dark"\ncolors.error = "red"', 'colors.error: must be a colour such as "#'),
        ('extends = "dark"\nsyntax.strings = "#fff"', "syntax.strings: unknown key"),
        ('extends = "dark"\ncolors = 3', "colors: must be an object"),
        ("extends = [1]", "extends: must be one of dark, ember"),
        ("format = 2", "format: this version reads themes of format 1 only"),
    ],
)
async def test_a_bad_file_is_explained_and_hides_no_other(private_home, text, message):
    write_theme(private_home, "bad.toml", text)
    write_theme(private_home, "good.toml", 'extends = "light"')
    async with Themed().run_test() as pilot:
        (problem,) = pilot.app.problems
        assert message in str(problem)
        assert sorted(pilot.app.available_themes) == sorted([*BUNDLED, "good"])
