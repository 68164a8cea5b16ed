import csv
import json
from pathlib import Path

import pytest

from curator_tui import AgentEvalSetLoader, format_values
from curator_tui.eval_sets import templates

FIXTURES = Path(__file__).parents[1] / "fixtures" / "eval_sets"
RECORDS = json.loads((FIXTURES / "format-1.json").read_text(encoding="utf-8"))
SUBMIT = {"command": "submit"}


def saved(tmp_path, content, name="set.json"):
    path = tmp_path / name
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


def expecting(action):
    return [{"instructions": "Go.", "expected_actions": [action]}]


def test_the_first_format_opens():
    loader = AgentEvalSetLoader(filepath=str(FIXTURES / "format-1.json"))
    first = loader.tasks[0]
    assert (first.task_id, first.seed, first.mode) == ("task_1_bias", 3, "in_order")
    assert [task.instructions for task in loader.tasks] == [r["instructions"] for r in RECORDS]
    assert loader.tasks_expected_actions == [record["expected_actions"] for record in RECORDS]
    assert loader.tasks_expected_actions[1][0].name == "forecast"


def test_ids_never_change_since_recordings_hold_them():
    tasks = AgentEvalSetLoader(FIXTURES / "format-1.json").tasks
    assert [task.id for task in tasks[:2]] == ["look_at_the_4a7cab61", "weather"]


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("test_payload", 2),
        ("code_writing_payload", 5),
        ("legacy_formatters_primary_agent_payload", 13),
        ("test_tool_payload", 2),
        ("demo_single_target_search_payload", 11),
    ],
)
def test_automatas_own_files_load(public_file, name, count):
    loader = AgentEvalSetLoader(filepath=public_file(f"automata/{name}.json"))
    assert len({task.id for task in loader.tasks}) == count
    assert [len(actions) for actions in loader.tasks_expected_actions] == [1] * count


@pytest.mark.parametrize(
    ("name", "separator", "encoding", "title"),
    [
        ("a.csv", ",", "utf-8", ""),
        ("b.CSV", ";", "utf-8-sig", "My set, second draft\r\n\r\n"),
        ("c.tsv", "\t", "utf-16", ""),
        ("d.csv", ";", "utf-8", "sep=;\r\n"),
    ],
)
def test_a_spreadsheet_gives_the_same_set(tmp_path, name, separator, encoding, title):
    with (tmp_path / name).open("w", encoding=encoding, newline="") as file:
        file.write(title)
        rows = csv.writer(file, delimiter=separator)
        rows.writerow(["ID", "Instructions", "Task", "Seed", "Mode", "Expected Actions"])
        for record in RECORDS:
            cells = [record.get(key) for key in ("id", "instructions", "task_id", "seed", "mode")]
            rows.writerow([*cells, json.dumps(record["expected_actions"])])
    wanted = AgentEvalSetLoader(FIXTURES / "format-1.json").tasks
    assert AgentEvalSetLoader(tmp_path / name).tasks == wanted


def test_a_typed_table_loses_the_space_after_each_comma(tmp_path):
    row = 'a, Go on., in_order, "[{""command"": ""list_directory""}, {""command"": ""submit""}]"'
    table = saved(tmp_path, f"id, instructions, mode, expected_actions\n{row}\n", "set.csv")
    [task] = AgentEvalSetLoader(table).tasks
    assert (task.instructions, task.mode) == ("Go on.", "in_order")
    assert task.expected_actions == [{"command": "list_directory"}, SUBMIT]


def test_xml_json_lines_and_the_flat_form_give_the_same_set(tmp_path):
    wanted = AgentEvalSetLoader(FIXTURES / "format-1.json").tasks
    lines = saved(tmp_path, "\n".join(json.dumps(t.as_record()) for t in wanted), "set.jsonl")
    assert AgentEvalSetLoader(lines).tasks == wanted
    assert AgentEvalSetLoader(FIXTURES / "format-1.xml").tasks == wanted


