import inspect

from curator_tui import CuratorTools
from curator_tui.core.actions import NEWEST
from curator_tui.core.catalog import Catalog


def test_the_tools_are_the_five_commands():
    methods = {name for name, _ in inspect.getmembers(CuratorTools(), inspect.ismethod)}
    assert {name for name in methods if name[0] != "_"} == {*NEWEST.actions, "reset", "get_reward"}


def test_an_episode_that_never_submits_is_graded_and_the_tools_are_reused(tmp_path, cli):
    tools = CuratorTools(record_to=tmp_path)
    instance = Catalog().find("task_1_bias").instance(2)
    assert instance.objective.strip() in tools.reset(task_id="task_1_bias", seed=2, prompt=[])
    fixed = instance.solution().stages[-1]["filter_logic.py"]
    tools.search_and_replace("filter_logic.py", instance.code["filter_logic.py"], fixed)
    assert tools.get_reward() == tools.get_reward() == 1
    tools.reset(prompt=[])
    assert tools.submit() == tools.list_directory() == "The episode is over."
    assert tools.get_reward() == 0
    cli("verify", "--strict", tmp_path)
