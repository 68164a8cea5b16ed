"""datasets and datatrove pipelines, written as their manuals show, run confined and unchanged."""

import gzip
import json

import pytest

from curator_tui.data.content import Content
from curator_tui.sandbox import Job, Limits, shared_sandbox

ROWS = [{"id": str(number), "text": "word " * (number + 1)} for number in range(12)]
DATASETS = """
import sys
from datasets import load_dataset

if __name__ == "__main__":
    workers = int(sys.argv[1]) if sys.argv[1] != "1" else None
    rows = load_dataset("json", data_files="in/rows.jsonl", split="train")
    rows = rows.filter(lambda row: len(row["text"]) > 20, num_proc=workers)
    rows.map(lambda row: {"text": row["text"].strip()}, num_proc=workers).to_json("out/rows.jsonl")
"""
DATATROVE = """
import sys
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.filters import LambdaFilter
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter

if __name__ == "__main__":
    steps = [JsonlReader("in"), LambdaFilter(lambda doc: len(doc.text) > 20), JsonlWriter("out")]
    LocalPipelineExecutor(steps, tasks=2, workers=int(sys.argv[1])).run()
"""


def run(script, workers, **options):
    rows = Content.of("".join(json.dumps(row) + "\n" for row in ROWS))
    files = {"main.py": Content.of(script), "in/rows.jsonl": rows}
    job = Job(files, "main.py", ("out/",), Limits(seconds=60), folders=("out",), **options)
    result = shared_sandbox().run(job.with_command(f"python main.py {workers}"))
    assert result.succeeded, result.stderr
    [(name, output)] = result.files.items()
    text = gzip.decompress(output.read()) if name.endswith(".gz") else output.read()
    assert [json.loads(line)["id"] for line in text.splitlines()] == list(map(str, range(4, 12)))
    return result


@pytest.mark.parametrize("workers", [1, 2])
def test_datasets_needs_processes_only_for_workers(workers):
    for _ in range(2):  # The second run finds nothing of the first one's cache.
        run(DATASETS, workers, packages=("datasets",), processes=workers > 1)


@pytest.mark.parametrize("workers", [1, 2])
def test_datatrove_runs_with_the_manager_process_that_it_always_starts(workers):
    run(DATATROVE, workers, packages=("datatrove", "orjson", "regex"), processes=True)


def test_what_watching_reports_is_enough_to_run_it_again():
    activity = run(DATATROVE, 2, watch=True).activity
    assert (activity.imported, activity.read) == (("datatrove",), {"main.py", "in/rows.jsonl"})
    run(DATATROVE, 2, packages=activity.packages, processes=activity.processes)
