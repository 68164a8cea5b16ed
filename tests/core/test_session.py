import time

import pytest

from curator_tui.base.errors import CuratorError
from curator_tui.core.recording import Budgets


@pytest.fixture
def advance(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("curator_tui.core.session.time", type(time)("time"))
    monkeypatch.setattr("curator_tui.core.session.time.monotonic", lambda: now[0], raising=False)
    return lambda seconds: now.__setitem__(0, now[0] + seconds)


def test_the_clock_stops_during_a_pause(advance, start):
    session = start()
    advance(5)
    session.set_paused(True)
    advance(100)
    session.set_paused(False)
    advance(2)
    assert session.step({"command": "list_directory"}).seconds == 7
    assert [event.type for event in session.recording.events] == ["pause", "pause", "step"]


def test_the_code_is_graded_as_it_stands_when_time_runs_out(advance, start):
    session = start(budgets=Budgets(seconds=60))
    session.save("filter_logic.py", session.instance.solution().stages[-1]["filter_logic.py"])
    advance(59)
    assert not session.end_if_out_of_time()
    advance(1)
    assert session.end_if_out_of_time()
    assert (session.recording.end.outcome, session.recording.end.score) == ("out_of_time", 1)


def test_hints_come_one_at_a_time_where_they_are_allowed(start):
    session = start()
    assert [session.take_hint() for _ in range(4)] == [*session.instance.hints, None]
    assert len(session.recording.hints) == 3
    assert start(budgets=Budgets(hints=False)).take_hint() is None


def test_the_fix_is_locked_until_the_end(start):
    session = start()
    with pytest.raises(CuratorError):
        session.reference_code()
    session.give_up()
    assert session.reference_code() != session.instance.code
