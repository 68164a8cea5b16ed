"""Who may talk to the server: the token, and no web page from another origin."""

import base64
import hmac
from contextlib import suppress

from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from curator_tui.addresses import is_loopback
from curator_tui.server.http import error_response
from curator_tui.server.settings import ProtocolError, ServerSettings


class Guard:
    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        self._app, self._settings = app, settings
        self._on_loopback = settings.host == "::1" or is_loopback(f"//{settings.host}")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_open = scope["type"] == "lifespan" or scope["path"] == "/health"
        refusal = None if is_open else self._refusal(HTTPConnection(scope))
        if refusal is None:
            await self._app(scope, receive, send)
            return
        response = error_response(refusal)
        if refusal.code == "UNAUTHORIZED":
            response.headers["WWW-Authenticate"] = 'Basic realm="curator-tui"'
        await response(scope, receive, send)

    def _refusal(self, connection: HTTPConnection) -> ProtocolError | None:
        host, origin = connection.headers.get("host", ""), connection.headers.get("origin")
        if origin is not None and origin.partition("://")[2].lower() != host.lower():
            return ProtocolError("FORBIDDEN", "Requests from another origin's page are refused.")
        if not self._answers_to(host):
            return ProtocolError("FORBIDDEN", "Unknown host name; allow it with --allow-host.")
        token = self._settings.token
        if token and not hmac.compare_digest(_offered_token(connection), token.encode()):
            return ProtocolError("UNAUTHORIZED", "Send the header Authorization: Bearer TOKEN.")
        return None

    def _answers_to(self, host_header: str) -> bool:
        """A page can point its own domain at loopback, and would then count as the same origin."""
        allowed = [name.lower() for name in self._settings.allowed_hosts]
        if not (allowed or self._on_loopback):
            return True
        return is_loopback(f"//{host_header}") or host_header.lower().partition(":")[0] in allowed


def _offered_token(connection: HTTPConnection) -> bytes:
    scheme, _, value = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return value.strip().encode("latin-1")
    # OpenEnv's client sets no headers, but passes on a password that is written in the URL.
    with suppress(ValueError):
        return base64.b64decode(value).partition(b":")[2]
    return b""
