import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from curator_tui.base.errors import InputError
from curator_tui.core.task import Attempt
from curator_tui.curation import load_task
from curator_tui.sandbox import shared_sandbox

FIXTURES = Path(__file__).parents[1] / "fixtures" / "curation"
ALL_FAULTS = ["exclusive limit", "no strip", "counts the header"]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIXTURES / "version_1", tmp_path / "scores")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def grade(instance, code):
    return instance.grade(Attempt(code), shared_sandbox(trusted=True))


def changed(code, old, new):
    assert old in code["main.py"]
    return {**code, "main.py": code["main.py"].replace(old, new)}


@pytest.mark.parametrize(
    ("name", "digest"),
    [("version_1", "ca6b802020d7"), ("imported_1", "8f77816df2c5"), ("imported_2", "8c39c047cbe2")],
)
def test_stored_tasks_still_open_and_grade(name, digest):
    task = load_task(FIXTURES / name)
    instance = task.instance(0)
    assert (task.info.id, task.content_hash[:12]) == (name, digest)
    assert grade(instance, instance.code).score == 0
    assert grade(instance, instance.solution().stages[-1]).score == 1


def test_what_a_generator_prints_stays_out_of_the_results(folder, capsys):
    generator = folder / "generate.py"
    generator.write_text(generator.read_text() + "\nprint('still here', end='?')\n")
    load_task(folder).instance(0)
    assert capsys.readouterr() == ("", "still here?")


def test_loading_runs_no_code_and_using_leaves_no_bytecode(folder):
    load_task(folder).instance(0)
    assert not list(folder.rglob("__pycache__"))
    (folder / "generate.py").write_text("raise SystemExit")
    info = load_task(folder).info
    assert (info.id, info.kind, info.step_budget) == ("scores", "curation", 12)


