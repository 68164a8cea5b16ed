"""What a person saw is in the recording, once."""

import re

from curator_tui.tui.episode import looks
from tests.tui.screens.driving import playing

TASK = "task_1_bias"


def ids_in(text):
    return set(re.findall(r"\b[0-9a-f]{10}\b", text))


def recorded(person):
    return [
        s.observation.terminal_output for s in person.recording.steps if s.command == "run_python"
    ]


async def test_every_row_that_was_on_the_screen_at_a_step_is_in_the_recording(tmp_path, cli):
    async with playing(tmp_path / "out", TASK, (160, 48)) as person:
        for keys in (
            [],
            ["f6", "pagedown", "pagedown"],
            ["end"],
            ["w", *"len(prompt) > 50", "enter"],
        ):
            await person.press(*keys)
            seen = ids_in(person.view())
            await person.command("List the files")
            assert len(seen) > 3 and seen <= ids_in("".join(recorded(person)))
        assert len(recorded(person)) == 4
        assert max(map(len, recorded(person))) < 8100
        log = person.screen.panes.output_log.text
        assert log.count(" look") >= 4 and not ids_in(log)

        await person.press("escape", "home", "f10", "escape", "home", "f6", "shift+f6")
        await person.command("List the files")
        assert len(recorded(person)) == 4
    cli("verify", "out")


async def test_a_view_that_stays_is_recorded_but_not_for_each_row_of_scrolling(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(looks, "_DWELL_SECONDS", 0.001)
    async with playing(tmp_path, TASK) as person:
        await person.until(lambda: recorded(person))
        await person.press("f6", *["down"] * 24)
        assert 1 < len(recorded(person)) <= 8


async def test_an_output_is_recorded_again_only_when_a_run_has_changed_it(tmp_path):
    async with playing(tmp_path) as person:
        counts = []
        for repair in (False, False, True):
            if repair:
                await person.repair_tutorial()
            await person.press("ctrl+r", "f6", "2", "shift+f6")
            await person.command("List the files")
            counts.append(len(recorded(person)))
        assert counts == [2, 2, 3] and recorded(person)[1] != recorded(person)[2]


async def test_a_tables_later_rows_and_a_search_of_the_code_are_recorded(tmp_path):
    async with playing(tmp_path, TASK) as person:
        person.send("ctrl+j", *'n = 90; [{"n": i} for i in range(n)]', "enter")
        await person.settle()
        await person.press("enter")
        await person.command("List the files")
        assert len(recorded(person)) == 2
        await person.press("end")
        await person.press("alt+s", *"import", "escape")
        *_, rows, search = person.recording.steps
        assert rows.observation.terminal_output.endswith("{'n': 89}]")
        assert search.action == {"command": "read_file", "contains": "import"}
