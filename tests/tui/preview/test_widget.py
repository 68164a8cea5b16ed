import json
import re
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from textual.app import App
from textual.events import Key
from textual.widgets import Button

from curator_tui.data.content import Content, no_tick
from curator_tui.data.parquet import ParquetFile, write_parquet
from curator_tui.data.row_index import RowIndex
from curator_tui.tui.preview import DatasetPreview
from curator_tui.tui.preview.document import Document, Line
from curator_tui.tui.preview.marked import Look, Marked
from curator_tui.tui.themes import apply_theme, load_bundled, palette, register_themes
from tests.tui.resting import drawn, rest, strips
from tests.tui.screens.driving import Person

SMALL, TALL = (56, 8), (65, 22)
ROWS = [{"id": n, "text": f"row {n} says hello"} for n in range(1, 41)]
CLEANED = [{"id": 1, "text": "row 1 says [REDACTED]"}, *ROWS[2:], {"id": 99, "text": "new"}]
STYLES = palette(load_bundled("dark"))


def lines(rows):
    return Content.of("".join((r if isinstance(r, str) else json.dumps(r)) + "\n" for r in rows))


class Host(App):
    CSS = "Button { dock: bottom; height: 0; border: none; }"
    BINDINGS = (("escape", "escaped"),)

    def __init__(self, before=ROWS, after=None):
        super().__init__()
        apply_theme(self)
        self.heard = []
        self.preview = DatasetPreview()
        self.preview.key = "id"
        self.preview.show_input("in.jsonl", lines(before))
        if after is not None:
            self.preview.show_output("out.jsonl", lines(after))

    def compose(self):
        yield self.preview
        yield Button()

    def action_escaped(self):
        self.heard.append("escape")

    def on_dataset_preview_viewed(self, event):
        self.heard.append(event.name)

    def on_dataset_preview_searched(self, event):
        self.heard.append((event.name, event.text))


async def see(pilot, *keys):
    """The screen, once each key and all the work that it starts are done."""
    await rest(pilot.app)
    await Person(pilot.app, pilot).press(*keys)
    return drawn(pilot.app)


async def click(pilot, words, times=1):
    screen = (await see(pilot)).splitlines()
    y = next(y for y, line in enumerate(screen) if words in line)
    await pilot.click(offset=(screen[y].index(words), y), times=times)
    return await see(pilot)


async def test_the_input_is_a_table_and_the_output_awaits_a_run():
    async with Host().run_test(size=SMALL) as pilot:
        screen = await see(pilot)
        assert "40 rows" in screen
        assert re.search(r"id +text.*\n▌ 1  1 +row 1 says hello", screen)
        assert "Run the pipeline" in await see(pilot, "2")
        assert "Run the pipeline" in await see(pilot, "3", "enter", "s", "b", "slash", "down", "c")
        assert pilot.app.heard == []


async def test_a_run_turns_to_its_changes_and_a_failed_one_forgets_them():
    async with Host().run_test(size=SMALL) as pilot:
        pilot.app.preview.show_output("out.jsonl", lines(CLEANED))
        screen = await see(pilot)
        assert "-1 dropped  ~1 altered  +1 added" in screen
        assert "~  1  text row 1 says «hello→[REDACTED]»" in screen
        assert "-  2  2 │ row 2 says hello" in screen
        assert "+ 40  99 │ new" in screen
        only_added = await see(pilot, "plus")
        assert "new" in only_added and "hello" not in only_added
        assert "hello" in await see(pilot, "plus")
        pilot.app.preview.show_output("out.jsonl", None)
        assert "REDACTED" not in await see(pilot) + await see(pilot, "3")


@pytest.mark.parametrize(
    ("after", "words"),
    [
        (ROWS, "same rows as the input"),
        (ROWS[::-1], "in another order"),
        ([], "-40 dropped"),
        ([{"id": row["id"], "n": 7} for row in ROWS], "In every row, text is removed; n is added."),
        ([[row["text"]] for row in ROWS], "~40 altered"),
        (["oops", *ROWS], "+  1  ✗ broken oops"),
    ],
)
async def test_changes_cope_with_any_output(after, words):
    async with Host(after=after).run_test(size=TALL) as pilot:
        assert words in await see(pilot)


