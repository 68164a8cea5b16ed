"""Left-over tags go and entities are decoded once, with the text between them intact."""

from family import prose

from curator_tui.toolkit import Fault

PHASE = "extract"
NAMES = ["strip_markup remove_html to_plain_text", "plain_text without_markup unhtml"]
CONTRACT = """Left-over HTML is taken out of `text`. A tag is `<`, an optional `/`, a letter, and everything up to the next `>`. `<br>`, `<br/>` and `<br />` become a line feed, in any letter case, and other tags become nothing. After that, entities such as `&amp;` and `&#39;` are decoded, once. Last, each no-break space becomes an ordinary one."""
CODE = [
    r"""
LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
TAG = re.compile(r"</?[A-Za-z][^>]*>")

def plain_text(text):
    text = LINE_BREAK.sub("\n", text)
    text = TAG.sub("", text)
    text = html.unescape(text)
    return text.replace("\xa0", " ")

def strip_markup(rows):
    for row in rows:
        row["text"] = plain_text(row["text"])
    return rows
""",
    r'''
TAG = re.compile(r"</?[A-Za-z][^>]*>")
BREAK_TAGS = {"<br>", "<br/>", "<br />"}

def tag_replacement(match):
    return "\n" if match.group().lower() in BREAK_TAGS else ""

def strip_markup(rows):
    """The extractor lets some HTML through."""
    cleaned = []
    for row in rows:
        text = html.unescape(TAG.sub(tag_replacement, row["text"]))
        cleaned.append({**row, "text": text.replace("\xa0", " ")})
    return cleaned
''',
]
ODDITIES = {r'"\xa0"': "chr(160)", "match.group()": "match[0]"}
FAULTS = [
    Fault(
        "greedy tag",
        "Words that stood between two tags are gone from some pages.",
        "`.*` runs to the last `>` of the line; a tag ends at the first.",
        {"[^>]*>": ".*>"},
    ),
    Fault(
        "comparison taken for a tag",
        "Sentences that compare numbers have a hole in the middle.",
        "A tag begins with a letter, so `a < b` is not one.",
        {"</?[A-Za-z][^>]*>": "<[^>]+>"},
    ),
    Fault(
        "decoded before the tags go",
        "Pages that explain HTML have lost their examples.",
        "Entities are decoded after the tags are removed, or `&lt;b&gt;` is taken for a tag.",
        {
            '    text = TAG.sub("", text)\n    text = html.unescape(text)\n': '    text = html.unescape(text)\n    text = TAG.sub("", text)\n',
            'html.unescape(TAG.sub(tag_replacement, row["text"]))': 'TAG.sub(tag_replacement, html.unescape(row["text"]))',
        },
    ),
    Fault(
        "break in capitals",
        "On some older sites, two lines are glued together without a space.",
        "`<BR>` is a line break too.",
        {", re.IGNORECASE": "", "match.group().lower()": "match.group()"},
    ),
    Fault(
        "no-break space deleted",
        "Some numbers are stuck to their units.",
        "A no-break space becomes a space; it is not removed.",
        {r'"\xa0", " "': r'"\xa0", ""'},
        held_out=True,
    ),
]
NEAR_MISSES = {"decoded twice": {"html.unescape(text)": "html.unescape(html.unescape(text))"}}


def rows(draft):
    for extra in (
        'The <b>{event}</b> is listed on <a href="/whats-on">our calendar</a> for {day}.',
        "Entry is free for ages < {5-12} and for anyone > {60-70} this {season}.",
        "To stress a word on the {town} forum, type &lt;em&gt; before it, and &amp;amp; for an ampersand.",
        "Doors open on {day}.<BR>Bring {count} chairs.<br />Ask for {name}.",
        "The walk is {3-19}&nbsp;km long &amp; ends at {name}&#39;s stall.",
    ):
        yield draft.row(text=f"{prose(draft)}\n{draft.fill(extra)}")
