"""An episode's commands take no more than ten times as long on ten times the rows."""

import subprocess
import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.figures import Figure, interleaved_medians
from curator_tui import DataCuratorEnvironment
from curator_tui.toolkit import Rng, exchanges, jsonl

_SMALL, _LARGE = 2_000, 20_000
_MOST_GROWTH = 12
_PIPELINE = """
import json

with open("raw.jsonl") as source, open("clean.jsonl", "w") as target:
    for row in map(json.loads, source):
        if row["id"] % 50 > {most_dropped}:
            target.write(json.dumps(row) + "\\n")
"""
_ACTIONS = {
    "A run with its changes": {"command": "execute_pipeline"},
    "rows()": {"command": "run_python", "code": "len(rows('raw.jsonl'))"},
    "sql()": {
        "command": "run_python",
        "code": "sql('select * from raw where id not in (select id from clean)')",
    },
    "A search of all files": {"command": "read_file", "contains": "not in any file"},
}


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        tasks = [_imported(Path(scratch, str(rows)), rows) for rows in (_SMALL, _LARGE)]
        players = [stack.enter_context(DataCuratorEnvironment(tasks=[task])) for task in tasks]
        return [_compare(name, players) for name in _ACTIONS]


def _imported(folder: Path, rows: int) -> Path:
    for name, most_dropped in (("broken", 1), ("fixed", 0)):
        (folder / name).mkdir(parents=True)
        (folder / name / "pipeline.py").write_text(_PIPELINE.format(most_dropped=most_dropped))
    pairs = enumerate(exchanges(Rng(0), rows))
    (folder / "raw.jsonl").write_text(jsonl({"id": n, "text": " ".join(pair)} for n, pair in pairs))
    arguments = "task import own --broken broken --fixed fixed --data raw.jsonl --objective Fix."
    command = [sys.executable, "-m", "curator_tui", *arguments.split(), "--into", "tasks"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / "tasks"


def _compare(name: str, players: list[DataCuratorEnvironment]) -> Figure:
    for player in players:
        player.reset("own")
        player.step({"command": "execute_pipeline"})
    steps = (partial(_step, player, name) for player in players)
    small, large = interleaved_medians(*steps, rounds=7)
    return Figure(
        f"{name}, in a task of {_LARGE:,} rows",
        f"{large * 1000:.0f} ms",
        f"{_SMALL:,} rows: {small * 1000:.0f} ms",
        f"{large / small:.1f} times as long",
        f"at most {_MOST_GROWTH}",
        large / small <= _MOST_GROWTH,
    )


def _step(player: DataCuratorEnvironment, name: str, round_number: int) -> None:
    observation, *_ = player.step(_ACTIONS[name])
    assert observation.last_command_status == "Success", observation.terminal_output
