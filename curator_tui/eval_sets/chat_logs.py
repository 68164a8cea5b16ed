"""Read other agents' logs as plain messages: OpenAI's, Anthropic's, Gemini's, LangChain's and ATIF.

Anything that looks like a tool call and is in none of these forms is refused, since passing over
it would give a wrong score.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from curator_tui.base.errors import InputError

_NOT_A_LOG = (
    "is neither a recording nor a chat log in OpenAI's, Anthropic's, Gemini's, LangChain's or "
    "ATIF's form"
)
_ROLES = {
    **dict.fromkeys(("user", "human", "system", "developer"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "agent"), "assistant"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
# Where a request or a whole response keeps its parts, in the order in which they were said.
_PROMPT_KEYS = ("system", "system_instruction", "systemInstruction", "instructions")
_HISTORY_KEYS = ("messages", "contents", "history", "input", "steps")
_CALL_KEYS = ("tool_calls", "invalid_tool_calls", "function_call", "functionCall")
_RESULT_KEYS = ("function_response", "functionResponse")
_ID_KEYS = ("call_id", "tool_call_id", "tool_use_id", "source_call_id", "id", "name")
_ARGUMENT_KEYS = ("arguments", "args", "input", "parameters", "action")
_CALL_TYPE = re.compile(r"\w*(?:tool_use|_call)")
_RESULT_TYPE = re.compile(r"\w*(?:tool_result|_call_output)")
_LIKE_A_CALL = re.compile(r"(?:tool|function)[-_]?(?:call|use|invocation)s?$", re.IGNORECASE)

_Object = dict[str, Any]


class ToolCall(NamedTuple):
    key: str
    """What its result refers to it by."""
    name: str
    arguments: Any


@dataclass
class Message:
    role: str
    """`user` for any prompt, `assistant`, `tool`, or a name that is none of those."""
    text: str
    calls: list[ToolCall] = field(default_factory=list)
    results: list[tuple[str, str]] = field(default_factory=list)
    """The key of a call, and what that returned."""


def is_message(record: Any) -> bool:
    """Whether it is one message of a conversation, and not a whole log."""
    if not isinstance(record, dict):
        return False
    kind = str(_unwrapped(record).get("type"))
    return "role" in record or kind in (*_ROLES, "reasoning") or bool(_CALL_TYPE.fullmatch(kind))


def labels_of(log: Any) -> list[str]:
    """The names that may say which entry a log is about."""
    places = (log, log.get("metadata"), log.get("extra")) if isinstance(log, dict) else ()
    objects = (place for place in places if isinstance(place, dict))
    return [str(o[key]) for o in objects for key in ("id", "task_id", "custom_id") if key in o]


def messages_of(log: Any) -> list[Message]:
    items = list(_items(log))
    if not all(isinstance(item, dict) for item in items):
        raise InputError(_NOT_A_LOG)
    messages = []
    for number, item in enumerate(items, 1):
        try:
            messages.append(_message(_unwrapped(item)))
        except InputError as error:
            raise InputError(f"message {number}: {error.cause}") from None
    roles = {message.role for message in messages}
    if not any(roles):
        raise InputError(_NOT_A_LOG)
    if "assistant" not in roles and (unknown := sorted(roles - {*_ROLES.values(), ""})):
        raise InputError(f"has no assistant's message, and the role {unknown[0]!r:.40} is unknown")
    return messages


def _items(log: Any) -> Iterator[Any]:
    """The messages of a list, a request, a response, or an object that holds several of those."""
    if not isinstance(log, dict) or is_message(log):
        yield from log if isinstance(log, list) else [log]
        return
    if isinstance(log.get("request"), dict):
        yield from _items(log["request"])
    for key in _PROMPT_KEYS:
        if log.get(key):
            yield {"role": "system", "content": log[key]}
    history = next((log[key] for key in _HISTORY_KEYS if log.get(key)), None)
    history = history or log.get("automatic_function_calling_history") or []
    yield from history if isinstance(history, list) else [{"role": "user", "content": history}]
    # A log that has the whole conversation may repeat its last reply beside it.
    is_whole = isinstance(history, list) and any(map(_is_a_reply, history[-1:]))
    yield from () if is_whole else _replies(log)


def _replies(log: _Object) -> Iterator[Any]:
    yield from _listed(log.get("output"))
    for key, inner in (("choices", "message"), ("candidates", "content")):
        for choice in _listed(log.get(key))[:1]:
            yield from _listed(choice.get(inner))
    for response in _listed(log.get("response")):
        yield from [response] if is_message(response) else _replies(response)


def _is_a_reply(item: Any) -> bool:
    return isinstance(item, dict) and _role(_unwrapped(item)) == "assistant"


def _unwrapped(item: _Object) -> _Object:
    """LangChain's `dumpd` and `messages_to_dict` each put a message inside another object."""
    inner = item.get("kwargs" if "lc" in item else "data")
    if not isinstance(inner, dict) or "role" in item:
        return item
    return {"type": item.get("type")} | inner


