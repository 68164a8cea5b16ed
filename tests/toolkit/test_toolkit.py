import csv
import hashlib
import io
import json
import unicodedata
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator_tui import toolkit
from curator_tui.toolkit import Case, Rng, arrange, csv_text, dropped, fill, jsonl, kept

JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


def test_what_a_seed_gives_never_changes():
    """Recordings are replayed from seeds, so a new digest here breaks all of them."""
    rng, letters = Rng(1, "pinned"), "abcdefgh"
    values = [rng.between(1, 99), rng.sample(letters, 3), rng.shuffled(letters), rng.ids(2)]
    values += [rng.cover(letters, 11), rng.digits(4), rng.shared.picks(letters, 3)]
    values += [toolkit.exchanges(rng, 1500), toolkit.document(rng, 300)]
    for _ in range(100):
        values += [toolkit.code_exchange(rng), toolkit.foreign_exchange(rng)]
        values += [toolkit.chat(rng, 2, system=True), toolkit.exchange(rng), fill(rng, "{site}")]
    values += arrange(rng, [kept("a", {"n": n}) for n in range(5)])
    assert hashlib.sha256(ascii(values).encode()).hexdigest()[:16] == "a6ae845c0090b592"


def test_only_the_shared_stream_is_common_to_both_parts():
    visible, hidden = Rng(3, "visible"), Rng(3, "hidden")
    assert not set(visible.ids(200)) & set(hidden.ids(200))
    assert visible.shared.ids(5) == hidden.shared.ids(5) != Rng(4).shared.ids(5)


def test_choices_reach_every_option():
    rng = Rng(0)
    assert {rng.between(2, 4) for _ in range(100)} == {2, 3, 4}
    assert sorted(rng.sample(range(9), 9)) == list(range(9))
    assert sorted(Counter(rng.cover("abc", 7)).values()) == [2, 2, 3]
    assert sorted(rng.distinct(4, lambda: rng.between(1, 4))) == [1, 2, 3, 4]


def test_impossible_or_unstable_choices_are_refused():
    with pytest.raises(ValueError, match="3 of 2"):
        Rng(0).sample("ab", 3)
    with pytest.raises(ValueError, match="only 1 different"):
        Rng(0).distinct(2, lambda: "same")
    with pytest.raises(TypeError, match="sort it first"):
        Rng(0).shuffled({"a", "b"})
    with pytest.raises(ValueError, match="nmae"):
        fill(Rng(0), "{nmae}")


@pytest.mark.parametrize("seed", range(20))
def test_fill(seed):
    template = "{day}/{day2}/{day}/{herb}/{Herb}/{a|b}/{7-8}/{own}/{{}}"
    day, other, again, herb, capital, choice, number, own, braces = fill(
        Rng(seed), template, own="{mine}"
    ).split("/")
    assert day == again != other
    assert capital == herb.title()
    assert (choice in "ab", number in "78", own, braces) == (True, True, "{mine}", "{}")


def test_arrange_hides_classes_and_keeps_groups_in_order():
    places = set()
    for seed in range(30):
        pair = [kept("first", {"n": 0}), dropped("copy", {"n": 0})]
        others = [Case("other", {"n": n}, {"m": n}) for n in range(1, 9)]
        cases = arrange(Rng(seed), [pair, *others], opening=[kept("opening", {"id": "mine"})])
        names = [case.name for case in cases]
        assert cases[0].row == {"id": "mine"}
        assert names.index("first") < names.index("copy")
        assert len({case.row["id"] for case in cases}) == 11
        assert all(case.row["id"] == case.expected["id"] for case in cases if case.expected)
        places.add(names.index("first"))
    assert len(places) > 5


@given(st.lists(JSON_VALUES, max_size=5))
def test_jsonl_is_a_dump_of_each_row(rows):
    assert jsonl(rows) == "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def test_csv_survives_quotes_and_newlines():
    rows = [{"a": 'say "x", then\ny', "b": "007"}]
    assert list(csv.DictReader(io.StringIO(csv_text(rows)))) == rows


def test_text_is_as_documented():
    rng = Rng(0)
    stock = {toolkit.exchange(rng) for _ in range(20_000)}
    assert len(stock) > 1000
    for text in (text for pair in stock for text in pair):
        assert text.isascii() and text.isprintable() and text == text.strip()
        assert not set(text) & set("0123456789{}")
    assert len({prompt for prompt, _ in toolkit.exchanges(rng, 5000)}) == 5000
    assert len({toolkit.sentence(rng) for _ in range(2000)}) > 1990
    for text in (text for _ in range(200) for text in toolkit.foreign_exchange(rng)):
        assert not text.isascii() and unicodedata.is_normalized("NFC", text)
    roles = [message["role"] for message in toolkit.chat(rng, 2, system=True)]
    assert roles == ["system", "user", "assistant", "user", "assistant"]
