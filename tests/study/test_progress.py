import gzip
import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from curator_tui.base.errors import CuratorError, InputError
from curator_tui.core.marks import Marks, marks_path, write_marks
from curator_tui.core.recording import Budgets
from curator_tui.core.recording_files import find_recordings, read_recording, read_recordings
from curator_tui.report.episodes import read_files
from curator_tui.report.summary import build_report
from curator_tui.study.definition import load_study
from curator_tui.study.progress import read_participant
from curator_tui.tui.editor.drafts import Drafts
from curator_tui.workshop.room import Room
from curator_tui.workshop.settings import WorkshopSettings
from tests.provider import SUBMIT, Provider, refuses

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


def test_a_model_plays_a_study_and_is_compared_with_its_people(cli, finish, study_file, tmp_path):
    text = study_file.read_text("utf-8").replace("steps = 15", "steps = 2")
    study_file.write_text(text, "utf-8")
    finish()
    with Provider(refuses(400, "Not now"), SUBMIT, '{"command": "list_directory"}') as provider:
        run = ("run", "--study", study_file, "--agent", "openai:tiny", "--base-url", provider.url)
        cli(*run, expect=1)
        done = cli(*run, "--resume", "--workers", 2, "--json")
    outcomes = sorted(json.loads(line)["outcome"] for line in done.stdout.splitlines())
    assert (outcomes, len(provider.requests)) == (["out_of_steps"] * 3 + ["submitted"], 8)
    assert provider.requests[0]["messages"][1]["content"].endswith("Steps left: 2")

    cli("report", "people", "trajectories", "--verify", "--workers", 1, "-o", "r.json")
    report = json.loads((tmp_path / "r.json").read_text())
    [compared] = report["comparisons"]
    assert (compared["kind"], compared["instances"], compared["same_study"]) == ("model", 2, True)
    assert [one["reason"] for one in report["exclusions"]] == ["error", "practice"]
    assert "with 2 steps and 15 minutes" in report["methods"]


def test_a_reply_that_comes_after_the_time_is_up_is_not_played(cli, study_file):
    text = study_file.read_text("utf-8").replace("minutes = 15", "minutes = 0.000001")
    study_file.write_text(text, "utf-8")
    with Provider(SUBMIT) as provider:
        agent = ("--agent", "openai:tiny", "--base-url", provider.url)
        lines = cli("run", "--study", study_file, *agent, "--json").stdout.splitlines()
    endings = [(one["outcome"], one["steps"]) for one in map(json.loads, lines)]
    assert endings == [("out_of_time", 0)] * 4


def test_pairs_are_made_from_a_participants_file(cli, finish, study_file, tmp_path):
    sent = finish(training=True)
    cli("run", "--study", study_file, "--agent", "oracle")
    cli("export", sent, "trajectories", "--format", "dpo", "-o", "rows.jsonl")
    rows = map(json.loads, (tmp_path / "rows.jsonl").read_text().splitlines())
    assert sorted(row["task_id"] for row in rows) == ["task_1_bias", "task_2_format"]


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
    for folder in ("people/ada", "people/ada/recordings"):  # As a kill during a write leaves them.
        (tmp_path / folder / ".0123456789abcdef.part").write_text('{"pseudonym": "ada"')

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


def test_withdraw_deletes_the_review_marks_on_every_copy(cli, finish, tmp_path):
    (tmp_path / "inbox").mkdir()
    ada, bo = (shutil.copy(finish(name), tmp_path / "inbox") for name in ("ada", "bo"))
    cli("study", "unpack", ada)
    for recording in read_recordings([tmp_path], print):
        write_marks(recording, Marks(notes={1: f"{recording.start.player.name} hurried"}))
    marks = {file: "ada hurried" in file.read_text() for file in tmp_path.rglob("*.marks.json")}
    places = {file.parent.name for file, is_hers in marks.items() if is_hers}
    assert places == {"inbox", "unpacked", "ada", "recordings"}

    listed = cli("study", "withdraw", "ada", "--yes").stderr
    assert all((file.name in listed) == is_hers != file.exists() for file, is_hers in marks.items())
    cli("study", "withdraw", bo, "--yes")
    assert not marks_path(Path(bo)).exists()


def test_withdraw_does_not_guess_between_namesakes(cli, join, tmp_path):
    one, other = join("ada", "one"), join("ada", "other")
    assert one.person.id in cli("study", "withdraw", "ada", "--yes", expect=2).stderr
    assert "another window" in cli("study", "withdraw", one.person.id, "--yes", expect=1).stderr
    one.close()
    cli("study", "withdraw", one.person.id, "people", "--yes")
    assert list((tmp_path / "people").iterdir()) == [other.folder]


def test_withdraw_deletes_unsaved_text_but_not_when_it_is_refused(cli, join):
    progress = join()
    session = progress.play_next()
    (drafts := Drafts(session.recording.start)).write({"pipeline.py": "# unsaved"})
    session.close()
    cli("study", "withdraw", "ada", "--yes", expect=1)
    assert drafts.path.exists()
    progress.close()
    cli("study", "withdraw", "ada", "--yes")
    assert not drafts.path.exists()


@pytest.mark.parametrize("who", [("ada", "people"), ("people/visitors/001/study",)])
def test_withdraw_leaves_nothing_in_a_running_workshop(cli, finish, study_file, tmp_path, who):
    settings = WorkshopSettings(out=tmp_path / "people", study=load_study(study_file))
    with closing(Room(settings)) as room:
        token, _ = room.admit("ada"), room.admit("bo")
        finish("ada", "visitors/001/study"), finish("bo", "visitors/002/study")
        (drafts := room.seat(1).folder / "state/drafts").mkdir(parents=True)
        (drafts / "one.json").write_text("# unsaved")
        others = set(room.seat(2).folder.rglob("*"))
        assert "visitor.json" in cli("study", "withdraw", *who, "--yes").stderr
        assert set(room.folder.glob("visitors/**/*")) == {room.seat(2).folder, *others}
        assert [visitor.name for visitor in room.visitors] == ["bo"]
        assert room.visitor_with(token) is None


def test_a_participants_folder_is_reported_without_duplicates(finish, tmp_path):
    def reasons():
        report = build_report(read_files(find_recordings([tmp_path])))
        assert (report.overall[0].episodes, report.title) == (2, "Trial")
        return sorted(one.reason for one in report.exclusions)

    sent = finish()
    assert reasons() == ["practice"]
    shutil.copy(sent, tmp_path)
    assert reasons() == ["duplicate"] * 3 + ["practice"]


def test_version_1_files_still_open():
    report = build_report(read_files([FIXTURES / "participant-format-1.jsonl"]))
    assert [(row.player, row.task_id, row.solved) for row in report.players] == [
        ("fixture", "tutorial", 0)
    ]
    assert (report.title, report.answers[2].answer) == ("Format 1", "Never")
    assert read_participant(FIXTURES).begun == ("tutorial",)


def test_a_report_names_what_was_edited_in_the_study_file(finish, study_file, tmp_path):
    finish("ada")
    text = study_file.read_text("utf-8").replace("minutes = 15", "minutes = 20")
    study_file.write_text(text.replace("You are invited", "We invite you"), "utf-8")

    def report():
        return build_report(read_files(find_recordings([tmp_path])), load_study(study_file))

    with pytest.raises(InputError, match=r"3 episodes .* differs in consent, budgets\.minutes"):
        report()
    finish("bo")
    assert "differs in consent, budgets.minutes" in report().cautions[0]
