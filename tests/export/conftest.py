import json

import pytest

from curator_tui.agents.driver import agent_steps
from curator_tui.agents.specs import load_agent
from curator_tui.core.catalog import Catalog
from curator_tui.core.recording import Player
from curator_tui.core.recording_files import find_recordings
from curator_tui.core.replay import take_over
from curator_tui.export.exporter import export
from curator_tui.export.options import ExportOptions


class Recorder:
    """Plays real episodes into one folder, and exports that folder."""

    MODEL = Player(name="openai:tiny", actor="model")

    def __init__(self, start, folder):
        self.start, self.folder, self.output = start, folder / "trajectories", folder / "out.jsonl"
        self.warnings = []

    def played(self, *actions, **options):
        session = self.start(**options)
        for action in actions:
            session.step({"command": action} if isinstance(action, str) else action)
        return session

    def solve(self, session):
        """As the session's own player, so that a person's solve is a person's."""
        for path, text in session.instance.solution().stages[-1].items():
            session.save(path, text)
        session.step({"command": "submit"})
        assert session.recording.end.score == 1
        return session

    def solved(self, *actions, **options):
        return self.solve(self.played(*actions, **options))

    def by_oracle(self, seed):
        spec = load_agent("oracle")
        return list(agent_steps(self.start(seed=seed, player=spec.player), spec))

    def fork(self, session, step):
        return take_over(session.recording, step, Catalog(), record_to=self.folder)

    def export(self, name="messages", **options):
        files, options = find_recordings([self.folder]), ExportOptions(name, **options)
        self.summary = export(files, self.output, options, self.warnings.append)
        return self.rows(self.output) if self.output.is_file() else None

    def rows(self, path):
        return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture
def recorder(start, tmp_path):
    return Recorder(start, tmp_path)
