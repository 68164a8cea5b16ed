"""What the families promise: sizes, a held-out side, sound faults, and one file to add a stage."""

import ast
import hashlib
import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from benchmarks.family_soundness import problems
from benchmarks.family_variety import rates, shape_of
from curator_tui.base.errors import InputError
from curator_tui.base.paths import bundled
from curator_tui.core.task import Attempt
from curator_tui.curation import load_task
from curator_tui.curation.authoring.check_runner import CHECKS, check_tasks
from curator_tui.curation.families.composer import disagreements
from curator_tui.curation.families.library import Family
from curator_tui.curation.families.plan import SIZES
from curator_tui.curation.families.task import load_family, stage_task
from curator_tui.curation.released import release
from curator_tui.sandbox import shared_sandbox
from tests.conftest import ROOT

FOLDERS = sorted(path.parent for path in bundled("tasks").glob("*/family.toml"))
TASKS = {task.info.id: task for folder in FOLDERS for task in load_family(folder)}
MANUAL = (ROOT / "docs/families.md").read_text("utf-8")
EXAMPLES = dict(re.findall(r"`my_corpus/(\S+)`:\n\n```python\n(.*?)```", MANUAL, re.DOTALL))
FRESHNESS = "stages/freshness.py"
QUICK = {"web_corpus_small_test", "chat_data_medium", "preference_data_large", "tables_small"}

each_family = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
each_task = pytest.mark.parametrize(
    "task_id", [pytest.param(n, marks=() if n in QUICK else pytest.mark.sweep) for n in TASKS]
)


@pytest.fixture
def my_corpus(tmp_path):
    folder = shutil.copytree(bundled("tasks") / "web_corpus", tmp_path / "my_corpus")
    for name, text in EXAMPLES.items():
        (folder / name).write_text(text, "utf-8")
    return folder


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def findings(address):
    checks = CHECKS.keys() - {"time", "deterministic"}
    (report,) = check_tasks([load_task(address)], [0, 1], only=checks)
    return [problem.message for problem in report.problems]


def digest(instance):
    """Of rows and not of files, since Parquet holds the version of its writer."""
    rows = [part.dataset.cases for part in (instance.visible, instance.hidden)]
    everything = (instance.objective, instance.planted, dict(instance.code), rows)
    return hashlib.sha256(ascii(everything).encode()).hexdigest()[:16]


@each_family
def test_the_manual_counts_what_a_family_has(folder):
    everything = Family(folder).stages.values()
    stages = [stage for stage in everything if not stage.is_quirk]
    counts = len(stages), sum(len(s.faults) for s in stages), len(everything) - len(stages)
    assert re.search(rf"`{folder.name}` \|[^|]+\| %d \| %d \| %d \|" % counts, MANUAL)
    assert min(len(stage.faults) for stage in stages) >= 4
    assert sorted(s.is_quirk for s in everything if s.held_out) == [False, False, True, True]


@each_task
def test_an_instance_has_its_size_keeps_to_its_side_and_is_sound(task_id):
    task = TASKS[task_id]
    composition, size = task.at(0).definition, SIZES[task.address.name.removesuffix("_test")]
    plan, planted, is_test = composition.plan, composition.planted, task.info.split == "test"
    assert size.holds(task.instance(0).code)
    assert size.stages[0] <= len(plan.steps) <= size.stages[1]
    assert size.faults[0] <= len(planted) <= size.faults[1]
    assert sum(one.step.stage.is_quirk for one in planted) >= size.planted_quirks[0]
    assert {one.fault.held_out or one.step.stage.held_out for one in planted} == {is_test}
    assert is_test or not any(step.stage.held_out for step in (*plan.steps, *plan.quirks))
    assert list(problems(task, 0)) == []
    # Recordings name an instance by its seed, so a change to the composer must not change it.
    released = json.loads((ROOT / "tests/fixtures/families/seed-0.json").read_text())
    assert digest(task.instance(0)) == released[task_id]


@pytest.mark.sweep
@each_family
def test_every_fault_shows_leaves_no_trace_and_both_styles_agree(folder):
    family = Family(folder)
    for file in family.files:
        for seed in (0, 1):
            composition = stage_task(family, file).make(seed)
            assert [*composition.doubts, *disagreements(composition, seed)] == [], file
            for fault in composition.spec.faults:
                code = composition.code_with([fault.name])["pipeline.py"]
                assert unused_names(code) == set(), fault.name


def unused_names(code):
    names = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)]
    return {n.id for n in names} - {n.id for n in names if isinstance(n.ctx, ast.Load)} - {"_"}


