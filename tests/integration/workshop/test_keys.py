"""Keys and the clipboard."""

import re

import pytest
from textual._xterm_parser import XTermParser

from curator_tui.core.recording_files import read_recordings
from curator_tui.tui.keys import COMMANDS, DEBUG_PLAY
from curator_tui.tui.visitor import browser_keymap

# A page is never told of these, though a test's keyboard would deliver them.
KEPT_BY_BROWSERS = re.compile(r"ctrl\+(shift\+)?(n|t|w|tab|pageup|pagedown)|f11|alt\+.*")
KEY_NAMES = {"ctrl": "Control", "slash": "/", "underscore": "/", "right_square_bracket": "]"}


@pytest.fixture(params=["127.0.0.1", "workshop.test"])
def room(request, open_workshop, relay):
    """Only at the first address does a page have the clipboard API."""
    url = relay.url.replace("127.0.0.1", request.param)
    return open_workshop("--url", url)


class Elsewhere:
    """A text field in another tab, which shares the clipboard."""

    def __init__(self, tab):
        self.page = tab.page
        self.page.set_content("<textarea></textarea>")
        self.field = self.page.locator("textarea")

    def copy(self, text):
        self.field.fill(text)
        self.field.press("Control+a")
        self.field.press("Control+c")

    def paste(self):
        self.field.fill("")
        self.field.press("Control+v")
        return self.field.input_value()


def code_of(host):
    [recording] = read_recordings([host.out], print)
    return recording.code_at()["pipeline.py"]


def test_the_browsers_clipboard_is_pasted_and_filled(new_tab, room):
    tab = new_tab()
    elsewhere = Elsewhere(new_tab(beside=tab))
    elsewhere.copy("def pasted():\n    return 'é'\n")
    tab.join(room.url, room.code, "owl")
    tab.open_tutorial()
    tab.press("Control+a", "Control+c")
    tab.until(lambda: ".upper()" in elsewhere.paste())

    elsewhere.copy("def pasted():\n    return 'é'\n")
    tab.press("Control+a", "Control+v", until="pasted")
    tab.press("Control+s")
    tab.until(lambda: code_of(room) == 'def pasted():\n    return "é"\n')

    elsewhere.copy("x" * 100_001)
    tab.press("Control+a", "Control+v")
    tab.says("At most 100,000 characters")


def test_cmd_works_as_ctrl_does(new_tab, open_workshop, relay):
    host, tab = open_workshop(), new_tab(permissions=["clipboard-read", "clipboard-write"])
    tab.join(relay.url, host.code, "owl")
    tab.open_tutorial()
    tab.page.evaluate("navigator.clipboard.writeText('')")
    tab.press("Meta+a", "Meta+v")  # With nothing to paste, the selection must stay.
    tab.page.wait_for_timeout(500)
    tab.press("Meta+x")
    tab.until(lambda: ".upper()" in tab.page.evaluate("navigator.clipboard.readText()"))
    tab.page.evaluate("navigator.clipboard.writeText('first = 1')")
    tab.press("Meta+v", until="first = 1")
    tab.press("Meta+/", until="# first = 1")
    tab.press("Meta+z", "Meta+Shift+z", "Meta+s")
    tab.until(lambda: code_of(host) == "# first = 1\n")


def test_text_selected_in_the_objective_or_the_log_is_copied(new_tab, room):
    tab = new_tab()
    elsewhere = Elsewhere(new_tab(beside=tab))
    tab.join(room.url, room.code, "owl")
    tab.open_tutorial()
    tab.press("F5", until="Read 12 rows")
    for keys, words in (([], "Read 12 rows"), (["F3"], "whitespace")):
        elsewhere.copy("before")
        tab.press(*keys)
        tab.reload(until=words)
        tab.drag_over(words)
        tab.press("Control+c")
        tab.until(lambda: elsewhere.paste() != "before")
        assert words[1:-1] in elsewhere.paste()


def test_the_editor_takes_keys_after_a_visit_to_the_leaderboard(new_tab, open_workshop, relay):
    host, tab = open_workshop(), new_tab()
    tab.join(relay.url, host.code, "owl")
    tab.open_tutorial()
    with tab.page.expect_popup() as opened:
        tab.page.get_by_text("Leaderboard").click()
    opened.value.close()
    tab.press(*"#back", until="#back")
    tab.page.get_by_text("F1 lists the keys").click()
    tab.press(*"again", until="#backagain")


def test_every_key_that_help_lists_reaches_the_app(new_tab, open_workshop, relay):
    host, tab, keymap = open_workshop(), new_tab(), browser_keymap()
    tab.join(relay.url, host.code, "owl")
    tab.open_tutorial()
    tab.press("Control+/", until="# ")
    tab.press("Shift+F2", until="New file")
    tab.press("Escape", until="pipeline.py")
    tab.press("F1", until="Start a new Python file")
    assert "shift+F2" in tab.text and not re.search(r"ctrl\+[nt]\b|alt\+", tab.text)

    relay.drop()  # The keys are to be seen leaving the page, and not to be obeyed.
    for name, command in COMMANDS.items():
        is_offered = command.keys and command not in DEBUG_PLAY  # A workshop has no debugger.
        assert keymap.keys(name) or not is_offered, f"{name} has no key in a browser"
        for key in keymap.keys(name):
            assert not KEPT_BY_BROWSERS.fullmatch(key)
            if key.startswith("ctrl+") or re.fullmatch(r"(shift\+)?f\d+", key):
                parts = [KEY_NAMES.get(part, part) for part in key.split("+")]
                tab.page.evaluate("link.kept.keys = []")
                tab.page.keyboard.press("+".join(p.title() if len(p) > 1 else p for p in parts))
                typed = tab.page.evaluate("link.kept.keys.join('')")
                arrived = [event.key for event in XTermParser().feed(typed)]
                assert arrived and set(arrived) <= set(keymap.keys(name)), key
