"""The environment as TRL's `GRPOTrainer(environment_factory=…)` wants it.

The Python interface to an episode.
"""

import operator
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Self

from curator_tui.base.errors import EpisodeOverError
from curator_tui.core.catalog import Catalog
from curator_tui.core.chat import observation_text, opening_text
from curator_tui.core.recording import Player
from curator_tui.core.schema import (
    DataCuratorAction,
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


class CuratorTools:
    """The five commands as tools, and the score as the reward.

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

    def list_directory(self) -> str:
        """List the files of the workspace."""
        return self._play("list_directory")

    def read_file(
        self, filepath: str, start_line: int | None = None, contains: str | None = None
    ) -> str:
        """Read a file.

        Args:
            filepath: A path relative to the workspace.
            start_line: The first line to read, from 1.
            contains: Read only the lines that hold this text.
        """
        return self._play("read_file", filepath=filepath, start_line=start_line, contains=contains)

    def search_and_replace(self, filepath: str, old_text: str, new_text: str) -> str:
        """Replace one piece of a code file.

        Args:
            filepath: A path relative to the workspace.
            old_text: The text to replace, which must occur exactly once. Empty creates a .py file.
            new_text: The text to put in its place.
        """
        return self._play(
            "search_and_replace", filepath=filepath, old_text=old_text, new_text=new_text
        )

    def execute_pipeline(self) -> str:
        """Run the pipeline on the visible data."""
        return self._play("execute_pipeline")

    def submit(self) -> str:
        """Hand in the code to be graded on hidden data. This ends the episode."""
        return self._play("submit")

    def _play(self, command: str, **fields: object) -> str:
        if self._environment.get_state().done:
            return "The episode is over."
        observation, _, done, _ = self._environment.step({"command": command, **fields})
        # The grader's feedback stays out of what a model is trained on.
        return "The episode is over." if done else observation_text(observation)
