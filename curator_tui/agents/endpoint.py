"""One chat completion at a time, from a provider that may refuse, stall or answer nonsense.

What providers send back, read leniently: few of them keep to the letter of the API.
"""

import json
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from curator_tui.agents.model_settings import (
    Connection,
    ModelOptions,
    choose_connection,
    choose_model,
    public_name,
)
from curator_tui.base.errors import AgentError, FatalAgentError, InputError, require_extra
from curator_tui.core.schema import Call
from curator_tui.data import parse_json

_OVERFLOW = re.compile(
    r"context.{0,20}(length|window|size|limit)|(prompt|input) is too long|too many (input )?tokens"
    r"|maximum (model|prompt|sequence) length|max_model_len|input token count"
    r"|`inputs` (tokens|must have less)",
    re.IGNORECASE,
)
_WEB_PAGE = re.compile(r"\s*<(!doctype|html|head|body)", re.IGNORECASE)
_MAX_QUOTED_CHARS = 300
if TYPE_CHECKING:
    from openai import OpenAI

# What a request can do without, and what is tried in its place.
_FALLBACKS = {
    "temperature": None,
    "seed": None,
    "response_format": None,
    "max_tokens": "max_completion_tokens",
    "max_completion_tokens": None,
}
_LENGTH_LIMITS = ("max_tokens", "max_completion_tokens")
_BAD_REQUEST = (400, 422)
# The SDK retries failed connections, 408, 409, 429 and 5xx, but takes any 200 for an answer.
_PAUSES_AFTER_NONSENSE = (0.25, 0.5)
_CONNECT_SECONDS = 10.0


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


class Endpoint:
    """Threads may share one. No key is in anything that it returns or raises.

    `AgentError` means that this request failed, and `FatalAgentError` that every one would.
    """

    def __init__(self, model: str, connection: Connection, options: ModelOptions) -> None:
        self.name, self.options = public_name(model), options
        self._model, self._connection = model, connection
        self._refused: set[str] = set()
        self._has_answered = False

    @classmethod
    def open(cls, model: str, options: ModelOptions) -> Self:
        """Checks the settings, and sends nothing. An empty `model` comes from the environment."""
        require_extra("llm", "openai")
        return cls(choose_model(model, options), choose_connection(options), options)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._model, self._connection, self.options)

    def complete(self, messages: Sequence[Mapping[str, Any]], **settings: Any) -> Completion:
        """`settings` are further fields of the request, such as `tools` or `seed`."""
        options, pauses = self.options, iter(_PAUSES_AFTER_NONSENSE)
        wanted = {"temperature": options.temperature, "max_tokens": options.max_tokens, **settings}
        just_this_once: tuple[str, ...] = ()
        while True:
            sent = self._accepted(wanted)
            answer = self._send(messages, sent)
            if isinstance(answer, Completion):
                return replace(answer, adjustments=self.adjustments + just_this_once)
            if answer.is_overflow:
                if "max_tokens" not in wanted or not answer.blamed([*_LENGTH_LIMITS, "completion"]):
                    raise self._failure(answer)
                # The chat itself may fit, if no room is set aside for the reply.
                del wanted["max_tokens"]
                just_this_once = ("dropped max_tokens, to fit the context",)
            elif answer.status in _BAD_REQUEST and (
                name := answer.blamed(_FALLBACKS.keys() & sent)
            ):
                self._refused.add(name)
            elif answer.status == 200 and (pause := next(pauses, None)):
                time.sleep(pause)
            else:
                raise self._failure(answer)

    def _accepted(self, wanted: Mapping[str, Any]) -> dict[str, Any]:
        accepted = {}
        for first_name, value in wanted.items():
            name: str | None = first_name
            while name in self._refused:
                name = _FALLBACKS[name]
            if name:
                accepted[name] = value
        return accepted

    @property
    def adjustments(self) -> tuple[str, ...]:
        return tuple(
            f"renamed {name} to {fallback}" if fallback else f"dropped {name}"
            for name, fallback in _FALLBACKS.items()
            if name in self._refused
        )

    def _send(
        self, messages: Sequence[Mapping[str, Any]], settings: Mapping[str, Any]
    ) -> Completion | Refusal:
        status, text = self._post({"model": self._model, "messages": messages, **settings})
        try:
            body = parse_json(text)
        except InputError:
            body = text
        connection = self._connection
        if status == 200 and (answer := read_completion(map_text(body, connection.scrub_reply))):
            self._has_answered = True
            return answer
        refusal = Refusal.of(status, map_text(body, connection.scrub_error))
        # Some providers check a model's JSON themselves, and report its slip as a bad request.
        if isinstance(slip := refusal.details.get("failed_generation"), str):
            return Completion(text=slip)
        return refusal

    def _post(self, request: dict[str, Any]) -> tuple[int, str]:
        import openai

        # Set on each request, since the SDK would otherwise fill it in from the environment.
        headers = {"Authorization": self._connection.authorization or openai.Omit()}
        create = self._client.chat.completions.with_raw_response.create
        try:
            return 200, create(**request, extra_headers=headers).text
        except openai.APIStatusError as error:
            return error.status_code, error.response.text
        except openai.APIConnectionError as error:
            host = self._connection.host
            cause = self._connection.scrub_error(str(error.__cause__ or error))
            is_slow = isinstance(error, openai.APITimeoutError)
            if is_slow and type(error.__cause__).__name__ != "ConnectTimeout":
                seconds = self.options.timeout
                raise AgentError(f"{host} sent no reply in {seconds:g} seconds.") from None
            kind = AgentError if self._has_answered else FatalAgentError
            raise kind(f"Cannot reach {host}: {cause}") from None

    def _failure(self, refusal: Refusal) -> AgentError:
        host, said = self._connection.host, refusal.quoted()
        if refusal.is_out_of_credit:
            return FatalAgentError(f"The account at {host} is out of credit ({said})")
        if refusal.status == 401 or (refusal.status == 403 and not self._has_answered):
            problem = "refused the key" if self._connection.authorization else "needs a key"
            return FatalAgentError(f"{host} {problem} ({said})")
        if refusal.is_overflow:
            return AgentError(f"The chat no longer fits the model's context window ({said})")
        if refusal.status in (404, 405):
            return FatalAgentError(
                f"{host} has no such model or path; a base URL usually ends in /v1 ({said})"
            )
        if refusal.status == 200:
            return AgentError(f"The answer from {host} is not a chat completion ({said})")
        return AgentError(f"The request to {host} failed ({said})")

    @cached_property
    def _client(self) -> "OpenAI":
        import openai

        seconds = self.options.timeout
        return openai.OpenAI(
            base_url=self._connection.url,
            api_key="unused",
            default_query=self._connection.query,
            timeout=openai.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS)),
        )
