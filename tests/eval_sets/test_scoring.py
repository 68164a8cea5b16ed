import pytest

from curator_tui.eval_sets import comparing
from curator_tui.eval_sets.entry import parse_entry
from curator_tui.eval_sets.scoring import metrics_of, score_entry
from curator_tui.eval_sets.task import inferred_tools
from curator_tui.eval_sets.transcripts import from_actions
from curator_tui.eval_sets.walkthrough import examples_of
from curator_tui.sandbox import shared_sandbox

LIST, RUN, SUBMIT = ({"command": c} for c in ("list_directory", "execute_pipeline", "submit"))


def read(filepath):
    return {"command": "read_file", "filepath": filepath}


def function(name, **arguments):
    return {"type": "OpenAIFunctionCallAction", "name": name, "arguments": arguments}


def score(expected, actions, mode="any_order"):
    entry = parse_entry({"instructions": "Go.", "expected_actions": expected, "mode": mode})
    return score_entry(entry, from_actions(actions), shared_sandbox(trusted=True))


@pytest.mark.parametrize(
    ("wanted", "matching", "other"),
    [
        ("a.py", "./a.py", "A.py"),
        (["a.py", "b.py"], "b.py", "c.py"),
        ({"one_of": ["a.py", {"contains": "raw"}]}, "raw.jsonl", "b.py"),
        ({"contains": "."}, "a.py", "apy"),
        ({"pattern": r"^\w\.py$"}, "a.py", "ab.py"),
        ({"exact": "a.py"}, "a.py", "a.pyc"),
    ],
)
def test_each_kind_of_argument(wanted, matching, other):
    assert score([read(wanted)], [read(matching)]).score == 1
    assert score([read(wanted)], [read(other)]).score == 0


def test_a_loose_expectation_does_not_take_what_a_strict_one_needs():
    assert score([{"command": "read_file"}, read("a")], [read("a"), read("b")]).score == 1


@pytest.mark.parametrize(
    ("taken", "scores"),
    [
        ([LIST, RUN], (1, 1, 1)),
        ([LIST, RUN, SUBMIT], (1, 1, 1)),
        ([RUN, LIST], (1, 1 / 2, 1 / 2)),
        ([LIST, read("a"), RUN], (1, 1, 2 / 3)),
        ([LIST, RUN, RUN, RUN], (1, 1, 1 / 2)),
        ([RUN], (1 / 2, 1 / 2, 1 / 2)),
        ([], (0, 0, 0)),
    ],
)
def test_the_modes(taken, scores):
    modes = ("any_order", "in_order", "exact")
    assert tuple(score([LIST, RUN], taken, mode).score for mode in modes) == scores


def test_a_miss_names_the_closest_action_and_the_field():
    edit = {"command": "search_and_replace", "filepath": "a.py", "old_text": "x", "new_text": "y"}
    taken = [LIST, edit | {"filepath": "b.py", "new_text": "z"}, edit | {"new_text": "w"}]
    [verdict] = score([edit], taken).verdicts()
    assert verdict.detail.startswith("Closest is step 3, search_and_replace(")
    assert verdict.detail.endswith(': new_text is "w", not "y".')


def test_long_texts_are_shown_where_they_part():
    [finding] = score([read("a" * 150 + "right")], [read("a" * 150 + "wrong")]).findings
    assert 'awrong", not "…' in finding.detail


def test_a_miss_by_order_or_by_number_says_so():
    assert "out of order" in score([LIST, RUN], [RUN, LIST], "in_order").findings[1].detail
    assert "already counts for expected action 1" in score([RUN, RUN], [RUN]).findings[1].detail


def test_an_invalid_command_matches_nothing():
    assert score([{"command": "read_file"}], [read(5)]).score == 0


@pytest.mark.parametrize(
    ("arguments", "difference"),
    [
        ({"command": "ls", "n": 1.0}, "Taken"),
        ('{"n": 1, "command": "ls"}', "Taken"),
        ({"command": "ls", "n": True}, "n is true, not 1"),
        ({"command": "ls"}, "n is missing"),
        ({"command": "ls", "n": 1, "x": 0}, "x is not expected"),
        ("{oops", "arguments are not valid"),
    ],
)
def test_a_function_call_needs_equal_arguments(arguments, difference):
    taken = [{"name": "initializer"}, {"name": "shell", "arguments": arguments}]
    card = score([function("shell", command="ls", n=1)], taken)
    assert difference in card.findings[0].detail
    assert len(card.extras) == 1 - card.score


HOME = {"city": {"one_of": ["Oslo", "OSL"]}, "floor": {"optional": 1}}


