"""`run_python`, searching every file, and the changes of a run."""

import json
from pathlib import Path

import pytest

import curator_tui
from curator_tui import CuratorTools
from curator_tui.core.catalog import Catalog
from curator_tui.core.chat import Style, render
from curator_tui.core.python_step import python_job
from curator_tui.core.recording_files import read_recording
from curator_tui.core.replay import verify
from curator_tui.core.schema import Layout
from curator_tui.core.workspace import Workspace
from curator_tui.data.content import Content
from curator_tui.data.formats import pack
from curator_tui.sandbox import Job, shared_sandbox

RUN = {"command": "execute_pipeline"}


def ask(session, code):
    return session.step({"command": "run_python", "code": code})


def shown(code, **files):
    data = {
        name: Content(text if isinstance(text, bytes) else text.encode())
        for name, text in files.items()
    }
    job = python_job(code, Workspace(Layout(), {}, data), Job({}, ""))
    run = shared_sandbox(trusted=True).run(job)
    return (run.stdout + run.stderr).strip()


def test_it_shows_prints_and_the_closing_value_and_keeps_nothing(start):
    session = start()
    before = session.workspace
    step = ask(session, "import pipeline\nopen('pipeline.py', 'w').close()\nprint('hi')\n1 + 1")
    assert step.observation.terminal_output == "hi\n2"
    assert (step.reward.value, step.observation.changes, session.workspace) == (0, None, before)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("x = 1\n1 / 0", "line 2"),
        ("def f(:", "SyntaxError"),
        ("import socket; socket.socket()", "network"),
    ],
)
def test_what_raises_is_a_free_step_and_no_refusal(start, code, words):
    step = ask(start(), code)
    assert (step.observation.last_command_status, step.reward.value) == ("Error", 0)
    assert words in step.observation.terminal_output
    assert "run_python" not in step.observation.terminal_output
    assert not step.refused


def test_it_sees_the_latest_output_and_its_table_is_recorded(start):
    session = start()
    assert (
        "no such table"
        in ask(session, "sql('select 1 from processed_dataset')").observation.terminal_output
    )
    count = session.step(RUN).run.output_rows
    step = ask(session, "print('first')\nsql('select count(*) as n from processed_dataset')")
    text = step.observation.terminal_output
    assert (text[: -step.table.chars], step.table.rows) == ("first\n", [[count]])
    assert json.loads(session.last_table.read()) == {"n": count}
    session.step({"command": "submit"})
    recording = read_recording(session.recording.path)
    assert recording.steps[2].table == step.table
    assert verify(recording, Catalog()).status == "verified"


def test_hidden_data_and_answers_are_out_of_reach(start):
    session, task = start(), Catalog().find("task_1_bias").folder
    listed = ask(session, "import os; sorted(n for n in os.listdir() if n[0] != '.')")
    assert listed.observation.terminal_output == repr(session.workspace.paths())
    paths = (
        task / "generate.py",
        task / "code" / "pipeline.py",
        session.recording.path,
        Path(curator_tui.__file__),
    )
    for code in ("import curator_tui", *(f"open({str(path)!r}).read()" for path in paths)):
        assert ask(session, code).observation.last_command_status == "Error", code


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "a.jsonl.zst", "a.parquet", "a/0.jsonl"])
def test_rows_and_sql_read_every_format(name):
    rows = [{"id": 1, "tags": ["x"]}, {"id": 2, "tags": ["y", "z"]}]
    files = {name: pack(name, "".join(json.dumps(row) + "\n" for row in rows).encode(), rows)}
    assert shown(f"rows({name!r})", **files) == repr(rows)
    assert shown("sql('select sum(json_array_length(tags)) n from a')", **files) == "n\n3\n(1 row)"


def test_a_folder_gives_the_shards_that_the_data_pane_lists():
    files = {"a/p10.csv": "id\n3\n", "a/p2.jsonl": '{"id": 2}\n', "a/names.csv": "id\n9\n"}
    assert shown("rows('a')", **files) == "[{'id': 2}, {'id': '3'}]"


def test_a_table_as_a_spreadsheet_saves_it_has_the_same_rows():
    saved = {"a.csv": "\ufeffid;name\r\n1;é\r\n\r\n"}
    assert shown("rows('a.csv')", **saved) == "[{'id': '1', 'name': 'é'}]"


def test_values_that_look_alike_are_told_apart_and_odd_rows_are_named():
    values = [1, "1", None, "NULL", "", " a", "a\u200b", 10**30, "\ud800"]
    text = "".join(json.dumps({"v": value, "V": 0}) + "\n" for value in values) + "oops\n"
    note, header, *cells, _ = shown("sql('select v from a')", **{"a.jsonl": text}).splitlines()
    assert (header, len(set(cells))) == ("v", len(values))
    assert "line 10" in note


def test_every_query_that_stands_alone_is_shown():
    assert shown("for n in 1, 2:\n    sql(f'select {n} a')").count("(1 row)") == 2


def test_a_search_goes_through_every_file(start):
    session = start("release_audit", 1)
    found = session.step({"command": "read_file", "contains": "url"}).observation.terminal_output
    hits = [line.split(":", 2) for line in found.splitlines() if not line.startswith("[")]
    assert {"pages.py", "raw_dataset.jsonl"} <= {path for path, _, _ in hits}
    for path, number, text in hits:
        line = session.workspace.content(path).read().decode().split("\n")[int(number) - 1]
        assert text.strip(" …") in line
    assert session.step({"command": "read_file"}).refused


def test_a_run_says_what_it_changed_and_the_chat_holds_it(start):
    session = start()
    step = session.step(RUN)
    assert f"{step.run.input_rows - step.run.output_rows} dropped" in step.observation.changes
    for style in Style:
        assert step.observation.changes in render(session.recording, style).prompt()[-1]["content"]


def test_basic_is_the_released_game(start):
    session = start(commands="basic")
    assert session.observation.terminal_output.startswith("The workspace holds:")
    assert "changes" not in session.step(RUN).observation.model_dump()
    assert ask(session, "1").reward.value == -0.1
    assert session.step({"command": "read_file", "contains": "json"}).refused
    assert "run_python" not in render(session.recording).prompt()[0]["content"]
    assert not hasattr(CuratorTools(commands="basic"), "run_python")
    tools = CuratorTools()
    assert "standard library" in tools.reset()
    assert "\n2\n" in tools.run_python("1 + 1")
