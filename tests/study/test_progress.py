import gzip
import json
import shutil
from pathlib import Path

import pytest

from curator_tui.errors import CuratorError, InputError
from curator_tui.report.episodes import read_files
from curator_tui.report.summary import build_report
from curator_tui.study.progress import read_participant
from curator_tui.trajectory.events import Budgets
from curator_tui.trajectory.reader import read_recording, read_recordings

FIXTURES = Path(__file__).parent.parent / "fixtures" / "studies"


def past_practice(progress):
    progress.play_next().give_up()
    return progress.play_next()


def test_coming_back_resumes_the_same_attempt_and_clock(join):
    first = join()
    session = past_practice(first)
    session.step({"command": "list_directory"})
    session.close()
    first.close()
    path = session.recording.path
    with path.open("a") as file:
        file.write('{"type": "tick", "seconds": 500}\n{"type": "st')
    again = join(seat=2).play_next()
    assert again.recording.path == path
    assert (len(again.recording.steps), again.seconds_left <= 400) == (1, True)
    again.close()


def test_losing_a_recording_gives_no_second_attempt(join):
    progress = join()
    session = past_practice(progress)
    session.close()
    session.recording.path.unlink()
    assert [item.status for item in progress.items()] == ["done", "lost", "waiting"]


def test_an_error_does_not_use_up_the_attempt(join):
    progress = join()
    past_practice(progress).fail("The sandbox died.")
    assert [item.status for item in progress.items()] == ["done", "waiting", "waiting"]


def test_a_folder_is_open_in_one_place_at_a_time(join):
    join()
    with pytest.raises(CuratorError, match="open in another window"):
        join()


def test_a_study_that_was_edited_midway_is_refused(join, study_file):
    join().close()
    study_file.write_text(study_file.read_text("utf-8").replace("= 15", "= 99"), "utf-8")
    with pytest.raises(InputError, match="before it was edited"):
        join()


def test_an_agent_gets_the_same_instances_objective_and_budgets(cli, finish, study_file, tmp_path):
    text = study_file.read_text("utf-8").replace("bind_people = false", "bind_people = true")
    study_file.write_text(text, "utf-8")
    sent = [finish("ada", seat=1), finish("bo", seat=2)]
    cli("run", "--study", study_file, "--agent", "noop")

    def given(paths):
        starts = (one.start for one in read_recordings(paths, pytest.fail))
        return {
            (one.task_id, one.seed): (one.observation, one.data, one.budgets)
            for one in starts
            if not one.labels.study.practice
        }

    agent = given([tmp_path / "trajectories"])
    assert agent == given(sent)
    assert {one[2] for one in agent.values()} == {Budgets(steps=15, seconds=900, hints=False)}
    assert "4 of 4" in cli("run", "--study", study_file, "--agent", "noop", "--resume").stderr
    cli("run", "--study", study_file, "--agent", "noop", "--seeds", "0", expect=2)

    cli("run", "tutorial", "--agent", "noop")
    cli("report", *sent, "trajectories", "--study", study_file, "-o", "r.json")
    report = json.loads((tmp_path / "r.json").read_text())
    assert (report["comparisons"][0]["instances"], report["cautions"]) == (4, [])
    assert "2 people played, with 15 steps and 15 minutes" in report["methods"]
    assert {one["reason"] for one in report["exclusions"]} == {"practice", "not in this study"}


def test_verify_export_and_unpack_take_a_participants_file(cli, finish, tmp_path):
    willing, unwilling = finish("ada", training=True), finish("bo")
    assert "3 verified" in cli("verify", willing, "--strict").stderr
    options = ("--min-score", "0", "-o", "rows.jsonl")
    assert "no consent to training" in cli("export", unwilling, *options, expect=1).stderr
    cli("export", willing, unwilling, *options)
    assert len((tmp_path / "rows.jsonl").read_text().splitlines()) == 3
    with pytest.raises(InputError, match="study unpack"):
        read_recording(willing)
    cli("study", "unpack", willing)
    assert len([read_recording(path) for path in (tmp_path / "unpacked").iterdir()]) == 3


def test_one_damaged_episode_hides_no_other(finish, tmp_path):
    lines = gzip.decompress(finish().read_bytes()).split(b"\n")
    lines[4] = lines[4][:50]  # The second episode's start.
    (tmp_path / "sent.jsonl").write_bytes(b"\n".join(lines))
    found = read_files([tmp_path / "sent.jsonl"])
    assert (len(found.episodes), len(found.damaged)) == (2, 1)
    assert found.damaged[0][1].startswith("line 5: not valid JSON")


def test_withdraw_asks_and_then_deletes_only_that_participant(cli, finish, tmp_path):
    shutil.copy(finish("ada"), tmp_path / "renamed.jsonl.gz")
    finish("bo")
    (tmp_path / "people/ada/recordings/torn.jsonl").write_text('{"type": "sta')

    def files():
        return {path for path in tmp_path.rglob("*") if path.is_file()}

    before = files()
    for answer in ("", "n\n"):
        assert (
            "Nothing was deleted" in cli("study", "withdraw", "ada", input=answer, expect=1).stderr
        )
    assert files() == before
    cli("study", "withdraw", "ada", input="y\n")
    assert files() == {path for path in before if path.suffix == ".toml" or "bo" in path.parts}
    assert "Those found: bo" in cli("study", "withdraw", "ada", expect=2).stderr


def test_withdraw_does_not_guess_between_namesakes(cli, join, tmp_path):
    one, other = join("ada", "one"), join("ada", "other")
    assert one.person.id in cli("study", "withdraw", "ada", "--yes", expect=2).stderr
    assert "another window" in cli("study", "withdraw", one.person.id, "--yes", expect=1).stderr
    one.close()
    cli("study", "withdraw", one.person.id, "people", "--yes")
    assert list((tmp_path / "people").iterdir()) == [other.folder]


def test_version_1_files_still_open():
    report = build_report(read_files([FIXTURES / "participant-format-1.jsonl"]))
    assert [(row.player, row.task_id, row.solved) for row in report.players] == [
        ("fixture", "tutorial", 0)
    ]
    assert (report.title, report.answers[2].answer) == ("Format 1", "Never")
    assert read_participant(FIXTURES).begun == ("tutorial",)
