"""The Python interface to an episode."""

import operator
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Self

from curator_tui.catalog import Catalog
from curator_tui.errors import EpisodeOverError
from curator_tui.play.session import Session
from curator_tui.sandbox import shared_sandbox
from curator_tui.schema import (
    DataCuratorAction,
    DataCuratorObservation,
    DataCuratorReward,
    DataCuratorState,
)
from curator_tui.trajectory.events import Player

_Path = str | PathLike[str]


class DataCuratorEnvironment:
    """Plays one episode at a time. Environments are independent, so each thread may have its own.

    Args:
        record_to: The folder for trajectory files, or None to record nothing.
        tasks: More tasks, as `--tasks` adds them.
        player: The name that recordings and reports give the player.
        allow_unconfined: Run the player's code even where this machine cannot confine it.
    """

    def __init__(
        self,
        record_to: _Path | None = None,
        *,
        tasks: _Path | Iterable[_Path] = (),
        player: str = "python",
        allow_unconfined: bool = False,
    ) -> None:
        self._record_to = None if record_to is None else Path(record_to)
        self._catalog = Catalog(map(Path, [tasks] if isinstance(tasks, str | PathLike) else tasks))
        self._player = Player(name=player, actor="script")
        self._allow_unconfined = allow_unconfined
        self._session: Session | None = None

    def reset(self, task_id: str = "task_1_bias", seed: int = 0) -> DataCuratorObservation:
        """Start an episode. One that was in progress stays on disk, and can be resumed."""
        session = Session.start(
            self._catalog.find(task_id),
            operator.index(seed),
            sandbox=shared_sandbox(allow_unconfined=self._allow_unconfined),
            record_to=self._record_to,
            player=self._player,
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
