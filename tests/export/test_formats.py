import json

import pytest

from curator_tui.export.options import export_formats

MISSING = {"command": "read_file", "filepath": "missing.py"}


def commands(messages):
    return [json.loads(m["content"])["command"] for m in messages if m["role"] == "assistant"]


def leaves(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def test_messages_alternate_and_end_on_the_last_action(recorder):
    recorder.solved("list_directory")
    [row] = recorder.export()
    assert [m["role"] for m in row["messages"]] == ["system", *["user", "assistant"] * 3]
    assert commands(row["messages"]) == ["list_directory", "search_and_replace", "submit"]
    assert (row["task_id"], row["actor"], repr(row["score"])) == ("task_1_bias", "human", "1.0")


def test_sharegpt_is_the_same_chat(recorder):
    recorder.solved()
    [chat], [row] = recorder.export(), recorder.export("sharegpt")
    assert [turn["from"] for turn in row["conversations"]] == ["human", "gpt"] * 2
    values = [row["system"], *(turn["value"] for turn in row["conversations"])]
    assert values == [message["content"] for message in chat["messages"]]


def test_a_chat_that_ended_without_a_submit_ends_on_an_action(recorder):
    recorder.played("list_directory").give_up()
    [row] = recorder.export("tools", min_score=0)
    [call] = row["messages"][-1]["tool_calls"]
    assert call["function"] == {"name": "list_directory", "arguments": {}}


def test_refused_and_taken_over_steps_are_context_but_never_the_target(recorder):
    parent = recorder.played("list_directory", "submit", player=recorder.MODEL)
    fork = recorder.fork(parent, 1)
    fork.step(MISSING)
    recorder.solve(fork)
    parent.recording.path.unlink()
    rows = recorder.export("steps")
    assert [commands(row["completion"]) for row in rows] == [["search_and_replace"], ["submit"]]
    assert commands(rows[0]["prompt"]) == ["list_directory", "read_file"]
    recorder.export("messages")
    assert "--format steps" in next(recorder.summary.warnings())


@pytest.mark.parametrize("name", export_formats())
def test_no_format_holds_a_null_a_grade_or_an_unasked_note(recorder, name):
    session = recorder.played({"command": "read_file", "filepath": "\ud800"})
    session.add_note("A private thought")
    end = recorder.solve(session).recording.end
    recorder.played({"command": "read_file", "filepath": "\ud800"}, "submit")

    def values(**options):
        rows = recorder.export(name, **options)
        return list(leaves(rows or [recorder.rows(path) for path in recorder.output.iterdir()]))

    assert None not in values()
    text = "\n".join(map(str, values())).encode()
    for unwanted in ("Score:", end.summary, f"PASS {end.verdicts[0].name}", "A private thought"):
        assert unwanted.encode() not in text
    assert any("A private thought" in str(value) for value in values(notes=True))


def test_atif_ties_each_result_to_its_call_and_replaces_an_earlier_export(recorder):
    recorder.solved()
    failed = recorder.played("submit")
    recorder.export("atif")
    assert len(list(recorder.output.iterdir())) == 2
    failed.recording.path.unlink()
    recorder.export("atif")
    [[document]] = map(recorder.rows, recorder.output.iterdir())
    steps = document["steps"]
    assert document["schema_version"] == "ATIF-v1.7"
    assert [step["step_id"] for step in steps] == [1, 2, 3, 4]
    [call], [result] = steps[2]["tool_calls"], steps[2]["observation"]["results"]
    assert result["source_call_id"] == call["tool_call_id"]
    assert steps[3]["extra"]["rewards"] == [1.0]
