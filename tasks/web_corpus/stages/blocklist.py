"""Pages from listed domains and their subdomains go, and no others."""

from family import path, site

from curator_tui.toolkit import Fault

PHASE = "filters"
NAMES = [
    "drop_blocked apply_blocklist honour_opt_outs filter_domains",
    "is_blocked is_listed opted_out",
]
CONTRACT = """`data/blocked_domains.txt` lists one domain on each line, in any letter case; `#` starts a comment, also after a domain. A page is dropped if its host is a listed domain, or a subdomain of one at any depth."""
CODE = [
    r"""
def load_blocklist():
    entries = (line.split("#")[0] for line in read_list("blocked_domains.txt"))
    return {entry.strip().lower() for entry in entries if entry.strip()}

def is_blocked(url, domains):
    host = host_of(url)
    return any(host == name or host.endswith("." + name) for name in domains)

def drop_blocked(rows):
    domains = load_blocklist()
    return [row for row in rows if not is_blocked(row["url"], domains)]
""",
    r'''
def parent_domains(host):
    labels = host.split(".")
    return {".".join(labels[start:]) for start in range(len(labels))}

def drop_blocked(rows):
    """Leave out the sites that asked us to."""
    domains = set()
    for line in read_list("blocked_domains.txt"):
        entry = line.split("#")[0]
        domains.add(entry.strip().lower())
    allowed = []
    for row in rows:
        host = host_of(row["url"])
        if domains.isdisjoint(parent_domains(host)):
            allowed.append(row)
    return allowed
''',
]
ODDITIES = {
    'host == name or host.endswith("." + name)': 'f".{host}".endswith(f".{name}")',
    "domains.isdisjoint(parent_domains(host))": "not domains & parent_domains(host)",
}
FAULTS = [
    Fault(
        "suffix without a dot",
        "A site that never opted out has vanished from the corpus.",
        "A host that merely ends with the letters of an entry is another site; compare whole labels.",
        {
            'host == name or host.endswith("." + name)': "host.endswith(name)",
            "domains.isdisjoint(parent_domains(host))": 'not host.endswith(tuple(domains - {""}))',
        },
    ),
    Fault(
        "one level of subdomain",
        "A publisher who opted out has found some of their pages in the corpus.",
        "Subdomains count at any depth, not only one label down.",
        {
            'host.endswith("." + name)': 'host.partition(".")[2] == name',
            "range(len(labels))": "range(2)",
        },
    ),
    Fault(
        "netloc for host",
        "A few pages from blocked sites get through, all with unusual addresses.",
        "`netloc` keeps the port; the host does not have one.",
        {
            "host_of(url)": "urlsplit(url).netloc.lower()",
            'host_of(row["url"])': 'urlsplit(row["url"]).netloc.lower()',
        },
    ),
    Fault(
        "entries keep capitals",
        "One of the entries that legal added to the blocklist has no effect.",
        "Hosts are in lower case, so the entries must be too.",
        {".strip().lower()": ".strip()"},
    ),
    Fault(
        "comment after an entry",
        "A domain that was added to the blocklist with a note is still in the corpus.",
        "A comment may follow a domain on the same line.",
        {
            'line.split("#")[0] for line in read_list("blocked_domains.txt")': 'line for line in read_list("blocked_domains.txt") if line[:1] != "#"',
            '        entry = line.split("#")[0]\n        domains.add(entry.strip().lower())': '        if not line.startswith("#"):\n            domains.add(line.strip().lower())',
        },
        held_out=True,
    ),
]
NEAR_MISSES = {"anywhere in the URL": {'host == name or host.endswith("." + name)': "name in url"}}


def rows(draft):
    plain, deep, capital, noted, mixed = (site(draft) for _ in range(5))
    note = draft.fill("{noted}  # {owner's request|takedown}, {month}", noted=noted)
    draft.side["blocked_domains.txt"] += [plain, deep, capital.title(), note, f"forum.{mixed}"]
    draft.side["blocked_domains.txt"] += [site(draft) for _ in range(4)]
    draft.side["blocked_domains.txt"].sort(key=str.lower)
    hosts = [plain, f"www.{plain}", f"eu.news.{deep}", f"{deep}:8080", capital, noted]
    for host in (*hosts, f"forum.{mixed}", mixed, draft.pick("my", "the", "old-") + plain):
        yield draft.row(url=f"https://{host}{path(draft)}")
    yield draft.row(url=f"https://{site(draft)}/out?to={plain}")
