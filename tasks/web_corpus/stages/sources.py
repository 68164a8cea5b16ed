"""Failed and empty fetches go, and language tags lose their region."""

from curator_tui.toolkit import Fault

PHASE = "ingest"
NAMES = ["ingest ingest_crawl prepare_input accept_fetches", "conform standardise to_schema"]
CONTRACT = """Every source is meant to follow the description of the input. Where one does not, its rows are converted so that they do. `lang` may come with capitals or a region, as in `en-GB` or `en_US`, and is reduced to the two letters in lower case. A page is dropped unless its `status` is from 200 to 299 and its `text` holds something other than white space."""
CODE = [
    r'''
def conform(row):
    # quirks
    row["lang"] = re.split(r"[-_]", row["lang"])[0].lower()
    return row

def fetched_ok(row):
    return 200 <= row["status"] < 300

def has_text(row):
    return bool(row["text"] and row["text"].strip())

def ingest(rows):
    """Bring every crawler's output to one schema, and skip useless fetches."""
    rows = [conform(row) for row in rows]
    return [row for row in rows if fetched_ok(row) and has_text(row)]
''',
    r"""
def primary_language(tag):
    language, _, _ = tag.replace("_", "-").partition("-")
    return language.lower()

def ingest(rows):
    usable = []
    for row in rows:
        # quirks
        if row["status"] // 100 != 2:
            continue
        if not (row["text"] or "").strip():
            continue
        row["lang"] = primary_language(row["lang"])
        usable.append(row)
    return usable
""",
]
ODDITIES = {"< 300": "<= 299", "// 100 != 2": "not in range(200, 300)"}
FAULTS = [
    Fault(
        "only status 200",
        "Pages that came through a caching proxy are missing.",
        "Every status from 200 to 299 is a success, 203 and 206 included.",
        {'200 <= row["status"] < 300': 'row["status"] == 200', "// 100 != 2": "!= 200"},
    ),
    Fault(
        "redirects kept",
        "Some pages are what a server sent along with a redirect.",
        "A status from 300 to 399 is not a success.",
        {'200 <= row["status"] < 300': 'row["status"] < 400', "// 100 != 2": ">= 400"},
    ),
    Fault(
        "blank text kept",
        "A few pages have nothing in them but blank lines.",
        "Text that is all white space is still true in Python; strip it before the test.",
        {' and row["text"].strip()': "", '(row["text"] or "").strip()': 'row["text"]'},
    ),
    Fault(
        "underscore in the tag",
        "Pages tagged as American English do not come out as plain `en`.",
        "A region follows a hyphen or an underscore.",
        {'re.split(r"[-_]", row["lang"])': 'row["lang"].split("-")', '.replace("_", "-")': ""},
    ),
    Fault(
        "tag keeps capitals",
        "Pages whose language tag came in capitals do not come out as plain `en`.",
        "The language code is cut from its region but never put in lower case.",
        {"[0].lower()": "[0]", "language.lower()": "language"},
        held_out=True,
    ),
]
NEAR_MISSES = {"status 300 kept": {"< 300": "<= 300"}}


def rows(draft):
    for status in (203, 206, 300, draft.pick(301, 302), draft.pick(404, 410, 503)):
        yield draft.row(status=status)
    for text in (None, "", draft.pick("\n\n", " \n \n", "\t\n")):
        yield draft.row(text=text)
    for lang in ("en-GB", "en_US", draft.pick("EN", "EN-AU")):
        yield draft.row(lang=lang)
