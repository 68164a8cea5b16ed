import json
import shutil
from pathlib import Path

import pytest

from curator_tui.report.harbor import find_results, read_trial

RECORDING = Path(__file__).parents[1] / "fixtures/recordings/folder-format-2.jsonl"
RESULT = {
    "agent_info": {"name": "codex", "model_info": {"name": "small", "provider": "local"}},
    "agent_execution": {
        "started_at": "2026-01-01T10:00:00Z",
        "finished_at": "2026-01-01T10:02:00Z",
    },
    "verifier_result": {"rewards": {"reward": 1.0}},
}


@pytest.fixture
def read(tmp_path):
    """The recordings and the complaints that a job of one trial gives."""
    for folder in ("verifier", "artifacts"):  # An agent can leave any file in the second.
        (tmp_path / "trial" / folder).mkdir(parents=True)
        shutil.copy(RECORDING, tmp_path / "trial" / folder)
    (tmp_path / "trial/trial.log").touch()

    def run(**changes):
        (tmp_path / "trial/result.json").write_text(json.dumps(RESULT | changes))
        (path,), errors = find_results([tmp_path]), []
        return list(read_trial(path, errors.append)), "".join(map(str, errors))

    return run


def test_a_trial_is_the_agents_episode(read):
    (recording,), _ = read()
    assert recording.start.player.name == "harbor:codex:local/small"
    assert (recording.end.score, recording.end.seconds) == (1, 120)


def test_a_trial_without_a_reward_is_an_error_and_not_a_score(read):
    (recording,), _ = read(verifier_result=None, exception_info={"exception_type": "Timeout"})
    assert (recording.end.outcome, recording.end.summary) == ("error", "Harbor: Timeout")


def test_a_trial_that_cannot_be_believed_is_named(read, tmp_path):
    recordings, errors = read(verifier_result={"rewards": {"reward": 0.5}})
    assert not recordings and "its reward is not the score" in errors
    assert "result.json: agent_info" in read(agent_info=None)[1]
    shutil.rmtree(tmp_path / "trial/verifier")
    assert "was not graded by curator-tui" in read()[1]
