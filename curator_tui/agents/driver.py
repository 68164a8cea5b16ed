"""Let an agent play a session."""

from collections.abc import Iterator

from curator_tui.agents.agent import Agent, AgentSpec, Briefing, Noted
from curator_tui.base.errors import (
    AgentError,
    CuratorError,
    FatalAgentError,
    InputError,
    SandboxError,
)
from curator_tui.core.moves import as_plain_data
from curator_tui.core.recording import Step
from curator_tui.core.schema import Reply
from curator_tui.core.session import Session
from curator_tui.data import validated


def agent_steps(session: Session, spec: AgentSpec) -> Iterator[Step]:
    """Hand the session to a new agent, and yield each step as it is played.

    It stops at the end, or, where there is no budget, after as many steps as an agent would get.
    An agent's failure ends the episode as an error; a `FatalAgentError` is then raised as well.
    """
    if session.done:
        return
    session.hand_to(spec.player)
    start = session.recording.start
    last_step = start.budgets.steps or len(session.recording.steps) + start.task.step_budget
    try:
        agent = _make(spec, session)
        yield from _finish_reply(session)
        while not session.done and len(session.recording.steps) < last_step:
            yield from _turn(agent, session)
    except (AgentError, SandboxError) as error:
        session.fail(str(error))
        if isinstance(error, FatalAgentError):
            raise


def _make(spec: AgentSpec, session: Session) -> Agent:
    try:
        return spec.make(Briefing(session.instance, session.recording, session.sandbox))
    except CuratorError:
        raise
    except (Exception, SystemExit) as error:
        raise FatalAgentError(f"The agent could not start: {error!r}") from error


def _turn(agent: Agent, session: Session) -> Iterator[Step]:
    try:
        choice = agent.act(session.observation)
    except AgentError:
        raise
    except (Exception, SystemExit) as error:
        raise AgentError(f"The agent raised {error!r}") from error
    if isinstance(choice, Reply):
        session.discount(choice.waited)
    if session.end_if_out_of_time():
        return
    if isinstance(choice, Noted):
        session.add_note(choice.note)
        choice = choice.action
    if not isinstance(choice, Reply):
        yield session.step(choice)
        return
    try:  # Checked again, since its lists can be added to after it is made.
        reply = validated(Reply, as_plain_data(choice.model_dump(warnings=False)))
    except InputError as error:
        reply = Reply(problem=f"the reply is not valid: {error}.")
    yield from _play_calls(reply, session)


def _finish_reply(session: Session) -> Iterator[Step]:
    """Play the calls that were still to come when the process stopped in the middle of a reply."""
    recording = session.recording
    steps, parent = recording.steps, recording.start.parent
    if not steps or (index := steps[-1].call_index) is None or not 0 <= index < len(steps):
        return
    was_branched_here = parent is not None and parent.step == len(steps)
    _, player = list(recording.steps_with_players())[-1]
    if (reply := steps[-1 - index].reply) and player == session.player and not was_branched_here:
        yield from _play_calls(reply, session, first=index + 1)


def _play_calls(reply: Reply, session: Session, first: int = 0) -> Iterator[Step]:
    for index, move in enumerate(session.recording.start.controls.moves_of(reply)):
        if index >= first and not session.done:
            yield session.play(move, None if index else reply, index)
