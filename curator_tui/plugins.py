"""What another package needs to add a task kind, an agent or an export format.

docs/extending.md shows one of each.
"""

from curator_tui.agents.agent import AgentSpec, Briefing
from curator_tui.base.errors import InputError
from curator_tui.core.chat import render
from curator_tui.core.recording import Player, Recording
from curator_tui.core.schema import Grade, Layout, Verdict
from curator_tui.core.task import Attempt, Instance, Solution, Task, TaskInfo, TaskKind
from curator_tui.data.content import Content
from curator_tui.export.options import ExportFormat, ExportRow
from curator_tui.sandbox.job import Job, RunResult, Sandbox

__all__ = [
    "AgentSpec",
    "Attempt",
    "Briefing",
    "Content",
    "ExportFormat",
    "ExportRow",
    "Grade",
    "InputError",
    "Instance",
    "Job",
    "Layout",
    "Player",
    "Recording",
    "RunResult",
    "Sandbox",
    "Solution",
    "Task",
    "TaskInfo",
    "TaskKind",
    "Verdict",
    "render",
]
