import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import curator_tui
from curator_tui import CuratorError, DataCuratorAction, DataCuratorEnvironment


def test_an_episode_from_reset_to_submit(tmp_path):
    with DataCuratorEnvironment(record_to=tmp_path) as env:
        assert env.reset(task_id="task_1_bias", seed=3).steps_left == 15
        observation, reward, done, _ = env.step(DataCuratorAction(command="list_directory"))
        assert (observation.steps_left, reward.value, done) == (14, 0, False)
        _, reward, done, info = env.step({"command": "submit", "unknown": "ignored"})
        assert (reward.value, done, info["outcome"]) == (0, True, "submitted")
        state = env.get_state()
        assert (state.current_task_id, state.seed, state.step_count) == ("task_1_bias", 3, 2)
        assert [str(path) for path in tmp_path.iterdir()] == [info["trajectory"]]
        with pytest.raises(CuratorError, match="over"):
            env.step({"command": "submit"})


def test_idle_steps_earn_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with DataCuratorEnvironment(record_to=None) as env:
        env.reset()
        results = [env.step({"command": "execute_pipeline"}) for _ in range(15)]
    assert [reward.value for _, reward, _, _ in results] == [0] * 15
    assert [done for _, _, done, _ in results] == [False] * 14 + [True]
    assert not list(tmp_path.iterdir())


def test_clear_errors():
    env = DataCuratorEnvironment()
    with pytest.raises(CuratorError, match="reset first"):
        env.step({"command": "submit"})
    with pytest.raises(ValueError, match="did you mean task_1_bias"):
        env.reset(task_id="task_1_bais")


def test_environments_in_threads_do_not_mix():
    def play(number):
        with DataCuratorEnvironment() as env:
            env.reset(seed=number)
            env.step(
                {
                    "command": "search_and_replace",
                    "filepath": "pipeline.py",
                    "old_text": "import json\n",
                    "new_text": f"import json\nprint('I am', {number})\n",
                }
            )
            return env.step({"command": "execute_pipeline"})[0].terminal_output.split("\n")[0]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(play, range(16))) == [f"I am {number}" for number in range(16)]


def test_without_confinement_the_caller_must_opt_in(monkeypatch):
    monkeypatch.setenv("CURATOR_SANDBOX", "portable")
    with pytest.raises(CuratorError, match="allow-unconfined"):
        DataCuratorEnvironment().reset()
    env = DataCuratorEnvironment(allow_unconfined=True)
    env.reset()
    assert env.step({"command": "execute_pipeline"})[0].dataset_head


def test_the_public_names_load_neither_textual_nor_an_extra():
    program = "import sys; from curator_tui import *; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "curator_tui.core.environment" in loaded
    heavy = {"textual", "black", "typer", "openai", "torch", "fastapi", "numpy", "ray"}
    assert not heavy & set(loaded)
    assert set(curator_tui.__all__) <= set(dir(curator_tui))
