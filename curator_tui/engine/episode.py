"""An episode as a value: a step returns the next episode and leaves this one as it was."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from curator_tui.engine import commands, own_tools
from curator_tui.engine.commands import Effect
from curator_tui.engine.moves import Move
from curator_tui.engine.rewards import RefusalError, invalid_action
from curator_tui.engine.task import Attempt, Instance
from curator_tui.engine.workspace import Workspace
from curator_tui.sandbox.job import Sandbox
from curator_tui.schema import DataCuratorObservation, DataCuratorReward, Grade, Outcome


@dataclass(frozen=True)
class Transition:
    episode: "Episode"
    effect: Effect
    observation: DataCuratorObservation
    reward: DataCuratorReward
    ending: tuple[Outcome, Grade] | None = None


@dataclass(frozen=True)
class Episode:
    instance: Instance
    sandbox: Sandbox
    step_budget: int | None
    workspace: Workspace
    actions: tuple[Mapping[str, Any], ...] = ()

    @classmethod
    def reset(cls, instance: Instance, sandbox: Sandbox, step_budget: int | None) -> Self:
        workspace = Workspace(instance.layout, instance.code, instance.data)
        return cls(instance, sandbox, step_budget, workspace)

    @property
    def steps_left(self) -> int | None:
        return None if self.step_budget is None else self.step_budget - len(self.actions)

    @property
    def tools(self) -> own_tools.Tools | None:
        return own_tools.tools_of(self.instance)

    def first_observation(self) -> DataCuratorObservation:
        if self.tools is not None:
            return self._observe(Effect(self.workspace, own_tools.OPENING, "reset"))
        files = "\n".join(self.workspace.paths())
        return self._observe(Effect(self.workspace, f"The workspace holds:\n{files}", "reset"))

    def as_read_here(self, move: Move) -> Move:
        """What is no command may still be a call to one of the instance's own tools."""
        return move if self.tools is None else own_tools.as_move(move.fields)

    def step(self, move: Move, recorded_text: str | None = None) -> Transition:
        move = self.as_read_here(move)
        try:
            effect = self._perform(move, recorded_text)
        except RefusalError as refusal:
            effect = Effect(
                self.workspace, refusal.advice, refusal.reason, refusal.penalty, succeeded=False
            )
        after = replace(self.passing_over(move), workspace=effect.workspace)
        is_submit = move.action and move.action.command == "submit"
        if is_submit or (self.tools is not None and own_tools.is_last(move)):
            return after._finish(effect, "submitted")
        if after.steps_left == 0:
            return after._finish(effect, "out_of_steps")
        reward = DataCuratorReward(value=effect.reward, reason=effect.reason)
        return Transition(after, effect, after._observe(effect), reward)

    def passing_over(self, move: Move) -> Self:
        """Count a move without performing it."""
        return replace(self, actions=(*self.actions, move.fields))

    def grade(self) -> Grade:
        return self.instance.grade(Attempt(self.workspace.code, self.actions), self.sandbox)

    def _perform(self, move: Move, recorded_text: str | None) -> Effect:
        if self.tools is not None:
            return own_tools.perform(move, self.tools, self.workspace)
        if move.action is None:
            raise invalid_action(move.problem or "")
        match move.action.command:
            case "list_directory":
                return commands.list_directory(self.workspace)
            case "read_file":
                return commands.read_file(self.workspace, move.action)
            case "search_and_replace":
                return commands.search_and_replace(self.workspace, move.action, recorded_text)
            case "execute_pipeline":
                return commands.execute_pipeline(self.workspace, self.instance, self.sandbox)
            case "submit":
                return Effect(self.workspace, "Submitted.", "submitted")

    def _finish(self, effect: Effect, outcome: Outcome) -> Transition:
        grade = self.grade()
        lines = [effect.printed.removesuffix("\n")]
        if outcome == "out_of_steps":
            lines.append("No steps are left, so the code was graded as it stands.")
        lines.append(f"Score: {grade.score:.2f}. {grade.summary}")
        lines += [f"{'PASS' if v.passed else 'FAIL'} {v.name}" for v in grade.verdicts]
        observation = self._observe(replace(effect, printed="\n".join(lines)))
        reward = DataCuratorReward(
            value=effect.reward + grade.score, reason=f"{effect.reason}; score {grade.score:.2f}"
        )
        return Transition(self, effect, observation, reward, (outcome, grade))

    def _observe(self, effect: Effect) -> DataCuratorObservation:
        return DataCuratorObservation(
            task_objective=self.instance.objective,
            last_command_status="Success" if effect.succeeded else "Error",
            terminal_output=effect.printed,
            dataset_head=effect.dataset_head,
            steps_left=self.steps_left,
        )
