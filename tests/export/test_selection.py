import shutil

import pytest

from curator_tui.base.errors import CuratorError
from curator_tui.core.recording import Labels, StudyTag
from curator_tui.core.recording_files import Writer
from curator_tui.export.options import SplitBy


def seeds(rows):
    return sorted(row["seed"] for row in rows)


def study(consent):
    return Labels(study=StudyTag(name="s", content_hash="0", training_consent=consent))


def copy_as(recorder, session, **changes):
    recording = session.recording
    recording.start = recording.start.model_copy(update={"episode_id": str(changes), **changes})
    Writer.create(recorder.folder, recording).close()


def test_each_filter_says_what_it_left_out(recorder):
    recorder.by_oracle(seed=0)
    recorder.solved(seed=1, labels=study(True))
    hinted = recorder.played(seed=2)
    hinted.take_hint()
    recorder.solve(hinted)
    recorder.solved("nonsense", seed=3)
    recorder.played("submit", seed=4)
    recorder.solved(seed=5, labels=study(False))
    recorder.solved(seed=6, labels=Labels(debug=True))
    recorder.played("list_directory", seed=7)
    recorder.played("list_directory", seed=8).fail("The provider is down.")
    assert seeds(recorder.export()) == [0, 1, 2, 3]
    assert recorder.summary.episodes_left_out == {
        "not solved (--min-score)": 1,
        "no consent to training": 1,
        "an author's debug run": 1,
        "unfinished": 1,
        "ended in an error": 1,
    }
    assert seeds(recorder.export(min_score=0)) == [0, 1, 2, 3, 4]
    assert seeds(recorder.export(actors=("script",), tasks=("task_1*",))) == [0]
    assert seeds(recorder.export(allow_hints=False, allow_mistakes=False)) == [0, 1]
    with pytest.raises(CuratorError, match="another task"):
        recorder.export(tasks=("task_1",))


def test_identical_messages_are_written_once(recorder):
    shutil.copy(recorder.solved().recording.path, recorder.folder / "copy.jsonl")
    recorder.solved()
    assert len(recorder.export()) == 1
    assert len(recorder.export(keep_duplicates=True)) == 2


def test_an_id_that_a_client_used_twice_is_no_copy(recorder):
    for seed in (0, 1):
        recorder.solved(seed=seed, episode_id="mine")
        recorder.played("submit", seed=seed, episode_id="mine")
    for name in ("messages", "dpo"):
        assert seeds(recorder.export(name, keep_duplicates=True)) == [0, 1]
    assert recorder.summary.tasks.total() == 4


def test_control_tokens_are_counted_and_can_be_left_out(recorder):
    recorder.solved({"command": "read_file", "filepath": "pipeline.py", "contains": "<|eot_id|>"})
    recorder.solved({"command": "read_file", "filepath": "pipeline.py", "contains": "<|foo|>"})
    assert len(recorder.export("tools")) == 2
    assert "<|eot_id|> are in 1 row." in next(recorder.summary.warnings())
    assert len(recorder.export("tools", allow_control_tokens=False)) == 1


@pytest.mark.parametrize(("share", "held_out"), [(0.01, 1), (0.5, 2), (0.99, 3)])
def test_no_seed_is_on_both_sides_of_a_split(recorder, share, held_out):
    for seed in range(4):
        recorder.by_oracle(seed)
    train = recorder.export("steps", validation=share)
    validation = recorder.rows(recorder.output.with_name("out.validation.jsonl"))
    assert len(set(seeds(validation))) == held_out
    assert set(seeds(train)) == set(range(4)) - set(seeds(validation))
    recorder.export()
    assert "from an earlier export" in recorder.warnings[0]


def test_one_instance_under_two_seeds_is_not_split(recorder):
    session = recorder.solved()
    copy_as(recorder, session, seed=1)
    with pytest.raises(CuratorError, match="one seed"):
        recorder.export(validation=0.5, keep_duplicates=True)
    assert not recorder.output.exists()
    copy_as(recorder, session, task_id="other")
    train = recorder.export(validation=0.5, keep_duplicates=True, split_by=SplitBy.TASK)
    assert [row["task_id"] for row in train] in (["other"], ["task_1_bias"] * 2)
