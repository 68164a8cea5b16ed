"""Clips go if their speaker withdrew consent for the day on which they were recorded."""

from family import moment

from curator_tui.toolkit import Fault

PHASE = "filters"
NAMES = ["apply_opt_outs honour_withdrawals drop_withdrawn", "withdrawal_dates opt_out_dates"]
CONTRACT = """Each line of `data/opt_outs.csv` says that a `speaker` withdraws all clips recorded up to and including the day `until`, in UTC. An empty `until` withdraws them all, for good. A speaker may have several lines, and the one that reaches furthest counts. Other clips stay, anonymous ones included."""
CODE = [
    """
def withdrawal_dates():
    requests = pd.read_csv(DATA_DIR / "opt_outs.csv", dtype="string")
    requests["until"] = requests["until"].fillna("9999-12-31")
    return requests.groupby("speaker")["until"].max()

def apply_opt_outs(df):
    until = df["speaker"].map(withdrawal_dates()).astype("string")
    day = df["recorded_at"].str[:10]
    withdrawn = (day <= until).fillna(False)
    return df[~withdrawn]
""",
    """
def withdrawal_dates():
    requests = pl.read_csv(DATA_DIR / "opt_outs.csv", infer_schema=False)
    requests = requests.with_columns(pl.col("until").fill_null("9999-12-31"))
    return dict(requests.group_by("speaker").agg(pl.col("until").max()).iter_rows())

def apply_opt_outs(df):
    until = pl.col("speaker").replace_strict(withdrawal_dates(), default=None)
    day = pl.col("recorded_at").str.slice(0, 10)
    withdrawn = (day <= until).fill_null(False)
    return df.filter(~withdrawn)
""",
]
ODDITIES = {"(day <= until)": "(until >= day)", ".str.slice(0, 10)": ".str.head(10)"}
FAULTS = [
    Fault(
        "time against a date",
        "Clips from the last day of a withdrawal are still in the release.",
        "A time on the last day sorts after the bare date; compare the days.",
        {".str[:10]": "", ".str.slice(0, 10)": ""},
    ),
    Fault(
        "empty date ignored",
        "A speaker who withdrew everything for good is still in the release.",
        "An empty date reaches furthest of all.",
        {
            '    requests["until"] = requests["until"].fillna("9999-12-31")\n': "",
            '    requests = requests.with_columns(pl.col("until").fill_null("9999-12-31"))\n': "",
        },
    ),
    Fault(
        "last line counts",
        "A speaker who wrote to us twice still has withdrawn clips in the release.",
        "The furthest date counts, not the last line.",
        {".max()": ".last()"},
    ),
    Fault(
        "whole speaker removed",
        "Speakers who withdrew their old clips have lost their new ones too.",
        "Clips from after the date stay.",
        {
            '    day = df["recorded_at"].str[:10]\n    withdrawn = (day <= until).fillna(False)': "    withdrawn = until.notna()",
            '    day = pl.col("recorded_at").str.slice(0, 10)\n    withdrawn = (day <= until).fill_null(False)': "    withdrawn = until.is_not_null()",
        },
    ),
    Fault(
        "compared by month",
        "Clips from just after a withdrawal's last day are missing.",
        "The day takes ten characters of the time.",
        {".str[:10]": ".str[:7]", ".str.slice(0, 10)": ".str.slice(0, 7)"},
        held_out=True,
    ),
]


def rows(draft):
    month, last = draft.fill("2024-0{3-8}"), draft.rng.between(14, 24)
    requests = (
        ([f"{month}-{last}"], [last - 1, last, last + 1]),
        ([None], [draft.rng.between(10, 28)]),
        ([f"{month}-{last + 4}", f"{month}-{last - 3}"], [last + 2]),
    )
    for lines, days in draft.rng.shuffled(requests):
        who = draft.row()["speaker"]
        draft.side["opt_outs.csv"] += [{"speaker": who, "until": until} for until in lines]
        yield [draft.row(speaker=who, recorded_at=moment(draft, f"{month}-{day}")) for day in days]
    for _ in range(draft.rng.between(1, 6)):
        until = draft.pick(None, moment(draft)[:10])
        draft.side["opt_outs.csv"].append({"speaker": draft.row()["speaker"], "until": until})
    yield draft.row(speaker=None)