def test_the_hash_ignores_litter_and_line_endings_only(folder):
    before = load_task(folder).content_hash
    (folder / "code/__pycache__").mkdir()
    (folder / "code/__pycache__/main.pyc").write_text("x")
    for path in (folder / "task.toml", folder / "code/main.py"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_task(folder).content_hash == before
    assert load_task(folder).instance(0).code == load_task(FIXTURES / "version_1").instance(0).code
    edit(folder / "grade.py", "second", "secone")
    assert load_task(folder).content_hash != before


def test_the_seed_picks_faults_and_the_objective_follows(folder):
    instances = [load_task(folder).instance(seed) for seed in range(20)]
    assert len({instance.planted for instance in instances}) == 4
    for instance in instances:
        assert "- Some good rows are missing." in instance.objective
        assert ("end in spaces" in instance.objective) == ("no strip" in instance.planted)
        assert f"(here {instance.visible.dataset.settings['limit']})" in instance.objective
        assert instance.hints[1] == "Here is more: Look at the comparison."
        assert len(instance.solution().stages) == len(instance.planted)


def test_score_is_repaired_minus_newly_broken_over_broken(folder):
    instance = load_task(folder).instance(0, ALL_FAULTS[:2])
    limit_fixed = changed(instance.code, "> limit", ">= limit")
    assert grade(instance, limit_fixed).score == round(2 / 3, 4)
    result = grade(instance, changed(limit_fixed, 'jsonl", "w"', 'jsonl", "a"'))
    assert result.score == round(1 / 3, 4)
    assert result.summary == "Repaired 2 of 3 broken case classes, and newly broke 1."
    failed = {v.name: v.broken_at_start for v in result.verdicts if not v.passed}
    assert failed == {"padded": True, "second run": False}


def test_a_masked_class_is_not_broken_at_the_start(folder):
    instance = load_task(folder).instance(0, ALL_FAULTS)
    verdicts = grade(instance, instance.code).verdicts
    assert {v.name for v in verdicts if v.broken_at_start} == {"at the limit", "padded"}


def test_partial_credit_stops_at_nine_tenths(folder):
    instance = load_task(folder).instance(0, ["no strip"])
    right = instance.solution().stages[-1]
    spoiled = changed(right, ".strip()", '.strip() * (int(row["score"]) < limit + 2)')
    assert grade(instance, spoiled).score == 0.9


def test_a_cosmetic_edit_scores_nothing_even_if_breaks_overstates(folder):
    edit(folder / "task.toml", 'breaks = ["padded"]', 'breaks = ["padded", "low"]')
    instance = load_task(folder).instance(0, ["no strip"])
    assert grade(instance, changed(instance.code, "import json", "import json  # hi")).score == 0


def test_a_crash_after_the_right_output_scores_nothing_and_quotes_nothing(folder):
    instance = load_task(folder).instance(0)
    right = instance.solution().stages[-1]
    result = grade(instance, {**right, "main.py": right["main.py"] + "raise ValueError(good)"})
    assert (result.score, result.summary) == (0, "The pipeline failed on the hidden data.")


def test_a_time_out_is_marked(folder):
    edit(folder / "task.toml", "seconds = 20", "seconds = 0.2")
    result = grade(load_task(folder).instance(0), {"main.py": "import time\ntime.sleep(60)"})
    assert (result.score, result.timed_out) == (0, True)


def test_output_that_trips_the_grader_scores_nothing(folder):
    edit(folder / "grade.py", "    second =", "    trial.rows()[0]['text']\n    second =")
    instance = load_task(folder).instance(0)
    assert grade(instance, changed(instance.code, '"text":', '"words":')).score == 0


def test_a_broken_line_fails_even_when_the_grader_passes_it(folder):
    (folder / "grade.py").write_text(
        f"def grade(trial): return {dict.fromkeys(load_task(folder).spec.classes, True)}"
    )
    instance = load_task(folder).instance(0)
    assert grade(instance, changed(instance.code, '+ "\\n"', '+ "\\n{\\n"')).score < 1


def test_tasks_in_threads_keep_their_own_modules(tmp_path):
    tasks = []
    for number in range(4):
        folder = shutil.copytree(FIXTURES / "version_1", tmp_path / str(number))
        (folder / "own.py").write_text(
            "from dataclasses import dataclass\n"
            f"@dataclass\nclass Own:\n    limit: 'int' = {number + 100}"
        )
        edit(folder / "generate.py", "rng.shared.between(3, 5)", "Own().limit")
        edit(folder / "generate.py", "from", "from own import Own\nfrom")
        tasks.append(load_task(folder))
    with ThreadPoolExecutor(8) as pool:
        objectives = list(pool.map(lambda task: task.instance(0).objective, tasks * 4))
    assert all(f"(here {n % 4 + 100})" in text for n, text in enumerate(objectives))
    assert "own" not in sys.modules


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("task.toml", "title", "titel", "title: is missing; titel: unknown key"),
        ("task.toml", "symptom", "symtom", "faults[0].symtom: unknown key"),
        ("task.toml", '"medium"', '"tricky"', "difficulty: should be"),
        ("task.toml", "format = 1", "format = 3\nnew = 1", "format 3 is newer than this version"),
        ("task.toml", "steps = 12", "steps = ", "task.toml:21: not valid TOML"),
        ("task.toml", '["padded"]', '["paded"]', "faults[1].breaks: 'paded' is not one of"),
        ("task.toml", "[1, 3]", "[1, 4]", "planted: must be"),
        ("task.toml", 'key = "id"', "key = 3", "rows.key: "),
        ("task.toml", '"no strip"', '"exclusive limit"', "used twice"),
        ("task.toml", '"scores.csv"', '"../x"', "files.input: '../x' must be a relative path"),
        ("task.toml", '"main.py"', '"run.py"', "files.entry: there is no code/run.py"),
        ("task.toml", '">= limit"', '"limit"', "edits[0].old occurs 3 times"),
        ("task.toml", '"> limit"', '"> )"', "code/main.py gets a syntax error on line 7"),
        ("objective.md", "{{limit}}", "{{limt}}", "objective.md: {{limt}} is not in the settings"),
        ("generate.py", "sentence(rng)", "rng.pick([])", "generate.py:9: IndexError"),
        ("generate.py", "cases = []", "cases = = []", "generate.py:7: SyntaxError"),
        ("generate.py", "def generate", "def make", "defines no function generate()"),
        ("generate.py", '"low"', '"lo"', "the class 'lo' is not under [classes]"),
        ("generate.py", "return Dataset", "Dataset", "expected a Dataset, not NoneType"),
        ("generate.py", '"counts.json"', '"n.json"', "'n.json' is not in files.other_outputs"),
        ("generate.py", '"config.json"', '"/config.json"', "must be a relative path"),
    ],
)
def test_mistakes_are_named(folder, file, old, new, message):
    edit(folder / file, old, new)
    with pytest.raises(InputError) as raised:
        _ = load_task(folder).instance(0).code
    assert message in str(raised.value)
