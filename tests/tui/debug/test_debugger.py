import json
from contextlib import asynccontextmanager

import pytest

from curator_tui.base.errors import InputError
from curator_tui.core.catalog import Catalog
from curator_tui.core.replay import resume
from curator_tui.curation.authoring.scaffold import new_task
from curator_tui.curation.authoring.workbench import Workbench
from curator_tui.curation.spec import choose_faults
from curator_tui.tui.debug.screen import DebugApp, DebugPlayScreen, DebugScreen
from curator_tui.tui.dialogs import HelpDialog
from curator_tui.tui.episode.result import ResultScreen
from curator_tui.tui.history import read_history, standings
from tests.tui.screens.driving import SMALL, WIDE, running


@pytest.fixture
def folder(tmp_path):
    new_task("short", tmp_path)
    return tmp_path / "short"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@asynccontextmanager
async def debugging(folder, out, size=WIDE):
    async with running(DebugApp(Workbench(folder), 0, out=out), size) as person:
        await person.reaches(DebugScreen)
        await ran(person)
        yield person


async def ran(person, *keys):
    """Press keys, wait for the run that they start, and name the classes that fail."""
    await person.press(*keys)
    screen = person.app.screen_stack[1]
    await person.until(lambda: not screen.running_code)
    findings = screen.findings
    return findings and [result.name for result in findings.inspection.classes if not result.passed]


async def click(person, text):
    await person.sees(text)
    y, line = next((y, line) for y, line in enumerate(person.view().split("\n")) if text in line)
    await person.click(offset=(line.index(text) + 1, y))
    return await ran(person)


def edit(path, old, new):
    """Atomically, so that no poll sees half of it."""
    text, spare = path.read_text("utf-8"), path.with_name(".spare")
    assert old in text
    spare.write_text(text.replace(old, new), "utf-8")
    spare.replace(path)


@pytest.mark.parametrize("size", [SMALL, WIDE])
async def test_it_opens_on_the_hidden_rows_of_the_class_that_fails(folder, out, size):
    async with debugging(folder, out, size) as person:
        cases = person.screen.bench.task.instance(0).hidden.dataset.cases
        first, second, *_ = (case.row["id"] for case in cases if case.name == "short answers")
        for text in ("✗ 20/20 short answers", "✗ missing", "Expected", "Actual", "No row."):
            await person.sees(text)
        assert person.view().count(first) == 2  # In the list, and as the input.
        await person.press("f6", "enter", "down")
        await person.until(lambda: person.view().count(second) == 2)
        await person.press("escape", "down")
        await person.sees("✓ dropped")
        await person.press("f10")
        await person.until(lambda: "Code to run" not in person.view())
        await person.press("escape", "f1")
        assert isinstance(person.screen, HelpDialog)
        await person.sees("Switch faults and near misses")
    assert not out.exists()


async def test_faults_and_near_misses_are_switched_by_keys(folder, out):
    async with debugging(folder, out) as person:
        assert await ran(person, "space") == []
        await person.sees("score 1.00")
        assert await ran(person, "down", "space") == ["blank answers"]
        await person.sees("✗ not dropped")
        await person.press("v")
        await person.sees('+     return len(row["completion"]) > 0')
        assert await ran(person, "space") == []
        assert await ran(person, "a") == ["short answers"]
        assert await ran(person, "o") == []
        await person.sees("This is the correct code.")


@pytest.mark.parametrize("size", [SMALL, WIDE])
async def test_everything_works_by_mouse(folder, out, size):
    async with debugging(folder, out, size) as person:
        assert await click(person, "minimum length") == []
        assert await click(person, "keeps everything") == ["blank answers"]
        await click(person, "Files")
        await click(person, "expected processed")
        assert person.screen.views.files.preview.tab == "file"
        await person.sees("180 rows")
        await click(person, "ordinary rows")
        await person.sees("Expected and actual")
        await click(person, "Hidden/visible")
        await person.sees("Visible data")
        await person.sees("5/5 blank answers")
        await click(person, "^s Seed")
        await person.type("7\n")
        await person.sees("data of seed 7")


