"""The investigator solves within the budget, and says nothing that its chat does not hold."""

import json
import re
from random import Random

import pytest

from curator_tui.agents.driver import agent_steps
from curator_tui.agents.specs import load_agent
from curator_tui.base.errors import FatalAgentError
from curator_tui.core.catalog import Catalog
from curator_tui.core.chat import Style, render
from curator_tui.core.python_step import parsed_rows
from curator_tui.curation.investigator.notebook import Notebook

INVESTIGATOR = load_agent("investigator")
TASKS = [task.info.id for task in Catalog().tasks if task.info.kind == "curation"]
QUICK = ["task_1_bias", "blank_line_repetition", "release_audit", "web_corpus_small"]


def play(start, task_id, seed, agent=INVESTIGATOR, **options):
    session = start(task_id, seed, player=agent.player, record_to=None, **options)
    list(agent_steps(session, agent))
    return session


def unbacked(session):
    """Each field name, file name, quoted value and count that is used before it was shown."""
    chat, data = render(session.recording, Style.TOOL_CALLS), session.instance.data
    rows = [row for path in data for row in parsed_rows(path, data[path]) if isinstance(row, dict)]
    in_data = {name for row in rows for name in row}
    in_data |= {value for row in rows for value in row.values() if isinstance(value, str)}
    in_data |= {*data, *session.instance.code}
    seen = "\n".join(message["content"] for message in chat.opening)
    for turn in chat.turns:
        action = turn.steps[0].action
        claims = re.findall(r'`([^`]+)`|“([^”]+)”|"([^"]+)"|([\w/]+\.[a-z]{2,}|\d+)', turn.notes)
        used = ["".join(groups) for groups in claims]
        used += [action.get("filepath", ""), action.get("contains", "")]
        used += action.get("old_text", "").split("\n")
        written = f"{action.get('new_text', '')} {action.get('code', '')}"
        literals = re.findall(r"""(?=["']([^"'\n]{3,})["'])""", written)
        used += (
            in_data.intersection(
                literals + re.findall(r"[a-z]\w{2,}", action.get("code", "")) * ("sql(" in written)
            )
            - SQL_WORDS
        )
        numbers = set(re.findall(r"\b\d+\b", seen))
        yield from (text for text in used if text not in (numbers if text.isdigit() else seen))
        seen += "".join(f"\n{message['content']}" for message in turn.heard)


SQL_WORDS = {
    "count",
    "length",
    "limit",
    "offset",
    "order",
    "group",
    "low",
    "high",
    "min",
    "max",
    "row",
    "rows",
    "key",
    "sum",
}


def check(session):
    recording = session.recording
    assert (recording.end.outcome, recording.end.score) == ("submitted", 1), recording.end.summary
    assert list(unbacked(session)) == []
    assert not any(step.refused for step in recording.steps)
    questions = [step for step in recording.steps if step.command == "run_python"]
    assert {step.observation.last_command_status for step in questions} == {"Success"}
    commands = [step.command for step in recording.steps]
    assert {"execute_pipeline", "run_python"} <= {*commands[: commands.index("search_and_replace")]}
    assert "execute_pipeline" in commands[-3:]
    assert all(turn.notes for turn in render(recording).turns)


@pytest.mark.parametrize("task_id", QUICK)
def test_it_solves_from_what_it_saw(start, task_id):
    check(play(start, task_id, 3))


@pytest.mark.sweep
@pytest.mark.parametrize("task_id", TASKS)
def test_it_solves_every_task(start, task_id):
    check(play(start, task_id, 1))


def test_the_check_catches_the_oracle_naming_a_column_that_it_never_saw(start):
    assert "location" in unbacked(play(start, "release_audit", 3, load_agent("oracle")))


def test_a_note_that_the_chat_cannot_back_is_not_written(start):
    notes = Notebook(start().recording, Random(0))
    for claim in (
        "See `secret_field`.",
        "There are 98765.",
        "It is in other.csv.",
        "It has “qwxz”.",
    ):
        assert not notes.say(claim)
    assert notes.say("See `pipeline.py`.")
    assert notes.take() == "See `pipeline.py`."


def test_its_route_varies_by_seed_and_is_the_same_for_one_seed(start):
    def route(seed):
        chat = render(play(start, "task_1_bias", seed).recording)
        return json.dumps([turn.said_with_notes for turn in chat.turns])

    routes = list(map(route, range(12)))
    assert route(0) == routes[0]
    assert len({tuple(re.findall(r"command\W+(\w+)", one)) for one in routes}) > 3
    for detour in (
        "so that is not it",
        "`pipeline.py` does what it should|Nothing in `pipeline.py`",
    ):
        assert 0 < sum(bool(re.search(detour, one)) for one in routes) < len(routes)


def test_it_takes_over_edited_code_and_refuses_the_basic_commands(start):
    session = start()
    session.save("pipeline.py", session.workspace.code["pipeline.py"] + "\nx = 1\n")
    list(agent_steps(session, INVESTIGATOR))
    assert (session.recording.end.score, session.player.actor) == (1, "script")
    with pytest.raises(FatalAgentError, match="run_python"):
        play(start, "task_1_bias", 0, commands="basic")
