import time
from contextlib import asynccontextmanager
from itertools import chain, repeat

import pytest

from curator_tui.core.catalog import Catalog
from curator_tui.core.recording_files import read_recordings
from curator_tui.core.replay import verify
from curator_tui.study.definition import load_study
from curator_tui.study.template import study_text
from curator_tui.tui.episode.result import ResultScreen
from curator_tui.tui.policy import Policy
from curator_tui.tui.study.app import StudyApp, TimedScreen
from tests.tui.screens.driving import SMALL, running


@pytest.fixture
def visit(tmp_path):
    @asynccontextmanager
    async def open_study(*, practice=True, edits=(), **options):
        catalog, file = Catalog(), tmp_path / "study.toml"
        warm_up = catalog.find("tutorial") if practice else None
        text = study_text("Trial", [catalog.find("task_1_bias")], [0], warm_up, 15, ".")
        for old, new in edits:
            text = text.replace(old, new)
        file.write_text(text, "utf-8")
        app = StudyApp(load_study(file), tmp_path / "own", **options)
        try:
            async with running(app, SMALL) as person:
                yield person
        finally:
            app.leave()

    return open_study


async def choose(person, text, place=1):
    await person.until(lambda: text in person.view() and person.screen.focused is not None)
    await person.press(*["down"] * place, "enter")


async def enrol(person):
    for text in ("I agree", "train AI models", "Question 1", "Question 2", "Question 3"):
        await choose(person, text)


async def submit(person):
    await person.reaches(TimedScreen)
    await person.press("ctrl+g", "enter")
    await person.reaches(ResultScreen)
    assert "locked" in person.screen.fix.when_empty
    assert person.screen.available() == []
    await person.press("enter")


async def test_from_consent_to_the_file_to_send(visit):
    async with visit() as person:
        await choose(person, "I agree")
        await choose(person, "train AI models", 2)
        await person.sees("Choose a name")
        await person.press("backspace", "enter")
        await person.sees("A pseudonym has 1 to 40")
        await person.type("[b]ada\n")
        for number, place in enumerate((1, 2, 5), 1):
            await choose(person, f"Question {number}", place)
        await choose(person, "Start the practice", 0)
        await submit(person)
        await person.sees("Start task 1")
        assert "[b]ada" in person.view()
        assert "painkillers" not in person.view()
        await choose(person, "Start task 1", 0)
        await person.reaches(TimedScreen)
        assert not {"hint", "hand_back"} & {command.id for command in person.screen.available()}
        await submit(person)
        await choose(person, "An honest yes")
        await person.sees("Send this one file")
    progress = person.app.progress
    assert list(progress.person.answers.values()) == ["Under a year", "Now and then", "", "No"]
    tags = [one.start.labels.study for one in read_recordings([progress.file_to_send], pytest.fail)]
    assert [(tag.practice, tag.training_consent) for tag in tags] == [(True, True), (False, True)]


async def test_without_consent_nothing_is_kept(visit, tmp_path):
    async with visit() as person:
        await choose(person, "I agree", 0)
        assert "I agree" in person.view()
        await person.press("down", "down")
        person.send("enter")
        await person.until(lambda: person.app.return_code is not None)
    assert not (tmp_path / "own").exists()


async def test_a_visitor_comes_back_to_the_same_episode(visit):
    options = {"practice": False, "pseudonym": "bo", "seat": 4, "policy": Policy(host_access=False)}
    async with visit(**options) as person:
        await enrol(person)
        await choose(person, "Start task 1", 0)
        await person.reaches(TimedScreen)
        began = person.recording
    async with visit(**options) as person:
        await choose(person, "Go on with task 1", 0)
        await person.reaches(TimedScreen)
        assert person.recording.start == began.start
        assert person.app.sessions[-1].seconds > began.seconds
        await submit(person)
        await choose(person, "An honest yes")
        await person.sees("nothing to send")
    assert (began.start.player.name, person.app.progress.person.seat) == ("bo", 4)


async def test_the_clock_starts_when_the_task_is_shown(visit, monkeypatch):
    late, real, shown = [0], time.monotonic, StudyApp.screen_for

    class Slow:
        monotonic = staticmethod(lambda: real() + late[0])

    def after_a_wait(app, stage):
        late[0] = 300
        return shown(app, stage)

    monkeypatch.setattr("curator_tui.core.session.time", Slow)
    monkeypatch.setattr(StudyApp, "screen_for", after_a_wait)
    async with visit(practice=False, pseudonym="bo") as person:
        await enrol(person)
        await choose(person, "Start task 1", 0)
        await person.reaches(TimedScreen)
        assert person.app.sessions[-1].seconds < 100
        late[0] += 900
        await person.sees("out of time")


async def test_long_consent_scrolls_above_its_choices(visit):
    longer = ("- Taking part", "- A line.\n" * 30 + "- The last line.\n- Taking part")
    async with visit(edits=[longer]) as person:
        await person.sees("More text")
        assert "I do not agree" in person.view()
        await person.press("pagedown", "pagedown", "pagedown")
        await person.sees("whoever invited you")
        assert "I do not agree" in person.view()


@pytest.mark.parametrize(("slip", "score"), [("", 1), ("(", 0)])
async def test_unsaved_text_is_graded_when_time_is_up_if_it_parses(visit, slip, score):
    async with visit(practice=False, pseudonym="bo") as person:
        await enrol(person)
        await choose(person, "Start task 1", 0)
        await person.reaches(TimedScreen)
        screen, session = person.screen, person.screen.session
        await person.until(lambda: screen.editor.current and not screen.turns.waiting)
        for path, text in session.instance.solution().stages[-1].items():
            screen.editor.buffer(path).put(text + slip)
        session.start_clock(chain([0], repeat(900)).__next__)
        await person.sees("out of time")
    assert (session.recording.end.outcome, session.recording.end.score) == ("out_of_time", score)
    assert not any(step.refused for step in session.recording.steps)
    assert verify(session.recording, Catalog()).status == "verified"
