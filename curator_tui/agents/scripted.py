"""Plays a fixed list of actions, and submits when they run out."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from curator_tui.agents.agent import SUBMIT, AgentSpec, Briefing, Choice, plain_script
from curator_tui.base.errors import InputError
from curator_tui.base.paths import expand_home
from curator_tui.core.catalog import task_kinds
from curator_tui.core.recording import Player
from curator_tui.core.schema import DataCuratorObservation
from curator_tui.core.task import Script
from curator_tui.data import SizeTally, read_records

_MAX_ACTIONS = 10_000


def noop_agent(argument: str, options: object) -> AgentSpec:
    return plain_script("noop", argument, partial(Scripted, Script(())))


def script_agent(file: str, options: object) -> AgentSpec:
    if not file:
        raise InputError("'script' is not an agent without its file; use script:FILE", "--agent")
    path = expand_home(file)
    of_kinds = (kind.read_script(path) for kind in task_kinds().values() if kind.read_script)
    script = next(filter(None, of_kinds), None) or Script(read_script(path))
    # The hash tells two scripts of one name apart; the folder would give the host away.
    settings = {"sha256": hashlib.sha256(ascii(script.records).encode()).hexdigest()}
    player = Player(name=f"script:{path.name}", actor="script", settings=settings)
    return AgentSpec(player, partial(Scripted, script))


class Scripted:
    def __init__(self, script: Script, briefing: Briefing) -> None:
        start, choose = briefing.recording.start, script.actions_for
        actions: Sequence[Mapping[str, Any]]
        actions = choose(start.task_id, start.seed) if choose else script.records
        recording = briefing.recording
        me = recording.players[-1]
        already_played = sum(player == me for _, player in recording.steps_with_players())
        self._actions = iter(actions[already_played:])

    def act(self, observation: DataCuratorObservation) -> Choice:
        return next(self._actions, SUBMIT)


def read_script(path: Path) -> list[dict[str, Any]]:
    """The actions of a JSON list or JSON Lines file. Invalid ones are played as invalid steps."""
    actions: list[dict[str, Any]] = []
    for line, record in read_records(path, SizeTally(path)):
        if not isinstance(record, dict):
            raise InputError('an action is an object, such as {"command": "submit"}', path, line)
        if len(actions) == _MAX_ACTIONS:
            raise InputError(f"a script holds at most {_MAX_ACTIONS:,} actions", path, line)
        actions.append(record)
    if not actions:
        raise InputError("holds no actions", path)
    return actions
