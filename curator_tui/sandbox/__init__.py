"""Run untrusted code."""

from curator_tui.sandbox.job import (
    Activity,
    Conversation,
    Ending,
    Job,
    Limits,
    Profile,
    RunInterruptedError,
    RunLostError,
    RunResult,
    RunStarvedError,
    Sandbox,
)
from curator_tui.sandbox.rules import describe_rules
from curator_tui.sandbox.scheduling import core_count, core_slot, interrupt_on
from curator_tui.sandbox.shared import shared_sandbox, why_no_processes, why_unconfined

__all__ = [
    "Activity",
    "Conversation",
    "Ending",
    "Job",
    "Limits",
    "Profile",
    "RunInterruptedError",
    "RunLostError",
    "RunResult",
    "RunStarvedError",
    "Sandbox",
    "core_count",
    "core_slot",
    "describe_rules",
    "interrupt_on",
    "shared_sandbox",
    "why_no_processes",
    "why_unconfined",
]
