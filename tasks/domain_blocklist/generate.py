"""Pages whose URLs are built around a blocked or an allowed site."""

from curator_tui.toolkit import Case, Dataset, Rng, arrange, awkward, dropped, fill, kept, paragraph

# Both kinds of site draw on the same words, so a name alone does not tell which it is.
FIRST = ["amber", "brook", "cedar", "dune", "ferry", "heath", "kiln", "lark", "moss", "quay"]
SECOND = ["post", "notes", "times", "daily", "review", "journal", "press", "guide"]
SECTIONS = ["blog", "forum", "shop", "news", "wiki", "docs"]
PATHS = [
    "/{2015-2024}/{10-12}/{season}-{herb}",
    "/articles/{1000-9999}",
    "/topics/{colour}-{animal}.html",
    "/story?id={100-999}",
    "/People/{name}",
    "/",
]

# `bad` is listed and `good` is not. `part`.`mixed` is listed, and the rest of `mixed` is not.
# So is `www.front`, without `front`, a domain of five labels, and `ending`, which has one.
KEEP = {
    "allowed sites": ["{good}{path}", "www.{good}{path}", "{sub}.{good}{path}"],
    "allowed sites, oddly written": ["{GOOD}{path}", "{good}:8080{path}", "{good}.{path}"],
    "longer names": [
        "{not|my|the}{bad}{path}",
        "{sub}.{old|new}-{bad}{path}",
        "w{bad}{path}",
        "www{bad}{path}",
        "2{bad}{path}",
    ],
    "other endings": [
        "{bad}.test{path}",
        "{bad}.{good}{path}",
        "{dashed}.test{path}",
        "{bad}s{path}",
        "{stem}.test{path}",
        "www.{bad}.test{path}",
    ],
    "parents and siblings": [
        "{mixed}{path}",
        "www.{mixed}{path}",
        "my{part}.{mixed}{path}",
        "{part}-{mixed}{path}",
        "{part}.m.{mixed}{path}",
        "{part}.{good}{path}",
        "{front}{path}",
        "m.{front}{path}",
        "eu.{mixed}{path}",
    ],
    "numeric hosts": ["192.0.2.{1-250}{path}", "[2001:db8::{1-99}]:8080{path}", "intranet{path}"],
    "named outside the host": [
        "{good}/search?q={bad}",
        "{good}?ref=www.{bad}",
        "{good}/archive/https://{bad}{path}",
        "{good}#via.{bad}",
        "{good}?contact=editor@{bad}",
        "{bad}@{good}{path}",
        "{good}/@{bad}",
        "{good}#@{bad}",
        "guest:{bad}@{good}{path}",
        "{bad}:guest@{good}{path}",
    ],
    "named in the text": ["{good}{path}", "www.{good}{path}"],
}
DROP = {
    "listed domains": [
        "{bad}{path}",
        "{bad}",
        "{bad}?page={2-9}",
        "{bad}#top",
        "{part}.{mixed}{path}",
        "www.{front}{path}",
        "cdn.m.eu.{mixed}{path}",
        "{sub}.{ending}{path}",
    ],
    "subdomains": [
        "www.{bad}{path}",
        "{eu|us|m}.{sub}.{bad}{path}",
        "m.{part}.{mixed}{path}",
        "a.b-1.c.d.e.{bad}{path}",
        "not{bad}.{bad}{path}",
        "www.{bad}.{bad}{path}",
        "old_{sub}.{bad}{path}",
        "{good}.{bad}{path}",
        "xn--bcher-kva.{bad}{path}",
        "x.cdn.m.eu.{mixed}{path}",
    ],
    "capitals": ["{BAD}{path}", "www.{Bad}{path}", "WWW.{BAD}.:443{path}"],
    "ports": ["{bad}:{8080|8443|443}{path}", "{sub}.{bad}:8000{path}", "{bad}:{path}"],
    "trailing dots": ["{bad}.{path}", "{sub}.{bad}.:8080{path}"],
    "user names": [
        "guest@{bad}{path}",
        "{good}%2Fme@{bad}{path}",
        "{good}:reader@{bad}{path}",
        "{bad}/@{good}",
        "{bad}?to=me@{good}",
        "me:pw@{BAD}.:81{path}",
    ],
}


def generate(rng: Rng, hidden: bool) -> Dataset:
    names = rng.shared.shuffled(f"{first}{second}.example" for first in FIRST for second in SECOND)
    mixed, front, *sites = names[hidden::2]
    count, part = rng.between(4, 7), rng.pick(SECTIONS)
    ending = "invalid" if hidden else "localhost"
    blocked, allowed = sites[:count], sites[count:]
    blocked += [
        f"web-{rng.between(2, 99)}{allowed.pop()}",
        f"{rng.pick(FIRST)}{'wiki' if hidden else 'www'}.test",
        f"café{allowed.pop()}".encode("idna").decode(),
    ]

    def page(name: str, shape: str, bad: str = "") -> dict[str, str]:
        bad, good = bad or rng.pick(blocked[:count]), rng.pick(allowed)
        hosts = {"bad": bad, "good": good, "part": part, "mixed": mixed, "front": front}
        hosts["ending"] = ending
        hosts["stem"] = bad.removesuffix(".example")
        shape = shape.replace("{BAD}", bad.upper()).replace("{GOOD}", good.upper())
        path, sub = fill(rng, rng.pick(PATHS)), rng.pick(SECTIONS)
        rest = fill(rng, shape, path=path, sub=sub, dashed=bad.replace(".", "-"), **hosts)
        text = paragraph(rng, rng.between(1, 2))
        if name == "named in the text" or rng.chance(0.15):
            text += f" More at https://{bad if name == 'named in the text' else good}/."
        return {"url": f"{rng.pick(['https', 'https', 'http'])}://{rest}", "text": text}

    cases = []
    for name, shapes in (KEEP | DROP).items():
        rounds = (4 if hidden else 1) * (6 if name == "allowed sites" else 1)
        rows = [page(name, shape) for shape in shapes * rounds]
        cases += [Case(name, row, row if name in KEEP else None) for row in rows]
    cases += [dropped("listed domains", page("", "{bad}{path}", bad)) for bad in blocked]
    for shape, keep in [("{good}{path}", True), ("{bad}{path}", False)]:
        row = page("", shape)
        row["url"] = row["url"].replace("http", "HTTP", 1).replace("Ps:", "PS:")
        cases.append(
            kept("allowed sites, oddly written", row) if keep else dropped("capitals", row)
        )
    row = page("", "{good}{path}")
    cases += [kept("allowed sites", row | {"text": t}) for t in [*awkward(row["text"]), "", ""]]
    listed = [*blocked, f"{part}.{mixed}", f"www.{front}", f"cdn.m.eu.{mixed}", ending]
    entries = "\n".join(sorted(listed))
    return Dataset(arrange(rng, cases), files={"blocked_domains.txt": entries})
