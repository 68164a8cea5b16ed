from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from curator_tui import DataCuratorEnvironment
from curator_tui.core.recording import Player
from curator_tui.core.recording_files import encode, find_recordings, read_recording
from curator_tui.report.episodes import read_files
from curator_tui.report.summary import build_report


@pytest.fixture(scope="session")
def submitted(tmp_path_factory):
    """A real episode of one step, to make others from."""
    folder = tmp_path_factory.mktemp("original")
    with DataCuratorEnvironment(record_to=folder) as environment:
        environment.reset("tutorial")
        environment.step({"command": "submit"})
    return read_recording(next(folder.iterdir()))


class Corpus:
    def __init__(self, original, folder):
        self.original, self.folder, self._numbers = original, folder, count()
        folder.mkdir()

    def add(
        self,
        name="ada",
        score=1.0,
        *,
        actor="human",
        settings=None,
        outcome="submitted",
        seconds=60.0,
        stamp=None,
        events=(),
        **fields,
    ):
        """Each starts after the last, and has a name that sorts before it."""
        number, start = next(self._numbers), self.original.start
        step, end = self.original.events
        own = {
            "episode_id": f"episode-{number}",
            "started_at": (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(number)).isoformat(),
            "player": Player(name=name, actor=actor, settings=settings or {}),
            "task": start.task.model_copy(update=stamp),
        }
        lines = [start.model_copy(update=own | fields), *events]
        lines.append(step.model_copy(update={"seconds": seconds, "actor": actor}))
        if outcome:
            ending = {"outcome": outcome, "score": score, "seconds": seconds}
            lines.append(end.model_copy(update=ending))
        path = self.folder / f"{9999 - number}.jsonl"
        path.write_bytes(encode(lines))
        return path

    def report(self, **options):
        return build_report(read_files(find_recordings([self.folder])), **options)

    def tally(self):
        return {(r.player, r.task_id): (r.solved, r.episodes) for r in self.report().players}

    def reasons(self):
        return sorted(one.reason.value for one in self.report().exclusions)


@pytest.fixture
def corpus(submitted, tmp_path):
    return Corpus(submitted, tmp_path / "runs")
