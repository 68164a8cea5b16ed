"""The main screens. After a change that is meant, run pytest with --snapshot-update."""

import pytest

from curator_tui.core.session import Clock
from curator_tui.tui.app import EpisodeApp, PickerApp
from curator_tui.tui.episode.play import PlayScreen
from curator_tui.tui.episode.replay import ReplayScreen
from curator_tui.tui.playground import Replay
from tests.tui.screens.driving import SMALL, Person, episode_app, record_agent


@pytest.fixture(autouse=True)
def the_same_everywhere(monkeypatch):
    monkeypatch.setattr(Clock, "seconds", 0.0)
    monkeypatch.setenv("CURATOR_SANDBOX", "portable")


@pytest.fixture
def compare(snap_compare):
    def run(app, size, prepare):
        async def before(pilot):
            await prepare(Person(app, pilot))

        matches = snap_compare(app, terminal_size=size, run_before=before)
        for session in app.sessions:
            session.close()
        return matches

    return run


def test_picker(compare, tmp_path):
    app = PickerApp(out=tmp_path)
    app.catalog.tasks = [app.catalog.find("tutorial")]

    async def prepare(person):
        await person.sees("New here?")
        await person.sees("should only tidy")

    assert compare(app, SMALL, prepare)


def test_play(compare, tmp_path):
    async def prepare(person):
        await person.reaches(PlayScreen)
        await person.press("ctrl+r")
        await person.sees("~10 altered")

    assert compare(episode_app(tmp_path), (120, 36), prepare)


def test_result(compare, tmp_path):
    async def prepare(person):
        await person.reaches(PlayScreen)
        await person.press("ctrl+g", "enter")
        await person.sees("The reference fix")
        assert person.screen.fix.diffs

    assert compare(episode_app(tmp_path, theme="light"), SMALL, prepare)


def test_replay(compare, tmp_path):
    app = EpisodeApp(out=tmp_path)
    app.stage = Replay(record_agent(tmp_path))

    async def prepare(person):
        await person.reaches(ReplayScreen)
        await person.press("right", "right")
        await person.sees("12 rows")

    assert compare(app, SMALL, prepare)
