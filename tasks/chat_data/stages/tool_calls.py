"""A conversation stays only if all of its tool calls are well formed and answered."""

from family import call, say, tool_use

from curator_tui.toolkit import Fault

PHASE = "filters"
NAMES = ["check_tool_calls validate_tools drop_broken_calls", "call_ok is_valid_call well_formed"]
SETTINGS = {
    "TOOLS": [
        ["get_weather", "get_time", "search"],
        ["get_time", "get_weather"],
        ["book_table", "get_time", "get_weather"],
    ]
}
CONTRACT = """A conversation is dropped unless every tool call in it is sound: its `name` is exactly one of $TOOLS, and its `arguments` parse as a JSON object, which may be empty. Also, each call must be answered by exactly one tool message with its `call_id`, in any order, and each tool message must answer a call."""
CODE = [
    r"""
def call_ok(call):
    try:
        arguments = json.loads(call["arguments"])
    except ValueError:
        return False
    return call["name"] in TOOLS and isinstance(arguments, dict)

def tools_ok(row):
    calls = [call for m in row["messages"] for call in m.get("tool_calls", [])]
    asked = sorted(call["call_id"] for call in calls)
    answered = sorted(message["call_id"] for message in said_by(row, "tool"))
    return asked == answered and all(call_ok(call) for call in calls)

def check_tool_calls(rows):
    return [row for row in rows if tools_ok(row)]
""",
    r'''
def parse_arguments(text):
    try:
        return json.loads(text)
    except json.JSONDecodeError:
        return None

def check_tool_calls(rows):
    """A model that learns from broken calls will make them."""
    kept = []
    for row in rows:
        asked, sound = Counter(), True
        for message in row["messages"]:
            for call in message.get("tool_calls", []):
                asked[call["call_id"]] += 1
                arguments = parse_arguments(call["arguments"])
                sound &= call["name"] in TOOLS and isinstance(arguments, dict)
        answered = Counter(message["call_id"] for message in said_by(row, "tool"))
        if sound and asked == answered:
            kept.append(row)
    return kept
''',
]
ODDITIES = {"isinstance(arguments, dict)": "type(arguments) is dict"}
FAULTS = [
    Fault(
        "empty arguments rejected",
        "Every conversation that calls a tool without parameters is gone.",
        "`{}` is a JSON object, though it is false in Python.",
        {"and isinstance(arguments, dict)": "and isinstance(arguments, dict) and bool(arguments)"},
    ),
    Fault(
        "any JSON accepted",
        "Some tool calls have their arguments encoded twice, as a string.",
        "The arguments must parse to an object, not to any JSON value.",
        {"isinstance(arguments, dict)": "arguments is not None"},
    ),
    Fault(
        "answers as a set",
        "Some tool calls have two results.",
        "Each call has exactly one result, and a set forgets how often.",
        {"asked == answered": "set(asked) == set(answered)"},
    ),
    Fault(
        "one good call is enough",
        "Conversations with several tool calls get through even when one of them is broken.",
        "Every call must be sound.",
        {
            "all(call_ok(call) for call in calls)": "(not calls or any(call_ok(call) for call in calls))",
            "sound &= ": "sound = ",
        },
    ),
    Fault(
        "results only counted",
        "Some tool results belong to a call that is not in the conversation.",
        "Results are matched to calls by their ids, not by their number.",
        {"asked == answered": "len(asked) == len(answered)"},
        held_out=True,
    ),
]
NEAR_MISSES = {
    "results in the order of the calls": {
        "asked == answered": "list(asked) == [m['call_id'] for m in said_by(row, 'tool')]"
    }
}


def rows(draft):
    for calls in (
        [call(draft)],
        [call(draft, "get_time", "{}")],
        [call(draft, arguments='"{\\"town\\": \\"Ashmere\\"}"')],
        [call(draft, arguments='{"town": "Mossford"'), call(draft)],
        [call(draft, "get_forecast")],
    ):
        yield draft.row(messages=tool_use(draft, *calls))
    question, asking, result, answer = tool_use(draft)
    yield draft.row(messages=[question, asking, result, dict(result), answer])
    question, asking, result, answer = tool_use(draft)
    yield draft.row(
        messages=[question, asking, result | {"call_id": call(draft)["call_id"]}, answer]
    )
    question, asking, result, answer = tool_use(draft)
    yield draft.row(messages=[question, asking, say("assistant", answer["content"])])
    question, asking, *results, answer = tool_use(draft, call(draft), call(draft))
    yield draft.row(messages=[question, asking, *reversed(results), answer])
