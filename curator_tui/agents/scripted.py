"""Plays a fixed list of actions, and submits when they run out."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from curator_tui.agents.agent import SUBMIT, Briefing, Choice
from curator_tui.base.errors import InputError
from curator_tui.core.schema import DataCuratorObservation
from curator_tui.data import SizeTally, read_records

_MAX_ACTIONS = 10_000


class Scripted:
    def __init__(self, actions: Sequence[Mapping[str, Any]], briefing: Briefing) -> None:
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
