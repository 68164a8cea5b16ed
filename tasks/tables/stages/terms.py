"""Each clip gains the version of the terms that was in force when it was recorded."""

from curator_tui.toolkit import Fault

PHASE = "joins"
NAMES = ["add_terms attach_terms_version stamp_terms", "load_terms published_terms"]
CONTRACT = """Each clip gains `terms` from `data/terms.csv`: of the lines whose `status` is `published`, the one with the latest `since` that is not after the clip's `recorded_at`. Versions are text, so `1.10` is not `1.1`. A clip from before the first version gets null."""
CODE = [
    '''
def load_terms():
    versions = pd.read_csv(DATA_DIR / "terms.csv", dtype="string")
    versions = versions[versions["status"] == "published"]
    since = pd.to_datetime(versions["since"], format=TIME_FORMAT)
    return versions[["terms"]].assign(instant=since).sort_values("instant")

def add_terms(df):
    """What a speaker agreed to decides what we may do with the clip."""
    instant = pd.to_datetime(df["recorded_at"], format=TIME_FORMAT)
    by_time = df.assign(instant=instant, position=range(len(df)))
    joined = pd.merge_asof(
        by_time.sort_values("instant"),
        load_terms(),
        on="instant",
        direction="backward",
    )
    joined = joined.sort_values("position", ignore_index=True)
    return joined.drop(columns=["instant", "position"])
''',
    '''
def load_terms():
    versions = pl.read_csv(DATA_DIR / "terms.csv", infer_schema=False)
    versions = versions.filter(pl.col("status") == "published")
    since = pl.col("since").str.to_datetime(TIME_FORMAT)
    return versions.select("terms", instant=since).sort("instant")

def add_terms(df):
    """What a speaker agreed to decides what we may do with the clip."""
    instant = pl.col("recorded_at").str.to_datetime(TIME_FORMAT)
    by_time = df.with_columns(instant=instant).with_row_index("position")
    joined = by_time.sort("instant").join_asof(
        load_terms(),
        on="instant",
        strategy="backward",
    )
    return joined.sort("position").drop("instant", "position")
''',
]
ODDITIES = {
    "range(len(df))": "range(df.shape[0])",
    '.drop("instant", "position")': '.drop(["position", "instant"])',
}
FAULTS = [
    Fault(
        "nearest version",
        "Some clips carry terms that had not been published yet.",
        "The join must look back in time only.",
        {'"backward"': '"nearest"'},
    ),
    Fault(
        "exact time excluded",
        "Clips from the very second at which new terms began carry the old ones.",
        "A version is in force from its `since`, that moment included.",
        {'"backward",\n': '"backward",\n        allow_exact_matches=False,\n'},
    ),
    Fault(
        "drafts count",
        "Some clips carry a version of the terms that was withdrawn before launch.",
        "Only published versions count; a draft is not the only other status.",
        {'== "published"': '!= "draft"'},
    ),
    Fault(
        "version as a number",
        "The newest clips seem to be under old terms.",
        "Read as a number, version `1.10` turns into `1.1`.",
        {
            '"terms.csv", dtype="string")': '"terms.csv").astype("string")',
            '"terms.csv", infer_schema=False)': '"terms.csv").cast(pl.String)',
        },
    ),
    Fault(
        "versions start at midnight",
        "On the day when the terms changed, the morning's clips already carry the new ones.",
        "A version starts at its exact time, not at the start of that day.",
        {
            "assign(instant=since)": "assign(instant=since.dt.normalize())",
            '"terms", instant=since': '"terms", instant=since.dt.truncate("1d")',
        },
        held_out=True,
    ),
]


def rows(draft):
    changed = draft.fill("2025-02-{10-20}T14:00:00Z")
    for version, since, status in (
        ("1.8", "2022-06-01T00:00:00Z", "published"),
        ("1.10", changed, "published"),
        ("1.9", "2023-01-16T09:00:00Z", "published"),
        ("1.11", "2025-04-01T00:00:00Z", "withdrawn"),
        ("2.0", "2025-06-01T00:00:00Z", "draft"),
    ):
        draft.side["terms.csv"].append({"terms": version, "since": since, "status": status})
    for time in (
        changed,
        changed.replace("T14", "T11"),
        "2025-04-{10-28}T12:{10-59}:00Z",
        "2022-03-{10-28}T12:{10-59}:00Z",
    ):
        yield draft.row(recorded_at=draft.fill(time))
