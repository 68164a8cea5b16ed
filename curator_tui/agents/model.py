"""A model as a player. It keeps no state, so it can join or resume an episode at any step.

When it is not clear which action a reply holds, it holds none: a guess could submit.
"""

import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from curator_tui.agents.agent import AgentSpec, Briefing
from curator_tui.agents.completions import Completion
from curator_tui.agents.endpoint import Endpoint
from curator_tui.agents.model_settings import ModelOptions
from curator_tui.base.errors import AgentError
from curator_tui.core.chat import Chat, Message, Style, encodable, for_the_wire, render
from curator_tui.core.recording import Player
from curator_tui.core.schema import Call, DataCuratorObservation, Reply

_OBJECT_START = re.compile(r"""\{\s*["']""")
_NAMES_A_COMMAND = re.compile(r"""\{\s*["'](command|reasoning|name)["']|"command"\s*:""")
_THINKING_STARTS = re.compile(r"\s*<think(ing)?>")
_THINKING_ENDS = re.compile(r"</think(ing)?>")
_OPEN_FENCE = re.compile(r"```(json)?\s*\Z", re.IGNORECASE)
# Not strict: a raw line break inside a string can only mean itself.
_DECODER = json.JSONDecoder(strict=False)
_MOST_OBJECTS = 1_000

_CUT_OFF = "your reply was cut off at the token limit. Send a shorter one."
_ALL_REASONING = "a reply spent all its tokens before it began to answer; raise --max-tokens"
_SHORTENED = (
    "The server counted too few tokens for this chat, so it must have dropped some of it. Give it a"
    " longer context; for Ollama, set OLLAMA_CONTEXT_LENGTH."
)
_SMALLEST_CONTEXT, _FEW_CHARS_A_TOKEN, _MOST_CHARS_A_TOKEN, _SLACK_CHARS = 1_500, 2, 8, 200


@dataclass(frozen=True)
class _Found:
    """Text that begins like a JSON object."""

    start: int
    end: int
    value: dict[str, Any] | None
    error: str = ""


def read_reply(
    completion: Completion, *, tool_calls: bool = False, may_answer: bool = False
) -> Reply:
    """With `may_answer`, plain text is an answer rather than a failure to act."""
    thoughts, text = split_reasoning(completion.text)
    calls, problem = list(completion.calls), None
    if completion.cut_off and (calls or not _is_one_object(text)):
        unplayed = [json.dumps(call.model_dump(exclude={"id", "extra"})) for call in calls]
        calls, problem, text = [], _CUT_OFF, "\n".join(filter(None, [text, *unplayed]))
    elif not calls and may_answer and text.strip():
        calls = _written_call(text)[0] if _is_one_object(text) else []
    elif not calls:
        calls, problem = _written_call(text)
        if problem:
            problem += " Call a tool." if tool_calls else ' Send one JSON object with a "command".'
    return Reply(
        calls=calls,
        text=text or None,
        reasoning="\n\n".join(filter(None, [completion.reasoning, thoughts])) or None,
        prompt_tokens=completion.prompt_tokens,
        completion_tokens=completion.completion_tokens,
        problem=problem,
        adjustments=list(completion.adjustments),
        extra=completion.extra if completion.calls and calls else {},
        waited=completion.waited,
    )


def split_reasoning(text: str) -> tuple[str, str]:
    """The thinking, and the answer. A template may have opened the thinking in the prompt."""
    if opening := _THINKING_STARTS.match(text):
        closing = _THINKING_ENDS.search(text)
        if not closing:
            return text[opening.end() :].strip(), ""
        return text[opening.end() : closing.start()].strip(), text[closing.end() :].strip()
    objects = [found for found in _objects(text) if found.value is not None]
    for closing in _THINKING_ENDS.finditer(text):
        # Inside an action, the tag is data: some pipelines clean such tags.
        if not any(found.start < closing.start() < found.end for found in objects):
            return text[: closing.start()].strip(), text[closing.end() :].strip()
    return "", text


def _written_call(text: str) -> tuple[list[Call], str | None]:
    if not text.strip():
        return [], "your reply was empty."
    calls, fenced = [], []
    for found in _objects(text):
        if found.value is None and _NAMES_A_COMMAND.search(text, found.start, found.end + 12):
            return [], f"your reply is not valid JSON: {found.error}."
        if (call := _as_call(found.value or {})) is None:
            continue
        if call not in calls:
            calls.append(call)
        if _OPEN_FENCE.search(text[max(0, found.start - 40) : found.start]) and call not in fenced:
            fenced.append(call)
    if len(chosen := fenced or calls) == 1:
        return chosen, None
    return [], f"your reply held {len(calls)} actions." if calls else "your reply held no action."


