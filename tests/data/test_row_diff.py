import json
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator_tui.data import row_diff
from curator_tui.data.content import Content
from curator_tui.data.row_index import RowIndex


def compared(before, after, key=None, names=("in.jsonl", "out.jsonl")):
    datasets = []
    for name, rows in zip(names, (before, after), strict=True):
        lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
        datasets.append(RowIndex(name, Content.of("".join(line + "\n" for line in lines))))
        datasets[-1].build()
    comparison = row_diff.RowDiff(*datasets, key)
    comparison.run()
    comparison.folded = False
    return comparison


def changes(*arguments, **options):
    comparison = compared(*arguments, **options)
    return [comparison.positions(change) for change in range(len(comparison))]


def sentences(count):
    words, chance = [f"w{number}" for number in range(500)], random.Random(0)
    return [" ".join(chance.sample(words, 12)) for _ in range(count)]


@given(st.lists(st.sampled_from(["keep", "drop", "alter", "add"]), max_size=60), st.randoms())
def test_a_key_finds_exactly_what_was_done_in_any_order(fates, chance):
    before = [{"id": n, "text": "same"} for n, fate in enumerate(fates) if fate != "add"]
    after = [
        {"id": n, "text": f"new {n}" if fate == "alter" else "same"}
        for n, fate in enumerate(fates)
        if fate != "drop"
    ]
    chance.shuffle(after)
    comparison = compared(before, after, "id")
    found = {}
    for change in range(len(comparison)):
        (number,) = {row.value["id"] for row in comparison.rows(change) if row}
        found[number] = comparison.kind(change)
    kinds = {"drop": "dropped", "alter": "altered", "add": "added"}
    assert found == {n: kinds[fate] for n, fate in enumerate(fates) if fate != "keep"}
    assert comparison.counts == Counter(found.values())


@given(st.lists(st.integers(0, 5)), st.lists(st.integers(0, 5)))
def test_without_a_key_the_changes_account_for_every_row(before, after):
    found = changes(before, after)
    olds = [old for old, _ in found if old is not None]
    news = [new for _, new in found if new is not None]
    assert (len(set(olds)), len(set(news))) == (len(olds), len(news))
    assert Counter(before[old] for old in olds) == Counter(before) - Counter(after)
    assert Counter(after[new] for new in news) == Counter(after) - Counter(before)


def test_spelling_and_the_order_of_fields_are_no_change_but_a_type_is():
    before = ['{"a": "\\u00e9", "b": 1}', "", '{"a": 1}']
    assert changes(before, ['{"b":1,"a":"é"}', '{"a": true}']) == [(2, 1)]


def test_the_copy_that_went_is_the_one_dropped():
    a, b = {"id": 1}, {"id": 2}
    assert changes([a, b, a], [a, b], "id") == [(2, None)]
    assert changes([a, b, a], [b, a], "id") == [(0, None)]
    assert not compared([a, b, a], [b, a], "id").reordered
    assert compared([a, b], [b, a], "id").reordered


@pytest.mark.parametrize("key", [None, "id"])
def test_rows_in_a_new_shape_are_paired_by_their_words(key):
    texts = sentences(120)
    before = [{"id": n, "messages": [{"content": text}]} for n, text in enumerate(texts)]
    kept = [n for n in range(120) if n % 7 and not 30 < n < 80]
    after = [{"text": f"<|user|>{texts[n]}<|end|>"} for n in kept] + [{"text": "brand new"}]
    expected = [(n, kept.index(n) if n in kept else None) for n in range(120)]
    assert changes(before, after, key) == [*expected, (None, len(kept))]


def test_a_table_pairs_with_json_by_its_key():
    after = [{"id": 8, "n": 2}]
    found = changes(["id,n", "7,1", "8,2"], after, "id", names=("in.csv", "out.jsonl"))
    assert found == [(0, None), (1, 0)]


def test_files_past_the_limit_are_not_compared(monkeypatch):
    monkeypatch.setattr(row_diff, "MAX_COMPARED_ROWS", 2)
    comparison = compared([1, 2, 3], [1])
    assert (len(comparison), comparison.problem) == (0, "Files of over 2 rows are not compared.")