def _role(item: _Object) -> str:
    kind = str(item.get("type"))
    if _CALL_TYPE.fullmatch(kind) and "role" not in item:
        return "assistant"
    name = str(item.get("role") or item.get("source") or (kind if kind in _ROLES else "")).lower()
    return _ROLES.get(name, name) or ("user" if "parts" in item else "")


def _message(item: _Object) -> Message:
    content = next((item[key] for key in ("content", "parts", "message") if item.get(key)), None)
    message, blocks = Message(_role(item), _text(content)), _listed(content)
    for part in [item, *blocks]:
        _refuse_unknown_calls(part)
        message.results += _results(part)
    # LangChain lists a provider's calls again beside its blocks, so only one place is read.
    for places in ([item], blocks, _listed(item.get("additional_kwargs"))):
        message.calls = message.calls or [call for place in places for call in _calls(place)]
    if message.role == "tool":
        message.results.append((_key(item), message.text))
    return message


def _calls(part: _Object) -> Iterator[ToolCall]:
    kind = str(part.get("type"))
    given = [part] if _CALL_TYPE.fullmatch(kind) else []
    for key in () if given else _CALL_KEYS:
        given += part[key] if isinstance(part.get(key), list) else filter(None, [part.get(key)])
    for call in given:
        fields = call if isinstance(call, dict) else {}
        fields = fields | next(iter(_listed(fields.get("function") or fields.get("custom"))), {})
        # A provider's built-in tool, such as `web_search_call`, is named only by its type.
        built_in = None if _LIKE_A_CALL.match(kind) or call is not part else kind[: -len("_call")]
        if not isinstance(name := fields.get("name") or fields.get("function_name", built_in), str):
            raise InputError("a tool call has no name")
        yield ToolCall(_key(fields), name, _arguments(fields))


def _arguments(call: _Object) -> Any:
    if key := next((key for key in _ARGUMENT_KEYS if call.get(key)), None):
        return call[key]
    if call.keys().isdisjoint(_ARGUMENT_KEYS):
        others = (key for key in call if isinstance(call[key], dict) and key != "function")
        if other := next(others, None):
            raise InputError(f"a tool call has no arguments, and {other!r:.40} is not understood")
    return {}


def _results(part: _Object) -> Iterator[tuple[str, str]]:
    if _RESULT_TYPE.fullmatch(str(part.get("type"))) or part.get("output"):
        yield _key(part), _text(part.get("content", part.get("output")))
    for result in (each for key in _RESULT_KEYS for each in _listed(part.get(key))):
        # Gemini wants an object, so a tool's own result is wrapped in one with a single key.
        value = result.get("response")
        value = next(iter(value.values())) if isinstance(value, dict) and len(value) == 1 else value
        yield _key(result), value if isinstance(value, str) else json.dumps(value)
    for observation in _listed(part.get("observation")):
        for result in _listed(observation.get("results")):
            yield _key(result), _text(result.get("content"))


def _refuse_unknown_calls(part: _Object) -> None:
    names = [key for key, value in part.items() if value and key not in _CALL_KEYS]
    names += [kind] if not _CALL_TYPE.fullmatch(kind := str(part.get("type"))) else []
    if unknown := next(filter(_LIKE_A_CALL.match, names), None):
        raise InputError(f"a tool call in the form {unknown!r:.40} cannot be read")


def _key(part: _Object) -> str:
    return str(next(filter(None, map(part.get, _ID_KEYS)), None))


def _listed(value: Any) -> list[_Object]:
    """The objects in a list, or the one object."""
    return [each for each in (value if isinstance(value, list) else [value]) if type(each) is dict]


def _text(content: Any) -> str:
    if isinstance(content, dict):
        return "" if content.get("thought") else _text(content.get("text") or content.get("parts"))
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text, content)))
    return content if isinstance(content, str) else ""
