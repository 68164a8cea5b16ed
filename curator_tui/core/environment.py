"""The Python interface to an episode, for scripts and for TRL's `GRPOTrainer`."""

import operator
from collections.abc import Callable, Iterable, Mapping
from inspect import Parameter, Signature
from os import PathLike
from pathlib import Path
from types import MethodType
from typing import Any, Self

from curator_tui.base.errors import EpisodeOverError
from curator_tui.core.actions import NEWEST, Action, DataCuratorAction, command_set
from curator_tui.core.catalog import Catalog
from curator_tui.core.chat import observation_text, opening_text
from curator_tui.core.recording import Player
from curator_tui.core.schema import (
    DataCuratorObservation,
    DataCuratorReward,
    DataCuratorState,
)
from curator_tui.core.session import Session
from curator_tui.sandbox import shared_sandbox

_Path = str | PathLike[str]


class DataCuratorEnvironment:
    """Plays one episode at a time. Environments are independent, so each thread may have its own.

    Args:
        record_to: The folder for trajectory files, or None to record nothing.
        tasks: More tasks, as `--tasks` adds them.
        player: The name that recordings and reports give the player.
        allow_unconfined: Run the player's code even where this machine cannot confine it.
        commands: "basic" gives only the five commands of release 1.
    """

    def __init__(
        self,
        record_to: _Path | None = None,
        *,
        tasks: _Path | Iterable[_Path] = (),
        player: str = "python",
        allow_unconfined: bool = False,
        commands: str = NEWEST.name,
    ) -> None:
        self._record_to = None if record_to is None else Path(record_to)
        self._catalog = Catalog(map(Path, [tasks] if isinstance(tasks, str | PathLike) else tasks))
        self._player = Player(name=player, actor="script")
        self._allow_unconfined = allow_unconfined
        self._commands = command_set(commands)
        self._session: Session | None = None

    def reset(self, task_id: str = "task_1_bias", seed: int = 0) -> DataCuratorObservation:
        """Start an episode. One that was in progress stays on disk, and can be resumed."""
        session = Session.start(
            self._catalog.find(task_id),
            operator.index(seed),
            sandbox=shared_sandbox(allow_unconfined=self._allow_unconfined),
            record_to=self._record_to,
            player=self._player,
            commands=self._commands.name,
        )
        self.close()
        self._session = session
        return session.observation

    def step(
        self, action: DataCuratorAction | Mapping[str, Any]
    ) -> tuple[DataCuratorObservation, DataCuratorReward, bool, dict[str, Any]]:
        """Play one action. Returns the observation, the reward, `done` and `info`.

        `info` holds `episode_id`, `step`, `score`, `outcome` and `trajectory` (the file's path).
        """
        session = self._started()
        step = session.step(action)
        path = session.recording.path
        info = session.info | {"trajectory": str(path) if path else None}
        # Copies, so that a caller who changes them does not change the episode.
        return step.observation.model_copy(), step.reward.model_copy(), session.done, info

    def finish(self) -> float:
        """The score. An episode that is still in play ends, graded as it stands."""
        session = self._started()
        if not session.done:
            session.end("out_of_time")
        return session.state.current_score

    def get_state(self) -> DataCuratorState:
        return self._session.state if self._session else DataCuratorState()

    def close(self) -> None:
        if self._session:
            self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _started(self) -> Session:
        if self._session is None:
            raise EpisodeOverError("No episode has started; call reset first.")
        return self._session


class CuratorTools:
    """The commands as tools, and the score as the reward.

    TRL offers the model every public method but `reset` and `get_reward`, and shows it their
    docstrings. Keyword arguments go to `DataCuratorEnvironment`; bind them with `partial`.
    """

    def __init__(self, **options: Any) -> None:
        self._environment = DataCuratorEnvironment(**options)

    def __del__(self) -> None:
        if environment := getattr(self, "_environment", None):
            environment.close()

    def reset(self, task_id: str | None = None, seed: int | None = None, **row: object) -> str:
        """Start the episode that a row names, and return the text to add to its prompt."""
        observation = self._environment.reset(task_id or "task_1_bias", seed or 0)
        return f"\n\n{opening_text(observation)}"

    def get_reward(self) -> float:
        """The score. An episode that was never submitted is graded as it stands."""
        return self._environment.finish()

    def _play(self, command: str, fields: Mapping[str, object]) -> str:
        if self._environment.get_state().done:
            return "The episode is over."
        observation, _, done, _ = self._environment.step({"command": command, **fields})
        # The grader's feedback stays out of what a model is trained on.
        return "The episode is over." if done else observation_text(observation)


class _Tool:
    """A method of `CuratorTools`, as the set of commands that the object was made with has it."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, tools: CuratorTools | None, owner: type) -> Callable[..., str]:
        if tools is None:
            return _as_function(NEWEST.actions[self._name])
        if action := tools._environment._commands.actions.get(self._name):
            return MethodType(_as_function(action), tools)
        raise AttributeError(self._name)


def _as_function(action: Action) -> Callable[..., str]:
    """It has the signature, annotations and docstring from which TRL makes a tool's schema."""
    parameters, lines = [Parameter("self", Parameter.POSITIONAL_OR_KEYWORD)], []
    for name, about in action.parameters["properties"].items():
        kind = int if about["type"] == "integer" else str
        given = Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, annotation=kind)
        optional = given.replace(default=None, annotation=kind | None)
        parameters.append(given if name in action.required else optional)
        lines.append(f"    {name}: {about['description']}")
    signature = Signature(parameters, return_annotation=str)

    def tool(*arguments: Any, **named: Any) -> str:
        fields = signature.bind(*arguments, **named).arguments
        tools: CuratorTools = fields.pop("self")
        return tools._play(action.name, fields)

    tool.__name__ = tool.__qualname__ = action.name
    tool.__doc__ = "\n".join([action.description, *(["", "Args:", *lines] if lines else [])])
    tool.__annotations__ = {one.name: one.annotation for one in parameters[1:]} | {"return": str}
    vars(tool)["__signature__"] = signature
    return tool


for _name in NEWEST.actions:
    setattr(CuratorTools, _name, _Tool(_name))
