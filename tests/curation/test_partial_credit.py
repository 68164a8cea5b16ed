import pytest

from curator_tui.base.errors import InputError
from curator_tui.core.task import Attempt
from curator_tui.curation import load_task
from curator_tui.curation.authoring.check_runner import check_tasks
from curator_tui.curation.authoring.checks import Finding, Subject, check_progress
from curator_tui.curation.authoring.scaffold import write_folder
from curator_tui.curation.outputs import parse_output
from curator_tui.data.content import Content
from curator_tui.sandbox import shared_sandbox

CODE = """import json

with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
    for row in map(json.loads, open("raw_dataset.jsonl")):
        row["a"] = abs(row["a"])
        row["b"] = abs(row["b"])
        row["c"] = abs(row["c"])
        row["d"] = abs(row["d"])
        print(json.dumps(row), file=target)
"""
GENERATE = """
from curator_tui.toolkit import Case, Dataset, arrange

def generate(rng, hidden):
    cases = []
    for name in ["a1", "a2", "a3", "a4", "b", "c", "d", "ab"] * 2:
        row = {key: rng.between(1, 99) for key in "abcd"}
        cases.append(Case(name, {k: -v if k in name else v for k, v in row.items()}, row))
    return Dataset(arrange(rng, cases))
"""
BREAKS = {"a": ["a1", "a2", "a3", "a4", "ab"], "b": ["b", "ab"], "c": ["c"]}


def make(tmp_path, head='partial_credit = "faults"', breaks=BREAKS, wrong="{0}"):
    spec = f'title = "T"\ndifficulty = "easy"\n{head}\nrows.key = "id"\n[classes]\n'
    spec += "".join(f'{name} = ""\n' for name in ["a1", "a2", "a3", "a4", "b", "c", "d", "ab"])
    for name, classes in breaks.items():
        value = f'row["{name}"]'
        new = (wrong if name == "a" else "{0}").format(value)
        spec += f'[[faults]]\nname = "{name}"\nbreaks = {classes}\n'
        spec += f"edits = [{{ old = 'abs({value})', new = '{new}' }}]\n"
    files = {"task.toml": spec, "code/pipeline.py": CODE, "generate.py": GENERATE}
    files["objective.md"] = "Make every number positive."
    write_folder(tmp_path / "task", {name: text.encode() for name, text in files.items()})
    return load_task(tmp_path / "task")


def grade(task, left, edit=("", "")):
    code = {"pipeline.py": task.definition.code_with(left)["pipeline.py"].replace(*edit)}
    return task.instance(0).grade(Attempt(code), shared_sandbox(trusted=True))


@pytest.mark.parametrize("breaks", [BREAKS, {name: [] for name in BREAKS}], ids=["said", "found"])
def test_each_fault_counts_equally_however_much_it_breaks(tmp_path, breaks):
    task = make(tmp_path, breaks=breaks)
    scores = [grade(task, list(left)).score for left in ("abc", "bc", "ab", "a", "c", "")]
    assert scores == [0, 0.3333, 0.3333, 0.6667, 0.6667, 1]
    result = grade(task, ["a"])
    assert result.summary == "The output shows 2 of 3 faults repaired."
    assert {v.name for v in result.verdicts if not v.broken_at_start} == {
        "d",
        "order",
        "stray rows",
    }
    assert grade(task, ["a"], ('abs(row["d"])', 'row["d"]')).score == 0.5238
    (report,) = check_tasks([task], [0], only=["faults", "progress", "shortcuts"])
    assert report.problems == []


def test_a_task_that_does_not_ask_for_it_counts_classes_as_before(tmp_path):
    task = make(tmp_path, head="")
    assert [grade(task, left).score for left in (["a"], ["b", "c"])] == [0.2857, 0.5714]
    with pytest.raises(InputError, match=r"faults\[0\].breaks: is needed, unless partial_credit"):
        make(tmp_path / "other", head="", breaks={"a": []})


def test_the_check_finds_a_fault_that_hides_all_other_work(tmp_path):
    task = make(tmp_path, breaks=BREAKS | {"a": ["*"]}, wrong="{0} / 0")
    (report,) = check_tasks([task], [0], only=["progress"])
    assert report.problems[0].message.startswith('with only ["a"] left, under half is earned')


def test_the_check_finds_a_repair_that_lowers_the_score(tmp_path):
    subject = Subject(make(tmp_path), 0, shared_sandbox(trusted=True))
    scores = {0: 1, 1: 0.6, 2: 0.7, 3: 0}
    subject.score = lambda code: scores[4 - code["pipeline.py"].count("abs")]
    assert list(check_progress(subject)) == [
        Finding(
            "repairing 'b' lowers the score; give each fault rows that it breaks and no other does",
            'with ["a"] left, from 0.7 to 0.6',
        )
    ]


def test_seeds_go_through_the_listed_sets_of_faults_on_the_same_data(tmp_path):
    task = make(tmp_path, head='fault_sets = [["c"], ["b", "a"]]\ndata_seed = 7')
    instances = [task.instance(seed) for seed in range(3)]
    assert [one.faults for one in instances] == [("c",), ("a", "b"), ("c",)]
    assert len({one.data["raw_dataset.jsonl"].read() for one in instances}) == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_output_with_a_byte_order_mark_is_read(tmp_path, encoding):
    assert grade(make(tmp_path), [], ('"utf-8"', f'"{encoding}"')).score == 1


@pytest.mark.parametrize("name", ["rows.csv", "rows.txt", "rows.json"])
def test_a_byte_order_mark_is_no_part_of_a_row(name):
    text = '{"a": 1}\n' if name == "rows.json" else "id\n1\n"
    marked = Content(text.encode("utf-8-sig"))
    assert parse_output(name, marked) == parse_output(name, Content.of(text))


def test_a_task_that_release_1_imported_with_the_mark_still_matches():
    expected = [{"\ufeffid": "1"}]
    assert parse_output("rows.csv", Content.of("\ufeffid\n1\n"), expected=expected) == expected
