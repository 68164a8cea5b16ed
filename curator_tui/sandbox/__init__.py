"""Run untrusted code."""

from curator_tui.sandbox.job import (
    Conversation,
    Ending,
    Job,
    Limits,
    Profile,
    RunLostError,
    RunResult,
    Sandbox,
)
from curator_tui.sandbox.shared import keep_sandbox_small, shared_sandbox, why_unconfined

__all__ = [
    "Conversation",
    "Ending",
    "Job",
    "Limits",
    "Profile",
    "RunLostError",
    "RunResult",
    "Sandbox",
    "keep_sandbox_small",
    "shared_sandbox",
    "why_unconfined",
]