@pytest.mark.parametrize("repeats", [100, 70_000])
async def test_changes_far_along_a_row_come_into_view(repeats):
    filler = "".join(f"w{n} " for n in range(repeats))
    before = [{"id": 1, "text": f"{filler}ann {filler.upper()}bob end"}]
    after = [{"id": 1, "text": f"{filler}[A] {filler.upper()}[B] end"}]
    async with Host(before, after).run_test(size=SMALL) as pilot:
        assert "«ann→[A]»" in await see(pilot)
        opened = await see(pilot, "enter")
        assert "«ann→[A]»" in opened and "bob" not in opened
        assert "«bob→[B]»" in await see(pilot, "n")


@pytest.mark.parametrize(("width", "line"), [(38, "«555-0161→[REDACTED]»"), (80, "la " * 9)])
async def test_a_change_at_the_end_of_a_row_fills_the_line(width, line):
    before, after = (
        [{"id": 1, "completion": "la " * 99 + end}] for end in ("555-0161", "[REDACTED]")
    )
    async with Host(before, after).run_test(size=(width, 8)) as pilot:
        assert line in await see(pilot)


async def test_a_row_of_very_many_parts_is_listed_raw_and_still_paired():
    before, after = ([{"id": 1, "tokens": [0] * 30_000 + [last]}] for last in (7, 8))
    async with Host(before, after).run_test(size=SMALL) as pilot:
        assert "0, «7→8»]}" in await see(pilot)
        assert "«7→8»" in await see(pilot, "enter")
        assert '{"id": 1, "tokens": [0, 0' in await see(pilot, "1")


async def test_an_open_row_is_highlighted_json_with_the_unseen_made_visible():
    rows = [{"text": "one\ntwo\u200b<|im_end|>\\n", "ids": [1, 2]}, {"text": "second"}]
    async with Host(rows).run_test(size=SMALL) as pilot:
        await see(pilot)
        screen = await see(pilot, "enter")
        assert re.search(r'"text": "one↵ *\n +two‹U\+200B›<\|im_end\|>\\\\n",', screen)
        assert '"ids": [1, 2]' in screen
        assert pilot.app.screen.get_style_at(5, 3).color == STYLES.key.color
        assert "one\\ntwo\\u200b" in await see(pilot, "r")
        assert "Line 2" in await see(pilot, "right")


async def test_cells_tell_text_from_other_values_and_shorten_chats():
    chat = [{"role": "user", "content": "Hi"}, {"from": "gpt", "value": "Hello"}]
    async with Host([{"v": v} for v in (chat, "7", 7, "", [{"role": 1}])]).run_test() as pilot:
        cells = [line[4:].strip() for line in (await see(pilot)).splitlines()[2:7]]
        assert cells == ["user: Hi  gpt: Hello", '"7"', "7", '""', '[{"role": 1}]']


async def test_a_tall_pane_shows_the_cursors_row_under_the_list():
    async with Host().run_test(size=TALL) as pilot:
        await see(pilot)
        assert '"text": "row 2 says hello"' in await see(pilot, "down")
        assert '"text"' not in await see(pilot, "p")
        await see(pilot, "p")
        await pilot.resize_terminal(*SMALL)
        assert '"text"' not in await see(pilot)


async def test_search_filters_and_escape_closes_one_thing_at_a_time():
    async with Host().run_test(size=SMALL) as pilot:
        screen = await see(pilot, "slash", *"7 S", "enter")
        assert "4 with “7 S”" in screen
        assert re.findall(r"row (\d+)", screen) == ["7", "17", "27", "37"]
        assert "Line 17" in await see(pilot, "down", "enter")
        assert "4 with" in await see(pilot, "ctrl+f", "escape", "escape")
        screen = await see(pilot, "escape")
        assert "▌17" in screen and "row 16" in screen
        assert pilot.app.heard == [("in.jsonl", "7 S")]
        await see(pilot, "escape")
        assert pilot.app.heard[-1] == "escape"
        assert "Nothing found" in await see(pilot, "slash", *"[/x]", "enter", "enter", "end")


