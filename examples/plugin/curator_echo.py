"""A task kind, an agent and an export format from outside curator-tui.

A file such as `hello.echo` is a task: make the program print what the file says.
"""

import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from curator_tui import DataCuratorObservation
from curator_tui.plugins import (
    AgentSpec,
    Attempt,
    Briefing,
    Content,
    ExportFormat,
    ExportRow,
    Grade,
    Job,
    Layout,
    Player,
    Recording,
    RunResult,
    Sandbox,
    Solution,
    TaskInfo,
    TaskKind,
    render,
)


class EchoTask:
    """Every seed is alike, so it serves as its own instance."""

    hints, tools, layout = (), None, Layout(entry="main.py")

    def __init__(self, path: Path) -> None:
        self.text = path.read_text(encoding="utf-8").strip()
        self.info = TaskInfo(path.stem, "echo", f"Print {path.name}", "easy")
        self.content_hash = hashlib.sha256(self.text.encode()).hexdigest()
        self.objective = f"Make main.py print: {self.text}"
        self.code = {"main.py": "print()\n"}
        self.data: dict[str, Content] = {}

    def instance(self, seed: int) -> "EchoTask":
        return self

    def run(self, code: Mapping[str, str], sandbox: Sandbox) -> RunResult:
        return sandbox.run(Job({path: Content.of(text) for path, text in code.items()}, "main.py"))

    def grade(self, attempt: Attempt, sandbox: Sandbox) -> Grade:
        is_right = self.run(attempt.code, sandbox).stdout.strip() == self.text
        return Grade(score=is_right, summary="Right." if is_right else "It prints something else.")

    def solution(self) -> Solution:
        return Solution([{"main.py": f"print({self.text!r})\n"}])


KIND = TaskKind(
    noun="an .echo file",
    recognises=lambda path: path.suffix == ".echo",
    load=lambda path: [EchoTask(path)],
    suffixes=(".echo",),
)


class Parrot:
    def __init__(self, briefing: Briefing) -> None:
        self._recording = briefing.recording

    def act(self, observation: DataCuratorObservation) -> dict[str, Any]:
        if self._recording.steps:
            return {"command": "submit"}
        text = observation.task_objective.partition(": ")[2]
        edit = {"filepath": "main.py", "old_text": "print()", "new_text": f"print({text!r})"}
        return {"command": "search_and_replace", **edit}


def parrot_agent(argument: str, model_options: object) -> AgentSpec:
    return AgentSpec(Player(name="parrot", actor="script"), Parrot)


def _command_rows(recording: Recording, options: object) -> Iterator[ExportRow]:
    commands = [step.command for step in recording.steps]
    yield ExportRow({"commands": commands}, render(recording).prompt())


COMMANDS = ExportFormat("the commands of each episode", _command_rows)
