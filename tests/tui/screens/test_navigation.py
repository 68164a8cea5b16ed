import pytest
from rich.console import Console

from curator_tui.tui.editor.navigation import Place, definitions_of, files_named
from curator_tui.tui.themes import load_bundled
from curator_tui.tui.widgets.prose import typeset
from tests.tui.screens.driving import SMALL, playing

FILES = {
    "main.py": "from stages import clean\nLIMIT: int = 3\ndef run(:\n    local = 1\n",
    "stages/clean.py": "LIMIT = 4\n\nclass Cleaner:\n    async def scrub(self): ...\nx == 1\n",
    "web/check.js": "export function check() {}\nconst size = 2\n",
}


@pytest.mark.parametrize(
    ("name", "places"),
    [
        ("LIMIT", [Place("main.py", 2)]),
        ("run", [Place("main.py", 3)]),
        ("scrub", [Place("stages/clean.py", 4)]),
        ("clean", [Place("stages/clean.py")]),
        ("check", [Place("web/check.js", 1)]),
        ("size", [Place("web/check.js", 2)]),
        ("local", []),
        ("x", []),
    ],
)
def test_definitions_are_found_in_any_code_and_the_own_file_wins(name, places):
    assert [match.place for match in definitions_of(name, FILES, Place("main.py", 1))] == places


def test_files_are_ranked_by_their_names():
    paths = ["clean/io.py", "config/local_env.py", "stages/Clean.py", "main.py"]
    assert [match.place for match in files_named(paths, "clean:7")] == [
        Place("stages/Clean.py", 7),
        Place("clean/io.py", 7),
    ]
    assert [match.place.path for match in files_named(paths, "")] == paths
    assert not files_named(paths, "[(*")


async def test_a_player_opens_searches_jumps_and_comes_back(tmp_path):
    def place():
        return person.buffer.path, person.buffer.document[person.buffer.cursor_location[0]]

    async with playing(tmp_path, "judge_label_forensics", SMALL) as person:
        person.send("ctrl+e", *"rat:4", "enter", *"# unsaved [/x]", "enter")
        await person.settle()
        assert place() == ("ratings.py", "def succeeded(result):")
        person.send("alt+o", "ctrl+f", *"attach_items(", "escape", "left")
        await person.settle()
        called_at = place()
        await person.press("ctrl+right_square_bracket")
        assert place() == ("batches.py", "def attach_items(requests, results):")
        await person.press("alt+o")
        assert place() == called_at and called_at[0] == "pipeline.py"
        person.send("ctrl+f", *"[/x", "ctrl+f")
        await person.sees("ratings.py:4  # unsaved [/x]")
        await person.press("enter")
        assert place() == ("ratings.py", "# unsaved [/x]")
        person.send("ctrl+right_square_bracket", *"best", "enter")
        await person.settle()
        assert place() == ("selection.py", "def best_answers(items, ratings):")


def test_an_objectives_tables_and_code_are_set():
    objective = (
        "| Field | Rows |\n| --- | ---: |\n| `a|b` | 3 |\n| x \\| <think> | 12 | extra |\n\n"
        "| no table\n\n```python\nif a:\n\n    # **b**\n```\nAfter."
    )
    console = Console(width=40, color_system=None)
    with console.capture() as captured:
        console.print(typeset(objective, load_bundled("dark")))
    lines = [" ".join(line.split()) for line in captured.get().splitlines()]
    assert lines[0] == "Field Rows" and set(lines[1]) == {"─"}
    assert lines[2:] == [
        *("a|b 3", "x | <think> 12 extra", "", "| no table", ""),
        *("if a:", "", "# **b**", "After."),
    ]


async def test_letters_typed_in_the_list_of_files_open_one(tmp_path):
    async with playing(tmp_path, "task_1_bias") as person:
        person.send("ctrl+o", *"flog:5", "enter")
        await person.sees(" 5:5 ")
        assert person.buffer.path == "filter_logic.py" and person.buffer.has_focus


@pytest.mark.parametrize("pane", ["Prose", "Log"])
async def test_text_that_is_dragged_over_is_copied(tmp_path, pane):
    async with playing(tmp_path) as person:
        left = int(pane == "Log")
        await person.drag(pane, (left + 5, 0), (left + 19, 0))
        await person.press("ctrl+c")
        assert person.app.clipboard.strip() == "pipeline should"
