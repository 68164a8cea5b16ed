import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curator_tui.base.errors import InputError
from curator_tui.data import statistics
from curator_tui.data.content import no_tick
from curator_tui.data.expressions import ATTEMPT, Expression, spelled

CHAT = [{"role": "system"}, {"role": "user"}]
ROWS = [
    {"score": 11, "source": "a", "text": "Call 555", "meta": {"lang": "en"}, "from": "x"},
    {"score": 10.0, "source": "a", "text": "a = b", "meta": None, "chat": CHAT},
    {"score": None, "source": "b", "text": "", "my field": True, "chat": CHAT[1:]},
    {"score": "12", "text": "café", "größe": 3},
]


def found(text, rows=ROWS, **options):
    return [n for n, value in enumerate(Expression(text, **options).values(rows)) if value]


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ('score > 10 and source == "a"', [0]),
        ("score >= 10 AND source = 'a'", [0, 1]),
        ("score > 10 or score == null", [0, 2]),
        ("not score > 10", [1, 2, 3]),
        ("source is None", [3]),
        ('source <> "a" && text', [3]),
        ('source in ["b", "c"]', [2]),
        ('text == "a = b"', [1]),
        ('"call" in text.lower()', [0]),
        ("len(text) == 0", [2]),
        ("text[:3] == 'caf'", [3]),
        ('meta.lang == "en"', [0]),
        ("meta.lang == null", [1, 2, 3]),
        ('from == "x"', [0]),
        ("`my field` == true", [2]),
        ("größe * 2 == 6", [3]),
        ("score % 2 == 1", [0]),
        ('type(score) == "str"', [3]),
        (r'matches(text, "\b\d{3}$")', [0]),
        (r'matches(text, r"\d{3}")', [0]),
        ('chat[0].role == "user"', [2]),
        ('any(m.role == "system" for m in chat)', [1]),
    ],
)
def test_a_condition_finds_its_rows_and_its_source_finds_the_same(text, places):
    expression = Expression(text)
    assert [n for n, value in enumerate(expression.values(ROWS)) if value] == places
    names = {"re": re, "rows": ROWS}
    exec(f"{ATTEMPT}found = [n for n, r in enumerate(rows) if {expression.source}]", names)
    assert names["found"] == places


def test_the_source_is_plain_until_a_row_needs_more():
    expression = Expression('score > 10 and source == "a"')
    expression.values(ROWS[:2])
    assert expression.source == "r.get('score') > 10 and r.get('source') == 'a'"
    expression.values(ROWS)
    assert expression.source.startswith("attempt(")


def test_a_tables_cells_are_numbers_where_numbers_are_meant():
    rows = [{"n": "9", "m": "10", "zip": "007"}, {"n": "10", "m": "9", "zip": "7"}, {"n": ""}]
    for text, places in {
        "n > 9": [1],
        "n < m": [0],
        'zip == "007"': [0],
        "zip == 7": [0, 1],
    }.items():
        assert found(text, rows, numeric_cells={"n", "m", "zip"}) == places


@pytest.mark.parametrize(
    "text",
    [
        "score >",
        "__import__('os').system('true')",
        "open('/etc/passwd')",
        "text.format(1)",
        "text.replace('a', 'aa')",
        "9 ** 9 ** 9",
        "1 << 99",
        "round(5, -999999999)",
        "str([str([text])])",
        "(lambda: 1)()",
        "[x for x in text]",
        "any(any(b for b in text) for a in text)",
        "f'{text}'",
        "(x := 1)",
        'matches(text, "(a")',
        "-" * 499 + "1",
        "a" * 501,
        "\0",
    ],
    ids=lambda text: ascii(text[:30]),
)
def test_anything_else_is_refused(text):
    with pytest.raises(InputError):
        Expression(text)


@pytest.mark.parametrize(
    "text", ["text.__class__", "text * 99999999999", "'%99999999999d' % 1", "[0] * 99999999999"]
)
def test_no_attribute_is_reached_and_no_huge_value_is_made(text):
    assert found(text) == []


def test_a_pattern_that_would_backtrack_for_ever_ends():
    assert found('matches(text, "^(a+)+$")', [{"text": "a" * 200 + "!"}]) == []


@settings(derandomize=True)
@given(st.text(min_size=1, max_size=8).filter(lambda name: "`" not in name))
def test_any_field_can_be_typed(name):
    assert Expression(spelled([name])).values([{name: 7}]) == [7]


@settings(derandomize=True)
@given(st.lists(st.none() | st.integers(-5, 5) | st.floats() | st.text("ab")), st.booleans())
def test_sorting_in_buckets_is_one_stable_sort(values, descending):
    keys = statistics.sort_keys(values)
    wanted = []
    for kinds in ((int, float), str):
        places = [n for n, key in enumerate(keys) if isinstance(key, kinds)]
        wanted += sorted(places, key=keys.__getitem__, reverse=descending)
    wanted += [n for n, key in enumerate(keys) if key is None]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(statistics, "_SORTED_AT_ONCE", 8)
        assert [n for run in statistics.in_order(keys, descending, no_tick) for n in run] == wanted


def test_values_are_counted_apart_when_their_types_or_ends_differ():
    values = [1, 1.0, True, "1", None, [1], "[1]", "x" * 500 + "a", "x" * 500 + "b", float("nan")]
    keys = statistics.count_keys(values)
    assert len(set(keys)) == len(values)
    assert keys == statistics.count_keys([*values[:-1], float("nan")])