async def test_the_seed_picks_the_faults_until_the_author_does(out):
    task = Catalog().find("loss_mask")
    seed = next(n for n in range(50) if choose_faults(task.spec, n) != choose_faults(task.spec, 0))
    async with debugging(task.folder, out) as person:
        await person.sees("Difference, as «expected→actual»")
        await ran(person, *"." * seed)
        assert person.screen.findings.code == task.instance(seed).code
        await ran(person, "o", "space", *"," * seed)
        assert person.screen.findings.code == task.instance(0, [task.spec.faults[0].name]).code
        assert person.screen.findings.instance.seed == 0
        await person.press("ctrl+s")
        await person.type("soon\n")
        await person.sees("Type a whole number")
        await person.press("escape", "f3")
        await person.sees("Contract")


async def test_a_row_in_the_wrong_file_counts_once(out):
    async with debugging(Catalog().find("group_split_leak").folder, out) as person:
        for text in ("✗ wrong file", "Expected in ", "Actual in "):
            await person.sees(text)
        for result in person.screen.findings.inspection.classes:
            assert len({id(found.case) for found in result.differences}) == len(result.differences)


async def test_rows_that_only_a_grader_can_judge_are_not_called_wrong(folder, out):
    (folder / "grade.py").write_text("def grade(trial):\n    return {'ordinary rows': True}\n")
    edit(folder / "generate.py", "import Dataset,", "import dropped as kept, Dataset,")
    edit(folder / "generate.py", "exchanges, kept", "exchanges")
    async with debugging(folder, out) as person:
        await person.sees("grade.py fails it")
        await person.sees("Whatever grade.py accepts.")
        assert "dropped" not in person.view()


async def test_checks_say_what_to_change_and_when_they_are_stale(folder, out):
    async with debugging(folder, out) as person:
        await person.press("ctrl+r")
        await person.sees("All 11 checks pass on seed 0.")
        edit(folder / "task.toml", 'breaks = ["short answers"]', 'breaks = ["blank answers"]')
        await person.sees("The files have changed since")
        await person.sees("✗!20/20 short answers")
        await person.sees("✓!   20 blank answers")
        await person.press("x")
        await person.sees("on seeds 0-9.")
        await person.sees("✗ faults")


@pytest.mark.parametrize(
    ("file", "old", "new", "error"),
    [
        ("task.toml", "[rows]", "[rows", "task.toml:12: not valid TOML"),
        ("task.toml", 'old = "> 0", new = "> 3"', 'old = "nowhere", new = ""', "occurs 0 times"),
        ("generate.py", "20 if hidden", "1 // 0 if hidden", "generate.py:7: ZeroDivisionError"),
        ("generate.py", "Dataset(arrange(rng, cases))", "[bold]", "name 'bold' is not defined"),
    ],
)
async def test_a_broken_edit_keeps_the_last_good_state(folder, out, file, old, new, error):
    async with debugging(folder, out) as person:
        good = (folder / file).read_text("utf-8")
        edit(folder / file, old, new)
        await person.sees(error)
        assert "20/20 short answers" in person.view()
        assert await ran(person, "space", ".") == []
        assert error in person.view()
        edit(folder / file, (folder / file).read_text("utf-8"), good)
        await person.until(lambda: "last good state" not in person.view())


async def test_an_edit_is_run_and_a_choice_that_it_removes_is_dropped(folder, out):
    async with debugging(folder, out) as person:
        await ran(person, "down", "space")
        edit(folder / "task.toml", "keeps whitespace", "[red]spaces")
        await person.sees("( ) [red]spaces")
        edit(folder / "generate.py", "20 if hidden", "300 if hidden")
        await person.sees("300/300 short answers")
        await person.sees("row 1 of the first 200")


