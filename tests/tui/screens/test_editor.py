import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from textual import events

from curator_tui.tui.app import EpisodeApp
from curator_tui.tui.editor import area
from curator_tui.tui.editor.drafts import Drafts
from curator_tui.tui.episode.play import PlayScreen
from tests.tui.screens.driving import SMALL, playing, record_agent, running

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.mark.parametrize(
    ("line", "indent"),
    [
        ("    x = 1", 4),
        ("    if x:  # why", 8),
        ("rows = [", 4),
        ("    # as follows:", 4),
        ("        return x", 4),
        ("    return (", 8),
        ("    return f(a,", 4),
        ("    returned = 1", 4),
    ],
)
def test_enter_indents(line, indent):
    assert area.indent_after(line) == " " * indent


@given(st.lists(st.from_regex(r" {0,8}([a-z][a-z #]{0,5})?", fullmatch=True), max_size=5))
def test_toggling_comments_twice_changes_nothing(chosen):
    once = area.toggled_comments(chosen, "#")
    assert all(line.lstrip().startswith("#") for line in once if line.strip())
    assert area.toggled_comments(once, "#") == chosen


async def test_keys_that_arrive_together_indent_and_comment_in_order(tmp_path):
    async with playing(tmp_path) as person:
        person.buffer.put("")
        person.send(*"if a:", "enter", "b", "enter", "backspace", *"cx", "left", "delete")
        await person.settle()
        assert person.buffer.code == "if a:\n    b\nc"
        await person.press("shift+up", "tab")
        assert person.buffer.code == "if a:\n        b\n    c"
        await person.press("shift+tab", "ctrl+underscore")
        assert person.buffer.code == "if a:\n#     b\n# c"


async def test_a_burst_of_keys_reaches_whatever_each_was_meant_for(tmp_path):
    async with playing(tmp_path) as person:
        start = person.buffer.code
        person.send(*"# a long comment", "enter", "f3", "escape")
        await person.until(lambda: person.buffer.code == f"# a long comment\n{start}")
        await person.reaches(PlayScreen)
        person.send("f2", *"why", "enter")
        await person.sees("Note: why")
        assert person.buffer.code == f"# a long comment\n{start}"
        person.send("ctrl+f", *"tidx", "backspace", "y", "down", "escape", *"neat", "ctrl+s")
        await person.sees("def neat(row)")


async def test_home_and_end_mean_the_whole_of_a_wrapped_line(tmp_path):
    async with playing(tmp_path, size=SMALL) as person:
        line = "    " + "word " * 30
        person.buffer.put(f"{line}\nnext\n")
        await person.press("ctrl+l", "1", "enter", "end")
        assert person.buffer.cursor_location == (0, len(line))
        await person.press("home", "ctrl+k")
        assert person.buffer.code == "    \nnext\n"
        await person.press("ctrl+a", "x")
        assert person.buffer.code == "x"


async def test_undo_and_redo_cross_a_save_and_its_formatting(tmp_path):
    async with playing(tmp_path) as person:
        buffer = person.buffer
        start = buffer.code
        await person.press("down", "down", "end")
        await person.type("\nx=[1,2]")
        typed = buffer.code
        await person.press("ctrl+s")
        formatted = buffer.code
        assert "\nx = [1, 2]\n" in formatted and not buffer.modified
        row, column = buffer.cursor_location
        assert buffer.document[row][:column] == "x = [1, 2]"
        await person.press("ctrl+z")
        assert buffer.code == typed
        person.send(*["ctrl+z"] * 10)
        await person.sees("● modified")
        await person.until(lambda: buffer.code == start)
        person.send(*["ctrl+y"] * 11)
        await person.until(lambda: buffer.code == formatted)