@pytest.mark.parametrize(
    ("wanted", "given", "detail"),
    [
        ({"optional": 2}, {}, "Taken"),
        ({"optional": {"one_of": [2, 3]}}, {"a": 3}, "Taken"),
        ({"optional": 2}, {"a": 3}, "a is 3, not 2"),
        ({"one_of": [0, ""]}, {}, "Taken"),
        ({"one_of": [0, None]}, {}, "a is missing"),
        (HOME, {"a": {"city": "OSL"}}, "Taken"),
        (HOME, {"a": {"city": "Rome"}}, 'a.city is "Rome", not "Oslo" or "OSL"'),
        (HOME, {"a": {"floor": 1}}, "a.city is missing"),
        (HOME, {"a": {"city": "Oslo", "lift": True}}, "a.lift is not expected"),
        (HOME, {"a": ["Oslo"]}, 'a is ["Oslo"], not'),
        ([HOME, 1], {"a": [{"city": "Oslo", "floor": 1.0}, 1]}, "Taken"),
        ([HOME, 1], {"a": [{"city": "Oslo"}, True]}, "a[1] is true, not 1"),
        ([HOME], {"a": [{"city": "Oslo"}] * 2}, "a[1] is not expected"),
        ({"one_of": [HOME, 5]}, {"a": {"city": "Oslo"}}, "Taken"),
        ([{"pattern": "^x"}, {"pattern": "y$"}], {"a": ["xa", "ay"]}, "Taken"),
        ({"exact": [{"contains": "x"}]}, {"a": ["x"]}, 'a is ["x"], not'),
        # A set from before these matchers existed meant such objects literally.
        ({"optional": True}, {"a": {"optional": True}}, "Taken"),
        ({"find": {"pattern": "x"}}, {"a": {"find": {"pattern": "x"}}}, "Taken"),
        ({"find": {"pattern": "*.py"}}, {"a": {"find": {"pattern": "*.py"}}}, "Taken"),
    ],
)
def test_arguments_can_be_optional_and_matched_inside(wanted, given, detail):
    card = score([function("f", a=wanted)], [{"name": "f", "arguments": given}])
    assert detail in card.findings[0].detail
    assert card.score == (detail == "Taken")


def test_the_oracle_and_the_offered_tool_follow_inner_matchers():
    expected = [function("f", homes=[HOME], pets={"optional": 0})]
    entry = parse_entry({"instructions": "Go.", "expected_actions": expected})
    assert score(expected, examples_of(entry)).score == 1
    assert inferred_tools([entry])[0]["function"]["parameters"]["required"] == ["homes"]


@pytest.mark.parametrize(
    ("fields", "code", "detail"),
    [
        ({"py_object": [1, 4]}, "x = [n * n for n in (1, 2)]", "Taken"),
        ({"py_object": [1, 4]}, "x = [1, 5]", "x is [1, 5], not [1, 4]"),
        ({"py_object": {"py/set": [2, 1]}}, "x = {1, 2}", "Taken"),
        ({"py_object": None}, "y = 1", "left nothing in x"),
        ({"py_object": 1}, "x = 1\n1 / 0", "ZeroDivisionError"),
        ({"py_object": 1}, "import os\nos._exit(0)", "stopped before x"),
        ({"py_object": 1}, "class A:\n  def __eq__(s, o): return True\nx = A()", "x is {"),
        ({"py_object": []}, "x = []\nx.append(x)", "x is {"),
        (
            {"py_object": {"py/object": "shapes.Point", "n": 1}},
            "import dataclasses\n@dataclasses.dataclass\nclass Point:\n  n: int\nx = Point(1)",
            "Taken",
        ),
        ({"py_object": None, "error": "KeyError"}, "x = {}[0]", "Taken"),
        ({"object_type": "dict", "object_value_repr": "None"}, "x = {1: 2}", "Taken"),
        ({"object_type": "dict"}, "x = []", 'the type of x is "list"'),
    ],
)
def test_written_code_is_run(fields, code, detail):
    answer = f"Here:\n```python\n{code}\n```\nNot this:\n```python\nx = [1, 4]\n```"
    card = score([{"type": "CodeWritingAction", **fields}], [{"answer": answer}])
    assert detail in card.findings[0].detail
    assert card.score == (detail == "Taken")


def test_code_may_come_as_the_result_of_call_termination():
    call = {"name": "call-termination", "arguments": {"result": "```python\nx = 1```"}}
    assert score([{"type": "CodeWritingAction", "py_object": 1}], [call]).score == 1


@pytest.mark.parametrize(("rank", "credit"), [(1, 1), (2, 0.5), (20, 0.5), (21, 0)])
def test_a_search_is_judged_by_rank(rank, credit):
    expected = {"type": "SymbolSearchAction", "query": "q", "search_results": "a.B"}
    card = score([expected], [{"answer": "other\n" * (rank - 1) + "a.B"}])
    assert (card.score, card.is_full_match, card.is_partial_match) == (credit, rank == 1, rank < 21)


def test_a_runaway_pattern_is_stopped_and_named(monkeypatch):
    monkeypatch.setattr(comparing, "PATTERN_SECONDS", 0.3)
    card = score([read({"pattern": "(a+)+$"}), RUN], [read("a" * 60 + "!"), RUN])
    assert (card.score, card.slow_patterns, card.grade().timed_out) == (0.5, ["(a+)+$"], True)
    assert "took too long" in card.findings[0].detail


def test_the_metrics():
    cards = [score([LIST, RUN], taken) for taken in ([RUN, LIST], [RUN, RUN], [read("a")], [])]
    assert metrics_of(cards) == {
        "total_evaluations": 4,
        "total_actions": 8,
        "total_successful_actions": 3,
        "total_full_matches": 1,
        "total_partial_matches": 2,
        "total_extra_actions": 2,
        "full_match_rate": 0.25,
        "partial_match_rate": 0.5,
        "action_success_rate": 0.375,
        "mean_score": 0.375,
        "extra_action_frequency": {"execute_pipeline()": 1, 'read_file(filepath="a")': 1},
        "successful_actions_frequency": {"execute_pipeline()": 2, "list_directory()": 1},
        "failed_actions_frequency": {"list_directory()": 3, "execute_pipeline()": 2},
    }
