import json

import pytest

from curator_tui import DataCuratorEnvironment
from curator_tui.agents.driver import agent_steps
from curator_tui.agents.specs import load_agent
from curator_tui.base.errors import InputError
from curator_tui.base.paths import bundled
from curator_tui.core.catalog import Catalog
from curator_tui.eval_sets.entry import parse_entry
from curator_tui.eval_sets.loader import AgentEvalSetLoader
from curator_tui.eval_sets.task import inferred_tools

SHIPPED = [entry.id for entry in AgentEvalSetLoader(bundled("tasks") / "good_habits.json").tasks]
ENTRY = {
    "id": "peek",
    "instructions": "Peek at the data.",
    "task_id": "task_1_bias",
    "seed": 4,
    "expected_actions": [{"command": "read_file", "filepath": "raw_dataset.jsonl"}],
}


def saved(tmp_path, *entries):
    (tmp_path / "set.json").write_text(json.dumps(entries))
    return tmp_path / "set.json"


@pytest.mark.parametrize("entry_id", SHIPPED)
def test_the_oracle_has_every_good_habit_and_noop_has_none(start, entry_id):
    ends = {}
    for name in ("oracle", "noop"):
        agent = load_agent(name)
        session = start(entry_id, seed=1, player=agent.player)
        list(agent_steps(session, agent))
        ends[name] = session.recording.end
    assert (ends["oracle"].score, ends["noop"].score) == (1, 0)
    assert "would score 1.00" in ends["oracle"].summary


def test_an_entry_is_played_in_its_tasks_workspace_at_its_own_seed(tmp_path):
    read = ENTRY["expected_actions"][0]
    with DataCuratorEnvironment(tasks=saved(tmp_path, ENTRY)) as env:
        env.reset("task_1_bias", seed=4)
        data = env.step(read)[0].terminal_output
        assert env.reset("peek", seed=0).task_objective == "Peek at the data."
        assert env.step(read)[0].terminal_output == data
        assert env.step({"command": "submit"})[3]["score"] == 1


def test_only_entries_with_a_workspace_are_listed(tmp_path):
    catalog = Catalog([saved(tmp_path, ENTRY, ENTRY | {"id": "bare", "task_id": None})])
    listed = {task.info.id: task.info.kind for task in catalog.tasks}
    assert listed["peek"] == "eval_set"
    assert "bare" not in listed
    with pytest.raises(InputError, match="only `eval-set run`"):
        catalog.find("bare")


def test_an_entry_of_a_missing_task_hides_no_other(tmp_path):
    catalog = Catalog([saved(tmp_path, ENTRY | {"id": "lost", "task_id": "nope"}, ENTRY)])
    assert "lost: task_id: there is no task 'nope'" in str(catalog.problems[0])
    assert catalog.find("peek").info.title == "Peek at the data."


def test_a_script_must_be_fully_specified(tmp_path):
    path = saved(tmp_path, ENTRY | {"expected_actions": [{"command": "read_file"}]})
    with pytest.raises(InputError, match=r"peek is not fully specified: .*\[0\].filepath"):
        load_agent(f"script:{path}")


def test_inferred_tools_give_types_and_no_values():
    calls = [{"city": {"one_of": ["Oslo"]}, "days": 2}, {"city": "Rome", "hours": [1.5, 2]}]
    actions = [{"type": "OpenAIFunctionCallAction", "name": "f", "arguments": a} for a in calls]
    [tool] = inferred_tools([parse_entry({"instructions": "Go.", "expected_actions": actions})])
    assert tool["function"]["parameters"] == {
        "type": "object",
        "properties": {
            "city": {"type": "string"},
            "days": {"type": "integer"},
            "hours": {"type": "array", "items": {"type": "number"}},
        },
        "required": ["city"],
    }
