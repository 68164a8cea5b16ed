import json

import black
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curator_tui import DataCuratorAction
from curator_tui.core.actions import BASIC
from curator_tui.core.reading import PAGE_CHARS, read_page
from curator_tui.core.recording import Budgets
from curator_tui.core.recording_files import read_recording
from curator_tui.data.content import Content

RUN = {"command": "execute_pipeline"}


def read(path, **fields):
    return {"command": "read_file", "filepath": path, **fields}


def edit(path, old, new):
    return {"command": "search_and_replace", "filepath": path, "old_text": old, "new_text": new}


def test_listing_is_sorted_and_gains_the_output_after_a_run(start):
    session = start()
    before = session.step({"command": "list_directory"}).observation.terminal_output
    assert before == "blocklist.txt\nfilter_logic.py\npipeline.py\nraw_dataset.jsonl"
    session.step(RUN)
    after = session.step({"command": "list_directory"}).observation.terminal_output
    assert after.split("\n") == sorted([*before.split("\n"), "processed_dataset.jsonl"])


@pytest.mark.parametrize("path", ["pipeline.py", "./pipeline.py", "a/../pipeline.py"])
def test_reading_gives_the_exact_text(start, path):
    session = start()
    step = session.step(read(path))
    assert step.observation.terminal_output == session.instance.code["pipeline.py"]
    assert step.reward.value == 0


def test_pages_join_up_to_the_whole_file():
    text = "".join(f"row {n} \u2028 {'x' * (n % 90)}\r\n" for n in range(2000))
    pages, line = [], 1
    while "start_line=" in (page := read_page(Content.of(text), line, None)):
        body, _, footer = page.rpartition("[The file goes on")
        assert len(body) <= PAGE_CHARS
        pages.append(body)
        line = int(footer.split("=")[1].rstrip(".]"))
    assert "".join([*pages, page]) == text


def test_one_long_line_is_cut_and_marked():
    page = read_page(Content.of("a" * 20_000 + "\nnext\n"), None, None)
    assert page.startswith("a" * PAGE_CHARS + " [line cut: 4,000 more characters]\n")
    assert page.endswith("start_line=2.]")


def test_contains_numbers_the_matching_lines():
    content = Content.of("red\nblue\ndark red\n")
    assert read_page(content, None, "red") == "1: red\n3: dark red\n"
    assert read_page(content, 2, "red") == "3: dark red\n"


def test_an_edit_is_formatted_and_shown_as_a_diff(start):
    session = start()
    step = session.step(edit("lib/new.py", "", "x={ 'a':1 }"))
    assert session.workspace.code["lib/new.py"] == 'x = {"a": 1}\n' == step.edit.text
    assert '+x = {"a": 1}' in step.observation.terminal_output


