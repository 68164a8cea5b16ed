"""An entry in play: in another task's workspace, or with tools of its own and no workspace."""

from collections.abc import Mapping, Sequence
from typing import Any

from curator_tui.base.errors import InputError
from curator_tui.core.schema import Grade, Layout
from curator_tui.core.task import Attempt, Code, Instance, Solution
from curator_tui.data.content import Content
from curator_tui.eval_sets.entry import Entry
from curator_tui.eval_sets.scoring import score_entry
from curator_tui.eval_sets.transcripts import from_actions
from curator_tui.eval_sets.walkthrough import examples_of, walkthrough_of
from curator_tui.sandbox import shared_sandbox
from curator_tui.sandbox.job import RunResult, Sandbox


class InWorkspace:
    tools = None

    def __init__(self, entry: Entry, host: Instance) -> None:
        self._entry, self._host = entry, host
        self.objective, self.hints = entry.instructions, host.hints
        self.layout, self.code, self.data = host.layout, host.code, host.data

    def run(self, code: Code, sandbox: Sandbox) -> RunResult:
        return self._host.run(code, sandbox)

    def grade(self, attempt: Attempt, sandbox: Sandbox) -> Grade:
        remark = ""
        if attempt.code != self.code:
            repair = self._host.grade(attempt, sandbox).score
            remark = f"The repair, which does not count here, would score {repair:.2f}."
        return score_entry(self._entry, from_actions(attempt.actions), sandbox).grade(remark)

    def solution(self) -> Solution:
        steps = walkthrough_of(self._entry, self._host, shared_sandbox(trusted=True))
        return Solution(self._host.solution().stages, steps)


class WithOwnTools:
    def __init__(self, entry: Entry, tools: list[dict[str, Any]]) -> None:
        self._entry, self.objective, self.tools = entry, entry.instructions, tools
        self.layout = Layout()
        self.hints: Sequence[str] = ()
        self.code: Code = {}
        self.data: Mapping[str, Content] = {}

    def run(self, code: Code, sandbox: Sandbox) -> RunResult:
        raise InputError(f"{self._entry.id} has no workspace, so there is nothing to run")

    def grade(self, attempt: Attempt, sandbox: Sandbox) -> Grade:
        return score_entry(self._entry, from_actions(attempt.actions), sandbox).grade()

    def solution(self) -> Solution:
        return Solution(actions=examples_of(self._entry))
