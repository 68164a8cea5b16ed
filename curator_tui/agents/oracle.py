"""Plays the task's reference solution as a good player would: read, edit, run, submit."""

from collections.abc import Iterator, Sequence

from curator_tui.agents.agent import SUBMIT, AgentSpec, Briefing, Choice, plain_script
from curator_tui.core.actions import DataCuratorAction
from curator_tui.core.moves import as_move, edit_between
from curator_tui.core.schema import DataCuratorObservation
from curator_tui.core.task import Code

_RUN = DataCuratorAction(command="execute_pipeline")


def oracle_agent(argument: str, options: object) -> AgentSpec:
    return plain_script("oracle", argument, Oracle)


class Oracle:
    def __init__(self, briefing: Briefing) -> None:
        self._instance, self._recording = briefing.instance, briefing.recording
        self._plan = self._make_plan()

    def act(self, observation: DataCuratorObservation) -> Choice:
        return next(self._plan, SUBMIT)

    def _make_plan(self) -> Iterator[Choice]:
        solution = self._instance.solution()
        if solution.actions is not None:
            yield from solution.actions[self._count_already_taken(solution.actions) :]
            return
        repairs = _repairs_left(self._recording.code_at(), [self._instance.code, *solution.stages])
        if repairs and self._can_spare_a_step(len(repairs) + 1):
            yield from self._reading(self._instance.layout.entry)
        for index, (path, wanted) in enumerate(repairs):
            if self._can_spare_a_step(len(repairs) - index + 1):
                yield from self._reading(path)
            if edit := edit_between(path, self._recording.code_at().get(path), wanted):
                yield edit
        if not any(step.run for step in self._recording.steps[-1:]) and self._can_spare_a_step(0):
            yield _RUN

    def _reading(self, path: str) -> Iterator[DataCuratorAction]:
        """Read a file, unless it has been read or does not exist yet."""
        action = {"command": "read_file", "filepath": path}
        is_unread = all(step.action != action for step in self._recording.steps)
        if is_unread and path in self._recording.code_at():
            yield DataCuratorAction.model_validate(action)

    def _can_spare_a_step(self, steps_needed: int) -> bool:
        """Whether one more step still leaves room for those that are needed, and to submit."""
        budget = self._recording.start.budgets.steps
        return budget is None or len(self._recording.steps) + steps_needed + 2 <= budget

    def _count_already_taken(self, actions: Sequence[Choice]) -> int:
        count = 0
        for step in self._recording.steps:
            if count < len(actions) and step.action == as_move(actions[count]).fields:
                count += 1
        return count


def _repairs_left(code: Code, stages: Sequence[Code]) -> list[tuple[str, str]]:
    """Each file to change with the text that it should get, in order."""
    repairs = []
    have = dict(code)
    for index, stage in enumerate(stages):
        for path, wanted in stage.items():
            versions = [other.get(path) for other in stages]
            is_further_on = have.get(path) in versions[index:]
            # Text that someone else wrote goes straight to the final fix.
            is_worth_a_step = have.get(path) in versions or index == len(stages) - 1
            if is_worth_a_step and not is_further_on:
                repairs.append((path, wanted))
                have[path] = wanted
    return repairs
