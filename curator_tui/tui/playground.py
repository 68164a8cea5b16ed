"""Starts, resumes and branches episodes. Each comes as a stage, which names a screen to show."""

from collections.abc import Sequence
from concurrent.futures import wait
from dataclasses import dataclass, replace
from pathlib import Path

from curator_tui.agents.agent import AgentSpec
from curator_tui.agents.model_settings import ModelOptions
from curator_tui.agents.specs import load_agent
from curator_tui.core import replay
from curator_tui.core.actions import NEWEST
from curator_tui.core.catalog import Catalog
from curator_tui.core.recording import Budgets, Labels, Player, Recording
from curator_tui.core.session import Session
from curator_tui.core.task import Task
from curator_tui.sandbox import Sandbox, shared_sandbox
from curator_tui.tui.policy import Policy
from curator_tui.tui.review_queue import ReviewQueue
from curator_tui.tui.threads import started

_CLOSING_SECONDS = 2


@dataclass(frozen=True)
class Play:
    session: Session


@dataclass(frozen=True)
class Watch:
    session: Session
    agent: AgentSpec


@dataclass(frozen=True)
class Replay:
    recording: Recording


@dataclass(frozen=True)
class Review:
    queue: ReviewQueue


Stage = Play | Watch | Replay | Review


class Playground:
    """Makes the stages of one run of the app. Its methods block."""

    def __init__(
        self, catalog: Catalog, out: Path, policy: Policy, allow_unconfined: bool = False
    ) -> None:
        self.catalog, self.out, self.policy = catalog, out, policy
        self.allow_unconfined = allow_unconfined
        self.model_options = ModelOptions()
        self.commands = NEWEST.name
        self.agent_spec = ""
        """The agent that was named last, to offer next time."""

    @property
    def person(self) -> Player:
        return Player(name=self.policy.player_name, actor="human")

    def load_agent(self, spec: str) -> AgentSpec:
        agent = load_agent(spec, self.model_options)
        self._sandbox_for(agent)
        self.agent_spec = spec
        return agent

    def play(self, task: Task, seed: int) -> Play:
        budgets = Budgets(seconds=self.policy.seconds, hints=self.policy.hints)
        sandbox = shared_sandbox(trusted=True)
        return Play(
            Session.start(
                task,
                seed,
                sandbox=sandbox,
                record_to=self.out,
                player=self.person,
                budgets=budgets,
                labels=Labels(visitor=self.policy.visitor),
                commands=self.commands,
            )
        )

    def play_again(self, recording: Recording) -> Play:
        start = recording.start
        return self.play(self.catalog.by_id(start.task_id, start.task.content_hash), start.seed + 1)

    def watch(self, task: Task, seed: int, agent: AgentSpec) -> Watch:
        sandbox = self._sandbox_for(agent)
        session = Session.start(
            task,
            seed,
            sandbox=sandbox,
            record_to=self.out,
            player=agent.player,
            commands=self.commands,
        )
        return Watch(session, agent)

    def resume(self, path: Path, agent: AgentSpec | None = None) -> Play | Watch:
        session = replay.resume(path, self.catalog, allow_unconfined=self.allow_unconfined)
        if session.done:
            return Play(session)
        if agent:
            return self.hand_over(session, agent)
        if session.player.actor != "human":
            session.hand_to(self.person)
        return Play(session)

    def take_over(self, recording: Recording, step: int) -> Play:
        return Play(self._branch(recording, step, self.person))

    def hand_over(self, session: Session, agent: AgentSpec) -> Watch:
        """A person's own episode stays theirs: the agent goes on in a branch of it."""
        start = session.recording.start
        if start.parent is None and start.player.actor == "human":
            branch = self._branch(session.recording, len(session.recording.steps), agent.player)
            session.close()
            return Watch(branch, agent)
        return Watch(session, agent)

    def _branch(self, recording: Recording, step: int, player: Player) -> Session:
        # A copy, since a live agent may be adding to the original.
        parent = replace(recording, events=list(recording.events))
        return replay.take_over(
            parent,
            step,
            self.catalog,
            record_to=self.out,
            player=player,
            allow_unconfined=self.allow_unconfined,
        )

    def _sandbox_for(self, agent: AgentSpec) -> Sandbox:
        return shared_sandbox(trusted=agent.trusted, allow_unconfined=self.allow_unconfined)


def close_sessions(sessions: Sequence[Session]) -> None:
    """A step that is still under way was never shown, so it is not waited for long."""
    wait([started(session.close) for session in sessions], _CLOSING_SECONDS)