@pytest.mark.parametrize("key", ["entries", "formatters"])
def test_a_template_gives_a_task_for_each_entry(tmp_path, key):
    action = {"type": "OpenAIFunctionCallAction", "name": "f", "arguments": {"n": "{n}"}}
    template = {"instructions": "Call f({n}).", "expected_actions": [action]}
    loader = AgentEvalSetLoader(
        saved(tmp_path, [{"template": template, key: [{"n": 1}, {"n": 2}]}])
    )
    assert [task.instructions for task in loader.tasks] == ["Call f(1).", "Call f(2)."]
    assert [a[0].arguments for a in loader.tasks_expected_actions] == [{"n": 1}, {"n": 2}]


def test_a_field_map_finds_renamed_and_nested_fields(tmp_path):
    case = {"task_id": 7, "turns": [{"q": "Go."}], "gold": {"calls": [{"tool": "f", "in": "{}"}]}}
    field_map = {
        "entries": "data.cases",
        "id": "task_id",
        "instructions": "turns.0.q",
        "expected_actions": "gold.calls",
        "name": "tool",
        "arguments": "in",
    }
    [task] = AgentEvalSetLoader(saved(tmp_path, {"data": {"cases": [case]}}), field_map).tasks
    call = {"type": "OpenAIFunctionCallAction", "name": "f", "arguments": {}}
    assert task.as_record() == {"id": "7", "instructions": "Go.", "expected_actions": [call]}


@pytest.mark.parametrize(
    ("layout", "actions", "field_map"),
    [
        ("<entries>{}</entries>", "expected_actions", {}),
        (
            "<by>me</by><data><cases>{}</cases></data>",
            "expected_actions",
            {"entries": "data.cases"},
        ),
        ("{}", "gold", {"expected_actions": "gold"}),
    ],
)
def test_xml_may_nest_or_rename_a_list_of_one(tmp_path, layout, actions, field_map):
    entry = f'<entry instructions="Go."><{actions}><action command="submit"/></{actions}></entry>'
    path = saved(tmp_path, f'<set mode="exact">{layout.format(entry)}</set>', "set.xml")
    [task] = AgentEvalSetLoader(path, field_map).tasks
    assert task.as_record() == expecting(SUBMIT)[0] | {"mode": "exact"}


