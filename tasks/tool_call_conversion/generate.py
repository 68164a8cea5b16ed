"""Each chat is written twice at once: as the log holds it, and as the trainer needs it."""

import json
from collections.abc import Callable
from typing import Any

from tools import ACCENTED, EVERYDAY, JSON_LOOKING, WITHOUT_ARGUMENTS, WITHOUT_OUTPUT, Use, uses

from curator_tui.toolkit import Case, Dataset, Rng, arrange, awkward, chat

SPEAKERS = {
    "system": ["system", "context"],
    "user": ["human", "user"],
    "assistant": ["gpt", "model", "assistant"],
    "call": ["function_call", "tool_call", "action"],
    "result": ["observation", "tool_response", "function_response"],
}
PREAMBLES = ["Let me check.", "One moment.", "On it.", "I will see to that now.", "", ""]
# A lenient reader would mend each of these.
NOT_JSON = [
    " ",
    "today",
    "{'a': 1}",
    "{a: 1}",
    '{"a": True}',
    '{"a": 1,}',
    '{"a": 1} done',
    '{"a": 1}{"a": 2}',
    '{"a": "x\ny"}',
    '\u00a0{"a": 1}\u00a0',
    '\ufeff{"a": 1}',
    '```json\n{"a": 1}\n```',
]


class Log:
    def __init__(self, rng: Rng) -> None:
        self.rng = rng
        # Every request starts again at the first of these, and none needs the last.
        self.ids = [f"call_{number}" for number in rng.sample(range(1, 13), 4)]
        self.is_usable = True
        self.messages: list[dict[str, Any]] = []
        self.turns: list[tuple[str, str]] = []
        for message in chat(rng, int(rng.chance(0.2)), system=rng.chance(0.2)):
            self.say(message["role"], message["content"])

    def say(self, role: str, content: str | None, **fields: Any) -> None:
        self.messages.append({"role": role, "content": content, **fields})
        if content:
            self.turns.append((role, content))

    def talk(self) -> "Log":
        question, reply = chat(self.rng)
        self.say("user", question["content"])
        self.say("assistant", reply["content"], tool_calls=self.rng.pick([None, []]))
        return self

    def use(
        self, used: list[Use], *, text: bool = False, null: bool = False, shift: int = 0
    ) -> "Log":
        """A request and its calls. `text` writes arguments as strings; `shift` rotates results."""
        calls, results = [], []
        for label, use in zip(self.rng.shuffled(self.ids[: len(used)]), used, strict=True):
            arguments = self.as_text(use.arguments) if text else use.arguments
            function = {"name": use.name, "arguments": arguments}
            calls.append({"id": label, "type": "function", "function": function})
            results.append({"role": "tool", "tool_call_id": label, "content": use.result})
        self.say("user", " ".join(use.request for use in used))
        self.say("assistant", None if null else self.rng.pick(PREAMBLES), tool_calls=calls)
        self.messages += results[shift:] + results[:shift]
        for use in used:
            call = json.dumps({"name": use.name, "arguments": use.arguments}, ensure_ascii=False)
            self.turns += [("call", call), ("result", use.result)]
        self.say("assistant", " ".join(use.answer for use in used))
        return self

    def as_text(self, arguments: dict[str, Any]) -> str:
        separators = self.rng.pick([(",", ":"), (", ", ": ")])
        return json.dumps(arguments, separators=separators) if arguments else ""

    def spoil(self, damage: Callable[[list[dict[str, Any]], str], object]) -> "Log":
        """Damage the log so that the chat must be dropped. `damage` also gets an unused id."""
        damage(self.messages, self.ids[-1])
        self.is_usable = False
        return self


def generate(rng: Rng, hidden: bool) -> Dataset:
    speakers = {kind: rng.shared.sample(names, 2)[hidden] for kind, names in SPEAKERS.items()}
    cases = []
    for _ in range(4 if hidden else 1):
        for name, logs in (usable(rng) | unusual(rng) | unusable(rng)).items():
            for log in logs:
                turns = [{"from": speakers[kind], "value": text} for kind, text in log.turns]
                expected = {"conversations": turns} if log.is_usable else None
                cases.append(Case(name, {"messages": log.messages}, expected))
    return Dataset(arrange(rng, cases), files={"config.json": {"speakers": speakers}})


def usable(rng: Rng) -> dict[str, list[Log]]:
    def log(templates: list[str] = EVERYDAY, count: int = 1, **options: Any) -> Log:
        return Log(rng).use(uses(rng, templates, count), **options)

    return {
        "no tools": [Log(rng).talk(), Log(rng).talk().talk()],
        "object arguments": [log(), log(), log().talk()],
        "string arguments": [log(text=True), log(text=True), log(count=2, text=True)],
        "empty arguments": [log(WITHOUT_ARGUMENTS), log(WITHOUT_ARGUMENTS, text=True)],
        "JSON-looking values": [
            log([template], text=place % 2 == 0)
            for place, template in enumerate(rng.shuffled(JSON_LOOKING))
        ],
        "non-ASCII arguments": [log(ACCENTED), log(ACCENTED)],
        "null content": [log(null=True), log(null=True), log(count=2, null=True)],
        "empty results": [log(WITHOUT_OUTPUT)],
        "parallel calls": [log(count=2), log(count=3)],
        "results out of order": [log(count=2, shift=1), log(count=3, shift=rng.between(1, 2))],
        "ids used again": [log(count=2).use(uses(rng, EVERYDAY, 2))],
    }


