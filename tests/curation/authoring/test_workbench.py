from contextlib import closing

import pytest

from curator_tui.base.errors import InputError
from curator_tui.core.session import Session
from curator_tui.curation.authoring.scaffold import new_task
from curator_tui.curation.authoring.workbench import Workbench, inspect
from curator_tui.sandbox import shared_sandbox


@pytest.fixture
def bench(tmp_path):
    return Workbench(new_task("mine", tmp_path))


def failures(instance):
    found = inspect(instance, instance.code, shared_sandbox(trusted=True))
    return {result.name: result for result in found.classes if not result.passed}


def test_faults_switch_on_and_off(bench):
    assert failures(bench.variant(faults=[]).instance(3)) == {}
    instance = bench.variant(faults=["minimum length"]).instance(3)
    (result,) = failures(instance).values()
    assert (result.name, result.cases, result.broken_at_start) == ("short answers", 20, True)
    short = [case for case in instance.hidden.dataset.cases if case.name == "short answers"]
    assert [(d.problem, d.case) for d in result.differences] == [("missing", c) for c in short]


def test_a_near_miss_can_be_inspected_and_played(bench):
    variant = bench.variant(near_miss="keeps everything")
    difference = failures(variant.instance(0))["blank answers"].differences[0]
    assert (difference.problem, difference.actual) == ("not dropped", difference.case.row)
    sandbox = shared_sandbox(trusted=True)
    with closing(Session.start(variant, 0, sandbox=sandbox, record_to=None)) as session:
        session.save("pipeline.py", session.workspace.code["pipeline.py"].replace(">= 0", "> 0"))
        session.step({"command": "submit"})
    assert session.recording.end.score == 1


@pytest.mark.parametrize("choice", [{"faults": ["absent"]}, {"near_miss": "absent"}])
def test_unknown_names_are_refused(bench, choice):
    with pytest.raises(InputError, match=r"has no .* 'absent'"):
        bench.variant(**choice).instance(0)


def test_reload_follows_the_files_and_survives_a_bad_save(bench):
    spec = bench.task.folder / "task.toml"
    text = spec.read_text()
    assert not bench.reload_if_changed()
    assert bench.check([0]).problems == []
    spec.write_text(text + "oops")
    with pytest.raises(InputError, match="not valid TOML"):
        bench.reload_if_changed()
    assert not bench.reload_if_changed()
    spec.write_text(text.replace('"> 3"', '"> 300"'))
    assert bench.reload_if_changed()
    assert "> 300" in bench.variant().instance(0).code["pipeline.py"]
    assert [problem.check for problem in bench.check([0]).problems] == ["faults"]
