"""Each site keeps only its longest pages, in their input order."""

from family import path, site, words

from curator_tui.toolkit import Fault

PHASE = "balance"
NAMES = ["cap_sites limit_per_site balance_sites", "site_of site_key site_name"]
SETTINGS = {"MAX_PAGES_PER_SITE": [2, 3]}
CONTRACT = """A site is a host without its leading `www.`, if it has one; other subdomains are sites of their own. Each site keeps at most $MAX_PAGES_PER_SITE pages: those whose `text` has the most words, and among equals the earlier ones."""
CODE = [
    r"""
def site_of(url):
    return host_of(url).removeprefix("www.")

def cap_sites(rows):
    by_site = defaultdict(list)
    for row in rows:
        by_site[site_of(row["url"])].append(row)
    chosen = set()
    for group in by_site.values():
        ranked = sorted(group, key=lambda row: len(row["text"].split()), reverse=True)
        chosen.update(row["id"] for row in ranked[:MAX_PAGES_PER_SITE])
    return [row for row in rows if row["id"] in chosen]
""",
    r'''
def site_of(url):
    host = host_of(url)
    return host[4:] if host.startswith("www.") else host

def cap_sites(rows):
    """No single site should dominate the mix."""
    lengths = [len(row["text"].split()) for row in rows]
    taken = Counter()
    keep = []
    for position in sorted(range(len(rows)), key=lambda n: (-lengths[n], n)):
        name = site_of(rows[position]["url"])
        if taken[name] < MAX_PAGES_PER_SITE:
            taken[name] += 1
            keep.append(position)
    return [rows[position] for position in sorted(keep)]
''',
]
ODDITIES = {
    "(-lengths[n], n)": "-lengths[n]",
    "ranked[:MAX_PAGES_PER_SITE]": "ranked[0:MAX_PAGES_PER_SITE]",
}
FAULTS = [
    Fault(
        "lstrip for a prefix",
        "Two different sites seem to share one allowance of pages.",
        '`lstrip("www.")` removes any leading `w` and `.`, not the prefix.',
        {
            '.removeprefix("www.")': '.lstrip("www.")',
            'host[4:] if host.startswith("www.") else host': 'host.lstrip("w.")',
        },
    ),
    Fault(
        "www counted apart",
        "Some sites have more pages than the cap allows.",
        "A host with `www.` and the same host without it are one site; the dot goes too.",
        {
            '.removeprefix("www.")': '.removeprefix("www")',
            "host[4:]": "host[3:]",
        },
    ),
    Fault(
        "ties go to the later page",
        "Among equally long pages of a site, the wrong ones are kept.",
        "Among equals the earlier page wins. Reversing a sorted list reverses its ties too.",
        {
            "split()), reverse=True)": "split()))[::-1]",
            "key=lambda n: (-lengths[n], n))": "key=lambda n: (lengths[n], n), reverse=True)",
        },
    ),
    Fault(
        "length in characters",
        "A site's longest page by word count is sometimes the one that was cut.",
        "Pages are ranked by words, not by characters.",
        {'len(row["text"].split())': 'len(row["text"])'},
    ),
    Fault(
        "subdomains merged",
        "Blogs on a shared hosting domain have almost disappeared.",
        "Only `www.` is removed. Other subdomains are sites of their own.",
        {
            'host_of(url).removeprefix("www.")': '".".join(host_of(url).split(".")[-2:])',
            'host[4:] if host.startswith("www.") else host': 'host.split(".", host.count(".") - 1)[-1]',
        },
        held_out=True,
    ),
]
NEAR_MISSES = {"first pages stay": {"(-lengths[n], n)": "n"}}


def rows(draft):
    cap = draft.MAX_PAGES_PER_SITE

    def page(host, length, extra=""):
        return draft.row(url=f"https://{host}{path(draft)}", text=words(draft, length) + extra)

    name = site(draft)
    yield [page("www." * (n % 2) + name, 45 + 4 * n) for n in range(cap + 1)]
    name = site(draft)
    yield [page(name, 48) for _ in range(cap + 1)]
    name = site(draft)
    wordy = " Environmentalists' recommendations notwithstanding, intergovernmental responsibilities internationalised."
    yield [page(name, 40, wordy), *(page(name, 47) for _ in range(cap))]
    name = draft.unique("{ren|ick|old|ell|est}-{herb}{10-99}.example")
    yield [page("w" * (n % 2) + name, 45 + n) for n in range(cap + 1)]
    name = site(draft)
    yield [page(draft.unique("{name}{1-99}").lower() + f".{name}", 46) for _ in range(cap + 1)]
