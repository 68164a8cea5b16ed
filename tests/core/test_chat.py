import json

import pytest

from curator_tui import AgentEvalSetLoader
from curator_tui.core.actions import NEWEST, DataCuratorAction
from curator_tui.core.catalog import Catalog
from curator_tui.core.chat import Style, render
from curator_tui.core.recording import Budgets
from curator_tui.core.session import Session
from curator_tui.sandbox import shared_sandbox

LIST = {"command": "list_directory"}


def test_the_tools_are_the_commands_with_every_field():
    functions = [tool["function"] for tool in NEWEST.tools]
    assert tuple(function["name"] for function in functions) == tuple(NEWEST.actions)
    fields = {name for function in functions for name in function["parameters"]["properties"]}
    assert fields | {"command"} == set(DataCuratorAction.model_fields)


@pytest.mark.parametrize("style", Style)
@pytest.mark.parametrize("last", [LIST, {"command": "submit"}])
def test_the_objective_is_stated_once_and_the_grade_never(start, style, last):
    session = start(budgets=Budgets(steps=2))
    session.step(LIST)
    assert "Score" in session.step(last).observation.terminal_output
    text = "\n".join(message["content"] for message in render(session.recording, style).prompt())
    assert text.count(session.instance.objective.strip()) == 1
    assert "Steps left: 1" in text
    assert "Score" not in text
    assert "FAIL" not in text


@pytest.mark.parametrize("style", Style)
@pytest.mark.parametrize("has_end", [True, False])
def test_the_grade_of_an_answer_in_plain_text_is_left_out(tmp_path, style, has_end):
    call = {"type": "OpenAIFunctionCallAction", "name": "look_up", "arguments": {}}
    path = tmp_path / "set.json"
    path.write_text(json.dumps([{"instructions": "Look it up.", "expected_actions": [call]}]))
    [entry] = AgentEvalSetLoader(path).tasks
    task = Catalog([path]).by_id(entry.id)
    session = Session.start(task, 0, sandbox=shared_sandbox(trusted=True), record_to=None)
    session.step({"name": "look_up", "arguments": {}})
    assert "Score" in session.step({"answer": "A pet."}).observation.terminal_output
    if not has_end:
        session.recording.events.pop()
    assert [len(turn.heard) for turn in render(session.recording, style).turns] == [1, 0]


def test_hints_join_the_latest_message_and_notes_stay_out(start):
    session = start()
    first = session.take_hint()
    session.add_note("Look around")
    session.step(LIST)
    second = session.take_hint()
    chat = render(session.recording)
    _, opening, said, heard = chat.prompt()
    assert opening["content"].endswith(f"Hint: {first}")
    assert heard["content"].endswith(f"Hint: {second}")
    assert json.loads(said["content"]) == LIST
    with_notes = chat.turns[0].said_with_notes["content"]
    assert with_notes == '{"reasoning": "Look around", "command": "list_directory"}'


@pytest.mark.parametrize("style", Style)
@pytest.mark.parametrize(
    "action", [7, {}, {"command": 7}, {"command": "\udc80", "\udc81": "\ud800"}]
)
def test_any_invalid_action_renders_as_encodable_text(start, style, action):
    session = start()
    session.step(action)
    messages = render(session.recording, style).prompt()
    assert b"Invalid action" in json.dumps(messages[-1], ensure_ascii=False).encode()
    assert json.dumps(messages[-2], ensure_ascii=False).encode().startswith(b'{"role": "assistant"')
