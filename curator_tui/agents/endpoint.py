"""One chat completion at a time, from a provider that may refuse, stall or answer nonsense."""

import re
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from curator_tui.agents.completions import Completion, Refusal, map_text, read_completion
from curator_tui.agents.meter import Meter
from curator_tui.agents.model_settings import (
    Connection,
    ModelOptions,
    choose_connection,
    choose_model,
    public_name,
)
from curator_tui.base.errors import AgentError, FatalAgentError, InputError, require_extra
from curator_tui.data import parse_json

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
_FEWEST_TOKENS = 256
_MESSAGE_FIELDS = ("role", "content", "tool_calls", "tool_call_id")
_BAD_REQUEST = (400, 422)
_NO_ANSWER = 0
"""The status of a request that timed out, or could not connect."""
_PASSING = (_NO_ANSWER, 200, 408, 409)
_PAUSES = (0.25, 0.5)
_CONNECT_SECONDS = 10.0
_CHARS_PER_TOKEN = 3

_Messages = Sequence[Mapping[str, Any]]


class _Response(NamedTuple):
    status: int
    text: str
    retry_after: float | None = None


class Endpoint:
    """Threads may share one. No key is in anything that it returns or raises.

    `AgentError` means that this request failed, and `FatalAgentError` that every one would.
    """

    def __init__(self, model: str, connection: Connection, options: ModelOptions) -> None:
        self.name, self.options = public_name(model), options
        self.meter = Meter(options.token_budget, options.on_notice)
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

    def complete(self, messages: _Messages, **settings: Any) -> Completion:
        """`settings` are further fields of the request, such as `tools` or `seed`."""
        options, own = self.options, self.options.request
        wanted = {"temperature": options.temperature, "max_tokens": options.max_tokens, **settings}
        wanted = {name: value for name, value in wanted.items() if name not in own}
        if "max_completion_tokens" in own:
            wanted.pop("max_tokens", None)
        given = {name: value for name, value in own.items() if value is not None}
        just_this_once: tuple[str, ...] = ()
        while True:
            sent = self._accepted(wanted)
            chat = [{k: v for k, v in m.items() if k not in self._refused} for m in messages]
            answer = self._send_patiently({"messages": chat, **sent, **given})
            if isinstance(answer, Completion):
                return replace(answer, adjustments=self.adjustments + just_this_once)
            echoed = {name for message in chat for name in message}.difference(_MESSAGE_FIELDS)
            may_drop = [*(name for name in sent if name in _FALLBACKS), *echoed]
            wants_fewer = answer.blamed([*_LENGTH_LIMITS, "completion", "output"])
            if answer.is_overflow and wants_fewer and "max_tokens" in wanted:
                # The chat itself may fit, if less room is set aside for the reply.
                if (fewer := wanted.pop("max_tokens") // 2) >= _FEWEST_TOKENS:
                    wanted["max_tokens"] = fewer
                done = f"lowered max_tokens to {fewer}" if "max_tokens" in wanted else None
                just_this_once = (f"{done or 'dropped max_tokens'}, to fit the context",)
            elif (
                answer.status in _BAD_REQUEST
                and not answer.is_overflow
                and (name := answer.blamed(may_drop))
            ):
                self._refused.add(name)
            else:
                is_first = all(message["role"] != "assistant" for message in messages)
                raise self._failure(answer, is_first)

    def _accepted(self, wanted: Mapping[str, Any]) -> dict[str, Any]:
        accepted = {}
        for first_name, value in wanted.items():
            name: str | None = first_name
            while name in self._refused:
                name = _FALLBACKS.get(name)
            if name:
                accepted[name] = value
        return accepted

    @property
    def adjustments(self) -> tuple[str, ...]:
        return tuple(
            f"renamed {name} to {other}" if (other := _FALLBACKS.get(name)) else f"dropped {name}"
            for name in dict.fromkeys([*_FALLBACKS, *sorted(self._refused)])
            if name in self._refused
        )

    def _send_patiently(self, request: dict[str, Any]) -> Completion | Refusal:
        """Wait out a rate limit with the whole batch, and try twice more after a passing fault."""
        started, pauses, most = time.monotonic(), iter(_PAUSES), self.options.max_wait
        while True:
            self.meter.wait_for_turn()
            waited = round(time.monotonic() - started, 1)
            response = self._post(request)
            answer = self._read(response)
            if isinstance(answer, Completion):
                self._count(answer, request)
                return replace(answer, waited=waited)
            if waited + (response.retry_after or 0) > most:
                return answer
            if answer.is_rate_limit:
                why = f"{self._connection.host} limits the rate ({answer.quoted()})"
                self.meter.hold_back(response.retry_after, why)
            elif (answer.status in _PASSING or answer.status >= 500) and (pause := next(pauses, 0)):
                time.sleep(response.retry_after or pause)
            else:
                return answer

    def _count(self, answer: Completion, request: Mapping[str, Any]) -> None:
        """Where a provider counts no tokens, they are estimated, so that a budget still holds."""
        written = f"{answer.reasoning}{answer.text}{answer.calls or ''}"
        self.meter.count(
            answer.prompt_tokens or len(str(request["messages"])) // _CHARS_PER_TOKEN,
            answer.completion_tokens or len(written) // _CHARS_PER_TOKEN,
        )

    def _read(self, response: _Response) -> Completion | Refusal:
        try:
            body = parse_json(response.text)
        except InputError:
            body = response.text
        status, connection = response.status, self._connection
        if status == 200 and (answer := read_completion(map_text(body, connection.scrub_reply))):
            self._has_answered = True
            return answer
        refusal = Refusal.of(status, map_text(body, connection.scrub_error))
        # Some providers check a model's JSON themselves, and report its slip as a bad request.
        if isinstance(slip := refusal.details.get("failed_generation"), str):
            return Completion(text=slip)
        return refusal

    def _post(self, request: dict[str, Any]) -> _Response:
        """In a thread, since the SDK's time-out starts anew with each byte that trickles in."""
        client, seconds, result = self._client, self.options.timeout, Future[_Response]()

        def work() -> None:
            try:
                result.set_result(self._exchange(client, request))
            except BaseException as error:
                result.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        try:
            return result.result(seconds)
        except TimeoutError:
            host = self._connection.host
            return _Response(_NO_ANSWER, f"{host} sent no reply in {seconds:g} seconds.")

    def _exchange(self, client: "OpenAI", request: dict[str, Any]) -> _Response:
        import openai

        # Set on each request, since the SDK would otherwise fill it in from the environment.
        headers = {"Authorization": self._connection.authorization or openai.Omit()}
        create = client.chat.completions.with_raw_response.create
        fields = {name: value for name, value in request.items() if name != "messages"}
        try:
            return _Response(
                200,
                create(
                    model=self._model,
                    messages=request["messages"],
                    extra_body=fields,
                    extra_headers=headers,
                ).text,
            )
        except openai.APIStatusError as error:
            response = error.response
            return _Response(error.status_code, response.text, _retry_after(response.headers))
        except openai.APIConnectionError as error:
            is_slow = isinstance(error, openai.APITimeoutError)
            if is_slow and type(error.__cause__).__name__ != "ConnectTimeout":
                raise TimeoutError from None
            cause = self._connection.scrub_error(str(error.__cause__ or error))
            cause = f"Cannot reach {self._connection.host}: {cause}"
            if not self._has_answered:
                raise FatalAgentError(cause) from None
            return _Response(_NO_ANSWER, cause)

    def _failure(self, refusal: Refusal, is_first: bool) -> AgentError:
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
        if refusal.is_rate_limit:
            return FatalAgentError(
                f"{host} limits the rate for longer than --max-wait ({said}). Add --resume later."
            )
        cause = {
            _NO_ANSWER: refusal.message,
            200: f"The answer from {host} is not a chat completion ({said})",
        }.get(refusal.status, f"The request to {host} failed ({said})")
        # Words with a digit in them are ids and times, which differ between alike failures.
        if is_first and self.meter.keeps_failing(re.sub(r"\S*\d\S*", "", cause)):
            return FatalAgentError(
                f"Several episodes in a row failed alike at their start. {cause}"
            )
        return AgentError(cause)

    @cached_property
    def _client(self) -> "OpenAI":
        import openai

        seconds = self.options.timeout
        return openai.OpenAI(
            base_url=self._connection.url,
            api_key="unused",
            default_query=self._connection.query,
            timeout=openai.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS)),
            max_retries=0,
        )


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", value := headers.get(name, "")) and float(value):
            return float(value) * unit
    return None
