"""Every reader, and what its command does next, on files with seeded random damage.

The outcome is a result, or a `CuratorError` that names the file. `DAMAGE_ROUNDS=2000` digs deeper.
"""

import gzip
import json
import os
import random
import re
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest

from curator_tui.agents.specs import load_agent
from curator_tui.base.errors import CuratorError
from curator_tui.cli import code_eval, eval_set, tasks
from curator_tui.cli.eval_set import show_evaluations
from curator_tui.cli.report import show_report
from curator_tui.core.catalog import Catalog
from curator_tui.core.chat import Style, render
from curator_tui.core.config import load_config
from curator_tui.core.recording_files import read_episodes
from curator_tui.core.replay import resume, take_over, verify
from curator_tui.curation.importing.inputs import read_data
from curator_tui.curation.importing.privacy import personal_data_warnings
from curator_tui.eval_sets.batch import records_from, score_files
from curator_tui.eval_sets.loader import AgentEvalSetLoader
from curator_tui.export.exporter import export
from curator_tui.export.options import ExportOptions, export_formats
from curator_tui.report.episodes import read_files
from curator_tui.report.formats import as_csv, as_json, as_markdown
from curator_tui.report.summary import build_report
from curator_tui.runner.batch import Batch, plan_jobs, play_batch
from curator_tui.study.definition import load_study, study_jobs
from curator_tui.study.progress import read_participant
from curator_tui.study.withdrawal import find_participants
from curator_tui.tui.review_queue import ReviewQueue
from curator_tui.tui.themes import load_validated

ROUNDS = int(os.environ.get("DAMAGE_ROUNDS", "20"))
FIXTURES = Path(__file__).parent / "fixtures"
TASK = FIXTURES / "curation" / "version_1"
SET = FIXTURES / "eval_sets" / "format-1.json"

EITHER = ["0", "-1", "2", "1.5", "1e308", "9" * 30, "9" * 400, "true", "[]", "[[]]", "{}", '""']
EITHER += ['" "', '"²"', r'"\u0000"', r'"\n"', '"../x"', '"~nobody0/x"', '"[/x]{0}("', '["a", 1]']
EITHER += [f'"{"x" * 5000}"']
JSON_VALUES = [*EITHER, "null", "NaN", "-Infinity", r'"\ud800"', r'{"\udc00": null}', "[null]"]
TOML_VALUES = [*EITHER, "nan", "inf", "2020-01-01", "{a = 1}", "[{}]"]
TOML_VALUE = re.compile(r'(?<== )(?:"""[\s\S]*?"""|"(?:[^"\\\n]|\\.)*"|\[[^\n]*\]|[\w.]+)')


def damaged(data, name, rng):
    kind = rng.random()
    if kind < 0.75 and name.endswith((".json", ".jsonl")):
        return with_json_value_swapped(data.decode(), name, rng).encode()
    if kind < 0.75 and name.endswith(".toml"):
        text = data.decode()
        start, end = rng.choice(list(TOML_VALUE.finditer(text))).span()
        return (text[:start] + rng.choice(TOML_VALUES) + text[end:]).encode()
    if kind > 0.97:
        data = gzip.compress(data, mtime=0)
    at = rng.randrange(len(data))
    flipped = bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :]
    cut, inserted = data[at + rng.randint(1, 40) :], rng.randbytes(3) + data[at:]
    return data[:at] + rng.choice([flipped, cut, inserted, b""])


def with_json_value_swapped(text, name, rng):
    documents = list(map(json.loads, text.splitlines() if name.endswith("l") else [text]))
    parent, key = rng.choice(list(places(documents)))
    parent[key] = "@swapped@"
    if rng.random() < 0.1:
        del parent[key]
    written = "".join(json.dumps(document) + "\n" for document in documents)
    return written.replace('"@swapped@"', rng.choice(JSON_VALUES))


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def fail(error):
    raise error


@cache
def catalog():
    return Catalog([TASK])