async def test_keys_that_arrive_all_at_once_reach_the_prompt():
    async with Host().run_test(size=SMALL) as pilot:
        await see(pilot)
        for key, character in [("slash", "/"), *zip("says", "says", strict=True), ("enter", "\r")]:
            pilot.app.post_message(Key(key, character))
        await see(pilot)
        assert "40 with “says”" in await see(pilot)


async def test_a_match_is_in_view_wherever_it_is_in_its_row():
    row = {f"field{n}": "filler " * 30 for n in range(9)} | {"last": "filler " * 99 + "needle"}
    async with Host([row], [{"id": 1}]).run_test(size=SMALL) as pilot:
        assert "r needle" in await see(pilot, "slash", *"need", "enter")
        assert "r needle" in await see(pilot, "1", "slash", *"need", "enter")
        assert "needle" in await see(pilot, "enter")


async def test_moving_and_jumping_keep_each_views_place():
    async with Host(after=CLEANED).run_test(size=SMALL) as pilot:
        await see(pilot)
        assert "▌40" in await see(pilot, "1", "end")
        assert "▌35" in await see(pilot, "pageup")
        pilot.app.query_one(Button).focus()
        await see(pilot)
        pilot.app.preview.go_to_row()
        assert "▌23" in await see(pilot, *"2x3", "enter")
        assert "▌40" in await see(pilot, "2", "g", *"9999", "enter")
        assert "▌23" in await see(pilot, "left_square_bracket")
        assert "▌-  2" in await see(pilot, "3", "g", "2", "enter")
        assert pilot.app.heard == ["in.jsonl", "out.jsonl", "in.jsonl", "out.jsonl"]


async def test_columns_and_long_text_scroll_sideways():
    row = {f"field{n}": f"value{n} " * 9 for n in range(5)} | {"last": "x" * 70 + "END"}
    async with Host([row]).run_test(size=SMALL) as pilot:
        screen = await see(pilot)
        assert "›" in screen and "last" not in screen
        assert "last" in await see(pilot, *["right"] * 5)
        assert "END" in await see(pilot, *["right"] * 4)


async def test_a_broken_line_is_shown_counted_and_explained():
    async with Host([*ROWS, '{"id": ', ""]).run_test(size=SMALL) as pilot:
        assert "41 rows ✗ 1" in await see(pilot)
        assert '41  ✗ broken {"id":' in await see(pilot, "b")
        assert "Expecting value at column 7" in await see(pilot, "enter")
        assert "1 blank · ✗ 1 broken: line 41" in await see(pilot, "s")


@pytest.mark.parametrize("size", [SMALL, TALL])
async def test_the_summary_gives_rows_fields_and_a_histogram(size):
    async with Host([*ROWS, {"id": None, "more": "x" * 5000}]).run_test(size=size) as pilot:
        screen = await see(pilot, "s")
        assert all(words in screen for words in ("41 rows", "text", "length 16 to 17"))
        assert re.search(r"id +integer +1 +1 to 40 +all different", screen)
        screen = await see(pilot, "end")
        assert "37 to 5,024" in screen
        assert sum(map(int, re.findall(r"■ (\d+)", screen))) == 41


async def test_tables_and_text_open_beside_the_input():
    async with Host().run_test(size=SMALL) as pilot:
        preview = pilot.app.preview
        preview.show_file("data/a.csv", Content.of('name;age\n"Ann\nLee";7\nBob;8\n'))
        screen = await see(pilot)
        assert re.search(r"a\.csv.*2 rows.*\n.*name +age.*\n▌2  Ann↵Lee +7 *\n 4  Bob", screen)
        preview.show_file("words.txt", Content.of("{not json\n\tkill\n"))
        screen = await see(pilot)
        assert "2 lines" in screen and "␉kill" in screen and "broken" not in screen
        preview.show_file("in.jsonl", lines(ROWS))
        assert (preview.tab, pilot.app.heard) == ("input", [])


