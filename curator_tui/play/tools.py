"""The environment as TRL's `GRPOTrainer(environment_factory=…)` wants it."""

from typing import Any

from curator_tui.chat.wording import observation_text, opening
from curator_tui.play.environment import DataCuratorEnvironment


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
        return f"\n\n{opening(observation)}"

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
