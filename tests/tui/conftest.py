import gc

import pytest

from curator_tui.tui.launch import GC_THRESHOLD


@pytest.fixture(autouse=True)
def collecting_as_the_app_does():
    before = gc.get_threshold()
    gc.set_threshold(GC_THRESHOLD)
    yield
    gc.set_threshold(*before)


@pytest.fixture(autouse=True)
def no_hurry(monkeypatch):
    """A stalled machine plays no step, lets no key overtake another and leaves no row undrawn."""
    monkeypatch.setattr("curator_tui.tui.episode.replay._SECONDS_A_STEP", 1e6)
    monkeypatch.setattr("curator_tui.tui.episode.looks._DWELL_SECONDS", 1e6)
    monkeypatch.setattr("curator_tui.tui.key_order._PATIENCE_SECONDS", 60)
    monkeypatch.setattr("curator_tui.tui.preview.views._FRAME_SECONDS", 60)
