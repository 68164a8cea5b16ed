import base64
import pickle
import threading

import pytest

from curator_tui.agents.endpoint import Endpoint
from curator_tui.agents.model_settings import ModelOptions, choose_connection
from curator_tui.base.errors import AgentError, FatalAgentError, InputError
from tests.ports import reserved_port
from tests.provider import Answer, Provider, refuses, says

HELLO = [{"role": "user", "content": "Hello"}]
KEY = "sk-a-key-that-must-not-leak"
A, B = "http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"
KEYS = {"HF_TOKEN": "hf", "OPENAI_API_KEY": "oa"}


def endpoint_of(provider, **options):
    return Endpoint.open("tiny", ModelOptions(**{"base_url": provider.url, **options}))


@pytest.mark.parametrize(
    ("variables", "flags", "url", "key"),
    [
        ({**KEYS, "API_BASE_URL": A}, {}, A, "hf"),
        ({**KEYS, "API_BASE_URL": A, "OPENAI_BASE_URL": B}, {}, A, "hf"),
        ({"OPENAI_API_KEY": "oa", "API_BASE_URL": A}, {}, A, None),
        ({"OPENAI_API_KEY": "oa", "API_BASE_URL": A, "OPENAI_BASE_URL": A}, {}, A, "oa"),
        ({**KEYS, "OPENAI_BASE_URL": B}, {}, B, "oa"),
        ({"HF_TOKEN": "hf", "OPENAI_BASE_URL": B}, {}, B, None),
        ({**KEYS, "API_BASE_URL": " "}, {}, "https://api.openai.com/v1", "oa"),
        ({"HF_TOKEN": "hf", "API_BASE_URL": A}, {"base_url": B}, B, None),
        ({**KEYS, "API_BASE_URL": A}, {"base_url": A}, A, "hf"),
        ({**KEYS, "API_BASE_URL": A}, {"api_key": "flag\n"}, A, "flag"),
        ({}, {"base_url": f"{A}/chat/completions/"}, A, None),
    ],
)
def test_a_key_goes_only_to_its_own_host(monkeypatch, variables, flags, url, key):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    connection = choose_connection(ModelOptions(**flags))
    assert (connection.url, connection.authorization) == (url, key and f"Bearer {key}")


@pytest.mark.parametrize(
    ("flags", "why"),
    [
        ({}, "no endpoint is set"),
        ({"base_url": "localhost:8000"}, "must be a URL"),
        ({"base_url": f"http://me:{KEY}@127.0.0.1:port"}, "must be a URL"),
        ({"base_url": A, "api_key": f"{KEY}…"}, "--api-key: holds a character"),
    ],
)
def test_bad_settings_are_refused_before_any_request(monkeypatch, flags, why):
    monkeypatch.setenv("HF_TOKEN", KEY)
    with pytest.raises(InputError, match=why) as caught:
        choose_connection(ModelOptions(**flags))
    assert KEY not in str(caught.value)


def test_the_sdk_adds_no_key_of_its_own(monkeypatch):
    with Provider("hi") as provider:
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("API_BASE_URL", provider.url)
        assert Endpoint.open("tiny", ModelOptions()).complete(HELLO).text == "hi"
    assert "Authorization" not in provider.headers[0]


def test_a_url_may_hold_a_login_and_a_query():
    login = base64.b64encode(f"me:{KEY}".encode()).decode()
    with Provider(refuses(401, f"{KEY} or {login} or query-secret")) as provider:
        url = provider.url.replace("//", f"//me:{KEY}@") + "?code=query-secret"
        endpoint = endpoint_of(provider, base_url=url)
        with pytest.raises(FatalAgentError, match="401: <secret> or <secret> or <secret>"):
            endpoint.complete(HELLO)
    assert provider.headers[0]["Authorization"] == f"Basic {login}"
    assert provider.paths == ["/v1/chat/completions?code=query-secret"]
    assert KEY not in repr(vars(endpoint))


