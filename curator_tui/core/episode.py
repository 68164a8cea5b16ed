"""An episode as a value: a step returns the next episode and leaves this one as it was."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from curator_tui.core.actions import BASIC, NEWEST, Context, Effect, own_job
from curator_tui.core.controls import Controls, controls_for
from curator_tui.core.moves import Move
from curator_tui.core.rewards import RefusalError, invalid_action
from curator_tui.core.schema import DataCuratorObservation, DataCuratorReward, Grade, Outcome
from curator_tui.core.task import Attempt, Instance
from curator_tui.core.workspace import Workspace
from curator_tui.sandbox.job import Sandbox
from curator_tui.sandbox.rules import describe_rules


@dataclass(frozen=True)
class Transition:
    move: Move
    """The move, once it was validated against this episode's commands."""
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
    commands: str
    actions: tuple[Mapping[str, Any], ...] = ()

    @classmethod
    def reset(
        cls,
        instance: Instance,
        sandbox: Sandbox,
        step_budget: int | None,
        commands: str = NEWEST.name,
    ) -> Self:
        workspace = Workspace(instance.layout, instance.code, instance.data)
        return cls(instance, sandbox, step_budget, workspace, commands)

    @property
    def steps_left(self) -> int | None:
        return None if self.step_budget is None else self.step_budget - len(self.actions)

    @property
    def controls(self) -> Controls:
        return controls_for(self.instance.tools, self.commands)

    def first_observation(self) -> DataCuratorObservation:
        printed = self.controls.opening(self.workspace)
        if self.commands != BASIC.name and hasattr(self.instance, "job"):
            job = own_job(self.instance)
            rules = describe_rules(job.packages, processes=job.processes, limits=job.limits)
            printed = f"{rules}\n\n{printed}"
        return self._observe(Effect(self.workspace, printed, "reset"))

    def step(self, move: Move, recorded_text: str | None = None) -> Transition:
        move = self.controls.read(move)
        if self.controls.is_last(move):
            effect = Effect(self.workspace, "Submitted.", "submitted")
            return self.passing_over(move)._finish(move, effect, "submitted")
        try:
            effect = self._perform(move, recorded_text)
        except RefusalError as refusal:
            effect = Effect(
                self.workspace, refusal.advice, refusal.reason, refusal.penalty, succeeded=False
            )
        after = replace(self.passing_over(move), workspace=effect.workspace)
        if after.steps_left == 0:
            return after._finish(move, effect, "out_of_steps")
        reward = DataCuratorReward(value=effect.reward, reason=effect.reason)
        return Transition(move, after, effect, after._observe(effect), reward)

    def passing_over(self, move: Move) -> Self:
        """Count a move without performing it."""
        return replace(self, actions=(*self.actions, move.fields))

    def grade(self) -> Grade:
        return self.instance.grade(Attempt(self.workspace.code, self.actions), self.sandbox)

    def _perform(self, move: Move, recorded_text: str | None) -> Effect:
        if move.problem is not None:
            raise invalid_action(move.problem)
        context = Context(self.workspace, self.instance, self.sandbox, recorded_text)
        return self.controls.perform(move, context)

    def _finish(self, move: Move, effect: Effect, outcome: Outcome) -> Transition:
        grade = self.grade()
        lines = [effect.printed.removesuffix("\n")]
        if outcome == "out_of_steps":
            lines.append("No steps are left, so the code was graded as it stands.")
        lines.append(f"Score: {grade.score:.2f}. {grade.summary}")
        lines += [f"{'PASS' if v.passed else 'FAIL'} {v.name}" for v in grade.verdicts]
        observation = self._observe(replace(effect, printed="\n".join(lines)))
        reward = DataCuratorReward(
            value=effect.reward + grade.score, reason=effect.reason + score_suffix(grade.score)
        )
        return Transition(move, self, effect, observation, reward, (outcome, grade))

    def _observe(self, effect: Effect) -> DataCuratorObservation:
        observation = DataCuratorObservation(
            task_objective=self.instance.objective,
            last_command_status="Success" if effect.succeeded else "Error",
            terminal_output=effect.printed,
            dataset_head=effect.dataset_head,
            steps_left=self.steps_left,
        )
        if self.commands != BASIC.name:
            observation.changes = effect.changes
        return observation


def score_suffix(score: float) -> str:
    """What the last step adds to the reason for its reward."""
    return f"; score {score:.2f}"
