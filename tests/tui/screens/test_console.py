import pytest
from rich.console import Console

from curator_tui.core.schema import Table
from curator_tui.tui.console.questions import Namespace, is_sql, is_unfinished
from curator_tui.tui.console.tables import DrawnTable
from curator_tui.tui.themes import load_bundled, palette
from tests.tui.screens.driving import SMALL, playing


def questions(person):
    return [step for step in person.recording.steps if step.command == "run_python"]


@pytest.mark.parametrize(
    ("text", "sql", "unfinished"),
    [
        ("SELECT * from t", True, False),
        ("select a,", True, True),
        ("select ':(' from t", True, False),
        ("with c as (select 1", True, True),
        ("with open(p) as f:", False, True),
        ("select = 1", False, False),
        ("for x in y:  # each\n    print(x)", False, True),
        ("for x in y:\n    print(x)\n    ", False, False),
        ("for x in y: print(x)", False, False),
        ("x = [1,", False, True),
        ("x = [1,\n  2]", False, False),
        ('x = """a', False, True),
        ("x[1:]  # note:", False, False),
    ],
)
def test_the_language_and_the_end_of_a_question(text, sql, unfinished):
    assert (is_sql(text), is_unfinished(text)) == (sql, unfinished)


@pytest.mark.parametrize(
    ("typed", "value", "left_out"),
    [
        (["a = 1; b = 2", "print(b)", "a = a + 1", "a += 5", "out = a"], 7, "b"),
        (["a = 'old'", "a = 'new'", "out = a"], "new", "old"),
        (["r = 'old'", "out = [r for r in (1, 2)]"], [1, 2], "old"),
        (["d = [1, 2]", "x = 9", "d = [x for x in d if x > 1]", "out = d"], [2], "9"),
        (["s = set()", "for n in (1, 2):\n    s.add(n)", "print(s)", "out = s"], {1, 2}, "print"),
        (["t = 0", "u = 1", "for n in (1, 2):\n    t += n", "out = t"], 3, "u ="),
        (
            [
                "import os, functools as f",
                "k = 2\nj = 3",
                "@f.cache\ndef g(j):\n    return j * k",
                "out = g(4), g.cache_info().misses",
            ],
            (8, 1),
            "j = 3",
        ),
    ],
)
def test_a_question_brings_just_the_earlier_statements_that_it_needs(typed, value, left_out):
    namespace, names = Namespace(), {}
    for text in typed[:-1]:
        namespace.remember(text)
    exec(code := namespace.code_for(typed[-1]), names)
    assert names["out"] == value and left_out not in code


@pytest.mark.parametrize("query", ["select 'a'", "select \"a b\", '\\'\nfrom t"])
def test_any_query_reaches_sql_as_it_was_typed(query):
    assert eval(Namespace().code_for(query), {"sql": str}) == query


def test_a_table_fits_its_width_and_shows_what_looks_alike():
    rows = [[1, "1", "long " * 30, 0], [None, " a", "[/x]\x1b", 0]]
    table = Table(columns=["n", "text", "more", "the last column"], rows=rows, total=50, chars=0)
    console = Console(width=24, color_system=None)
    with console.capture() as captured:
        console.print(DrawnTable(table, palette(load_bundled("dark"))))
    assert [line.rstrip() for line in captured.get().splitlines()] == [
        "   n  text  more",
        "────  ────  ────────────",
        '   1  "1"   "long long …',
        'null  " a"  [/x]␛',
        "2 of 50 rows · 1 more c…",
    ]


async def test_questions_are_completed_recalled_drawn_and_opened(tmp_path, cli):
    async with playing(tmp_path / "out", size=SMALL) as person:
        field = person.screen.prompt.field
        person.send("ctrl+j", *"select id, comp", "tab", *" from r", "tab")
        await person.sees("sql›")
        query = "select id, completion from raw_dataset"
        assert field.text == query
        await person.press("enter")
        await person.sees("12 rows · enter opens it")
        assert " | " not in person.screen.panes.output_log.text
        await person.press("enter")
        assert person.screen.panes.data.has_focus and ".jsonl" in person.view()
        person.send("ctrl+j", *'d = rows("', "tab", *'")', "enter")
        await person.type('for r in d[:1]:\nprint("n =", len(d))\n\n')
        await person.sees("n = 12")
        await person.press("enter")
        assert field.has_focus  # One Enter too many opens no earlier table.
        await person.type("draft")
        await person.press("up", "up", "up", "up")
        assert field.text == query
        await person.press(*["down"] * 4)
        assert field.text == "draft"
        await person.press("enter")
        await person.sees("NameError")
        asked = [step.action["code"] for step in questions(person)][-4:]
        assert asked[0] == f'sql("{query}")'
        assert asked[2].startswith('d = rows("raw_dataset.jsonl")\nfor r in')
        assert {step.reward.value for step in person.recording.steps} == {0}
    cli("verify", "out")


async def test_any_file_is_run_and_an_endless_loop_is_stopped(tmp_path):
    async with playing(tmp_path) as person:
        await person.press("ctrl+n")
        await person.type("tools/try\n")
        person.buffer.put('if __name__ == "__main__":\n    print(6 * 7)\n    1 / 0\n')
        await person.press("alt+r", "f12")
        assert questions(person)[-1].observation.terminal_output.startswith("42\n")
        assert person.buffer.path == "tools/try.py" and person.buffer.cursor_location[0] == 2
        before = person.commands
        with person.holding_up_a_thread():
            person.send("ctrl+j", *"while True: pass", "enter")
            await person.sees("^c stops")
            await person.type("1 + 1")
            await person.sees("py› 1 + 1")
            person.send("ctrl+c")
        await person.settle()
        assert "Stopped" in person.messages() and person.commands == before
        await person.press("enter")
        assert questions(person)[-1].observation.terminal_output == "2"


async def test_the_basic_commands_have_no_console_and_a_shorter_tutorial(tmp_path):
    async with playing(tmp_path, commands="basic") as person:
        await person.press("ctrl+j", "alt+r", "alt+s", "ctrl+f", "ctrl+f", "escape", "ctrl+r", "f6")
        await person.press("w", "f", "pagedown")
        assert "Where" not in person.view() and not questions(person)
        assert "py›" not in person.view() and "Tutorial 4/7" in person.view()
        assert person.commands == ["read_file", "execute_pipeline"]
