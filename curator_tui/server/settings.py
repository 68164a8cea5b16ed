"""How a server is set up, and how it refuses."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from curator_tui.errors import CuratorError

_Code = Literal[
    "INVALID_JSON",
    "UNKNOWN_TYPE",
    "VALIDATION_ERROR",
    "EXECUTION_ERROR",
    "CAPACITY_REACHED",
    "SESSION_ERROR",
    "MESSAGE_TOO_LARGE",
    "IDLE_TIMEOUT",
    "UNAUTHORIZED",
    "FORBIDDEN",
]

_HTTP_STATUS: dict[_Code, int] = {
    "VALIDATION_ERROR": 422,
    "EXECUTION_ERROR": 409,
    "CAPACITY_REACHED": 503,
    "SESSION_ERROR": 404,
    "MESSAGE_TOO_LARGE": 413,
    "UNAUTHORIZED": 401,
    "FORBIDDEN": 403,
}


@dataclass(frozen=True)
class ServerSettings:
    host: str = "127.0.0.1"
    port: int = 7860
    out: Path | None = None
    max_connections: int = 64
    """Sockets, MCP sessions and HTTP episodes together."""
    idle_seconds: float = 900
    max_message_bytes: int = 1 << 20
    token: str | None = field(default=None, repr=False)
    allowed_hosts: tuple[str, ...] = ()
    """Names that a proxy in front of a loopback server passes on."""
    allow_unconfined: bool = False


class ProtocolError(CuratorError):
    """Something to tell a client. It is never a step."""

    def __init__(self, code: _Code, message: str) -> None:
        super().__init__(message)
        self.code = code

    @property
    def http_status(self) -> int:
        return _HTTP_STATUS.get(self.code, 400)
