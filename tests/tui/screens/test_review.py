import errno
import shutil
from pathlib import Path

import pytest

from curator_tui.core import marks
from curator_tui.core.marks import Marks, marks_path, read_marks
from curator_tui.core.recording_files import read_recording
from curator_tui.tui.app import EpisodeApp
from curator_tui.tui.episode.play import PlayScreen
from curator_tui.tui.playground import Review
from curator_tui.tui.review import ReviewScreen
from curator_tui.tui.review_queue import ReviewQueue
from tests.tui.screens.driving import SMALL, record_agent, running

FIXTURES = Path(__file__).parents[2] / "fixtures" / "recordings"


@pytest.fixture
def recordings(tmp_path):
    plays = [("oracle", "tutorial"), ("noop", "tutorial"), ("oracle", "task_1_bias")]
    return [record_agent(tmp_path / "runs", *play) for play in plays]


def reviewing(tmp_path):
    app = EpisodeApp(out=tmp_path / "out")
    app.stage = Review(ReviewQueue([tmp_path / "runs"], pytest.fail))
    return running(app, SMALL)


async def test_a_burst_of_keys_marks_each_episode_and_the_export_follows(tmp_path, recordings, cli):
    before = [recording.path.read_bytes() for recording in recordings]
    async with reviewing(tmp_path) as person:
        await person.reaches(ReviewScreen)
        await person.sees("1 of 3")
        person.send("home", "right", "c", "right", "m", *"[/x] why", "enter")
        person.send("g", *"#good, short good", "enter", "a", "x", "a", "u")
        await person.sees("1 accepted, 1 rejected, 1 left")
        assert "task_1_bias" in person.view() and "filter_logic.py" in person.view()
        await person.press("p", "p", "p")
        assert "first episode" in person.messages()
        assert "[/x] why" in person.screen.panes.output_log.text and "#good #short" in person.view()
    assert list(map(read_marks, recordings)) == [
        Marks(verdict="accepted", tags=("good", "short"), notes={2: "[/x] why"}, context_only=(1,)),
        Marks(verdict="rejected"),
        Marks(),
    ]
    assert [recording.path.read_bytes() for recording in recordings] == before
    cli("export", "runs", "--accepted", "--notes", "--format", "steps", "-o", "rows.jsonl")
    rows = (tmp_path / "rows.jsonl").read_text().splitlines()
    assert len(rows) == len(recordings[0].steps) - 1 and "[/x] why" in rows[0]

    async with reviewing(tmp_path) as person:
        await person.sees("3 of 3")
        person.send("/", *"solved", "down", "up", "enter")
        await person.sees("1 of 2  with “solved”")
        person.send(
            "g", "backspace", "enter", "home", "right", "c", "right", "m", "backspace", "enter"
        )
        await person.settle()
    assert read_marks(recordings[0]) == Marks(verdict="accepted")


async def test_a_mark_that_cannot_be_stored_stays_put_and_a_lost_file_is_passed_over(
    tmp_path, recordings, monkeypatch
):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    async with reviewing(tmp_path) as person:
        await person.reaches(ReviewScreen)
        with monkeypatch.context() as patch:
            patch.setattr(marks, "atomic_write", full)
            await person.press("a")
        assert "No space left" in person.messages() and "1 of 3  unreviewed" in person.view()
        recordings[2].path.unlink()
        await person.press("n", "n")
        assert recordings[2].path.name in person.messages() and "2 of 3" in person.view()
        await person.press("home", "t")
        await person.reaches(PlayScreen)
        await person.command("Leave")
        await person.sees("2 of 3")


def test_damaged_files_are_named_and_a_participants_episodes_are_marked_apart(tmp_path, recordings):
    folder, problems = tmp_path / "runs", []
    header = b'{"type": "participant", "format": 1}\n'
    (folder / "sent.jsonl").write_bytes(
        header + b"".join(r.path.read_bytes() for r in recordings[:2])
    )
    recordings[0].path.write_text("{")
    recordings[1].path.unlink()
    marks_path(recordings[2].path).write_text("[")
    queue = ReviewQueue([folder], problems.append)
    assert len(problems) == 2 and [item.entry.player for item in queue.items] == ["oracle", "noop"]
    queue.mark(queue.items[1], lambda _: {"verdict": "rejected"})
    assert [read_marks(queue.recording_of(item)).verdict for item in queue.items] == [
        None,
        "rejected",
    ]


def test_a_review_begins_after_an_episode_that_is_damaged_in_the_middle(tmp_path, recordings):
    first, *rest = recordings[0].path.read_text().splitlines(keepends=True)
    recordings[0].path.write_text("".join([first, "{broken\n", *rest]))
    problems = []
    queue = ReviewQueue([tmp_path / "runs"], problems.append, "oracle")
    assert [(problem.source, problem.line) for problem in problems] == [(recordings[0].path, 2)]
    assert [item.entry.task_id for item in queue.chosen] == ["task_1_bias"]


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_stored_marks_open_whole_however_an_editor_saved_them(tmp_path, encoding, newline):
    recording = read_recording(Path(shutil.copy(FIXTURES / "format-1.jsonl", tmp_path)))
    stored = (FIXTURES / "marks-format-1.json").read_text("utf-8")
    marks_path(recording.path).write_text(stored, encoding, newline=newline)
    notes = {2: "The café row is missing, so I read the filter."}
    assert read_marks(recording) == Marks(
        verdict="accepted", tags=("short", "good"), notes=notes, context_only=(1,)
    )