def unusual(rng: Rng) -> dict[str, list[Log]]:
    def log(*, text: bool = False, **changes: Any) -> Log:
        [use] = uses(rng, EVERYDAY)
        return Log(rng).use([use._replace(**changes)], text=text)

    def with_arguments(text: str, **changes: Any) -> Log:
        made = log(**changes)
        made.messages[-3]["tool_calls"][0]["function"]["arguments"] = text
        return made

    def saying(*messages: tuple[str, str | None]) -> Log:
        made = Log(rng)
        for role, content in messages:
            made.say(role, content)
        return made

    cut, silent, named = log(), Log(rng), log()
    del cut.messages[-1], cut.turns[-1]
    silent.messages, silent.turns = [{"role": "user", "content": ""}], []
    named.messages[-2]["name"] = named.messages[-1]["name"] = "helper"
    steered = log()
    steered.say("system", "Keep your answers short from now on.")
    greeted = Log(rng)
    greeted.messages, greeted.turns = [], []
    for role, content in [("system", "Be kind."), ("system", "Be brief."), ("assistant", "Hi!")]:
        greeted.say(role, content)
    values = {
        "z": 1.0,
        "b": {"y": False, "a": None},
        "id": 2**60 + 1,
        "note": " ",
        "tags": [],
        "to": "",
    }
    [use] = uses(rng, EVERYDAY)
    return {
        "odd text": [
            *(log(request=text, result=text, answer=text) for text in awkward("Noted.")),
            log(result='{"ok":1,  "a":"\\u00e9"}'),
            saying(("user", " "), ("assistant", "\n")),
        ],
        "empty messages": [
            saying(("system", ""), ("user", "Hello?"), ("user", ""), ("assistant", "")),
            silent,
        ],
        "null messages": [saying(("system", None), ("user", "Hello?"), ("assistant", None))],
        "odd arguments": [
            log(arguments=values),
            log(arguments=values, text=True),
            log(arguments={"path": 'C:\\new "x"\n', "arguments": "{}"}, text=True),
            with_arguments("{}", arguments={}),
            with_arguments(' {\n "a" : 1e2 }\n', arguments={"a": 100.0}),
            with_arguments('{"to": "Zo\\u00eb"}', arguments={"to": "Zoë"}),
        ],
        "repeats": [
            Log(rng).use([use, use._replace(result="no change"), use]),
            *[saying(("user", "Hi"), ("user", "Hi"), ("assistant", "Hi"), ("assistant", "Hi"))] * 2,
        ],
        "other layouts": [cut, named, steered.talk(), greeted.talk()],
    }


def unusable(rng: Rng) -> dict[str, list[Log]]:
    """A chat ends with its calls, their results and an answer, so -2 is the last result."""

    def log(count: int, **options: Any) -> Log:
        return Log(rng).use(uses(rng, EVERYDAY, count), **options)

    def cut_arguments(messages: list[dict[str, Any]], _: str) -> None:
        function = messages[-3]["tool_calls"][0]["function"]
        function["arguments"] = function["arguments"][: -rng.between(1, 6)].rstrip("}")

    def spoil_arguments(text: str) -> Log:
        return log(2).spoil(lambda m, _: m[-4]["tool_calls"][1]["function"].update(arguments=text))

    return {
        "orphan results": [
            log(1).spoil(lambda m, _: m.append(m[-2])),
            log(1).spoil(lambda m, _: m.extend([{"role": "system", "content": "Go on."}, m[-2]])),
            log(1).spoil(lambda m, _: m.insert(-3, m[-2])),
            log(1).spoil(lambda m, _: m.insert(-2, {"role": "user", "content": "Well?"})),
            log(1).spoil(lambda m, _: m.insert(-2, {"role": "assistant", "content": ""})),
            log(1).spoil(lambda m, unused: m[-2].update(tool_call_id=unused)),
            log(2).spoil(lambda m, unused: m.insert(-1, {**m[-2], "tool_call_id": unused})),
            log(1).spoil(lambda m, _: m[-3].update(tool_calls=None)),
            log(1).spoil(lambda m, _: m.append(m.pop(-2))),
        ],
        "unanswered calls": [log(count).spoil(lambda m, _: m.pop(-2)) for count in (1, 2)]
        + [log(1).spoil(lambda m, _: (m.pop(), m.pop()))],
        "answered twice": [
            log(1).spoil(lambda m, _: m.insert(-1, m[-2])),
            log(2).spoil(lambda m, _: m[-2].update(m[-3])),
            log(1).spoil(lambda m, _: m.insert(-1, {**m[-2], "content": "retried"})),
        ],
        "broken arguments": [
            log(1, text=True).spoil(cut_arguments),
            *map(spoil_arguments, NOT_JSON),
        ],
    }
