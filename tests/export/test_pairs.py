import json
import shutil

import pytest

from curator_tui.base.errors import CuratorError
from curator_tui.core.recording import Labels, StudyTag


def pairs(rows):
    return [
        (row["step"], *(json.loads(row[side][0]["content"])["command"] for side in SIDES))
        for row in rows
    ]


SIDES = ("chosen", "rejected")


def test_a_failure_is_paired_where_it_leaves_every_solved_attempt(recorder):
    recorder.solved()
    recorder.solved("list_directory")
    recorder.played("list_directory", "submit")
    recorder.played("submit", seed=1)
    rows = recorder.export("dpo")
    assert pairs(rows) == [(2, "search_and_replace", "submit")]
    assert [message["role"] for message in rows[0]["prompt"]][-2:] == ["assistant", "user"]
    assert recorder.summary.episodes_left_out.total() == 2


@pytest.mark.parametrize("ending", [["submit"], []])
def test_a_take_over_is_paired_with_what_the_model_did_next(recorder, ending):
    actions = ["list_directory", "list_directory", "execute_pipeline", *ending]
    fork = recorder.fork(recorder.played(*actions, player=recorder.MODEL), 1)
    fork.step({"command": "list_directory"})
    recorder.solve(fork)
    assert pairs(recorder.export("dpo")) == [(3, "search_and_replace", "execute_pipeline")]


def test_a_take_over_that_did_worse_is_the_rejected_side(recorder):
    recorder.fork(recorder.solved(player=recorder.MODEL), 0).step({"command": "submit"})
    assert pairs(recorder.export("dpo")) == [(1, "search_and_replace", "submit")]


def test_a_take_over_without_its_original_is_explained(recorder):
    parent = recorder.played("list_directory", "submit", player=recorder.MODEL)
    recorder.solve(recorder.fork(parent, 1))
    parent.recording.path.unlink()
    with pytest.raises(CuratorError, match="original is not among the inputs"):
        recorder.export("dpo")


def test_a_take_over_is_not_paired_with_another_instance_of_the_same_id(recorder):
    parent = recorder.played("list_directory", "submit", player=recorder.MODEL, episode_id="mine")
    recorder.played("submit", seed=1, episode_id="mine")
    recorder.solve(recorder.fork(parent, 1))
    assert pairs(recorder.export("dpo")) == [(2, "search_and_replace", "submit")]


def test_an_unfinished_copy_does_not_hide_the_finished_one(recorder):
    recorder.solved()
    failed = recorder.played("list_directory")
    shutil.copy(failed.recording.path, recorder.folder / "0.jsonl")
    failed.step({"command": "submit"})
    assert pairs(recorder.export("dpo")) == [(1, "search_and_replace", "list_directory")]
    assert recorder.summary.episodes_left_out == {"a second copy of an episode": 1}


def test_a_refused_action_is_never_chosen(recorder):
    recorder.solved({"command": "read_file", "filepath": "missing.py"})
    recorder.played("submit")
    with pytest.raises(CuratorError, match="2 recordings: no better or worse"):
        recorder.export("dpo")


def test_errors_and_episodes_without_consent_are_never_the_rejected_side(recorder):
    recorder.solved()
    recorder.played("list_directory").fail("The provider is down.")
    recorder.played("submit", labels=Labels(study=StudyTag(name="s", content_hash="0")))
    with pytest.raises(CuratorError, match="no consent") as caught:
        recorder.export("dpo")
    assert "ended in an error" in str(caught.value)
