"""Which model to ask, where, and with whose key."""

import base64
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from curator_tui.base.errors import InputError

_DEFAULT_URL = "https://api.openai.com/v1"

_DEFAULT_PORTS = {"http": 80, "https": 443}
# Some providers echo a key with its middle starred out.
_MASKED_KEY = re.compile(r"(?<![\w-])[\w-]+\*{4,}[\w-]*")
# Local servers get placeholders such as "none", and a reply may hold that word innocently.
_SHORTEST_SECRET_IN_A_REPLY = 8
_SHORTEST_SECRET_IN_AN_ERROR = 3


@dataclass(frozen=True)
class ModelOptions:
    """What the flags say. Each overrides the environment."""

    model: str | None = None
    base_url: str | None = field(default=None, repr=False)
    api_key: str | None = field(default=None, repr=False)
    tool_calls: bool = False
    temperature: float = 0.2
    max_tokens: int = 4096
    timeout: float = 600.0
    """Seconds to wait for one reply."""
    request: Mapping[str, Any] = field(default_factory=dict)
    """Fields to set in every request. None drops one."""
    system_prompt: str | None = None
    token_budget: int | None = None
    max_wait: float = 3600.0
    """Seconds that one request may spend waiting out rate limits."""
    on_notice: Callable[[str], object] = field(default=str, repr=False, compare=False)
    """Is told of each wait. By default, nobody is."""


@dataclass(frozen=True)
class Connection:
    url: str = field(repr=False)
    """Without a user, a password or a query."""
    query: Mapping[str, str] = field(repr=False)
    authorization: str | None = field(repr=False)
    """The header's value."""
    secrets: tuple[str, ...] = field(repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    def scrub_reply(self, text: str) -> str:
        return self._scrub(text, _SHORTEST_SECRET_IN_A_REPLY)

    def scrub_error(self, text: str) -> str:
        return _MASKED_KEY.sub("<secret>", self._scrub(text, _SHORTEST_SECRET_IN_AN_ERROR))

    def _scrub(self, text: str, shortest: int) -> str:
        for secret in sorted(self.secrets, key=len, reverse=True):
            if len(secret) >= shortest:
                text = text.replace(secret, "<secret>")
        return text


def choose_model(named_in_spec: str, options: ModelOptions) -> str:
    if options.model and named_in_spec and options.model != named_in_spec:
        raise InputError(f"names another model than openai:{named_in_spec}", "--model")
    if model := named_in_spec or options.model or _variable("MODEL_NAME"):
        return model
    raise InputError("name the model: write openai:MODEL, or set MODEL_NAME")


def public_name(model: str) -> str:
    """A local server may know its model by a path, whose folders would give the host away."""
    for path in (PurePosixPath(model), PureWindowsPath(model)):
        if path.is_absolute():
            return path.name
    return model


def choose_connection(options: ModelOptions) -> Connection:
    source, text = _choose_url(options)
    url = _parse_url(text, source)
    key = _choose_key(url, options)
    query = dict(parse_qsl(url.query))
    secrets = [key, *(value for name, value in query.items() if name != "api-version")]
    authorization = f"Bearer {key}" if key else None
    if url.username or url.password:
        login = f"{unquote(url.username or '')}:{unquote(url.password or '')}"
        encoded = base64.b64encode(login.encode(errors="replace")).decode()
        password = url.password or url.username or ""
        secrets += [encoded, password, unquote(password)]
        authorization = f"Basic {encoded}"
    if not authorization and source is None:
        raise InputError(
            "no endpoint is set. For a local server or another provider, give --base-url or set"
            " API_BASE_URL; for OpenAI, set OPENAI_API_KEY"
        )
    path = url.path.rstrip("/").removesuffix("/chat/completions")
    bare = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{path}"
    return Connection(bare, query, authorization, tuple(filter(None, secrets)))


def _choose_url(options: ModelOptions) -> tuple[str | None, str]:
    if options.base_url is not None:
        return "--base-url", options.base_url.strip()
    for name in ("API_BASE_URL", "OPENAI_BASE_URL"):
        if url := _variable(name):
            return name, url
    return None, _DEFAULT_URL


def _choose_key(url: SplitResult, options: ModelOptions) -> str:
    """Each variable's key goes only to the host that it was set for."""
    is_api_host = _same_origin(url, _variable("API_BASE_URL"))
    is_openai_host = _same_origin(url, _variable("OPENAI_BASE_URL") or _DEFAULT_URL)
    candidates = {
        "--api-key": (options.api_key or "").strip(),
        "OPENAI_API_KEY": _variable("OPENAI_API_KEY") if is_openai_host or not is_api_host else "",
        "HF_TOKEN": _variable("HF_TOKEN") if is_api_host else "",
    }
    for source, key in candidates.items():
        if not (key.isascii() and key.isprintable()):
            raise InputError("holds a character that no key has; copy it again", source)
        if key:
            return key
    return ""


def _parse_url(text: str, source: str | None) -> SplitResult:
    if _origin(text) is None:  # The text is not quoted, since it may hold a password.
        raise InputError("must be a URL such as http://127.0.0.1:8000/v1", source)
    return urlsplit(text)


def _same_origin(url: SplitResult, other: str) -> bool:
    return _origin(url.geturl()) == _origin(other)


def _origin(text: str) -> tuple[str, str, int] | None:
    try:
        url = urlsplit(text)
        port = url.port or _DEFAULT_PORTS[url.scheme]
    except (ValueError, KeyError):
        return None
    is_plain = text.isprintable() and " " not in text and url.scheme in _DEFAULT_PORTS
    return (url.scheme, url.hostname, port) if url.hostname and is_plain else None


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()
