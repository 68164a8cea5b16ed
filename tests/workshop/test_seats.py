"""Seats in a study: links, consent, removal, the list for payment, and the clock."""

import json
import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from curator_tui.base.errors import InputError
from curator_tui.core.catalog import Catalog
from curator_tui.core.marks import Marks, read_marks
from curator_tui.core.recording import Labels, Player
from curator_tui.core.recording_files import read_recordings
from curator_tui.core.session import Session
from curator_tui.sandbox import shared_sandbox
from curator_tui.study.definition import assignment, load_study
from curator_tui.study.progress import Progress
from curator_tui.tui.web_driver import ConnectedTime
from curator_tui.workshop.board import VisitorResults
from curator_tui.workshop.room import RemovedError, Room
from curator_tui.workshop.settings import LINGER_SECONDS, WorkshopSettings

FIXTURES = Path(__file__).parents[1] / "fixtures"
STUDY_FILE = FIXTURES / "studies/format-2.toml"
STUDY = load_study(STUDY_FILE)


def opened(folder, **settings):
    return closing(Room(WorkshopSettings(out=folder, study=STUDY, **settings)))


def test_a_stored_folder_of_a_study_by_link_opens(cli, tmp_path):
    shutil.copytree(FIXTURES / "workshop_by_link", folder := tmp_path / "old")
    row = {"seat": 1, "id": "sample-id", "tasks_done": 1, "solved": 0, "status": "finished"}
    [listed] = json.loads(cli("study", "participants", folder, "--json").stdout)
    assert row.items() <= listed.items()
    with opened(folder, id_param="pid") as room:
        assert room.visitor_with(room.admit_by_link("sample-id")).seat == 1
    with pytest.raises(InputError, match="start it with --id-param"):
        opened(folder)
    assert listed["pseudonym"] in cli("report", folder).stdout
    [recording] = read_recordings([folder], print)
    assert read_marks(recording) == Marks(
        verdict="rejected", tags=("rushed",), notes={1: "No look at the data."}, context_only=(1,)
    )
    cli("study", "withdraw", "sample-id", "--yes")
    assert {file.name for file in folder.rglob("*") if file.is_file()} == {".lock", "workshop.json"}
    assert "not the folder of a workshop" in cli("study", "participants", ".", expect=2).stderr


async def test_a_link_needs_the_code_and_one_real_id(open_workshop, guest):
    host = open_workshop("--study", STUDY_FILE, "--id-param", "pid", "--seats", 2)
    one, link = await guest(host), f"/join/{host.code}"
    unfilled = ("{{%25PID%25}}", "${e://Field/id}", "[ID]", "THEIR_ID", "=1+1", "a" * 129, "a%00")
    for query in ("", "pid=", "other=a", "pid=a&pid=b", *(f"pid={text}" for text in unfilled)):
        assert (await one.get(f"{link}?{query}"))[0] == 400, query
    assert (await one.get("/join/WRONG?pid=a"))[0] == 403
    assert (await one.join(host.code, "owl"))[0] == 403
    assert not (host.out / "visitors").exists()

    for query in ("pid=a1", "PID=%20a1", "pid={{%25PID%25}}&pid=a1", "pid=b2"):
        assert "textual-terminal" in (await (await guest(host)).get(f"{link}?{query}"))[1]
    assert "the study is full" in (await one.get(f"{link}?pid=c3"))[1]
    assert (await one.get(f"{link}?pid=a1"))[0] == 200


async def test_a_completion_link_carries_the_id(open_workshop, guest, tmp_path):
    shutil.copytree(FIXTURES / "workshop_by_link", tmp_path / "room")
    address = "https://panel.example/done?who={id}&cc=1"
    host = open_workshop("--study", STUDY_FILE, "--id-param", "pid", "--completion", address)
    one = await guest(host)
    _, page = await one.get(f"/join/{host.code}?pid=sample-id")
    assert 'href="https://panel.example/done?who=sample-id&amp;cc=1"' in page
    assert "panel.example" not in (await one.get(f"/join/{host.code}?pid=newcomer"))[1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"id_param": "pid"}, "--id-param: is for a study"),
        ({"completion": "C1"}, "--completion: is for a study"),
        ({"study": STUDY, "id_param": "?pid="}, "just the parameter's name"),
        ({"study": STUDY, "completion": " "}, "visible text"),
        ({"study": STUDY, "completion": "x-{id}"}, "needs --id-param"),
    ],
)
def test_options_that_could_not_work_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        WorkshopSettings(**settings)


