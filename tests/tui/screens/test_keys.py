import re
from pathlib import Path

import pytest

from curator_tui.base.errors import InputError
from curator_tui.tui.keys import COMMANDS, Keymap
from tests.tui.screens.driving import playing


async def test_remapped_keys_win_over_the_editors_and_our_own(tmp_path, private_home):
    (private_home / "config.toml").write_text(
        '[keys]\nrun = "Ctrl+E"\nsave = "ctrl+r"\ngive_up = "f2"\n"preview.summary" = "z"\n'
    )
    async with playing(tmp_path) as person:
        await person.sees("^e Run")
        await person.type("# x\n")
        await person.press("ctrl+s", "f5")
        assert person.commands == ["read_file"]
        await person.press("ctrl+r", "ctrl+e")
        assert person.commands == ["read_file", "search_and_replace", "execute_pipeline"]
        await person.press("f6", "z")
        await person.sees("Summary of")
        await person.press("f2")
        await person.sees("Give up?")


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ({"sumbit": "f5"}, "config.toml: keys.sumbit: no command has this id; did you mean submit"),
        ({"run": "control-r"}, "keys.run: 'control-r' is not a key"),
        ({"run": "ctrl+"}, "is not a key"),
        ({"run": "f5", "save": "F5"}, "keys.run: f5 is already the key of save"),
    ],
)
def test_mistakes_are_named(chosen, message):
    with pytest.raises(InputError, match=message):
        Keymap(chosen)


def test_commands_of_different_screens_may_share_a_key():
    assert Keymap({"run": "f5", "step_forward": "f5"}).label("step_forward") == "F5"


def test_the_manual_lists_every_command():
    docs = Path(__file__).parents[3] / "docs"
    manual = "".join(page.read_text("utf-8") for page in docs.glob("*.md"))
    assert set(COMMANDS) <= set(re.findall(r"`(\w+)`", manual))
