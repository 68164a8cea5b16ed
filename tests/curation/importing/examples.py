"""A small pipeline and rows for it, and ways to look at the task that they make."""

import json

from curator_tui.core.task import Attempt
from curator_tui.curation import load_task
from curator_tui.sandbox import shared_sandbox
from curator_tui.toolkit import Rng, exchanges

READ = "[json.loads(line) for line in open('raw_dataset.jsonl', encoding='utf-8')]"
PIPELINE = f"""
import json
rows = {READ}
rows = [row for row in rows if row['prompt']]
%s
with open('processed_dataset.jsonl', 'w') as out:
    for row in rows: out.write(json.dumps(row) + '\\n')
"""
STRIP = "rows = [{**row, 'completion': row['completion'].strip()} for row in rows]"
SHOUTING = PIPELINE % 'rows = [{**row, "prompt": row["prompt"].upper()} for row in rows]'


def make_rows(count=60, padded=range(0, 60, 6), ids=True):
    rows = [{"prompt": p, "completion": c} for p, c in exchanges(Rng(0), count)]
    for index in padded:
        rows[index]["completion"] += " "
    rows[1]["prompt"] = rows[2]["prompt"] = ""
    return [{"id": f"r{n}", **row} for n, row in enumerate(rows)] if ids else rows


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def sound(imported):
    """The task, after seeing that the fault shows in both parts. Importing ran its checks."""
    task = load_task(imported.folder)
    instance = task.instance(0)
    for hidden in (False, True):
        assert instance.judge(instance.code, shared_sandbox(trusted=True), hidden=hidden).failed
    return task


def score(task, code):
    instance = task.instance(0)
    return instance.grade(Attempt({**instance.code, **code}), shared_sandbox(trusted=True)).score


def rows_of(task, part):
    text = (task.folder / "data" / part / "raw_dataset.jsonl").read_text("utf-8")
    return [json.loads(line) for line in text.splitlines()]
