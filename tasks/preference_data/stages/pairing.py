"""The winner becomes the chosen conversation and the other the rejected one."""

from family import comparison

from curator_tui.toolkit import Fault

PHASE = "release"
NEEDS = ["majority"]
NAMES = [
    "make_pairs to_chosen_rejected format_for_trainer",
    "dialogue as_messages conversation_for",
]
SETTINGS = {"END_TOKEN": ["</s>", "<eos>", "<|end|>"]}
CONTRACT = """`a` and `b` are replaced by `chosen`, from the winner, and `rejected`, from the other. Each is a list of messages with `role` and `content`: a `system` message if the comparison has a `context` that is not null or empty, then the `prompt` from the `user`, then the response's `text` from the `assistant`. One `$END_TOKEN` is taken off the end of that text if it is there, and nothing else is changed. `context` is removed."""
CODE = [
    r"""
def dialogue(context, asked, response):
    messages = [{"role": "system", "content": context}] if context else []
    messages.append({"role": "user", "content": asked})
    reply = response["text"].removesuffix(END_TOKEN)
    return [*messages, {"role": "assistant", "content": reply}]

def make_pairs(rows):
    for row in rows:
        context = row.pop("context", None)
        won, lost = row.pop(row["winner"]), row.pop(OTHER_SIDE[row["winner"]])
        row["chosen"] = dialogue(context, row["prompt"], won)
        row["rejected"] = dialogue(context, row["prompt"], lost)
    return rows
""",
    r'''
def reply_message(response):
    reply = response["text"].removesuffix(END_TOKEN)
    return {"role": "assistant", "content": reply}

def make_pairs(rows):
    """The trainer adds the end token itself."""
    for row in rows:
        opening = [{"role": "user", "content": row["prompt"]}]
        context = row.pop("context", None)
        if context:
            opening.insert(0, {"role": "system", "content": context})
        won, lost = row.pop("a"), row.pop("b")
        if row["winner"] == "b":
            won, lost = lost, won
        row["chosen"] = opening + [reply_message(won)]
        row["rejected"] = opening + [reply_message(lost)]
    return rows
''',
]
ODDITIES = {'row.pop("context", None)': 'row.pop("context", "") or None'}
FAULTS = [
    Fault(
        "rstrip for a suffix",
        "Some responses have lost their last letter or two.",
        "`rstrip` removes a set of characters, not a suffix.",
        {".removesuffix(END_TOKEN)": ".rstrip(END_TOKEN)"},
    ),
    Fault(
        "end token removed everywhere",
        "Responses that mention the end token have a hole where it was.",
        "Only an end token at the very end is removed.",
        {".removesuffix(END_TOKEN)": '.replace(END_TOKEN, "")'},
    ),
    Fault(
        "empty context kept",
        "Some conversations start with an empty system message.",
        "An empty context gives no system message.",
        {
            "if context else": "if context is not None else",
            "if context:": "if context is not None:",
        },
    ),
    Fault(
        "context on one side",
        "In pairs with a system prompt, the two sides do not start alike.",
        "Both conversations get the system message.",
        {
            'dialogue(context, row["prompt"], lost)': 'dialogue(row.get("context"), row["prompt"], lost)',
            "opening + [reply_message(lost)]": "[opening[-1], reply_message(lost)]",
        },
    ),
    Fault(
        "text stripped",
        "Responses that begin with indented code have lost the indent.",
        "Nothing but the end token is taken off.",
        {".removesuffix(END_TOKEN)": ".removesuffix(END_TOKEN).strip()"},
        held_out=True,
    ),
]


def rows(draft):
    end = draft.END_TOKEN
    for ending in (
        end,
        f" Hope that helps, and enjoy the rest of those days{end}",
        f" (Some tools print {end} here.)",
        " Have a nice",
    ):
        row = comparison(draft, winner=draft.pick("a", "b"))
        row["a"]["text"] += ending
        yield row
    row = comparison(draft) | {
        "prompt": draft.fill("Give only the loop body that prints each of {variable}.")
    }
    row["a"]["text"] = "    print(item)\n"
    yield row
    for context in (draft.fill("You work for {company}."), "", None):
        yield draft.row(context=context)