@pytest.mark.parametrize(
    ("answer", "kind", "words", "requests"),
    [
        (refuses(401, f"Bad key {KEY}, or sk-a-k*****leak"), FatalAgentError, "refused the key", 1),
        (refuses(402, "Pay up"), FatalAgentError, "out of credit", 1),
        (refuses(200, "Pay up", code=402), FatalAgentError, "out of credit", 1),
        (refuses(429, "No", code="insufficient_quota"), FatalAgentError, "out of credit", 1),
        (refuses(404, "No such model"), FatalAgentError, "ends in /v1", 1),
        (refuses(400, "Too long", code="context_length_exceeded"), AgentError, "context window", 1),
        (refuses(400, "x" * 290 + KEY), AgentError, "failed", 1),
        (refuses(503, "Busy"), AgentError, "503: Busy", 3),
        (Answer({"choices": None}), AgentError, "not a chat completion", 3),
        (Answer("<html>Log in</html>"), AgentError, "a web page", 3),
        (Answer('{"choices": ['), AgentError, "not a chat completion", 3),
    ],
)
def test_failures_are_named_without_the_key(answer, kind, words, requests):
    with Provider(answer) as provider, pytest.raises(AgentError, match=words) as caught:
        endpoint_of(provider, api_key=KEY).complete(HELLO)
    assert type(caught.value) is kind
    assert "sk-a" not in str(caught.value)
    assert len(provider.requests) == requests


@pytest.mark.parametrize("first", [refuses(429, "Slow down"), Answer({"choices": []})])
def test_a_passing_fault_is_retried(first):
    with Provider(first, "hi") as provider:
        assert endpoint_of(provider).complete(HELLO).text == "hi"


def test_refused_settings_are_dropped_or_renamed_once():
    def picky(request):
        if "max_tokens" in request:
            return refuses(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")
        if "temperature" in request:
            return refuses(400, "Only the default is supported.", param="temperature")
        if "seed" in request:
            return Answer({"detail": [{"loc": ["body", "seed"], "msg": "Extra input"}]}, 422)
        return refuses(400, "No response format here") if "response_format" in request else "hi"

    with Provider(picky) as provider:
        endpoint = endpoint_of(provider, max_tokens=9)
        for _ in range(2):
            completion = endpoint.complete(HELLO, seed=1, response_format={"type": "json_object"})
    assert len(provider.requests) == 4 + 2
    assert provider.requests[-1] == {"model": "tiny", "messages": HELLO, "max_completion_tokens": 9}
    assert completion.adjustments == (
        "dropped temperature",
        "dropped seed",
        "dropped response_format",
        "renamed max_tokens to max_completion_tokens",
    )


def test_a_setting_that_is_blamed_for_ever_does_not_loop():
    with Provider(refuses(400, "Bad temperature")) as provider, pytest.raises(AgentError):
        endpoint_of(provider).complete(HELLO)
    assert len(provider.requests) == 2


@pytest.mark.parametrize(
    "words",
    [
        "'max_tokens' is too large: the maximum context length is 4096",
        "The maximum context length is 4096 tokens. However, you requested 4096 output tokens",
    ],
)
@pytest.mark.parametrize(("room", "last"), [(3000, 2048), (100, None)])
def test_room_for_the_reply_gives_way_to_a_long_chat(words, room, last):
    def fits(request):
        return "hi" if request.get("max_tokens", 0) <= room else refuses(400, words)

    with Provider(fits) as provider:
        assert "to fit the context" in endpoint_of(provider).complete(HELLO).adjustments[0]
    assert provider.requests[-1].get("max_tokens") == last


def test_a_slip_that_the_provider_caught_is_the_models_own():
    with Provider(refuses(400, "Bad JSON", failed_generation="{oops")) as provider:
        assert endpoint_of(provider).complete(HELLO).text == "{oops"


def test_a_server_that_was_never_reached_stops_the_batch():
    with reserved_port() as port:
        endpoint = Endpoint.open("tiny", ModelOptions(base_url=f"http://127.0.0.1:{port}/v1"))
        with pytest.raises(FatalAgentError, match=r"Cannot reach 127\.0\.0\.1"):
            endpoint.complete(HELLO)


def test_a_silent_server_times_out():
    released = threading.Event()
    with Provider(lambda request: released.wait() and "late") as provider:
        with pytest.raises(AgentError, match=r"no reply in 0\.2 seconds"):
            endpoint_of(provider, timeout=0.2).complete(HELLO)
        released.set()


def test_a_used_endpoint_can_be_sent_to_a_worker():
    parts = [{"type": "text", "text": "h"}, {"type": "text", "text": "i"}]
    with Provider(says(parts, reasoning_content="hm")) as provider:
        endpoint = endpoint_of(provider)
        first = endpoint.complete(HELLO)
        assert pickle.loads(pickle.dumps(endpoint)).complete(HELLO) == first
    assert (first.text, first.reasoning, first.prompt_tokens) == ("hi", "hm", 11)
