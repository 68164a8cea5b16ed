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


def rows(draft):
    for day in ("2024-02-{10-28}", "2024-09-{10-28}", "2024-11-{10-28}"):
        question, answer = pair(draft)
        aside = draft.pick(" It's for my sister's B&B.", ' I\'m a "total beginner".')
        messages = [say("user", question["content"] + aside), answer]
        if (day := draft.fill(day)) >= draft.ESCAPED_SINCE:
            messages = [m | {"content": html.escape(m["content"])} for m in messages]
        yield draft.row(day=day, messages=messages)
