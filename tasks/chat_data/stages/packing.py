"""An account's conversations are packed, in order, into sequences that fit."""

from family import news_request, say, system, words

from curator_tui.toolkit import Fault

PHASE = "release"
HELD_OUT = True
NAMES = ["pack_sequences assign_packs pack_by_account"]
SETTINGS = {"PACK_TOKENS": [256, 288, 320]}
CONTRACT = """Each `account` has its own sequences, numbered from 0, and its conversations are packed into them in order; all with a null `account` count as one account. A conversation's size is the words of all its `content` (the pieces between white space), plus 4 for each message. Conversations in one sequence have 1 separator token between them. A conversation goes into the account's latest sequence if that then holds at most $PACK_TOKENS tokens, and otherwise starts the next. It gains `pack`, the sequence's number, and `offset`, the number of tokens before it there."""
CODE = [
    r"""
def pack_sequences(rows):
    latest = {}  # account -> (sequence number, tokens in it)
    for row in rows:
        size = count_tokens(row["messages"])
        number, offset = 0, 0
        if row["account"] in latest:
            number, used = latest[row["account"]]
            offset = used + 1
            if offset + size > PACK_TOKENS:
                number, offset = number + 1, 0
        row["pack"], row["offset"] = number, offset
        latest[row["account"]] = (number, offset + size)
    return rows
""",
    r'''
def packed_length(sizes):
    return sum(sizes) + len(sizes) - 1

def pack_sequences(rows):
    """Several short conversations share one training sequence."""
    packs = defaultdict(list)
    for row in rows:
        size = count_tokens(row["messages"])
        own = packs[row["account"]]
        if not own or packed_length([*own[-1], size]) > PACK_TOKENS:
            own.append([])
        row["pack"] = len(own) - 1
        row["offset"] = sum(own[-1]) + len(own[-1])
        own[-1].append(size)
    return rows
''',
]
ODDITIES = {"sum(sizes) + len(sizes) - 1": "sum(size + 1 for size in sizes) - 1"}
FAULTS = [
    Fault(
        "full sequence refused",
        "Sequences that would be exactly full are split in two.",
        "A sequence may hold exactly the limit.",
        {"> PACK_TOKENS": ">= PACK_TOKENS"},
    ),
    Fault(
        "separator not counted",
        "Some packed sequences are one token too long for the trainer.",
        "Every separator counts towards the limit.",
        {
            "if offset + size >": "if used + size >",
            "packed_length([*own[-1], size])": "packed_length(own[-1]) + size",
        },
    ),
    Fault(
        "offset ignores separators",
        "In packed sequences, each conversation's mask starts a little earlier than the one before.",
        "The offset includes the separators before the conversation.",
        {
            "(number, offset + size)": "(number, offset + size - bool(offset))",
            "sum(own[-1]) + len(own[-1])": "sum(own[-1])",
        },
    ),
    Fault(
        "checked before adding",
        "Some packed sequences are far too long for the trainer.",
        "It is the length with the new conversation that must fit.",
        {"if offset + size >": "if offset >", "[*own[-1], size]": "own[-1]"},
    ),
    Fault(
        "sequence number stuck",
        "An account's third sequence has the same number as its second.",
        "Each new sequence takes the next number.",
        {"number + 1, 0": "1, 0", 'row["pack"] = len(own) - 1': 'row["pack"] = int(len(own) > 1)'},
    ),
]


def rows(draft):
    def sized(account, size):
        opening = [system(draft), news_request(draft)]
        spent = sum(len(m["content"].split()) for m in opening) + 12
        return draft.row(
            account=account, messages=[*opening, say("assistant", words(draft, size - spent))]
        )

    limit, half = draft.PACK_TOKENS, draft.PACK_TOKENS // 2
    for sizes in (
        (half, half - 1),
        (half, half),
        (70, 70, 70),
        (half + 9, half + 5, limit - half + 7),
    ):
        account = draft.unique("u{10000-99999}")
        yield [sized(account, size) for size in sizes]
