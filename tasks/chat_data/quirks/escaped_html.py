"""The source `$SOURCE` began to escape its text as HTML partway through the year."""

import html

from family import pair, say

HELD_OUT = True
SETTINGS = {"ESCAPED_SINCE": ["2024-05-01", "2024-06-15", "2024-08-01"]}
CODE = [
    """
if row["source"] == "$SOURCE" and row["day"] >= "$ESCAPED_SINCE":
    for message in row["messages"]:
        message["content"] = html.unescape(message["content"])
""",
    """
# Their new front end stores what it displays.
if row["source"] == "$SOURCE" and not row["day"] < "$ESCAPED_SINCE":
    for message in row["messages"]:
        message.update({"content": html.unescape(message["content"])})
""",
]
SYMPTOM = "A trial model writes odd codes where apostrophes should be."
HINT = (
    "From some date on, `$SOURCE` escapes its `content` as HTML; unescape it as the rows come in."
)
_ASIDES = [
    " It's for {name}'s {birthday|club|class}.",
    " I'm {new to this|in a hurry|on my phone}.",
    " Keep it < {50-200} words.",
    " {Name} & I {were wondering|disagree about it}.",
    ' {Name} just said "{ask online|no idea|look it up}".',
    "",
]


def rows(draft):
    for day in ("2024-0{1-4}-{10-28}", "2024-0{5-9}-{10-28}", "2024-{10-12}-{10-28}"):
        question, answer = pair(draft)
        aside = draft.fill(draft.rng.pick(_ASIDES))
        messages = [say("user", question["content"] + aside), answer]
        if (day := draft.fill(day)) >= draft.ESCAPED_SINCE:
            messages = [m | {"content": html.escape(m["content"])} for m in messages]
        yield draft.row(day=day, messages=messages)
