import json
import re
from contextlib import nullcontext

import pytest

from curator_tui.base.errors import InputError
from curator_tui.core.catalog import Catalog
from curator_tui.core.task import Attempt
from curator_tui.curation import load_task
from curator_tui.curation.authoring.check_runner import CHECKS, check_tasks
from curator_tui.curation.authoring.scaffold import new_task
from curator_tui.curation.folder import write_folder
from curator_tui.curation.multiplying.multiplier import multiply
from curator_tui.curation.multiplying.symptoms import describe
from curator_tui.sandbox import shared_sandbox
from curator_tui.toolkit import Rng

SPEC = """title = "T"
difficulty = "easy"
rows.key = "id"
classes.rows = "Rows are right."
[[faults]]
name = "f"
breaks = ["rows"]
edits = [{ old = ".strip()", new = "" }]
"""
CODE = """import json

out = open("processed_dataset.jsonl", "w")
for row in map(json.loads, open("raw_dataset.jsonl")):
    # Both are needed.
    row["a"] = row["a"].strip()
    if row["n"] >= 1:
        print(json.dumps({**row, "b": row["b"].casefold()}), file=out)
"""
GENERATE = """
from curator_tui.toolkit import Case, Dataset, arrange

def generate(rng, hidden):
    cases = []
    odd = [{"a": " x"}, {"a": "x "}, {"b": "ß"}, {"b": "S" * 2}, {"n": 1}, {"n": 0}, {}] * 2
    for change in odd + [{"a": "x\\t"}] * (not hidden):
        row = {"a": "x", "b": "ss", "n": rng.between(2, 99), "note": NOTE} | change
        cases.append(Case("rows", row, row | {"a": "x", "b": "ss"} if row["n"] else None))
    return Dataset(arrange(rng, cases))
"""
PANDAS = """import pandas as pd

table = pd.read_csv("orders.csv", dtype=str, keep_default_na=False)
table["city"] = table["city"].str.strip()
table = table[table["amount"].astype(int) >= 10]
table = table.drop_duplicates("customer")
table.to_json("clean.jsonl", orient="records", lines=True)
"""


def small_task(folder, code=CODE, note=""):
    files = {"task.toml": SPEC, "code/pipeline.py": code}
    files["generate.py"] = f"NOTE = {note!r}{GENERATE}"
    files["objective.md"] = "Names are padded.\n\n{{symptoms}}\n\n## Contract\n\nTidy the rows."
    write_folder(folder, {name: text.encode() for name, text in files.items()})
    return load_task(folder)


def multiplied(task, into, seed=0, most=400):
    options = {"workers": 2, "progress": lambda *_: nullcontext(lambda: None)}
    return multiply(task, "many", into, seed=seed, most_mutants=most, **options)


def programs(task):
    instances = map(task.instance, range(len(task.spec.fault_sets)))
    return {tuple(instance.code.items()): instance for instance in instances}


def problems(task, seeds):
    (report,) = check_tasks([task], seeds, only=CHECKS.keys() - {"time"})
    return report.problems


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("multiplied")
    return multiplied(small_task(folder / "small"), folder, seed=5)


def test_each_mistake_is_kept_or_dropped_for_a_reason(made):
    task = load_task(made.folder)
    assert {
        "lower for casefold at pipeline.py:8",
        "boundary on the wrong side at pipeline.py:7",
    } < {fault.name for fault in task.spec.faults}
    assert made.mistakes.dropped.keys() >= {
        "does not show in the visible output",
        "does not show in the hidden output",
        "breaks the same rows as one that was kept",
        "ruins most of the output",
    }
    assert made.sets.dropped["changes the same lines twice"]
    assert len(programs(task)) == made.mistakes.kept + made.sets.kept
    assert {len(one.faults) for one in programs(task).values()} > {1}


def test_no_two_faults_break_the_same_rows_and_each_repair_earns_its_share(made):
    task, sandbox, broken = load_task(made.folder), shared_sandbox(trusted=True), set()
    for instance in programs(task).values():
        assert "# Both are needed." in instance.code["pipeline.py"]
        broken.add(instance.judge(instance.code, sandbox).marks)
        stages = instance.solution().stages
        scores = [instance.grade(Attempt(code), sandbox).score for code in stages]
        assert scores == [round((done + 1) / len(stages), 4) for done in range(len(stages))]
    assert len(broken) >= made.mistakes.kept


def test_the_symptom_cites_visible_rows_that_do_come_out_wrong(made):
    source = load_task(made.folder.parent / "small").instance(5)
    right = {case.row["id"]: case.expected for case in source.visible.dataset.cases}
    for instance in programs(load_task(made.folder)).values():
        assert "padded" not in instance.objective
        assert instance.objective.endswith("## Contract\n\nTidy the rows.")
        trial = instance.judge(instance.code, shared_sandbox(trusted=True), hidden=False).trial
        written = {row["id"]: row for row in trial.rows()}
        cited = re.findall(
            r"  - `(.+?)` should (be kept|be dropped|become `(.+)`)", instance.objective
        )
        assert cited
        for row, what, result in cited:
            told = None if what == "be dropped" else json.loads(result or row)
            assert told == right[json.loads(row)["id"]] != written.get(json.loads(row)["id"])


