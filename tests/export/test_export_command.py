import os

import pytest


def test_it_reports_writes_a_card_and_skips_a_damaged_file(recorder, cli, tmp_path):
    recorder.solved(*["list_directory"] * 15)
    recorder.played("submit")
    (recorder.folder / "damaged.jsonl").write_text("{oops\n")
    for _ in range(2):  # The second time, the export lies among its own inputs.
        done = cli("export", ".", "-o", "data/train.jsonl")
        assert "Kept 1 of 3 recordings." in done.stdout
    assert "Left out 1 recording: not solved" in done.stdout
    assert "1 episode ran past an agent's step budget." in done.stdout
    assert "damaged.jsonl:1: not valid JSON" in done.stderr
    [row] = recorder.rows(tmp_path / "data/train.jsonl")
    length = sum(len(message["content"]) for message in row["messages"])
    assert f"median {length:,}" in done.stdout
    card = (tmp_path / "data/train.card.md").read_text()
    assert "`task_1_bias` 1" in card
    assert str(tmp_path) not in card


@pytest.mark.parametrize("name", ["messages", "atif"])
def test_with_nothing_left_it_says_why_and_writes_nothing(recorder, cli, tmp_path, name):
    recorder.played("list_directory")
    done = cli("export", "trajectories", "--format", name, "-o", "data/out", expect=1)
    assert "Left out 1 recording: unfinished." in done.stderr
    assert not (tmp_path / "data").exists()


def test_nothing_is_written_beside_a_device(recorder, cli, tmp_path):
    recorder.solved()
    (tmp_path / "sink").symlink_to(os.devnull)
    assert "card" not in cli("export", "trajectories", "-o", "sink").stdout
    refused = cli("export", "trajectories", "-o", "sink", "--validation", 0.5, expect=2)
    assert "no validation file" in refused.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["sink", "trajectories"]


def test_it_never_replaces_a_recording(recorder, cli):
    path = recorder.solved().recording.path
    before = path.read_bytes()
    assert "is a recording" in cli("export", path, "-o", path, expect=2).stderr
    assert "cannot be written" in cli("export", path, "-o", path / "x", expect=1).stderr
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        (["missing", "-o", "x"], "no such file"),
        ([".", "-o", "."], "is a folder"),
        ([".", "-o", "x", "--min-score", "nan"], "from 0 to 1"),
        ([".", "-o", "x", "--validation", "10"], "such as 0.1"),
    ],
)
def test_bad_usage_is_named(cli, arguments, why):
    assert why in cli("export", *arguments, expect=2).stderr
