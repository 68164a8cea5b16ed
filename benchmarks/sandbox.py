"""Confined runs and `run_python` steps, back to back, against starting Python for the same work."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import workload
from benchmarks.figures import Figure, interleaved_medians, speed_up
from curator_tui.core.catalog import Catalog
from curator_tui.core.session import Session
from curator_tui.data.content import Content
from curator_tui.sandbox import Job, shared_sandbox, why_no_processes

LIBRARY_TARGET = 8
STEP_TARGET = 4

_ROWS = "".join(json.dumps({"id": n, "text": f" Row {n % 400} "}) + "\n" for n in range(500))
_PIPELINES = {
    ("pandas", "pyarrow"): """
import pandas as pd
rows = pd.read_json("in.jsonl", lines=True)
rows["text"] = rows["text"].str.strip().str.lower()
rows.drop_duplicates("text").to_parquet("out.parquet", index=False)
""",
    ("polars",): """
import polars as pl
rows = pl.read_ndjson("in.jsonl").with_columns(pl.col("text").str.strip_chars().str.to_lowercase())
rows.unique("text", maintain_order=True).write_parquet("out.parquet")
""",
}
_POOL = """
import json, multiprocessing
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(len(pool.map(json.loads, open("in.jsonl"))))
"""
_QUESTION = "print(sum(len(row['prompt']) > {number} for row in {rows}))"


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        return [*_pipeline_figures(Path(folder)), _step_figure(Path(folder))]


def _pipeline_figures(folder: Path) -> Iterator[Figure]:
    (folder / "in.jsonl").write_text(_ROWS)
    for packages, script in _PIPELINES.items():
        ours = _confined(script, packages=packages, collect=("out.parquet",))
        seconds = interleaved_medians(ours, _python(script, folder), rounds=5, in_a_row=4)
        work = f"A {packages[0]} pipeline"
        yield speed_up(work, seconds[0], "a new Python", seconds[1], LIBRARY_TARGET)
    if not why_no_processes():
        ours = _confined(_POOL, processes=True)
        seconds = interleaved_medians(ours, _python(_POOL, folder), rounds=5, in_a_row=4)
        yield speed_up("A pool of two, in bubblewrap", seconds[0], "a new Python", seconds[1])


def _confined(script: str, **options: object) -> Callable[[int], None]:
    job = Job({"main.py": Content.of(script), "in.jsonl": Content.of(_ROWS)}, "main.py", **options)

    def run(_: int) -> None:
        if not (result := shared_sandbox().run(job)).succeeded:
            raise RuntimeError(result.stderr)

    return run


def _python(script: str, folder: Path) -> Callable[[int], object]:
    command = [sys.executable, "-c", script]
    return lambda _: subprocess.run(command, cwd=folder, check=True, capture_output=True)


def _step_figure(folder: Path) -> Figure:
    """A whole recorded step. The peer only reads the same file and prints the same answer."""
    task, sessions = Catalog().find(workload.TASK), []
    [(name, content)] = [
        (name, content)
        for name, content in task.instance(0).data.items()
        if name.endswith(".jsonl")
    ]
    (folder / name).write_bytes(content.read())
    rounds, in_a_row = 15, 10
    for _ in range(rounds):
        sessions.append(Session.start(task, 0, sandbox=shared_sandbox(), record_to=folder / "out"))

    def step(number: int) -> None:
        code = _QUESTION.format(number=number, rows=f"rows({name!r})")
        taken = sessions[number // in_a_row].step({"command": "run_python", "code": code})
        if taken.observation.last_command_status != "Success":
            raise RuntimeError(taken.observation.terminal_output)

    def peer(number: int) -> None:
        code = _QUESTION.format(number=number, rows=f"map(json.loads, open({name!r}))")
        _python(f"import json; {code}", folder)(number)

    ours, theirs = interleaved_medians(step, peer, rounds=rounds, in_a_row=in_a_row)
    for session in sessions:
        session.close()
    return speed_up("A run_python step", ours, "a new Python", theirs, STEP_TARGET)
