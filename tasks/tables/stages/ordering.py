"""The index is sorted by speaker, and each speaker's clips from the newest."""

from family import moment

from curator_tui.toolkit import Fault

PHASE = "release"
NAMES = ["sort_index order_clips sort_for_release"]
CONTRACT = """The rows are sorted by `speaker` as a number, from the lowest, with anonymous clips last. Within that they go by `recorded_at`, from the newest. Rows that are equal in both keep their order."""
CODE = [
    '''
def sort_index(df):
    """A fixed order keeps the differences between releases small."""
    number = df["speaker"].astype("Int64")
    ordered = df.assign(number=number).sort_values(
        ["number", "recorded_at"],
        ascending=[True, False],
        na_position="last",
        kind="stable",
    )
    return ordered.drop(columns="number")
''',
    '''
def sort_index(df):
    """A fixed order keeps the differences between releases small."""
    number = pl.col("speaker").cast(pl.Int64)
    return df.sort(
        [number, "recorded_at"],
        descending=[False, True],
        nulls_last=True,
        maintain_order=True,
    )
''',
]
ODDITIES = {'kind="stable"': 'kind="mergesort"', "cast(pl.Int64)": "str.to_integer()"}
FAULTS = [
    Fault(
        "speakers sorted as text",
        "The earliest speakers, who have short numbers, are scattered through the index.",
        "As text, `9` comes after `10`; sort the speakers as numbers.",
        {'.astype("Int64")': "", ".cast(pl.Int64)": ""},
    ),
    Fault(
        "nulls first",
        "The index opens with the anonymous clips.",
        "Null speakers go last.",
        {'na_position="last"': 'na_position="first"', "        nulls_last=True,\n": ""},
    ),
    Fault(
        "oldest first",
        "Each speaker's clips are listed the wrong way round.",
        "The time is sorted from the newest.",
        {
            "ascending=[True, False]": "ascending=True",
            "descending=[False, True]": "descending=False",
        },
    ),
    Fault(
        "sorted by day",
        "A speaker's clips from one day are not in order.",
        "The whole time decides, not only the date.",
        {
            'df.assign(number=number).sort_values(\n        ["number", "recorded_at"]': 'df.assign(number=number, on=df["recorded_at"].str[:10]).sort_values(\n        ["number", "on"]',
            'columns="number"': 'columns=["number", "on"]',
            '[number, "recorded_at"]': '[number, pl.col("recorded_at").str.head(10)]',
        },
    ),
    Fault(
        "ties by id",
        "Clips from the same second come out in another order than they went in.",
        "Rows that are equal in both keys keep their order; no third key applies.",
        {
            '"recorded_at"],': '"recorded_at", "id"],',
            "[True, False]": "[True, False, True]",
            "[False, True]": "[False, True, False]",
        },
        held_out=True,
    ),
]


def rows(draft):
    yield from (draft.row(speaker=draft.unique(number)) for number in ("{91-99}", "{1000-9999}"))
    yield draft.row(speaker=None)
    who, day = draft.row()["speaker"], moment(draft)[:10]
    yield [draft.row(speaker=who, recorded_at=f"{day}T{hour}:00:00Z") for hour in (10, 12, 11)]
    first = draft.row()
    second = draft.row(speaker=first["speaker"], recorded_at=first["recorded_at"])
    yield sorted([first, second], key=lambda row: row["id"], reverse=True)