@pytest.mark.parametrize(
    ("action", "reward", "words"),
    [
        (edit("a.py", "value = 1\n", "x"), -0.05, "closest text is at line 2"),
        (edit("a.py", "\tvalue=22", "x"), -0.05, "····value·=·22↵"),
        (edit("a.py", "value", "x"), -0.05, "2 times in a.py, at lines 2, 3"),
        (edit("a.py", "", "x"), -0.05, "not empty"),
        (edit("a.py", "= 22", "= ("), -0.05, "line 2: SyntaxError"),
        (edit("a.py", "= 22", "= 2\0"), -0.05, "line 2"),
        (edit("a.py", "= 22", "= '\ud800'"), -0.05, "surrogate"),
        (edit("a.py", "def f():", "if 1:"), -0.05, "'return' outside function"),
        (edit("a.py", "22", "-" * 60_000 + "1"), -0.05, "syntax error"),
        (edit("a.py", "22", f"'{'x' * 66_000}'"), -0.05, "64 KB"),
        (edit("b.py", "x", "y"), -0.05, "no file 'b.py'"),
        (read("pipline.py"), -0.05, "Did you mean pipeline.py?"),
        (read("processed_dataset.jsonl"), -0.05, "execute_pipeline writes it"),
        (read("a.py", start_line=9), -0.05, "has 3 lines"),
        (read("a.py", start_line=0), -0.1, "counts from 1"),
        (edit("raw_dataset.jsonl", "id", "x"), -0.1, "cannot be edited"),
        (edit("blocklist.txt", "", "x"), -0.1, "cannot be edited"),
        (edit("./processed_dataset.jsonl", "", "{}"), -0.1, "cannot be edited"),
        (edit("notes.txt", "", "x"), -0.1, "only .py"),
        (edit("pipeline.py/x.py", "", "x"), -0.1, "clash"),
        (edit("Pipeline.py", "", "x"), -0.1, "clash"),
        (edit("processed_dataset.jsonl/x.py", "", "x"), -0.1, "clash"),
        (edit("../x.py", "", "x"), -0.1, "outside"),
        (read("/etc/hostname"), -0.1, "outside"),
        (read("a/../../x"), -0.1, "outside"),
        (read("..\\x"), -0.1, "outside"),
        (read("C:\\x"), -0.1, "outside"),
        (read("a\0.py"), -0.1, "printable"),
        ({"command": "read_file"}, -0.1, "filepath is required"),
        (edit("a.py", "22", None), -0.1, "needs both"),
        ({"command": "dance"}, -0.1, "command: should be"),
        ("submit", -0.1, "an action is an object"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_refusal_costs_says_why_and_changes_nothing(start, action, reward, words):
    session = start()
    session.save("a.py", "def f():\n    value = 22\n    return value\n")
    before = session.workspace
    step = session.step(action)
    assert (step.reward.value, step.observation.last_command_status) == (reward, "Error")
    assert words in step.observation.terminal_output
    assert step.refused and session.workspace == before and not session.done


def test_overlapping_matches_are_several(start):
    session = start()
    session.save("a.py", "aaa = 1\n")
    assert session.step(edit("a.py", "aa", "b")).reward.reason == "several matches"


def test_a_run_shows_the_head_of_its_output(start):
    session = start()
    step = session.step(RUN)
    written = session.workspace.content("processed_dataset.jsonl").read().decode().split("\n")
    assert step.observation.dataset_head == "\n".join(written[:2])
    assert step.run.output_rows == len(written) - 1 < step.run.input_rows
    assert session.step(read("pipeline.py")).observation.dataset_head is None


def test_a_crash_costs_and_leaves_no_stale_output(start):
    session = start()
    session.step(RUN)
    session.save("pipeline.py", "print('before')\n1 / 0\n")
    step = session.step(RUN)
    assert (step.reward.value, step.observation.dataset_head) == (-0.1, None)
    assert "before" in step.observation.terminal_output
    assert 'pipeline.py", line 2' in step.observation.terminal_output
    assert "processed_dataset.jsonl" not in session.workspace.paths()
    assert session.state.pipeline_crashes == 1


def test_the_last_step_of_the_budget_adds_the_score_to_its_own_reward(start):
    session = start(budgets=Budgets(steps=2))
    fixed = session.instance.solution().stages[-1]["filter_logic.py"]
    assert session.save("filter_logic.py", fixed).observation.steps_left == 1
    step = session.step(read("nowhere.py"))
    assert (step.reward.value, step.observation.steps_left) == (0.95, 0)
    assert (session.recording.end.outcome, session.recording.end.score) == ("out_of_steps", 1)


def test_code_that_black_cannot_format_is_kept_as_written(start, monkeypatch):
    def give_up(*_, **__):
        raise black.InvalidInput("cannot parse")

    monkeypatch.setattr(black, "format_str", give_up)
    assert start().save("a.py", "x=1\n").edit.text == "x=1\n"


any_text = st.text(st.characters(), max_size=30) | st.text(st.characters(categories=["Cs", "Cc"]))
paths = st.sampled_from(
    ["pipeline.py", "raw_dataset.jsonl", "a/b.py", ".", "..", "a.py/", "x" * 300]
)
anything = st.recursive(
    st.none() | st.floats() | st.integers() | st.builds(lambda: 10**5000) | st.binary() | any_text,
    lambda inner: st.lists(inner) | st.dictionaries(any_text | st.integers(), inner),
    max_leaves=5,
)
odd_actions = st.fixed_dictionaries(
    {"command": st.sampled_from(list(BASIC.actions)[:4]) | anything},
    optional={
        "filepath": paths | anything,
        "old_text": st.sampled_from(["", "import json"]) | anything,
        "new_text": any_text | anything,
        "start_line": st.integers() | anything,
        "contains": anything,
    },
)


@settings(max_examples=150)
@given(st.lists(odd_actions, max_size=4), st.booleans())
def test_any_action_gives_an_observation_that_is_recorded(start, actions, unchecked_model):
    session = start()
    for action in actions:
        step = session.step(
            DataCuratorAction.model_construct(**action) if unchecked_model else action
        )
        assert step.observation.task_objective == session.instance.objective
        assert step.reward.value in (0, -0.05, -0.1)
    assert len(read_recording(session.recording.path).steps) == len(actions)
    for line in session.recording.path.read_text().splitlines():
        json.loads(line, parse_constant=pytest.fail)
    session.close()