async def test_find_goes_round_the_matches_and_go_to_line_follows_the_digits(tmp_path):
    async with playing(tmp_path) as person:
        person.buffer.put("ab\nAB\n  c.ab\n")
        await person.press("ctrl+l", "1", "enter", "ctrl+f")
        await person.type("ab")
        await person.sees("1 of 3")
        await person.press("up")
        assert tuple(person.buffer.selection) == ((2, 4), (2, 6))
        await person.press("enter", "enter")
        await person.sees("2 of 3")
        await person.type(".")
        await person.sees("no match")
        await person.press("escape", "ctrl+l", "3", "enter")
        assert person.buffer.cursor_location == (2, 2) and person.buffer.has_focus


async def test_each_file_has_its_buffer_and_a_run_saves_them_all(tmp_path):
    async with playing(tmp_path, "task_1_bias") as person:
        await person.type("import extra\n")
        await person.press("ctrl+n")
        await person.type("../extra.py\n")
        await person.sees("outside the workspace")
        await person.press("ctrl+u")
        await person.type("extra\n")
        await person.sees("extra.py ● modified")
        await person.type('print("from extra")')
        assert "pipeline.py ●" in person.view()
        await person.press("ctrl+r")
        steps = person.recording.steps
        assert [step.edit.path for step in steps if step.edit] == ["pipeline.py", "extra.py"]
        assert "from extra" in steps[-1].observation.terminal_output
        await person.until(lambda: "●" not in person.view())


async def test_the_diff_and_revert_go_back_to_the_starting_code(tmp_path):
    async with playing(tmp_path) as person:
        start = person.buffer.code
        await person.repair_tutorial()
        await person.press("ctrl+s", "ctrl+t")
        await person.sees('-         "completion": row["completion"].strip().upper(),')
        await person.press("escape")
        await person.command("Revert")
        assert person.buffer.code == start and person.buffer.modified
        await person.press("ctrl+z")
        assert not person.buffer.modified


async def test_unusual_line_separators_stay_what_they_are(tmp_path):
    async with playing(tmp_path) as person:
        person.app.post_message(events.Paste('s = "a\u2028b\x85"\rt = 1\r\n'))
        await person.settle()
        await person.press("ctrl+s")
        assert person.recording.code_at()["pipeline.py"].startswith('s = "a\u2028b\x85"\nt = 1\n')
        assert not person.buffer.modified
        await person.sees('s = "a▯b▯"')


async def test_quitting_keeps_unsaved_text_until_the_episode_ends(tmp_path):
    async with playing(tmp_path) as person:
        await person.type("# unsaved\n")
        person.send("ctrl+q")
        await person.until(lambda: person.app.return_code is not None)
    recording = person.recording
    app = EpisodeApp(out=tmp_path)
    app.stage = app.playground.resume(recording.path)
    async with running(app) as person:
        await person.reaches(PlayScreen)
        assert person.buffer.code.startswith("# unsaved\n") and person.buffer.modified
        assert person.commands == ["read_file"]
        await person.press("ctrl+g", "enter")
        await person.sees("score")
    assert not Drafts(recording.start).path.exists()


def test_a_draft_of_format_1_opens_and_a_damaged_one_is_passed_over(tmp_path):
    start = record_agent(tmp_path, "noop").start
    path = Drafts(start).path
    path.parent.mkdir(parents=True)
    shutil.copy(FIXTURES / "drafts" / "format-1.json", path)
    assert Drafts(start).read() == {"pipeline.py": "print('half typed\n"}
    path.write_text('{"format": 1, "files": {"a')
    assert Drafts(start).read() == {}


async def test_a_double_click_selects_a_word_and_keys_reach_words_and_both_ends(tmp_path):
    async with playing(tmp_path) as person:
        buffer = person.buffer
        buffer.put("first_word(x)\nlast line")
        await person.click(buffer, offset=(buffer.gutter_width + 3, 0), times=2)
        assert buffer.selected_text == "first_word"
        await person.press("ctrl+end", "alt+shift+left")
        assert buffer.selected_text == "line"
        await person.press("ctrl+shift+home")
        assert buffer.selected_text == buffer.text
        await person.press("ctrl+home", "ctrl+delete")
        assert buffer.text == "(x)\nlast line"