def play(spec, chosen, folder, task_paths=()):
    batch = Batch(load_agent(spec), folder / "out", task_paths, allow_unconfined=True)
    for result in play_batch(batch, plan_jobs(chosen, [0])):
        assert len(list(read_episodes(result.trajectory, pytest.fail))) == 1


def use_script(path):
    play(f"script:{path}", [catalog().find("version_1")], path.parent, (TASK,))


def use_recordings(path):
    recordings = list(read_episodes(path, fail))
    for row_format in export_formats():
        with suppress(CuratorError):  # It may leave nothing to export.
            options = ExportOptions(format=row_format, min_score=0, notes=True)
            export([path], path.parent / row_format, options, str)
    found = read_files([path])
    if found.episodes:
        report = build_report(found, None, ())
        show_report(report)
        for write in (as_csv, as_json, as_markdown):
            write(report).encode()
    find_participants([path], str)
    list(score_files(AgentEvalSetLoader(SET).tasks, [path], str, fail, True))
    for recording in recordings:
        for style in Style:
            render(recording, style)
        verify(recording, catalog(), allow_unconfined=True)
    list(records_from(recordings, catalog(), "in_order", False))
    return recordings


def use_unfinished(path):
    for recording in use_recordings(path):
        take_over(recording, 99, catalog(), record_to=None, allow_unconfined=True).close()
    resume(path, catalog(), allow_unconfined=True).close()


def use_tasks(path, added=None):
    added = added or path
    tasks.command([added])
    own = [task for task in Catalog([added]).tasks if task.info.id not in bundled_ids()]
    play("oracle", own, added.parent, (added,))


@cache
def bundled_ids():
    return {task.info.id for task in Catalog().tasks}


def use_problems(path):
    code_eval.score(path, canonical=True, workers=1, allow_unconfined=True)
    use_tasks(path)


def use_samples(path):
    problems, results = path.with_name("problems.jsonl"), path.with_name("results.jsonl")
    problems.write_bytes(lines(PROBLEM))
    code_eval.score(problems, path, workers=1, results=results, allow_unconfined=True)


def use_eval_set(path):
    eval_set.show(path)
    eval_set.show(path, as_json=True)
    log = path.with_name("log.jsonl")
    log.write_bytes(lines(CHAT))
    score_log(path, log)
    use_tasks(path)


def score_log(set_path, log):
    entries = AgentEvalSetLoader(set_path).tasks
    if evaluations := list(score_files(entries, [log], str, fail, True)):
        show_evaluations(entries, evaluations, False)


def use_task_file(original):
    def use(path):
        folder = path.parents[len(original.parts) - 2]
        source = FIXTURES / "curation" / original.parts[0]
        data = path.read_bytes()
        shutil.copytree(source, folder, dirs_exist_ok=True)
        path.write_bytes(data)
        use_tasks(path, folder)

    return str(original), (FIXTURES / "curation" / original).read_bytes(), use


def use_data(path):
    data = read_data(path)
    list(personal_data_warnings([(data.place(one), one.text) for one in data.records]))
    for name in ("a.jsonl", "a.json", "a.csv"):
        for form in data.forms(""):
            form.files(name, data.records)


def use_study(path):
    assert load_study(path).content_hash
    study_jobs(path, catalog())


def use_config(path):
    load_config()
    assert Catalog().tasks


def use_marks(path):
    recording = path.with_name("episode.jsonl")
    recording.write_bytes(RECORDING)
    ReviewQueue([recording], fail)
    with suppress(CuratorError):  # It may leave nothing to export.
        options = ExportOptions(format="steps", min_score=0, notes=True)
        export([recording], path.with_name("rows"), options, str)


def fixture(name, use):
    return Path(name).name, (FIXTURES / name).read_bytes(), use


