"""Filters, sorts and counts, and the actions that show a model the same."""

import ast
import re
import threading

import pytest

from curator_tui.core.actions import FULL, Context, DataCuratorAction
from curator_tui.core.schema import Layout
from curator_tui.core.workspace import Workspace
from curator_tui.data.content import Content
from curator_tui.data.formats import pack
from curator_tui.data.row_index import RowIndex
from curator_tui.sandbox import shared_sandbox
from curator_tui.toolkit import csv_text
from tests.tui.preview.test_widget import SMALL, TALL, Host, click, lines, see
from tests.tui.resting import drawn
from tests.tui.screens.driving import Person

SOURCES = ["web", "web", "web", "caf\u00e9", "cafe\u0301", None]
ROWS = [{"id": n, "score": n * 7 % 12, "source": SOURCES[n % 6]} for n in range(12)]
WIDE = (110, 15)


class Listening(Host):
    def __init__(self, before=ROWS, after=None):
        super().__init__(before, after)
        self.looks = []
        self.files = {"in.jsonl": lines(before), "out.jsonl": lines(after or [])}

    def on_dataset_preview_looked(self, event):
        self.looks.append(event)

    def told(self):
        """What a model that takes the latest look's action is shown."""
        layout = Layout(entry="p.py", input="in.jsonl", output="out.jsonl")
        context = Context(Workspace(layout, {}, self.files), None, shared_sandbox(trusted=True))
        action = DataCuratorAction(**self.looks[-1].action)
        effect = FULL.actions[action.command].perform(action, context)
        assert effect.succeeded, effect.printed
        return effect.printed

    def told_ids(self):
        return [int(n) for n in re.findall(r"""['"]id['"]: '?(\d+)""", self.told())]


def ids(screen):
    return [int(n) for n in re.findall(r"^[▌ ] *\d+  +(\d+) ", screen, re.MULTILINE)]


async def answer(pilot, key, text):
    await see(pilot, key)
    pilot.app.focused.value = text
    return await see(pilot, "enter")


async def test_the_rows_that_open_with_the_pane_are_reported_once():
    async with Listening().run_test(size=SMALL) as pilot:
        screen, app = await see(pilot), pilot.app
        assert [(look.name, look.passing) for look in app.looks] == [("in.jsonl", True)]
        assert app.told_ids() == ids(screen) == [0, 1, 2, 3, 4, 5]
        await see(pilot, "down", "right")
        assert len(app.looks) == 1
        assert ids(await see(pilot, "end")) == app.told_ids() == [6, 7, 8, 9, 10, 11]


async def test_filters_and_sorts_stack_and_escape_undoes_the_latest():
    async with Listening().run_test(size=WIDE) as pilot:
        app = pilot.app
        screen = await answer(pilot, "w", 'score > 3 and source == "web"')
        assert '3 where score > 3 and source == "web"' in screen
        assert ids(screen) == app.told_ids() == [1, 6, 8]
        assert not app.looks[-1].passing
        assert "if r.get('score') > 3 and r.get('source') == 'web']" in app.looks[-1].action["code"]
        assert ids(await see(pilot, "right", "o")) == app.told_ids() == [6, 1, 8]
        assert ids(await see(pilot, "o")) == app.told_ids() == [8, 1, 6]
        assert ids(await answer(pilot, "w", "id > 1")) == app.told_ids() == [8, 6]
        assert ids(await see(pilot, "escape", "o")) == [1, 6, 8]
        assert len(ids(await see(pilot, "escape"))) == 12
        assert app.heard == []


async def test_sorting_puts_numbers_before_texts_and_nulls_last():
    rows = [{"id": n, "v": v} for n, v in enumerate([None, "b", 10, "a", 9.5])] + ["{broken"]
    async with Listening(rows).run_test(size=WIDE) as pilot:
        screen = await answer(pilot, "O", "v")
        assert ids(screen) == pilot.app.told_ids() == [4, 2, 3, 1, 0]
        assert "✗ broken" in screen.splitlines()[7]
        assert ids(await answer(pilot, "O", "v")) == pilot.app.told_ids() == [2, 4, 1, 3, 0]


