"""What providers send back, read leniently: few of them keep to the letter of the API."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from curator_tui.core.schema import Call

_OVERFLOW = re.compile(
    r"context.{0,20}(length|window|size|limit)|(prompt|input) is too long|too many (input )?tokens"
    r"|maximum (model|prompt|sequence) length|max_model_len|input token count"
    r"|`inputs` (tokens|must have less)",
    re.IGNORECASE,
)
_RATE_LIMIT = re.compile(r"rate.?limit|per (second|minute|hour|day)|\b[TR]P[MD]\b", re.IGNORECASE)
_WEB_PAGE = re.compile(r"\s*<(!doctype|html|head|body)", re.IGNORECASE)
_OTHER_NAMES = {"response_format": r"response[_ ]format|json[_ ]?(mode|object)"}
_MAX_QUOTED_CHARS = 300
_CUT_OFF = {"length", "max_tokens", "model_length"}
_FINISHED = {
    "",
    "stop",
    "tool_calls",
    "function_call",
    "tool_use",
    "end_turn",
    "stop_sequence",
    "eos",
    "eos_token",
}
_KNOWN_FIELDS = {"role", "content", "refusal", "tool_calls", "id", "type", "function", "index"}


@dataclass(frozen=True)
class Completion:
    text: str = ""
    reasoning: str = ""
    """What the provider itself set apart from the text."""
    calls: tuple[Call, ...] = ()
    cut_off: bool = False
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    adjustments: tuple[str, ...] = ()
    """Each setting that this endpoint has refused, and what is done about it."""
    stopped_for: str = ""
    """The provider's reason, if it was the provider that ended the reply."""
    extra: dict[str, Any] = field(default_factory=dict)
    waited: float = 0.0


@dataclass(frozen=True)
class Refusal:
    """An error that a provider sent."""

    status: int
    message: str
    details: dict[str, Any]

    @classmethod
    def of(cls, status: int, body: object) -> Self:
        if isinstance(body, list) and body:
            body = body[0]
        details = _object(_object(body).get("error")) or _object(body)
        said = details.get("message") or details.get("detail") or details.get("error") or body
        message = said if isinstance(said, str) else json.dumps(said) if said else ""
        if _WEB_PAGE.match(message):
            message = "a web page"
        # A router may answer 200, and pass on the real status inside.
        code = details.get("code")
        return cls(code if status == 200 and isinstance(code, int) else status, message, details)

    @property
    def is_overflow(self) -> bool:
        said = f"{self.details.get('code')} {self.message}"
        return not self.is_rate_limit and (self.status == 413 or bool(_OVERFLOW.search(said)))

    @property
    def is_rate_limit(self) -> bool:
        said = f"{self.details.get('code')} {self.message}"
        is_limited = self.status == 429 or (self.status == 413 and bool(_RATE_LIMIT.search(said)))
        return is_limited and not self.is_out_of_credit

    @property
    def is_out_of_credit(self) -> bool:
        kinds = (self.details.get("code"), self.details.get("type"))
        return self.status == 402 or "insufficient_quota" in kinds

    def blamed(self, names: Iterable[str]) -> str | None:
        """Which of these request settings it objects to, if any."""
        said = f"{self.details.get('param')} {self.message}"
        patterns = {name: _OTHER_NAMES.get(name, name.replace("_", "[_ ]")) for name in names}
        found = {name: re.search(rf"\b({one})\b", said, re.I) for name, one in patterns.items()}
        places = {name: match.start() for name, match in found.items() if match}
        return min(places, key=places.__getitem__, default=None)

    def quoted(self) -> str:
        message = " ".join(self.message.split())
        if len(message) > _MAX_QUOTED_CHARS:
            message = message[:_MAX_QUOTED_CHARS] + "…"
        return f"{self.status}: {message}" if message else str(self.status)


def read_completion(body: object) -> Completion | None:
    """None when the body is no chat completion at all."""
    choices = _object(body).get("choices")
    choice = _object(choices[0]) if isinstance(choices, list) and choices else {}
    if not isinstance(message := choice.get("message"), dict):
        return None
    if (reason := str(choice.get("finish_reason") or "").lower()) == "error":
        return None
    usage, calls = _object(_object(body).get("usage")), message.get("tool_calls")
    return Completion(
        text=_text(message.get("content")) or _text(message.get("refusal")),
        reasoning=_text(message.get("reasoning_content")) or _text(message.get("reasoning")),
        calls=tuple(map(_call, calls)) if isinstance(calls, list) else (),
        cut_off=reason in _CUT_OFF,
        stopped_for="" if reason in _CUT_OFF | _FINISHED else reason,
        extra=_extra(message),
        prompt_tokens=_count(usage.get("prompt_tokens")),
        completion_tokens=_count(usage.get("completion_tokens")),
    )


def map_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {change(key): map_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _call(given: object) -> Call:
    function = _object(_object(given).get("function"))
    arguments = function.get("arguments")
    if not isinstance(arguments, str | dict):
        arguments = {} if arguments is None else json.dumps(arguments)
    call_id = _text(_object(given).get("id")) or None
    return Call(
        name=_text(function.get("name")), arguments=arguments, id=call_id, extra=_extra(given)
    )


def _extra(fields: object) -> dict[str, Any]:
    return {k: value for k, value in _object(fields).items() if value and k not in _KNOWN_FIELDS}


def _text(content: object) -> str:
    if isinstance(content, list):
        return "".join(_text(_object(part).get("text")) for part in content)
    return content if isinstance(content, str) else ""


def _count(value: object) -> int | None:
    return value if isinstance(value, int) else None


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
