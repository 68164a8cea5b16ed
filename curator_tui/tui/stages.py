"""Where a screen can send the player next. Screens name stages, so none imports another."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from curator_tui.agents.agent import AgentSpec
    from curator_tui.core.recording import Recording
    from curator_tui.core.session import Session


@dataclass(frozen=True)
class Play:
    session: "Session"


@dataclass(frozen=True)
class Watch:
    session: "Session"
    agent: "AgentSpec"


@dataclass(frozen=True)
class Replay:
    recording: "Recording"


Stage = Play | Watch | Replay