PROBLEM = {
    "task_id": "p/0",
    "prompt": 'def double(x):\n    """Twice x."""\n',
    "entry_point": "double",
    "canonical_solution": "    return 2 * x\n",
    "test": "def check(candidate):\n    assert candidate(2) == 4\n",
    "test_inputs": ["(2,)"],
    "test_outputs": ["4"],
    "language": "python",
}
CALL = {"id": "1", "function": {"name": "forecast", "arguments": {"city": "Oslo", "days": 2}}}
CHAT = {
    "id": "weather",
    "messages": [
        {"role": "user", "content": [{"type": "text", "text": "Weather?"}]},
        {"role": "assistant", "content": None, "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "1", "content": "Rain."},
    ],
}
SCRIPT = lines(
    {"command": "read_file", "filepath": "main.py", "start_line": 1, "contains": "limit"},
    {"command": "search_and_replace", "filepath": "new.py", "old_text": "", "new_text": "a=1"},
)
RECORDING = (FIXTURES / "recordings" / "format-1.jsonl").read_bytes()
MARKS = (FIXTURES / "recordings" / "marks-format-1.json").read_bytes()
TABLE = b'instructions,seed,expected_actions\nGo.,1,"[{""command"": ""submit""}]"\n'

READERS = {
    "script": ("script.jsonl", SCRIPT, use_script),
    "recording": ("episode.jsonl", RECORDING, use_recordings),
    "unfinished": ("episode.jsonl", b"".join(RECORDING.splitlines(True)[:-1]), use_unfinished),
    "marks": ("episode.jsonl.marks.json", MARKS, use_marks),
    "sent": fixture("studies/participant-format-1.jsonl", use_recordings),
    "progress": fixture("studies/participant.json", lambda path: read_participant(path.parent)),
    "study": fixture("studies/format-1.toml", use_study),
    "problems": ("problems.jsonl", lines(PROBLEM), use_problems),
    "samples": (
        "s.jsonl",
        lines({"task_id": "p/0", "completion": "  return x", "n": 1}),
        use_samples,
    ),
    "set": fixture("eval_sets/format-1.json", use_eval_set),
    "xml": fixture("eval_sets/format-1.xml", use_eval_set),
    "table": ("set.csv", TABLE, use_eval_set),
    "chat": ("log.jsonl", lines(CHAT), lambda path: score_log(SET, path)),
    "task": use_task_file(Path("version_1/task.toml")),
    "cases": use_task_file(Path("imported_1/cases/hidden.jsonl")),
    "grader": use_task_file(Path("version_1/grade.py")),
    "data": fixture("curation/imported_1/data/visible/raw_dataset.jsonl", use_data),
    "data-table": ("data.csv", b'id,text\n1,"a, b"\n2,c\n', use_data),
    "theme": fixture("themes/format-1.toml", load_validated),
    "config": ("config.toml", b'tasks = ["mine"]\n[keys]\nrun = "f5"\n', use_config),
}


@pytest.mark.parametrize("reader", READERS)
def test_damage_gives_a_result_or_names_the_file(reader, tmp_path, monkeypatch):
    name, clean, use = READERS[reader]
    for seed in range(ROUNDS + 1):
        folder = tmp_path / str(seed)
        monkeypatch.setenv("CURATOR_HOME", str(folder))
        path = folder / name
        path.parent.mkdir(parents=True)
        path.write_bytes(damaged(clean, name, random.Random(f"{reader} {seed}")) if seed else clean)
        try:
            use(path)
        except CuratorError as error:
            assert seed, f"the undamaged file is refused: {error}"
            assert str(folder) in str(error), f"{path} is not named"


@pytest.mark.parametrize(
    ("reader", "old", "new", "message"),
    [
        ("problems", b"Twice", rb"\ud800", "problems.jsonl:1: .* lone surrogate"),
        ("problems", b"def check", b"de check", "problems.jsonl:1: .* cannot be run"),
        ("set", b'"format": 1', b'"format": "%s"' % (b"9" * 5000), "format-1.json:2: .* newer"),
        ("grader", b"def grade", b"de grade", r"grade.py:\d+: SyntaxError"),
        ("cases", b'"expected": {', b'"expected": {"x": NaN, ', r"hidden.jsonl:\d+: .* NaN"),
    ],
    ids=range(5),
)
def test_rare_damage_is_named(reader, old, new, message, tmp_path):
    name, clean, use = READERS[reader]
    (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(clean.replace(old, new))
    with pytest.raises(CuratorError, match=message):
        use(path)