async def test_a_count_tells_look_alikes_apart_and_enter_goes_to_their_rows():
    async with Listening().run_test(size=WIDE) as pilot:
        app, screen = pilot.app, await see(pilot, "right", "right", "f")
        assert re.search(r"6 +50.0% █+ +web", screen)
        assert "≈ caf‹U+00E9›" in screen and "≈ cafe‹U+0301›" in screen
        counts = {ast.literal_eval(value): n for value, n in ast.literal_eval(app.told())}
        assert counts == {"web": 6, "caf\u00e9": 2, "cafe\u0301": 2, None: 2}
        assert ids(await see(pilot, "down", "down", "enter")) == app.told_ids() == [4, 10]
        assert "4 values" in await see(pilot, "escape")
        assert ids(await see(pilot, "end", "enter")) == app.told_ids() == [5, 11]
        assert "of 2 where source == null" in await see(pilot, "left", "f")
        assert len(ids(await see(pilot, *["escape"] * 3))) == 12
        assert ids(await see(pilot, "home", "right", "equals_sign")) == [0, 1, 2, 6, 7, 8]
        await see(pilot, "escape")
        assert ids(await answer(pilot, "slash", "CAFÉ")) == app.told_ids() == [3, 4, 9, 10]


async def test_long_texts_and_lists_can_be_counted():
    rows = [{"id": n, "v": ["long " * 50 + "ab"[n % 2], [n % 2] * 99][n // 3]} for n in range(6)]
    async with Listening(rows).run_test(size=WIDE) as pilot:
        assert "4 values" in await answer(pilot, "F", "v")
        assert [n for _, n in ast.literal_eval(pilot.app.told())] == [2, 2, 1, 1]
        assert ids(await see(pilot, "enter")) == pilot.app.told_ids() == [0, 2]
        assert ids(await see(pilot, "escape", "down", "enter")) == pilot.app.told_ids() == [3, 5]


async def test_rows_that_a_condition_cannot_judge_are_not_passed_over_in_silence():
    async with Host().run_test(size=WIDE) as pilot:
        pilot.app.preview.show_file("t.csv", Content.of("id;n\n1;2.5\n2;2,5\n3;\n4;3\n"))
        screen = await answer(pilot, "w", "n > 2")
        assert ids(screen) == [1, 4]
        assert "It failed on 1 row, perhaps on text" in screen


async def test_a_bad_condition_stays_in_the_prompt_with_its_cause():
    async with Listening().run_test(size=SMALL) as pilot:
        screen = await answer(pilot, "w", "scor > 3")
        assert "No row has the field scor. Did you mean score?" in screen and "scor > 3" in screen
        assert "Put text in quotes" in await answer(pilot, "end", "source == web")
        assert "cannot be read" in await answer(pilot, "end", "score >")
        pilot.app.focused.value = "id < 2 and sou"
        assert ids(await see(pilot, "tab", "enter")) == [0, 1]
        assert "id < 2 and source" in await see(pilot, "w")


@pytest.mark.parametrize("name", ["t.csv", "t.parquet", "t.jsonl.zst", "t.json"])
async def test_every_format_answers_alike(name):
    text = csv_text(ROWS).encode() if "csv" in name else lines(ROWS).read()
    text = b"[%s]" % text.strip().replace(b"\n", b",\n") if name == "t.json" else text
    async with Listening().run_test(size=WIDE) as pilot:
        app = pilot.app
        app.files[name] = Content(pack(name, text, ROWS))
        app.preview.show_file(name, app.files[name])
        await answer(pilot, "w", "score > 8")
        assert ids(await see(pilot, "right", "o")) == app.told_ids() == [3, 10, 5]
        assert re.search(r"score +integer +0 +0 to 11", await see(pilot, "s"))


async def test_the_summary_gives_nulls_range_and_commonest_values():
    rows = [row | {"meta": {"by": "me"}} for row in ROWS]
    async with Listening(rows).run_test(size=WIDE) as pilot:
        screen = await see(pilot, "s")
        assert re.search(r"source +text +2 +length 3 to 5 +web ×6, .*≈ 2 look alike", screen)
        assert re.search(r"meta\.by +text +0 +length 2 +me ×12", screen)
        assert "source 2 null; from 3 to 5 [(\"'web'\", 6)" in pilot.app.told()


async def test_the_changes_can_be_questioned_too():
    after = [row for row in ROWS if row["source"] != "web" or row["id"] == 0]
    async with Listening(ROWS, after).run_test(size=WIDE) as pilot:
        await see(pilot, "minus")
        assert pilot.app.told_ids() == [1, 2, 6, 7, 8]
        assert re.search(r"5 100.0% █+ web", await answer(pilot, "f", "source"))
        assert pilot.app.told() == "[('web', 5)]"


@pytest.mark.parametrize("shared", [{}, {"checked": True}])
async def test_the_changes_in_sight_are_the_ones_that_a_model_is_shown(shared):
    before = [{"id": n, "score": n} for n in range(60)]
    after = [{"id": n, "score": n + (n % 3 == 1)} | shared for n in range(60) if n % 3]
    async with Listening(before, after).run_test(size=WIDE) as pilot:
        for key in ("down", "end"):
            numbers = re.findall(r"^.[-~] +(\d+) ", await see(pilot, key), re.MULTILINE)
            assert numbers[3:] and pilot.app.told_ids() == [int(line) - 1 for line in numbers]


async def test_added_rows_in_sight_are_shown_to_a_model_with_the_dropped_ones():
    before = [{"id": n} for n in range(60)]
    after = [{"id": n if n % 2 else 100 + n} for n in range(60)]
    async with Listening(before, after).run_test(size=WIDE) as pilot:
        for key in ("down", "end"):
            listed = re.findall(r"^.[-+] +\d+  (\d+)", await see(pilot, key), re.MULTILINE)
            assert listed[3:] and sorted(pilot.app.told_ids()) == sorted(map(int, listed))


async def test_what_every_row_shares_is_said_once_and_the_rest_is_listed():
    after = [{"id": row["id"], "points": row["score"] + (row["id"] == 7)} for row in ROWS]
    async with Host(ROWS, after).run_test(size=TALL) as pilot:
        screen = await see(pilot)
        assert "In every row, source is removed; score is renamed to points." in screen
        assert re.findall(r"~ +(\d+)  (\S+ \S+)", screen) == [("8", "points «1→2»")]
        assert len(re.findall(r"^.~ ", await click(pilot, "Show 11 rows"), re.MULTILINE)) > 5


async def test_look_alikes_are_spelled_out_in_a_change():
    async with Host([ROWS[3]], [ROWS[3] | {"source": SOURCES[4]}]).run_test(size=SMALL) as pilot:
        assert "«caf‹U+00E9›→cafe‹U+0301›»" in await see(pilot)


async def test_a_run_can_be_compared_with_the_one_before():
    async with Host(ROWS, ROWS[4:]).run_test(size=TALL) as pilot:
        preview = pilot.app.preview
        assert "Since last run" not in await see(pilot, "v")
        preview.show_output("out.jsonl", None)
        preview.show_output("out.jsonl", lines(ROWS[3:]))
        assert "-3 dropped" in await see(pilot)
        screen = await click(pilot, "vs last run")
        assert "Since last run" in screen and "0 dropped  0 altered  +1 added" in screen
        preview.show_output("out.jsonl", lines(ROWS[3:]))
        assert "same rows as the previous output" in await see(pilot)
        assert "-3 dropped" in await see(pilot, "v")


@pytest.mark.parametrize(("key", "words"), [("f", "Counting… 0%"), ("o", "Working… 0%")])
async def test_slow_work_shows_progress_and_escape_stops_it(key, words, monkeypatch):
    ended = threading.Event()

    def endless(self, tick, fields=None):
        try:
            while True:
                tick(0.005)
        finally:
            ended.set()
        yield

    async with Host(ROWS).run_test(size=SMALL) as pilot:
        await see(pilot)
        monkeypatch.setattr(RowIndex, "scan", endless)
        with (person := Person(pilot.app, pilot)).holding_up_a_thread():
            await person.press(key)
            await person.sees(words)
            await person.press("escape")
        assert ended.wait(60)
        assert ids(drawn(pilot.app)) == [0, 1, 2, 3, 4, 5]