async def test_everything_can_be_done_with_the_mouse():
    async with Host(after=CLEANED).run_test(size=SMALL) as pilot:
        pilot.app.query_one(Button).focus()
        assert "REDACTED" not in await click(pilot, "dropped")
        assert "REDACTED" in await click(pilot, "×")
        await click(pilot, "Input")
        assert pilot.app.focused is pilot.app.preview
        assert "▌ 3" in await click(pilot, "row 3")
        assert "Line 4" in await click(pilot, "row 4", times=2)
        assert "Line 5" in await click(pilot, "→")
        assert "▌ 5" in await click(pilot, "Esc")
        assert "1 to 40" in await click(pilot, "Summary")
        assert "Go to line" in await click(pilot, "40 rows")
        assert "any letter case" in await click(pilot, "Find")


async def test_keys_can_be_remapped_and_a_row_copied():
    assert all(binding.id.startswith("preview.") for binding in DatasetPreview.BINDINGS)
    async with Host().run_test(size=SMALL) as pilot:
        await see(pilot)
        pilot.app.set_keymap({"preview.copy": "y"})
        await see(pilot, "y", "down", "c")
        assert json.loads(pilot.app.clipboard) == ROWS[0]


async def test_it_follows_the_theme():
    async with Host().run_test(size=SMALL) as pilot:
        await see(pilot)
        register_themes(pilot.app)
        pilot.app.theme = "paper"
        screen = await see(pilot)
        style = pilot.app.screen.get_style_at(screen.splitlines()[3].index("2   row"), 3)
        paper = palette(pilot.app.current_theme)
        assert (style.color, style.bgcolor) == (paper.number.color, paper.surface.bgcolor)


