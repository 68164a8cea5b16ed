"""What providers send back, read leniently: few of them keep to the letter of the API."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self

from curator_tui.schema import Call

_OVERFLOW = re.compile(
    r"context.{0,20}(length|window|size|limit)|(prompt|input) is too long|too many (input )?tokens"
    r"|maximum (model|prompt|sequence) length|max_model_len|input token count"
    r"|`inputs` (tokens|must have less)",
    re.IGNORECASE,
)
_WEB_PAGE = re.compile(r"\s*<(!doctype|html|head|body)", re.IGNORECASE)
_MAX_QUOTED_CHARS = 300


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
        return self.status == 413 or (self.status != 429 and bool(_OVERFLOW.search(said)))

    @property
    def is_out_of_credit(self) -> bool:
        kinds = (self.details.get("code"), self.details.get("type"))
        return self.status == 402 or "insufficient_quota" in kinds

    def blamed(self, names: Iterable[str]) -> str | None:
        """Which of these request settings it objects to, if any."""
        said = f"{self.details.get('param')} {self.message}"
        pattern = "|".join(name.replace("_", "[_ ]") for name in names)
        found = pattern and re.search(rf"\b({pattern})\b", said, re.IGNORECASE)
        return found[0].lower().replace(" ", "_") if found else None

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
    if choice.get("finish_reason") == "error":
        return None
    usage, calls = _object(_object(body).get("usage")), message.get("tool_calls")
    return Completion(
        text=_text(message.get("content")) or _text(message.get("refusal")),
        reasoning=_text(message.get("reasoning_content")) or _text(message.get("reasoning")),
        calls=tuple(map(_call, calls)) if isinstance(calls, list) else (),
        cut_off=choice.get("finish_reason") == "length",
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
    return Call(name=_text(function.get("name")), arguments=arguments, id=call_id)


def _text(content: object) -> str:
    if isinstance(content, list):
        return "".join(_text(_object(part).get("text")) for part in content)
    return content if isinstance(content, str) else ""


def _count(value: object) -> int | None:
    return value if isinstance(value, int) else None


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
