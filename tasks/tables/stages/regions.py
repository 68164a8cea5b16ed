"""Each clip gains the region of its country."""

from curator_tui.toolkit import Fault

PHASE = "joins"
NAMES = ["add_regions join_regions look_up_region", "load_regions region_table"]
SETTINGS = {"DEFAULT_REGION": ["other", "unlisted", "rest"]}
CONTRACT = """`country` is put in capitals, and each clip gains its `region` from `data/countries.csv`. Every cell of that file is plain text: `NA` is Namibia as a country and North America as a region. A country that is not listed gets `$DEFAULT_REGION`. A clip whose country is null keeps the null, and its region is null too."""
CODE = [
    """
def load_regions():
    path = DATA_DIR / "countries.csv"
    countries = pd.read_csv(path, keep_default_na=False)
    return dict(zip(countries["country"], countries["region"]))

def add_regions(df):
    code = df["country"].str.upper()
    found = code.map(load_regions()).fillna(DEFAULT_REGION)
    return df.assign(country=code, region=found.where(code.notna()))
""",
    """
def load_regions():
    path = DATA_DIR / "countries.csv"
    return dict(pl.read_csv(path).drop_nulls().iter_rows())

def add_regions(df):
    code = pl.col("country").str.to_uppercase()
    found = code.replace_strict(load_regions(), default=DEFAULT_REGION)
    return df.with_columns(country=code, region=pl.when(code.is_not_null()).then(found))
""",
]
ODDITIES = {"keep_default_na=False": "na_filter=False", "code.is_not_null()": "~code.is_null()"}
FAULTS = [
    Fault(
        "NA read as missing",
        "There seem to be no clips from North America, or from Namibia's region.",
        "The text `NA` must not be read as a missing value.",
        {", keep_default_na=False": "", "pl.read_csv(path)": 'pl.read_csv(path, null_values="NA")'},
    ),
    Fault(
        "null gets the default",
        "Clips with no country are counted under a region.",
        "A null country has a null region.",
        {"found.where(code.notna())": "found", "pl.when(code.is_not_null()).then(found)": "found"},
    ),
    Fault(
        "unlisted passes through",
        "Some regions in the index are really country codes.",
        "A replacement leaves unlisted values as they are; they must become the default.",
        {
            "code.map(load_regions()).fillna": "code.replace(load_regions()).fillna",
            "replace_strict(load_regions(), default=DEFAULT_REGION)": "replace(load_regions()).fill_null(DEFAULT_REGION)",
        },
    ),
    Fault(
        "looked up before the capitals",
        "Clips whose country came in lower case have no proper region.",
        "The region is looked up with the code in capitals.",
        {
            "found = code.map": 'found = df["country"].map',
            "found = code.replace_strict": 'found = pl.col("country").replace_strict',
        },
    ),
    Fault(
        "capitals not written back",
        "Some country codes are still in lower case.",
        "The column itself must be replaced by the code in capitals.",
        {"country=code, ": ""},
        held_out=True,
    ),
]


def rows(draft):
    yield draft.row(country=None)
    draft.side["countries.csv"] += [
        {"country": country, "region": region}
        for country, region in (("NA", "AF"), ("US", "NA"), ("CA", "NA"))
    ]
    for country in (
        "NA",
        draft.pick("US", "CA"),
        draft.pick("gb", "ke", "in"),
        draft.pick("FJ", "MT", "UY"),
    ):
        yield draft.row(country=country)
