"""The source `$SOURCE` changed its language scores to percentages partway through."""

SETTINGS = {"PERCENT_SINCE": [1714521600, 1719792000, 1725148800]}
CODE = [
    """
if row["source"] == "$SOURCE" and row["fetched_at"] >= $PERCENT_SINCE:
    row["lang_score"] /= 100
""",
    """
# Their new detector reports percentages.
if row["source"] == "$SOURCE" and row["lang_score"] > 1:
    row["lang_score"] = round(row["lang_score"] / 100, 2)
""",
]
SYMPTOM = "The average language confidence of recent pages makes no sense."
HINT = "From some date on, `$SOURCE` gives `lang_score` as a percentage; its older rows are right."


def rows(draft):
    between = draft.rng.between
    for days in (
        -between(31, 110),
        -between(1, 30),
        between(0, 9),
        between(10, 60),
        between(30, 110),
    ):
        percent = draft.pick(between(86, 99), between(87, 98), between(21, 49))
        time = draft.PERCENT_SINCE + days * 86_400 + between(0, 80_000)
        yield draft.row(fetched_at=time, lang_score=percent if days >= 0 else percent / 100)
