"""Each clip gains its speaker's details, and no clip is lost or doubled."""

from family import speaker

from curator_tui.toolkit import Fault

PHASE = "joins"
NAMES = ["add_speaker_details join_speakers attach_demographics", "load_speakers speaker_table"]
CONTRACT = """Each clip gains `birth_year` and `accent` from `data/speakers.csv`, by its `speaker`. Speakers match as text, so `00412` is not `412`. If a speaker has several lines, the last one counts, whole, even where its cells are empty. A clip whose speaker is null or not listed stays, with nulls; a line without a speaker belongs to nobody."""
CODE = [
    """
def load_speakers():
    kinds = {"speaker": "string", "birth_year": "Int64", "accent": "string"}
    people = pd.read_csv(DATA_DIR / "speakers.csv", dtype=kinds)
    people = people.dropna(subset="speaker")
    return people.drop_duplicates("speaker", keep="last")

def add_speaker_details(df):
    return df.merge(load_speakers(), on="speaker", how="left")
""",
    """
def load_speakers():
    kinds = {"speaker": pl.String, "birth_year": pl.Int64, "accent": pl.String}
    people = pl.read_csv(DATA_DIR / "speakers.csv", schema_overrides=kinds)
    return people.unique("speaker", keep="last", maintain_order=True)

def add_speaker_details(df):
    people = load_speakers()
    return df.join(people, on="speaker", how="left", maintain_order="left")
""",
]
ODDITIES = {
    'people.dropna(subset="speaker")': 'people[people["speaker"].notna()]',
    'on="speaker", how="left", m': 'on=["speaker"], how="left", m',
}
FAULTS = [
    Fault(
        "inner join",
        "Clips from speakers who never filled in a profile have disappeared.",
        "The join must keep the clips that have no match.",
        {'how="left"': 'how="inner"'},
    ),
    Fault(
        "null matches null",
        "Anonymous clips all seem to come from one person.",
        "A line without a speaker must not match the anonymous clips.",
        {
            '    people = people.dropna(subset="speaker")\n': "",
            'maintain_order="left")': 'maintain_order="left", nulls_equal=True)',
        },
    ),
    Fault(
        "first line wins",
        "Speakers who corrected their profile still have the old details.",
        "The last line of a speaker counts.",
        {'keep="last"': 'keep="first"'},
    ),
    Fault(
        "leading zeros lost",
        "Early speakers, whose numbers are padded, have no details or somebody else's.",
        "Read as a number, the speaker loses its leading zeros.",
        {
            '"speaker": "string", "birth': '"speaker": "Int64", "birth',
            'people = people.dropna(subset="speaker")': 'people = people.dropna(subset="speaker").astype({"speaker": "string"})',
            '"speaker": pl.String, ': "",
            "    return people.unique(": '    people = people.cast({"speaker": pl.String})\n    return people.unique(',
        },
    ),
    Fault(
        "years as floats",
        "Years of birth are written with a decimal point.",
        "A column of whole numbers with gaps needs a nullable integer type.",
        {'"birth_year": "Int64", ': "", "pl.Int64": "pl.Float64"},
    ),
    Fault(
        "last value that is not null",
        "Speakers who deleted their year of birth still have it in the index.",
        "The last line counts whole; a grouped `last` skips its empty cells.",
        {
            '.drop_duplicates("speaker", keep="last")': '.groupby("speaker", as_index=False).last()',
            '.unique("speaker", keep="last", maintain_order=True)': '.group_by("speaker").agg(pl.all().drop_nulls().last())',
        },
        held_out=True,
    ),
]


def rows(draft):
    def listed(number, year, accent):
        draft.side["speakers.csv"].append({"speaker": number, "birth_year": year, "accent": accent})

    yield draft.row(speaker=speaker(draft, listed=False))
    yield draft.row(speaker=None)
    listed(None, 1970, "urban")
    for year in (draft.rng.between(1940, 1949), None):
        row = draft.row()
        listed(row["speaker"], year, "island")
        yield row
    number = draft.unique("{100-999}")
    listed(f"00{number}", draft.rng.between(1950, 1990), "coastal")
    yield [draft.row(speaker=f"00{number}"), draft.row(speaker=number)]
