import re

import pytest

from curator_tui.curation.mistakes import MISTAKES, mutants_of

# A mistake, right code, and one of the wrong forms that it must give.
EXAMPLES = """
lower for casefold | k = (a + b).casefold() | k = (a + b).lower()
letter case kept | k = t.lower().split() | k = t.split()
strip for a prefix or suffix | h = h.removeprefix('www.') | h = h.lstrip('www.')
partly stripped | t = t.strip() | t = t.rstrip()
needless strip | t = row["text"] | t = row["text"].strip()
split at the wrong places | t.split('\\n') | t.splitlines()
spacing mishandled | k = ' '.join(t.split()) | k = t.strip()
word order lost | k = " ".join(w for w in t) | k = " ".join(sorted(w for w in t))
substring test | ok = not h.endswith(d) | ok = not (d in h)
first occurrence only | P.sub("", t) | P.sub("", t, count=1)
wrong normal form | normal = u.normalize("NFC", t) | normal = u.normalize("NFKC", t)
wrong encoding | open(p, newline="") | open(p)
length in the wrong unit | n = 2 * len(t.split()) | n = 2 * (t.count(" ") + 1)
JSON written another way | v = json.dumps(x, ensure_ascii=False) | v = json.dumps(x)
unescaped pattern | p = rf"<{re.escape(w)}>" | p = rf"<{w}>"
partial match | P.fullmatch(t) | P.match(t)
wrong flags | P = re.compile(p, re.I) | P = re.compile(p)
ASCII-only pattern | P = re.compile(r"\\w+") | P = re.compile(r"\\w+", re.ASCII)
pattern slip | P = r"a\\.b" | P = r"a.b"
key made by joining | key = a, b | key = str(a) + str(b)
key made by cutting | key = (a, b, c) | key = (a, b)
first for last | x = found[-1] | x = found[0]
wrong copy wins | seen[k] = row | seen.setdefault(k, row)
set loses order | u = list(dict.fromkeys(v)) | u = list(set(v))
wrong or unstable sort | sorted(v, key=k, reverse=True) | sorted(v, key=k)[::-1]
repeats miscounted | n = len(set(v)) | n = len(v)
off by one | range(n - size + 1) | range(n - size)
some items only | [f(x) for x in v] | [f(x) for x in v[1:]]
overwritten, not added to | total += n | total = n
state kept between items | for r in v:; s = []; f(s) | s = []\\nfor r in v:; f(s)
falsy taken for missing | w = x if x is not None else 1 | w = x or 1
only None taken for missing | if t:; f() | if t is not None:; f()
default hides a missing field | s = None if v is None else float(v) | s = float(v or 0)
rounding | n = round(x * y) | n = int(x * y)
value left unparsed | n = int(r["n"]) | n = r["n"]
time zone lost | t = datetime.fromisoformat(s) | t = s
boundary on the wrong side | ok = a and b < c | ok = a and b <= c
one-sided check | bad = len(a) != len(b) | bad = len(a) > len(b)
any for all | any(x for x in v) | all(x for x in v)
condition forgotten | [x for x in v if x] | [x for x in v]
entry forgotten | S = ("a", "b") | S = ("a",)
once, not until done | while t:; f() | if t:; f()
wrong way out | for x in v:; continue | for x in v:; break
step forgotten | if t:; f(); g() | if t:; g()
steps swapped | t.strip().lower() | t.lower().strip()
types guessed | pd.read_csv(p, dtype=str, sep=s) | pd.read_csv(p, sep=s)
wrong column type | c.astype("Int64") | c.astype(float)
wrong duplicate kept | d.unique("k", keep="first") | d.unique("k", keep="last")
unstable or reversed sort | d.sort_values("k", kind="stable") | d.sort_values("k")
wrong join | d.merge(e, how="left") | d.merge(e)
nulls mishandled | d.dropna(subset=["a"]) | d.dropna()
wrong aggregate | g.size() | g.count()
text column slip | c.str.replace_all(a, b) | c.str.replace(a, b)
wrong row filter | d[(d.a > 1) & d.b] | d[d.b]
index misaligned | d = e.reset_index(drop=True) | d = e
dates misread | pd.to_datetime(c, utc=True) | pd.to_datetime(c)
"""
ROWS = [line.split(" | ") for line in EXAMPLES.strip().splitlines()]


def as_code(text):
    return text.replace("; ", "\n    ").replace("]\\n", "]\n") + "\n"


@pytest.mark.parametrize(("name", "right", "wrong"), ROWS, ids=[row[0] for row in ROWS])
def test_a_mistake_is_made(name, right, wrong):
    assert (name, as_code(wrong)) in [(m.mistake, m.text) for m in mutants_of("f", as_code(right))]


def test_every_mistake_has_an_example():
    assert sorted(mistake.name for mistake in MISTAKES) == sorted(row[0] for row in ROWS)


def test_comments_and_layout_stay_and_messages_are_left_alone():
    code = '''"""Doc."""

import re  # Patterns.


def clean(text,   limit):
    # Fold it.
    text = text.casefold()

    # Then cut.
    print(text.strip())
    return text[ :limit ]  # No more.
'''
    mutants = list(mutants_of("f", code))
    assert {mutant.line for mutant in mutants} == {8, 12}
    for mutant in mutants:
        assert {*re.findall("#.*", mutant.text)} == {*re.findall("#.*", code)}, mutant.change
        assert "(text,   limit)" in mutant.text


def test_code_that_does_not_parse_has_no_mutants():
    assert list(mutants_of("f", "def (")) == []
