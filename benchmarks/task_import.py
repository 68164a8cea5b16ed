"""`task import` takes time in proportion to the rows."""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.figures import Figure, interleaved_medians
from curator_tui.curation.importing.importer import import_task
from curator_tui.curation.importing.sources import Request, from_path
from curator_tui.curation.importing.watching import Usage
from curator_tui.toolkit import Rng, exchanges, jsonl

_SMALL, _LARGE = 10_000, 100_000
_MOST_GROWTH = 13
_PIPELINE = """
import json

with open("raw_dataset.jsonl") as source, open("processed_dataset.jsonl", "w") as target:
    for row in map(json.loads, source):
        if len(row["completion"].strip()) > {shortest}:
            target.write(json.dumps(row) + "\\n")
"""


def measure() -> list[Figure]:
    figures = []
    for with_ids in (True, False):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            _write_inputs(folder, with_ids)
            imports = (partial(_import, folder, rows) for rows in (_SMALL, _LARGE))
            smalls, large = interleaved_medians(*imports, rounds=3)
        small = smalls * _SMALL / _LARGE
        figures.append(
            Figure(
                work=f"Import {_LARGE:,} rows {'with' if with_ids else 'without'} ids",
                ours=f"{large:.1f} s",
                peer=f"{_SMALL:,} rows: {small:.2f} s",
                result=f"{large / small:.1f} times as long",
                target=f"linear: at most {_MOST_GROWTH}",
                met=large / small <= _MOST_GROWTH,
            )
        )
    return figures


def _write_inputs(folder: Path, with_ids: bool) -> None:
    for name, shortest in (("broken", 3), ("fixed", 0)):
        (folder / name).mkdir()
        (folder / name / "pipeline.py").write_text(_PIPELINE.format(shortest=shortest))
    rng = Rng(0)
    rows = [
        ({"id": number} if with_ids else {})
        | {"prompt": prompt, "completion": rng.pick(["No", " "]) if rng.chance(0.02) else answer}
        for number, (prompt, answer) in enumerate(exchanges(rng, _LARGE))
    ]
    for count in (_SMALL, _LARGE):
        (folder / f"{count}.jsonl").write_text(jsonl(rows[:count]))


def _import(folder: Path, rows: int, round_number: int) -> None:
    broken, fixed = (from_path(folder / name, None) for name in ("broken", "fixed"))
    usage = Usage([folder / f"{rows}.jsonl"])
    # The small file is imported ten times over, so that both timings meet as much noise.
    for repeat in range(_LARGE // rows):
        task_id = f"t{rows}-{round_number}-{repeat}"
        import_task(Request(task_id, broken, fixed, usage, "Drop blanks.", folder))