def test_twins_get_ids_of_their_own(tmp_path):
    first, second = AgentEvalSetLoader(saved(tmp_path, expecting(SUBMIT) * 2)).tasks
    assert second.id == f"{first.id}_2"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([*expecting(SUBMIT), {"instructions": 5, "expected_actions": []}], "task 2: instructions"),
        ([{"instructions": "Go.", "expected_actions": "x"}], "expected_actions: must be a list"),
        ([{"instructions": "Go."}], "task 1: expected_actions: is missing"),
        ([{"prompt": "Go.", "expected_actions": []}], "a field map can name one of prompt"),
        (["Go."], "task 1: must be an object"),
        (expecting("submit"), r"expected_actions\[0\]: must be an object"),
        (expecting({"type": "Dance"}), r'\[0\].type: unknown action type "Dance"'),
        (expecting({"command": ["submit"]}), "command: unknown command"),
        (expecting({"command": "dance"}), r'\[0\].command: unknown command "dance"'),
        (expecting({"command": "read_file", "path": "a"}), r"\[0\].path: unknown key"),
        (expecting({"command": "read_file", "filepath": {"regex": "a"}}), "filepath: must be text"),
        (expecting({"command": "read_file", "filepath": {"pattern": "("}}), "regular expression"),
        (expecting({"command": "read_file", "filepath": []}), "one or more values"),
        (expecting({"type": "OpenAIFunctionCallAction", "name": "f", "arguments": "{"}), "JSON"),
        (expecting({"type": "CodeWritingAction"}), "py_object: is missing"),
        ([{**expecting(SUBMIT)[0], "mode": "backwards"}], "task 1: mode"),
        ([{**expecting(SUBMIT)[0], "id": "a"}] * 2, "task 2: id: 'a' is used twice"),
        (
            [{**expecting(SUBMIT)[0], "format": 2}],
            r"format 2 is newer than this version reads \(1\)",
        ),
        ([{"template": {"instructions": "{who}"}, "entries": [{}]}], r"task 1: .*\{who\}"),
        ([{"template": {"instructions": "Go."}}], "needs a list of entries"),
        ("[" * 5000 + "]" * 5000, "nested deeper"),
    ],
)
def test_a_wrong_file_names_the_task_and_field(tmp_path, content, message):
    with pytest.raises(ValueError, match=rf"set.json:1: .*{message}"):
        AgentEvalSetLoader(saved(tmp_path, content))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("set.yaml", "[]", "unsupported extension"),
        ("set.csv", "instructions,expected_actions\nGo.,[]\nStop.,[{\n", ":3: task 2: expected_a"),
        ("set.xml", '<!DOCTYPE s [<!ENTITY a "b">]><s>&a;</s>', "entities"),
        ("set.xml", '<!DOCTYPE s [<!ENTITY a SYSTEM "other.txt">]><s>&a;</s>', "entities"),
        ("set.xml", "<s>\n<entry></s>", ":2: not valid XML"),
        ("set.csv", "Instructions,Format,Expected Actions\nGo.,2.0,[]\n", "format 2 is newer"),
        ("set.xml", '<set format="2"><entry a="b"/></set>', "format 2 is newer"),
        ("set.xml", "<a>" * 500, "nested deeper"),
    ],
)
def test_other_formats_are_refused_with_a_cause(tmp_path, name, content, message):
    with pytest.raises(ValueError, match=message):
        AgentEvalSetLoader(saved(tmp_path, content, name))


def test_a_pickled_call_stays_data(tmp_path):
    marker = tmp_path / "ran"
    reduced = {"py/reduce": [{"py/function": "os.mkdir"}, {"py/tuple": [str(marker)]}]}
    path = saved(tmp_path, expecting({"type": "CodeWritingAction", "py_object": reduced}))
    assert AgentEvalSetLoader(path).tasks_expected_actions[0][0].py_object == reduced
    assert not marker.exists()


def test_format_values_fills_values_and_keeps_types():
    template = {"{a}": ["{a}", "{a}!", "{{a}}", "{n:03}", 5, None], "b": {"c": "{b}"}}
    filled = format_values(template, {"a": [1], "b": "{a}", "n": 7})
    assert filled == {"{a}": [[1], "[1]!", "{a}", "007", 5, None], "b": {"c": "{a}"}}


@pytest.mark.parametrize(
    "text", ["{a.__class__}", "{a[0]}", "{b}", "{}", "{", "{a:{a.real}}", "{a:999999999}", "{a!z}"]
)
def test_format_values_refuses(text):
    with pytest.raises(ValueError, match=r"placeholder|brace"):
        format_values(text, {"a": "x"})


def test_templates_cannot_fill_the_memory(monkeypatch):
    monkeypatch.setattr(templates, "MAX_FILLED_CHARS", 1000)
    with pytest.raises(ValueError, match="expand past the limit"):
        format_values(["{a}"] * 20, {"a": ["x" * 100]})


def test_a_table_typed_with_spaces_after_its_commas_loses_them(tmp_path):
    row = 'go, "Read it, then stop.", in_order, "[{""command"": ""submit""}]"\n'
    (tmp_path / "set.csv").write_text(f"id, instructions, mode, expected_actions\n{row}")
    [entry] = AgentEvalSetLoader(tmp_path / "set.csv").tasks
    assert (entry.instructions, entry.mode) == ("Read it, then stop.", "in_order")
    assert entry.expected_actions == [{"command": "submit"}]