def test_a_seat_without_consent_is_forgotten_and_its_order_goes_to_the_next(tmp_path):
    with opened(tmp_path, id_param="pid") as room:
        for link_id in ("gone", "reading", "agreed", "new"):
            room.admit_by_link(link_id)
        room.seat(3).study.mkdir()
        for number in (1, 2, 3):
            long_ago = room.seat(number).visitor_file.stat().st_mtime - LINGER_SECONDS - 1
            os.utime(room.seat(number).visitor_file, (long_ago, long_ago))
        room.tidy(busy={2})
        assert [visitor.seat for visitor in room.visitors] == [2, 3, 4]
        assert not room.seat(1).id_file.exists() and not room.seat(1).folder.exists()
        assert room.visitor_with(room.admit_by_link("next")).seat == 1


def test_someone_who_has_not_consented_can_be_withdrawn(cli, tmp_path):
    with opened(tmp_path / "room") as room:
        room.admit("علی\u200cرضا")
        cli("study", "withdraw", "علیرضا", "--yes")
        assert room.visitors == [] and not room.seat(1).folder.exists()


def test_a_visitor_is_withdrawn_with_the_recordings_that_were_copied_elsewhere(cli, tmp_path):
    with closing(Room(WorkshopSettings(out=tmp_path / "room"))) as room:
        owl, lark = (room.visitor_with(room.admit(name)) for name in ("owl", "lark"))
    for visitor, name in ((owl, "an earlier name"), (lark, "lark")):
        Session.start(
            Catalog().find("tutorial"),
            0,
            sandbox=shared_sandbox(),
            record_to=tmp_path / "favourites",
            player=Player(name=name, actor="human"),
            labels=Labels(visitor=visitor.id),
        ).close()
    cli("study", "withdraw", "owl", "--yes")
    assert [one.start.player.name for one in read_recordings([tmp_path], print)] == ["lark"]
    assert not room.seat(1).folder.exists() and room.seat(2).is_taken


def test_a_removed_id_gets_no_second_seat(tmp_path):
    with opened(tmp_path, id_param="pid") as room:
        room.set_removed(room.visitor_with(room.admit_by_link("a")), True)
    with opened(tmp_path, id_param="pid") as room, pytest.raises(RemovedError):
        room.admit_by_link("a")


def test_finishing_needs_every_task_and_the_last_answer_but_no_recording_that_was_lost(tmp_path):
    with opened(tmp_path) as room:
        visitor, seat = room.visitor_with(room.admit("owl")), room.seat(1)
    statuses = []

    def note():
        statuses.append(VisitorResults.of(seat, visitor).status)

    with closing(Progress(STUDY, seat.study, Catalog())) as progress:
        note()
        progress.enrol("owl", training_consent=False)
        with closing(progress.play_next()) as session:
            note()
        session.recording.path.unlink()
        note()
        progress.answer("ai_during_study", "")
        note()
        assert progress.finished
    assert statuses == ["no consent yet", "under way", "under way", "finished"]


def test_time_is_counted_only_between_signs_of_the_browser():
    seconds = ConnectedTime()
    for moment in (100, 100.5, 101, 133, 133.5):
        seconds.heard(moment)
    seconds.interrupt()
    seconds.heard(134)
    assert seconds() == 1.5


def test_a_study_of_a_family_gives_each_participant_another_pipeline(cli, tmp_path):
    cli("study", "init", "web_corpus_small", "--participants", 6)
    study, task = load_study(tmp_path / "study.toml"), Catalog().find("web_corpus_small")
    seeds = [dict(assignment(study, seat))["web_corpus_small"] for seat in range(1, 7)]
    assert len({tuple(task.instance(seed).code.items()) for seed in seeds}) == 6
