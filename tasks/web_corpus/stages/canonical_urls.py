"""Addresses lose tracking parameters and fragments, and nothing that names the page."""

from family import path, site

from curator_tui.toolkit import Fault

PHASE = "cleaning"
NAMES = ["canonicalise_urls clean_urls normalise_urls", "canonical_url clean_url tidy_url"]
SETTINGS = {
    "TRACKING_KEYS": [["gclid", "fbclid", "ref"], ["ref", "mc_cid"], ["fbclid", "ref", "igshid"]]
}
CONTRACT = """`url` is made canonical. The part between `//` and the path goes into lower case, and the fragment is removed. A query parameter is removed if its name begins with `utm_` or is one of $TRACKING_KEYS; the others stay exactly as written and in order, and a `?` with nothing after it goes. The path is not touched."""
CODE = [
    r"""
def is_tracking(parameter):
    key = parameter.split("=")[0]
    return key.startswith("utm_") or key in TRACKING_KEYS

def canonical_url(url):
    parts = urlsplit(url)
    kept = [item for item in parts.query.split("&") if not is_tracking(item)]
    query = "&".join(kept)
    return urlunsplit((parts.scheme, parts.netloc.lower(), parts.path, query, ""))

def canonicalise_urls(rows):
    for row in rows:
        row["url"] = canonical_url(row["url"])
    return rows
""",
    r'''
def canonical_url(url):
    """The same page should always get the same address."""
    address, _, query = url.split("#")[0].partition("?")
    scheme, _, rest = address.partition("://")
    authority, slash, location = rest.partition("/")
    kept = []
    for item in query.split("&"):
        key = item.partition("=")[0]
        if key.startswith("utm_") or key in TRACKING_KEYS:
            continue
        kept.append(item)
    query = "&".join(kept)
    address = f"{scheme}://{authority.lower()}{slash}{location}"
    return f"{address}?{query}" if query else address

def canonicalise_urls(rows):
    return [{**row, "url": canonical_url(row["url"])} for row in rows]
''',
]
ODDITIES = {
    'key.startswith("utm_")': 'key[:4] == "utm_"',
    'parameter.split("=")[0]': 'parameter.split("=", 1)[0]',
}
FAULTS = [
    Fault(
        "path in lower case",
        "Some addresses in the output give a 404, though the originals load.",
        "Only the host may go into lower case; paths are case-sensitive.",
        {"parts.path,": "parts.path.lower(),", "{slash}{location}": "{slash}{location.lower()}"},
    ),
    Fault(
        "tracking names as prefixes",
        "Some addresses have lost a parameter that picks the article.",
        "Only `utm_` is a prefix. The other names must match whole, so `reference` stays.",
        {
            'key.startswith("utm_") or key in TRACKING_KEYS': 'key.startswith(("utm_", *TRACKING_KEYS))'
        },
    ),
    Fault(
        "parameters sorted",
        "Some addresses no longer match our fetch log, though nothing was removed from them.",
        "The parameters that stay must keep their order.",
        {'"&".join(kept)': '"&".join(sorted(kept))'},
    ),
    Fault(
        "fragment kept",
        "Addresses that point into the middle of a page are not cleaned up.",
        "The fragment, from `#` on, must go.",
        {'query, ""))': "query, parts.fragment))", 'url.split("#")[0].partition': "url.partition"},
    ),
    Fault(
        "trailing slash stripped",
        "The addresses of section pages now go through a redirect.",
        "The path must stay as it is, with its final slash.",
        {
            "parts.path,": 'parts.path.rstrip("/"),',
            "    kept = []\n": '    location = location.rstrip("/")\n    kept = []\n',
        },
        held_out=True,
    ),
]
NEAR_MISSES = {
    "empty values dropped": {'"&".join(kept)': '"&".join(k for k in kept if not k.endswith("="))'}
}


def rows(draft):
    for tail in (
        "/People/{name}?utm_source=newsletter&utm_medium=email",
        "/view?reference={100-999}&ref=home",
        "/list?page={2-9}&category={herb}&q=",
        "/story/{100-999}#comments",
        "/topics/{season}/",
        "/item?utm_campaign={season}&id={100-999}&{key}={10000-99999}#top",
    ):
        yield draft.row(url=f"https://{site(draft)}" + draft.fill(tail, key=draft.TRACKING_KEYS[0]))
    yield draft.row(url=f"http://WWW.{site(draft).title()}{path(draft)}")
