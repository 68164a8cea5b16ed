import pytest

from curator_tui.data import change_report
from curator_tui.data.content import Content
from curator_tui.data.formats import pack
from curator_tui.toolkit import csv_text, jsonl

ROWS = [{"id": n, "text": f"row {n} says café", "meta": {"by": f"x{n}"}} for n in range(20)]


def described(after, before=ROWS, key="id", name="out.jsonl"):
    output = Content(pack(name, jsonl(after).encode(), after))
    return change_report.describe_changes("in.jsonl", Content.of(jsonl(before)), name, output, key)


@pytest.mark.parametrize("name", ["out.jsonl", "out.jsonl.gz", "out.parquet"])
def test_counts_and_examples(name):
    after = [{**ROWS[0], "text": "row 0 said café"}, *ROWS[2:], {**ROWS[1], "id": 99}]
    assert described(after, name=name).splitlines() == [
        "20 rows in, 20 out: 1 dropped, 1 altered, 1 added.",
        'Dropped, input line 2: {"id": 1, "text": "row 1 says café", "meta": {"by": "x1"}}',
        'Altered, input line 1 -> output line 1: text: "row 0 says café" -> "row 0 said café"',
        'Added, output line 20: {"id": 99, "text": "row 1 says café", "meta": {"by": "x1"}}',
    ]


def test_what_every_row_shares_is_said_once_and_hides_nothing():
    after = [{"id": str(r["id"]), "body": r["text"], "meta": {}, "ok": True} for r in ROWS]
    after[7]["body"] = "row 7"
    assert described(after).splitlines() == [
        "20 rows in, 20 out: 0 dropped, 20 altered, 0 added.",
        "In every row, meta.by is removed; ok is added; id goes from integer to text;"
        " text is renamed to body.",
        "1 row changed in other ways too.",
        'Altered, input line 8 -> output line 8: body: "row 7 says café" -> "row 7"',
        'The first row is now: {"id": "0", "body": "row 0 says café", "meta": {}, "ok": true}',
    ]


def test_a_change_that_spares_a_row_is_not_said_of_every_row():
    after = [ROWS[0], *({"id": row["id"], "text": row["text"]} for row in ROWS[1:])]
    assert described(after).splitlines()[1:] == ["In 19 of 20 rows, meta is removed."]


def test_the_same_text_added_to_every_row_is_said_once():
    after = [{**row, "text": f"<s>{row['text']}\n"} for row in ROWS]
    assert described(after).splitlines()[1:] == [
        'In every row, text gains "<s>" at its start and "\\n" at its end.'
    ]


def test_look_alikes_are_spelled_out():
    after = [{**ROWS[0], "text": "row 0 says cafe\u0301"}, *ROWS[1:]]
    assert described(after).endswith('"row 0 says caf‹U+00E9›" -> "row 0 says cafe‹U+0301›"')


def test_it_says_what_an_edit_did_since_the_previous_run():
    before, after = Content.of(jsonl(ROWS)), Content.of(jsonl(ROWS[1:]))

    def since(previous):
        arguments = ("a.jsonl", before, "b.jsonl", after, "id", Content.of(jsonl(previous)))
        return change_report.describe_changes(*arguments).splitlines()[2:]

    assert since(ROWS[1:]) == ["The output is the same as the previous run's."]
    counts, example = since(ROWS[2:])
    assert counts == "Since the previous run: 0 dropped, 0 altered, 1 added."
    assert example.startswith('Added, output line 1: {"id": 1,')
    assert since([])[0] == "Since the previous run: 0 dropped, 0 altered, 19 added."


def test_a_table_turned_into_json():
    rows = [{"id": n, "score": n / 2} for n in range(5)]
    before, after = Content.of(csv_text(rows)), Content.of(jsonl(rows))
    assert change_report.describe_changes("a.csv", before, "b.jsonl", after, "id").endswith(
        "In every row, id goes from text to integer; score goes from text to number."
    )


def test_it_is_short_however_much_changed():
    before = [{"id": n, **{f"{n}-{k}" * 50: "\0" * 900 for k in range(20)}} for n in range(30)]
    after = [{**dict.fromkeys(row, "y" * 900), "id": row["id"] + 10} for row in before]
    assert len(described(after, before)) < 5000


def test_large_files_are_only_counted(monkeypatch):
    monkeypatch.setattr(change_report, "MAX_ROWS", 10)
    assert described(ROWS[:3]).startswith("20 rows in, 3 out. Files of over")
