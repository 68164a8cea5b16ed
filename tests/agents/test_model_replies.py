import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator_tui.agents.endpoint import Completion
from curator_tui.agents.model import read_reply
from curator_tui.core.schema import Call

READ = '{"command": "read_file", "filepath": "a.py"}'
SUBMIT = '{"command": "submit"}'


@pytest.mark.parametrize(
    ("text", "reasoning"),
    [
        (READ, None),
        (f"```json\n{READ}\n```", None),
        (f"I will read {{it}} first.\n{READ}\nThen edit.", None),
        (f"Later I send {SUBMIT}, but now:\n```json\n{READ}\n```", None),
        (f'Rows look like {{"id": 1, ...}}, so: {READ}', None),
        (f"{READ}\n{READ}", None),
        (f"[{READ}]", None),
        ('<tool_call>{"name": "read_file", "arguments": {"filepath": "a.py"}}</tool_call>', None),
        (f"<think>Not {SUBMIT} yet</think>\n{READ}", f"Not {SUBMIT} yet"),
        (f"Not {SUBMIT} yet</think>{READ}", f"Not {SUBMIT} yet"),
        (f'Maybe {{"command": "sub</think>{READ}', 'Maybe {"command": "sub'),
    ],
)
def test_the_action_is_found(text, reasoning):
    reply = read_reply(Completion(text))
    assert reply.calls == [Call(name="read_file", arguments={"filepath": "a.py"})]
    assert (reply.reasoning, reply.problem) == (reasoning, None)


@pytest.mark.parametrize(
    ("completion", "why"),
    [
        (Completion(""), "empty"),
        (Completion(reasoning=SUBMIT), "empty"),
        (Completion(f"<think>{SUBMIT}"), "empty"),
        (Completion("submit"), "no action"),
        (Completion(f"{READ} {SUBMIT}"), "2 actions"),
        (Completion("{'command': 'submit'}"), "not valid JSON"),
        (Completion(f'{{"command": "search_and_replace", "new_text": "{SUBMIT}"}}'), "not valid"),
        (Completion(f"In the end I will {SUBMIT} but first", cut_off=True), "cut off"),
        (Completion(calls=(Call(name="submit", arguments=""),), cut_off=True), "cut off"),
        (Completion('{"command": ' + "[" * 100_000), "not valid JSON"),
    ],
)
def test_a_doubtful_reply_is_never_a_submit(completion, why):
    reply = read_reply(completion)
    assert reply.calls == []
    assert why in reply.problem


PIECES = st.sampled_from(["```json\n", "```", "</think>", "<think>", SUBMIT, '"', "\\", "{", "é"])


@given(st.lists(PIECES).map("".join), st.sampled_from(["%s", "```json\n%s\n```", "hm</think>%s"]))
def test_text_inside_an_action_is_left_alone(new_text, wrapping):
    action = json.dumps({"command": "search_and_replace", "new_text": new_text})
    [call] = read_reply(Completion(wrapping % action)).calls
    assert (call.name, call.arguments) == ("search_and_replace", {"new_text": new_text})


def test_where_text_is_an_answer_json_in_it_is_no_call():
    reply = read_reply(Completion(f"```python\nx = {SUBMIT}\n```"), may_answer=True)
    assert (reply.calls, reply.problem) == ([], None)
