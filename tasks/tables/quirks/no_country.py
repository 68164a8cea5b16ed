"""The source `$SOURCE` writes `$NO_COUNTRY` where the country is not known."""

SETTINGS = {"NO_COUNTRY": ["--", "??", "none", "unknown"]}
CODE = [
    """
unplaced = (df["source"] == "$SOURCE") & df["country"].isin(["$NO_COUNTRY"])
df["country"] = df["country"].mask(unplaced)
""",
    """
unplaced = (pl.col("source") == "$SOURCE") & (pl.col("country") == "$NO_COUNTRY")
df = df.with_columns(country=pl.when(unplaced).then(None).otherwise("country"))
""",
]
SYMPTOM = "The breakdown by country has an entry that is not a country."
HINT = "`$SOURCE` writes `$NO_COUNTRY` where `country` should be null."


def rows(draft):
    yield from (
        draft.row(country=draft.NO_COUNTRY),
        draft.row(country=draft.NO_COUNTRY),
        draft.row(),
    )
