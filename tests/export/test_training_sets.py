"""Reasoning, data set folders, splits and reviews."""

import json
from collections import Counter

import pytest

from curator_tui.base.errors import CuratorError, InputError
from curator_tui.core.marks import Marks, marks_path, read_marks, write_marks
from curator_tui.core.moves import as_move
from curator_tui.core.recording_files import read_recording
from curator_tui.core.schema import Call, Reply
from curator_tui.export.exporter import export
from curator_tui.export.options import ExportOptions


def thoughtful(recorder, command="list_directory"):
    session = recorder.start(player=recorder.MODEL)
    reply = Reply(calls=[Call(name=command)], reasoning=f"Why {command}.")
    session.play(as_move({"command": command}), reply, 0)
    return session


@pytest.mark.parametrize("name", ["messages", "steps", "tools", "sharegpt", "dpo"])
def test_reasoning_is_kept_only_when_asked_for(recorder, name):
    recorder.solve(thoughtful(recorder))
    thoughtful(recorder, "submit")
    assert "Why" not in json.dumps(recorder.export(name))
    assert any("--reasoning keeps it" in line for line in recorder.summary.kept())
    row = recorder.export(name, reasoning=True)[0]
    if name == "sharegpt":
        assert row["conversations"][1]["value"].startswith("<think>\nWhy list_directory.\n</think>")
    else:
        said = (row.get("completion") or row.get("chosen") or row["messages"][2:])[0]
        assert said["reasoning_content"] == said["thinking"] == "Why list_directory."
        assert "Why" not in said["content"]


def test_rows_name_their_faults_and_a_row_that_has_some_comes_first(recorder):
    old = recorder.solved("list_directory").recording.path
    old.write_text(
        old.read_text().replace('"format": 2', '"format": 1').rpartition(', "faults"')[0] + "}\n"
    )
    old.rename(old.with_name("0.jsonl"))
    faults = list(recorder.solved().instance.faults)
    assert faults
    assert [(row["difficulty"], row["faults"]) for row in recorder.export()] == [
        ("easy", faults),
        ("easy", []),
    ]


def test_removing_duplicates_leaves_each_command_its_share(recorder):
    for seed in [*range(10), 0]:
        recorder.by_oracle(seed)
    rows = recorder.export("steps", validation=0.5)
    rows += (held_out := recorder.rows(recorder.output.with_name("out.validation.jsonl")))
    commands = Counter(json.loads(row["completion"][0]["content"])["command"] for row in held_out)
    assert commands["submit"] == commands["execute_pipeline"] == 5
    assert len({row["episode_id"] for row in rows}) == 10
    edits = commands["search_and_replace"]
    assert recorder.summary.overlap == (edits, edits)
    assert any("--dataset" in warning for warning in recorder.summary.warnings())


def test_named_tasks_are_held_out_and_faults_are_capped(recorder):
    for seed in range(3):
        recorder.solved(seed=seed, task_id="tutorial")
        recorder.solved("execute_pipeline", seed=seed)
    rows = recorder.export(hold_out=("tut*",), max_per_fault=2)
    assert max(Counter(fault for row in rows for fault in row["faults"]).values()) == 2
    assert {row["task_id"] for row in rows} == {"task_1_bias"}
    assert recorder.summary.overlap[0] == 0 < recorder.summary.overlap[1]
    with pytest.raises(CuratorError, match="names no task"):
        recorder.export(hold_out=("other",))


def test_a_test_task_stays_out_of_training(recorder):
    recorder.solved()
    path = recorder.solved(task_id="tutorial").recording.path
    path.write_text(path.read_text().replace('"step_budget"', '"split": "test", "step_budget"'))
    assert [row["task_id"] for row in recorder.export()] == ["task_1_bias"]
    assert len(recorder.export(include_test=True)) == 2
    assert len(recorder.export(hold_out=("tutorial",))) == 1


def test_a_dataset_folder_lists_exactly_its_splits(recorder, tmp_path):
    files = [recorder.solved("execute_pipeline", seed=seed).recording.path for seed in range(2)]
    folder = tmp_path / "set"
    for share, splits in ((0.5, ["train", "validation"]), (0, ["train"])):
        export(files, folder, ExportOptions(validation=share, as_dataset=True), pytest.fail)
        assert sorted(path.stem for path in (folder / "data").iterdir()) == splits
        card = (folder / "README.md").read_text()
        assert card.count("- split:") == len(splits)
        assert str(tmp_path) not in card
    (folder / "README.md").write_text("Mine.")
    with pytest.raises(InputError, match="would be replaced"):
        export(files, folder, ExportOptions(as_dataset=True), pytest.fail)


def test_marks_are_honoured_and_the_recording_never_changes(recorder):
    kept, rejected, plain = (recorder.solved("list_directory", seed=n).recording for n in range(3))
    before = kept.path.read_bytes()
    marks = Marks(verdict="accepted", tags=("good",), notes={2: "The cause."}, context_only=(1,))
    write_marks(kept, marks)
    write_marks(rejected, Marks(verdict="rejected"))
    assert (kept.path.read_bytes(), read_marks(read_recording(kept.path))) == (before, marks)

    assert [row["seed"] for row in recorder.export()] == [plain.start.seed]
    for options in ({"accepted_only": True}, {"tags": ("good",)}):
        rows = recorder.export("steps", notes=True, **options)
        assert ({row["seed"] for row in rows}, rows[0]["step"]) == ({0}, 2)
        assert json.loads(rows[0]["completion"][0]["content"])["reasoning"] == "The cause."

    write_marks(kept, Marks())
    assert not marks_path(kept.path).exists()


@pytest.mark.parametrize("text", ["", '{"format": 9}', '{"episodes": {"a": {"verdict": "no"}}}'])
def test_damaged_marks_keep_their_episode_out_and_are_not_replaced(recorder, text):
    recorder.solved(seed=1)
    recording = recorder.solved().recording
    marks_path(recording.path).write_text(text)
    assert [row["seed"] for row in recorder.export()] == [1]
    assert ".marks.json" in recorder.warnings[0]
    with pytest.raises(InputError):
        write_marks(recording, Marks(verdict="accepted"))
    assert marks_path(recording.path).read_text() == text