async def test_a_task_that_starts_broken_waits_for_its_fix(folder, out):
    (folder / "grade.py").write_text("def grade(trial:\n")
    async with debugging(folder, out, SMALL) as person:
        await person.sees("grade.py:1: SyntaxError")
        await ran(person, "f6", "enter", "f6", "f3", *"vvvvv")
        edit(folder / "grade.py", "trial:", "trial):\n    return trial.nothing")
        await person.sees("grade.py raised")
        await person.press("v", "v")
        await person.sees("grade.py:2: AttributeError")


async def test_an_expected_row_that_is_not_json_is_an_error_not_a_crash(folder, out):
    async with debugging(folder, out) as person:
        edit(folder / "generate.py", "    return", "    cases[0].expected = {1}\n    return")
        await person.sees("an expected row cannot be written")


async def test_a_crash_is_explained_and_a_stuck_generator_is_overtaken(folder, out, tmp_path):
    async with debugging(folder, out) as person:
        entered, freed = tmp_path / "entered", tmp_path / "freed"
        wait = (
            f"import os, time; open({str(entered)!r}, 'w').close()\n"
            f"    while not os.path.exists({str(freed)!r}): time.sleep(0.05)\n    count ="
        )
        edit(folder / "generate.py", "count =", wait)
        try:
            with person.holding_up_a_thread():
                await person.until(entered.exists)
                assert await ran(person, "space") == []
                edit(folder / "generate.py", wait, "count =")
                edit(folder / "code" / "pipeline.py", "    main()", "    mian()")
                await person.sees("The run failed")
                await person.press("v", "v")
                await person.sees("NameError")
        finally:
            freed.touch()


async def test_played_code_comes_back_and_a_variant_is_not_resumed(folder, out):
    async with debugging(folder, out) as person:
        await ran(person, "down", "down", "space")
        await person.press("ctrl+g")
        await person.reaches(DebugPlayScreen)
        person.buffer.put(person.buffer.code.replace("> 1", "> 9"))
        await person.press("ctrl+b")
        await person.reaches(DebugScreen)
        await person.sees("seed 0 · your code")
        assert "> 9" in person.screen.findings.code["pipeline.py"]
        assert "> 1" in person.recording.start.code["pipeline.py"]
    with pytest.raises(InputError, match="code chosen in `task debug`"):
        resume(person.recording.path, Catalog([folder]))


async def test_a_solved_debug_episode_counts_nowhere(folder, out, cli, tmp_path):
    async with debugging(folder, out) as person:
        await person.press("ctrl+g")
        await person.reaches(DebugPlayScreen)
        assert not person.screen.check_action("hand_back", ())
        person.buffer.put(person.buffer.code.replace("> 3", "> 0"))
        await person.press("ctrl+g", "enter")
        await person.reaches(ResultScreen)
        assert not person.screen.available()  # Playing again would start an unmarked episode.
        await person.press("enter")
        await person.reaches(DebugScreen)
    recording = person.recording
    assert (recording.start.labels.debug, recording.end.score) == (True, 1)
    assert standings(read_history(out), "human") == {}
    assert "an author's debug run" in cli("export", out, "-o", "rows.jsonl", expect=1).stderr
    assert not (tmp_path / "rows.jsonl").exists()
    report = cli("report", out, "--json")
    assert "Left out: 1 debug" in report.stderr
    assert '"short"' not in report.stdout

    # The label alone keeps it out.
    first, rest = recording.path.read_text("utf-8").split("\n", 1)
    start = json.loads(first)
    start["labels"]["debug"] = False
    recording.path.write_text(f"{json.dumps(start)}\n{rest}", "utf-8")
    assert standings(read_history(out), "human")["short"].best == 1
    cli("export", out, "-o", "rows.jsonl")
    assert '"short"' in cli("report", out, "--json").stdout


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["tutorial"], "without one, use `curator-tui task check`"),
        (["short", "--seed", "3", "--theme", "ember"], "this needs a terminal"),
        (["tutorail"], "did you mean tutorial?"),
        (["clean_mask_cards"], "is not a curation task"),
        (["short", "--out", "short/task.toml"], "is not a folder"),
    ],
)
def test_the_command_refuses_with_the_cause(cli, folder, arguments, error):
    assert error in cli("task", "debug", *arguments, expect=2).stderr