def _objects(text: str) -> Iterator[_Found]:
    """The outermost objects, so that a fence or an action inside a string is left alone."""
    position = 0
    for start in islice(_OBJECT_START.finditer(text), _MOST_OBJECTS):
        if start.start() < position:
            continue
        try:
            value, position = _DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            position = error.pos
            cause = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
            yield _Found(start.start(), position, None, cause)
        except (RecursionError, ValueError):
            yield _Found(start.start(), len(text), None, "it is too deep or a number is too long")
            return
        else:
            yield _Found(start.start(), position, value)


def _is_one_object(text: str) -> bool:
    first = next(_objects(text), None)
    return bool(first and first.value and text[first.start : first.end] == text.strip())


def _as_call(value: dict[str, Any]) -> Call | None:
    if isinstance(name := value.get("command"), str):
        return Call(name=name, arguments={k: v for k, v in value.items() if k != "command"})
    # A tool call that the server did not recognise as one.
    name, arguments = value.get("name"), value.get("arguments", value.get("parameters"))
    if isinstance(name, str) and isinstance(arguments, dict | str):
        return Call(name=name, arguments=arguments)
    return None


class _ModelAgent:
    def __init__(self, endpoint: Endpoint, briefing: Briefing) -> None:
        self._endpoint, self._recording = endpoint, briefing.recording

    def act(self, observation: DataCuratorObservation) -> Reply:
        has_own_tools = self._recording.start.tools is not None
        tool_calls = has_own_tools or self._endpoint.options.tool_calls
        chat = render(self._recording, Style.TOOL_CALLS if tool_calls else Style.JSON)
        settings: dict[str, Any] = {"seed": self._seed()}
        if chat.tools:
            settings["tools"] = chat.tools
        if not tool_calls:
            settings["response_format"] = {"type": "json_object"}
        completion = self._endpoint.complete(self._messages(chat), **settings)
        if completion.stopped_for:
            raise AgentError(f"The provider ended the reply ({completion.stopped_for:.100}).")
        self._check_was_read_whole(chat, completion.prompt_tokens)
        reply = read_reply(completion, tool_calls=tool_calls, may_answer=has_own_tools)
        if completion.cut_off and not reply.text:
            self._endpoint.meter.notice_once(_ALL_REASONING)
        return reply

    def _messages(self, chat: Chat) -> list[Message]:
        """With the provider's own fields put back into the calls that this model made."""
        messages, own = list(chat.opening), self._own_replies()
        for turn in chat.turns:
            said, reply = turn.said, own.get(turn.steps[0].number)
            if reply and "tool_calls" in said:
                pairs = zip(reply.calls, said["tool_calls"], strict=False)
                said = {**said, "tool_calls": [call.extra | sent for call, sent in pairs]}
                said = reply.extra | said
            messages += [encodable(said), *turn.heard]
        return for_the_wire(messages)

    def _own_replies(self) -> dict[int, Reply]:
        me, steps = self._recording.players[-1], self._recording.steps_with_players()
        return {step.number: step.reply for step, player in steps if player == me and step.reply}

    def _check_was_read_whole(self, chat: Chat, tokens: int | None) -> None:
        """Some servers silently drop the oldest messages, and the objective with them."""
        chars = _length(chat.prompt())
        if not tokens or tokens < _SMALLEST_CONTEXT or chars < _FEW_CHARS_A_TOKEN * tokens:
            return
        before = self._own_replies().get(chat.turns[-1].steps[0].number) if chat.turns else None
        if before and before.prompt_tokens:
            chars -= _length(chat.prompt(len(chat.turns) - 1))
            tokens -= before.prompt_tokens
        if chars > _MOST_CHARS_A_TOKEN * max(tokens, 0) + _SLACK_CHARS:
            raise AgentError(_SHORTENED)

    def _seed(self) -> int:
        """A batch can be repeated where the provider honours seeds, yet its attempts differ."""
        start = self._recording.start
        moment = f"{start.seed} {start.labels.attempt} {len(self._recording.steps)}"
        return zlib.crc32(moment.encode()) >> 1


def _length(messages: list[Message]) -> int:
    """In letters and digits only, since a long run of spaces or dashes may be one token."""
    return sum(sum(map(str.isalnum, message["content"])) for message in messages)


def model_agent(model: str, options: ModelOptions) -> AgentSpec:
    endpoint = Endpoint.open(model, options)
    settings: dict[str, Any] = {
        "model": endpoint.name,
        "tool_calls": options.tool_calls,
        "temperature": options.temperature,
        "max_tokens": options.max_tokens,
    }
    chosen = {"request": dict(options.request), "system_prompt": options.system_prompt}
    settings |= {name: value for name, value in chosen.items() if value}
    player = Player(name=f"openai:{endpoint.name}", actor="model", settings=settings)
    return AgentSpec(
        player,
        partial(_ModelAgent, endpoint),
        trusted=False,
        waits_on_network=True,
        status=partial(_status, endpoint),
    )


def _status(endpoint: Endpoint) -> str:
    return endpoint.meter.status()
