"""Crawled pages on their way into a pretraining corpus."""

from curator_tui.toolkit import paragraph

PHASES = {
    "ingest": "What happens to a crawl as it comes in.",
    "extract": "From fetched markup to plain text.",
    "cleaning": "Rewrites of the text and the address.",
    "filters": "Rules that decide whether a page stays.",
    "dedup": "Removal of copies.",
    "overlap": "Comparisons by runs of words.",
    "balance": "Limits on what any one site contributes.",
    "release": "The last touches before tokenising.",
}
PROJECTS = ["crawlprep", "webclean", "newsmix", "corpus_build", "localnews", "pagesift", "trawl"]
INPUTS = ["crawl.jsonl", "pages.jsonl", "fetched.jsonl", "snapshot.jsonl", "raw_pages.jsonl"]
OUTPUTS = ["corpus.jsonl", "clean.jsonl", "pretrain.jsonl", "filtered.jsonl", "release.jsonl"]
SOURCES = [
    *("crawl-east", "crawl-west", "rss-feeds", "sitemaps", "archive-mirror", "partner-press"),
    *("library-scan", "recrawl", "seed-list", "link-follow", "civic-portal", "blog-ring"),
]
FIELD_NAMES = [
    "text text content body",
    "url url uri page_url",
    "source source crawler origin",
    "fetched_at fetched_at crawl_time timestamp",
    "lang lang language lang_code",
    "lang_score lang_score lang_prob lid_score",
    "status status http_status",
    "author author byline",
]
VARIABLES = [
    {"rows": "rows", "row": "row"},
    {"rows": "docs", "row": "doc"},
    {"rows": "pages", "row": "page"},
    {"rows": "records", "row": "record"},
]
SCHEMA = """Each line is one fetched page:

- `id`: unique text.
- `source`: the crawler that fetched it, one of $SOURCES.
- `url`: an `http` or `https` address. Its host is the name alone, in lower case, without user name or port.
- `status`: the HTTP status, as a number.
- `fetched_at`: whole seconds since 1970.
- `lang`: a two-letter language code, and `lang_score` the detector's confidence, from 0 to 1 with two decimals.
- `author`: a name, or null when it is not known.
- `text`: the page's text, as a reader would see it. Its words are the pieces between white space."""
TICKETS = [
    "I sampled {last night's|Monday's|the latest} build before handing it to {tokenising|the training team}. {symptom} Could you repair the pipeline?",
    '{Name} from {evals|the training team|data review} sent this about the new corpus: "{symptom}" Please fix it before we {rerun the full crawl|cut the release}.',
    "The {ablation run|next pretraining mix} is waiting on this corpus, and it failed review. {symptom} Can you take a look?",
    "{Name} wrote this pipeline and is {on leave|away until next month}, so it falls to you. {symptom}",
    "We are holding back the {month} snapshot. {symptom} The job itself runs without errors.",
]
HELPERS = r'''
import hashlib
import html
import json
import re
import string
import unicodedata
from collections import Counter, defaultdict
from urllib.parse import urlsplit, urlunsplit

WORD = re.compile(r"[^\W_]+")

def host_of(url):
    return urlsplit(url).hostname

def tokenize(text):
    """Runs of letters and digits, in lower case."""
    return WORD.findall(text.lower())

def read_list(name):
    with open(DATA_DIR / name, encoding="utf-8") as file:
        return [line.rstrip("\n") for line in file]
'''

_SITES = ["{town}", "{surname}", "{herb}", "{animal}", "{hobby}"]
_KINDS = "{post|times|gazette|notes|journal|weekly|echo|blog|review|diary|forum|guide}"
_PATHS = [
    "/{2016-2024}/{10-12}/{season}-{herb}",
    "/news/{10000-99999}",
    "/stories/{colour}-{animal}.html",
    "/article?id={1000-9999}",
    "/local/{month}-{event}",
]


def site(draft):
    """A domain that no other row has."""
    template = draft.rng.pick(_SITES) + _KINDS + "{.example|.example|.test}"
    return draft.unique(lambda: draft.fill(template).lower().replace(" ", ""))


def path(draft):
    return draft.fill(draft.rng.pick(_PATHS)).lower().replace(" ", "-")


def prose(draft, paragraphs=2):
    return "\n".join(paragraph(draft.rng, draft.rng.between(2, 3)) for _ in range(paragraphs))


def words(draft, count):
    """Prose of exactly so many words."""
    found = []
    while len(found) < count:
        found += paragraph(draft.rng, 3).split()
    return " ".join(found[:count]).rstrip(".,") + "..."


def row(draft):
    rng = draft.rng
    return {
        "source": rng.pick(draft.sources),
        "url": f"https://{'www.' * rng.chance(0.3)}{site(draft)}{path(draft)}",
        "status": 200,
        "fetched_at": rng.between(1_704_100_000, 1_735_600_000),
        "lang": "en",
        "lang_score": rng.between(86, 99) / 100,
        "author": draft.fill("{name} {surname}") if rng.chance(0.6) else None,
        "text": prose(draft),
    }