def test_a_count_by_source_does_not_point_at_the_quirks():
    smallest = []
    for seed in range(5):
        composed = TASKS["chat_data_large"].at(seed)
        plan, cases = composed.definition.plan, composed.instance(seed).visible.dataset.cases
        counts = Counter(case.row[plan.fields["source"]] for case in cases)
        odd = [counts[name] for name in plan.odd_sources.values()]
        smallest.append(max(odd) < min(counts[name] for name in plan.sources))
    assert sum(smallest) <= 1


def test_renaming_leaves_prose_and_log_formats_alone_and_mends_articles():
    plan = next(
        plan
        for seed in range(40)
        if (plan := TASKS["chat_data_small"].make(seed).plan).names["message"] == "msg"
        and plan.fields["source"] == "origin"
    )
    code = '"""Each message."""\nlog("%(message)s", message, row["source"])'
    renamed = f'"""Each message."""\nlog("%(message)s", msg, {plan.names["row"]}["origin"])'
    assert plan.renamed(code) == renamed
    assert plan.prose("A `source` is a `source`.") == "An `origin` is an `origin`."


def test_hints_lead_to_every_fault_and_each_repair_raises_the_score():
    composed = TASKS["preference_data_large"].at(0)
    instance, sandbox = composed.instance(0), shared_sandbox()
    symptoms, places, repairs = instance.hints
    assert symptoms.startswith(f"There are {len(instance.faults)} faults.")
    workspace = "".join(instance.code.values())
    named = re.findall(r"`([\w-]+)`", places)
    assert len(named) == len(instance.faults) and all(name in workspace for name in named)
    assert all(composed.definition.words_on(name).hint in repairs for name in instance.faults)
    versions = [instance.code, *instance.solution().stages]
    scores = [instance.grade(Attempt(code), sandbox).score for code in versions]
    assert scores == sorted(set(scores)) and (scores[0], scores[-1]) == (0, 1)


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_manuals_examples_pass_the_check(my_corpus, name):
    assert findings(my_corpus / name) == []


@pytest.mark.sweep
def test_an_added_fault_is_planted(my_corpus):
    task = load_task(my_corpus / "small")
    planted = (task.instance(seed).faults for seed in range(200))
    assert ("freshness: compared by day",) in planted


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-1, 0, 1", "-1, 1", "no row shows fault 'cutoff excluded'"),
        ("fresh.append(row)", "fresh.append({**row, 'new': 1})", "the other style of the code"),
    ],
)
def test_the_check_finds_a_weak_stage(my_corpus, old, new, message):
    edit(my_corpus / FRESHNESS, old, new)
    assert message in " ".join(findings(my_corpus / FRESHNESS))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"filters"', '"sieves"', "PHASE must be one of"),
        ('{">= CUTOFF"', '{">= LIMIT"', "occurs 0 times"),
        ("keep_fresh", "cap_sites", "has the name cap_sites too"),
        ("PHASE =", 'NEEDS = ["nothing"]\nPHASE =', "there is no stage 'nothing'"),
        ("in rows if", "in pages if", "the code raises NameError"),
        ("draft.CUTOFF", "draft.LIMIT", "there is no setting LIMIT"),
    ],
)
def test_a_mistake_in_a_stage_is_named_with_its_file(my_corpus, old, new, message):
    edit(my_corpus / FRESHNESS, old, new)
    with pytest.raises(InputError, match=message) as caught:
        load_task(my_corpus / FRESHNESS).instance(0)
    assert Path(FRESHNESS).name in str(caught.value)


def test_a_released_family_keeps_its_instances(my_corpus):
    before = load_task(my_corpus / "small")
    kept, content_hash = digest(before.instance(3)), before.content_hash
    release(my_corpus)
    edit(my_corpus / "family.py", "Each line is", "Every line is")
    after = load_task(my_corpus / "small")
    assert digest(after.instance(3)) != kept
    assert digest(after.released[content_hash]().instance(3)) == kept


def test_the_benchmark_sees_memorising_where_it_works():
    def instances(task_id):
        return (TASKS[task_id].instance(seed) for seed in range(4))

    assert rates(instances("chat_data_small"), instances("chat_data_small")) == (1, 1, 1)
    assert rates(instances("chat_data_small"), instances("chat_data_small_test")) == (1, 0, 0)
    assert shape_of("import a\nx = f(1).y") == shape_of("z = g('two').w") != shape_of("x = f(1)")
