"""Logged conversations on their way into a supervised fine-tuning set."""

import json

from curator_tui.toolkit import exchange, sentence

PHASES = {
    "ingest": "What happens to the logs as they come in.",
    "speakers": "Who said what.",
    "cleaning": "Rewrites of single messages.",
    "structure": "Changes to the list of turns.",
    "filters": "Rules that decide whether a conversation stays.",
    "dedup": "Removal of repeats.",
    "length": "Fitting conversations into the context window.",
    "render": "From messages to training text.",
    "release": "What the trainer needs besides the text.",
}
PROJECTS = ["sftprep", "chatmix", "dialog_etl", "turnstile", "tuneset", "logs2sft", "parley"]
INPUTS = ["conversations.jsonl", "chats.jsonl", "dialogues.jsonl", "export.jsonl", "logs.jsonl"]
OUTPUTS = ["sft.jsonl", "train_ready.jsonl", "prepared.jsonl", "finetune.jsonl", "mix.jsonl"]
SOURCES = [
    *("web-app", "mobile-app", "helpdesk", "vendor-north", "vendor-south", "beta-forum"),
    *("api-logs", "tutor-pilot", "kiosk", "legacy-import", "voice-notes", "staff-trial"),
]
FIELD_NAMES = [
    "messages messages turns conversation",
    "role role role speaker",
    "content content content value",
    "source source channel origin",
    "account account user_id member",
    "rating rating stars feedback",
    "day day date logged_on",
    "tags tags labels",
    "text text rendered",
]
VARIABLES = [
    {"rows": "rows", "row": "row", "message": "message"},
    {"rows": "chats", "row": "chat", "message": "msg"},
    {"rows": "examples", "row": "example", "message": "turn"},
    {"rows": "samples", "row": "sample", "message": "msg"},
]
SCHEMA = """Each line is one conversation:

- `id`: unique text.
- `source`: where it was logged, one of $SOURCES.
- `account`: whose conversation it is, and `day` its date, as in `2024-03-09`.
- `rating`: the user's verdict, a whole number from 1 to 5, or null when there is none.
- `tags`: a list of labels from review.
- `messages`: the messages, oldest first. Each has `content`, the plain text as it was typed, and a `role`: `system`, `user` for the person who asks, `assistant` for the model that answers, or `tool`. An assistant message may have `tool_calls`, each with a `call_id`, a `name` and `arguments` as JSON text; a tool message has the `call_id` that it answers."""
TICKETS = [
    "I read through a sample of the {new|latest|rebuilt} fine-tuning set. {symptom} Could you repair the pipeline before we start the run?",
    '{Name} from {post-training|evals|data review} flagged this in the prepared data: "{symptom}" Please fix it at the source, not in the output.',
    "We paused the {month} fine-tune after a look at its data. {symptom} Can you find out why?",
    "This job came to us when {name} changed teams, and it has no tests. {symptom} Please put it right.",
    "The job finishes without errors, but the review of its output failed. {symptom}",
]
HELPERS = '''
import hashlib
import html
import json
import re
from collections import Counter, defaultdict
from itertools import groupby

TOKENS_PER_MESSAGE = 4

def said_by(row, speaker):
    return [message for message in row["messages"] if message["role"] == speaker]

def count_tokens(messages):
    """An estimate: words, and a few tokens of framing for each message."""
    words = sum(len(message["content"].split()) for message in messages)
    return words + TOKENS_PER_MESSAGE * len(messages)
'''


def say(role, content, **more):
    return {"role": role, "content": content, **more}


def pair(draft, answer=None):
    """A question that no other row asks, and its answer."""
    found = {}

    def ask():
        prompt, found["answer"] = exchange(draft.rng)
        return draft.pick("", "", "", "", "Hi! ", "Quick question. ", "Hello. ") + prompt

    question = draft.unique(ask)
    return [say("user", question), say("assistant", found["answer"] if answer is None else answer)]


def system(draft):
    return say("system", draft.fill("You answer questions for customers of {company}."))


def call(draft, name="get_weather", arguments=None):
    arguments = json.dumps({"town": draft.fill("{town}")}) if arguments is None else arguments
    return {"call_id": draft.unique("call_{1000-9999}"), "name": name, "arguments": arguments}


def tool_use(draft, *calls):
    """A question, the calls, a result for each of them, and the answer."""
    calls = calls or [call(draft)]
    return [
        say("user", draft.unique("Will it be dry for the {event} on {day} at {1-9} pm?")),
        say("assistant", "", tool_calls=list(calls)),
        *(say("tool", draft.fill("{weather}, {2-24} C"), call_id=c["call_id"]) for c in calls),
        say("assistant", draft.fill("It looks unsettled, so take a {colour} raincoat.")),
    ]


def news_request(draft):
    """A question that `words` can answer at any length."""
    ask = "{Draft|Write|Put together} the {month} news round-up for the {town} {newsletter|parish page}."
    return say("user", draft.unique(ask))


def words(draft, count):
    """Prose of exactly so many words."""
    found = []
    while len(found) < count:
        found += sentence(draft.rng).split()
    return " ".join(found[:count]).rstrip(".,") + "..."


def row(draft):
    rng = draft.rng
    messages = [system(draft)] if rng.chance(0.3) else []
    for _ in range(rng.pick([1, 1, 2, 2, 3])):
        messages += pair(draft)
    return {
        "source": rng.pick(draft.sources),
        "account": draft.unique("u{10000-99999}"),
        "day": f"2024-{rng.between(1, 12):02}-{rng.between(1, 28):02}",
        "rating": rng.pick([4, 4, 5, 5, 5]),
        "tags": rng.pick([[], [], [], ["reviewed"], ["how-to"]]),
        "messages": messages,
    }