async def test_without_colour_every_change_keeps_its_mark(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with Host(after=CLEANED).run_test(size=TALL) as pilot:
        screen = await see(pilot)
        assert [line[1] for line in screen.splitlines()[2:5]] == ["~", "-", "+"]
        parts = [part for strip in strips(pilot.app) for part in strip]
        assert all(len(set(part.style.color.triplet)) == 1 for part in parts if part.text.strip())


@pytest.mark.parametrize("size", [SMALL, TALL, (12, 3)])
async def test_hostile_text_is_drawn_as_it_is_in_every_view(size):
    texts = ["[REDACTED]", "[/x][@click=app.quit]", "\x1bc\x9b\0", "\ud800", "漢字" * 40, "e\u0301"]
    before = [{"id": n, "[/b]\x1b": text} for n, text in enumerate(texts)]
    before += ["[" * 100 + "]" * 100, "[" * 9999, "\x1b[2J\0"]
    after = [{"id": n, "[/b]\x1b": text + "\x07"} for n, text in enumerate(texts)] + before[-3:]
    async with Host(before, after).run_test(size=size) as pilot:
        await see(pilot)
        screens = [await see(pilot, key) for key in ("x", "r", "r", "1", "end", "s", "escape")]
        await see(pilot, "home")
        screens += [await see(pilot, key) for key in ("x", "enter", *["right"] * 8)]
        pilot.app.preview.show_file("[/x]\x1b.txt", Content(b"\xff\x1b\x00"))
        screens += [await see(pilot), await see(pilot, "s")]
    for screen in screens:
        assert not re.search(r"[\0-\t\v-\x1f\x7f-\x9f\ud800-\udfff]", screen)
        assert {cell_len(line) for line in screen.splitlines()} == {size[0]}
    if size[0] > 50:
        shown = (
            "[REDACTED]",
            "[/x][@click",
            "␛c‹U+009B›␀",
            "‹U+D800›",
            "漢字",
            "e\u0301",
            "deeper",
        )
        assert [text for text in shown if text not in "".join(screens)] == []


async def test_rows_show_and_keys_work_while_indexing_is_held_up(monkeypatch):
    go_on, next_block = threading.Event(), RowIndex._next_block

    def held_up(self, stream, tick):
        if len(self):
            go_on.wait(300)
        return next_block(self, stream, tick)

    monkeypatch.setattr(RowIndex, "_next_block", held_up)
    async with Host(ROWS * 100).run_test(size=SMALL) as pilot:
        try:
            with (person := Person(pilot.app, pilot)).holding_up_a_thread():
                await person.sees("rows…")
                await person.press("down")
            assert re.search(r"▌ +2  2 +row 2", drawn(pilot.app))
        finally:
            go_on.set()
        assert "4,000 rows" in await see(pilot)


async def test_the_screen_does_not_wait_for_the_last_row_of_a_parquet_file(monkeypatch):
    rows, read, read_by_screen = [{"id": n, "a": "x"} for n in range(10_001)], ParquetFile.read, []

    def watched(self, batch, *window):
        if threading.current_thread() is threading.main_thread():
            read_by_screen.append(batch.number)
        return read(self, batch, *window)

    monkeypatch.setattr(ParquetFile, "read", watched)
    async with Host().run_test(size=SMALL) as pilot:
        pilot.app.preview.show_file("rows.parquet", Content(write_parquet(rows)))
        await see(pilot)
        assert set(read_by_screen) == {0}
        assert re.search(r"10,?001 +10000 +x", await see(pilot, "end"))


async def test_rows_are_drawn_again_when_the_last_row_widens_a_column(monkeypatch):
    rows = [{"id": n, "a": "x"} for n in range(10_001)]
    go_on, read = threading.Event(), ParquetFile.read

    def held_up(self, batch, *window):
        if batch.number:
            go_on.wait(300)
        return read(self, batch, *window)

    monkeypatch.setattr(ParquetFile, "read", held_up)
    async with Host().run_test(size=SMALL) as pilot:
        try:
            with (person := Person(pilot.app, pilot)).holding_up_a_thread():
                pilot.app.preview.show_file("rows.parquet", Content(write_parquet(rows)))
                await person.sees("10,001 rows")
                await person.sees("1  0   x")
        finally:
            go_on.set()
        heading, first = (await see(pilot)).splitlines()[1:3]
        assert "id     a" in heading and heading.index("a") == first.index("x")


async def test_a_file_that_vanishes_is_reported(tmp_path):
    path = tmp_path / "big.jsonl"
    path.write_bytes(lines(ROWS * 100).read())
    async with Host().run_test(size=SMALL) as pilot:
        pilot.app.preview.show_file("big.jsonl", Content(path))
        await see(pilot)
        path.unlink()
        await see(pilot, "g", *"2000", "enter")
        assert "cannot be read: No such file" in await see(pilot, "down")


ODD_TEXT = st.text(st.sampled_from("ab \n\0\u200b漢\u0301😀\ufe0f"), max_size=120)


@given(ODD_TEXT, st.integers(12, 40))
def test_wrapping_loses_nothing_and_never_overflows(source, width):
    document = Document(Look(STYLES, width), [Line(Marked(source))]).wrap(no_tick)
    texts = [document.draw(index) for index in range(len(document))]
    whole = Marked(source).draw(0, len(source), Look(STYLES, width)).plain
    assert "".join(text.plain for text in texts).replace(" ", "") == whole.replace(" ", "")
    assert max(text.cell_len for text in texts) <= width


@given(ODD_TEXT, ODD_TEXT, st.integers(24, 60))
def test_a_clipped_line_fits_and_shows_its_match(before, after, width):
    look = Look(STYLES, width, pattern=re.compile("XYZ"))
    text = Marked(f"{before}XYZ{after}").clip(width, look)
    assert text.cell_len <= width
    assert "XYZ" in text.plain