@pytest.mark.parametrize(
    ("note", "edit", "wanted"),
    [
        ("`\u200b\ud800{{x}}", ("casefold", "lower"), r'"\u0060\u200b\ud800{{x}}"}` should'),
        ("long " * 99, ("casefold", "lower"), 'should come out with `"ss"` at `row["b"]`.'),
        ("a" * 999 + "b", ("**row", '**row, "note": "a" * 999'), 'aaab"` at `row["note"]`.'),
        ("", ('open("raw_dataset.jsonl")', "[*%s][::-1]"), "should be row 5 of `processed_"),
        ("", ("    # Both", '    print("{}", file=out)\n    # Both'), "`{}` is one row too many"),
    ],
    ids=["unseen characters", "long row", "long value", "order", "stray row"],
)
def test_a_symptom_is_short_and_exact(tmp_path, note, edit, wanted):
    instance = small_task(tmp_path / "small", note=note).instance(0)
    old, new = edit
    code = {"pipeline.py": CODE.replace(old, new.replace("%s", old))}
    text = describe(instance.judge(code, shared_sandbox(trusted=True), hidden=False)).text
    assert wanted in text
    assert len(text.encode()) < 1600


def test_without_expected_rows_the_symptom_is_the_broken_rules():
    task = Catalog().find("sequence_packing")
    instance = task.instance(0, [task.spec.faults[0].name])
    text = describe(instance.judge(instance.code, shared_sandbox(trusted=True), hidden=False)).text
    assert task.spec.classes[task.spec.faults[0].breaks[0]] in text


def test_nothing_is_written_when_nothing_can_be_made(tmp_path):
    wrong = small_task(tmp_path / "wrong", CODE.replace(">= 1", "> 1"))
    with pytest.raises(InputError, match="correct code fails"):
        multiplied(wrong, tmp_path / "out")
    opaque = small_task(tmp_path / "opaque", f"exec({CODE!r})\n")
    with pytest.raises(InputError, match=r"none of the \d+ mistakes tried|no editable Python"):
        multiplied(opaque, tmp_path / "out")
    assert not list((tmp_path / "out").iterdir())


def test_the_command_reports_and_overwrites_nothing(cli, tmp_path):
    new_task("mine", tmp_path)
    command = ("task", "multiply", "mine", "--name", "many", "--into", "made", "--mutants", "12")
    report = cli(*command).stdout
    kept, dropped = map(int, re.search(r"12 mistakes: kept (\d+), dropped (\d+)", report).groups())
    reasons = re.findall(r"^ +(\d+)  ", report.split("combination")[0], re.MULTILINE)
    assert (kept + dropped, sum(map(int, reasons))) == (12, dropped)
    assert "Not tried" in report
    assert "already exists" in cli(*command, expect=2).stderr


@pytest.mark.sweep
def test_tool_call_conversion_gives_at_least_15_programs(tmp_path):
    task = load_task(multiplied(Catalog().find("tool_call_conversion"), tmp_path).folder)
    assert len(task.spec.faults) >= 15
    assert len(programs(task)) > len(task.spec.faults)
    assert problems(task, [1, 2]) == []


@pytest.mark.sweep
@pytest.mark.parametrize("task_id", ["web_corpus_small", "resume_exactly_once"])
def test_a_family_or_a_task_with_a_grader_can_be_multiplied(tmp_path, task_id):
    task = load_task(multiplied(Catalog().find(task_id), tmp_path, most=15).folder)
    assert problems(task, [1]) == []


@pytest.mark.sweep
def test_an_imported_pandas_pipeline_can_be_multiplied(cli, tmp_path):
    pytest.importorskip("pandas")
    rng, cities = Rng(0), ["Leeds", "York", "Bath"] * 3 + [" Hull", "Ely ", "NA"]
    rows = [
        f"o{n},c{rng.between(1, 300)},{rng.pick(cities)},{rng.between(8, 20)}\n" for n in range(200)
    ]
    (tmp_path / "orders.csv").write_text("id,customer,city,amount\n" + "".join(rows))
    for name, code in (("fixed", PANDAS), ("broken", PANDAS.replace(">=", ">"))):
        write_folder(tmp_path / name, {"clean.py": code.encode()})
    options = ("--broken=broken", "--fixed=fixed", "--data=orders.csv", "--mutants=0")
    cli("task", "import", "orders", *options, "--objective=Keep each customer's first big order.")
    task = load_task(multiplied(load_task(tmp_path / "orders"), tmp_path).folder)
    kinds = {fault.name.split(" at ")[0] for fault in task.spec.faults}
    assert {"types guessed", "wrong duplicate kept"} < kinds
    assert task.spec.classes == {"rows": "Every row is right."}
