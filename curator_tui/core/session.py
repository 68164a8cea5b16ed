"""One episode in play. Whatever happens here is on disk before the caller hears of it."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Self
from uuid import uuid4

from curator_tui import __version__
from curator_tui.base.display import without_host_details
from curator_tui.base.errors import CuratorError, EpisodeOverError, RecordingError
from curator_tui.core.actions import NEWEST, Effect
from curator_tui.core.episode import Episode
from curator_tui.core.moves import Move, as_move, edit_between
from curator_tui.core.recording import (
    EXCERPT_BYTES,
    EXCERPTS_BYTES,
    Budgets,
    Edit,
    End,
    Event,
    Excerpt,
    Handover,
    Hint,
    Labels,
    Note,
    Pause,
    Player,
    Recording,
    Run,
    Start,
    Step,
    TaskStamp,
    Tick,
)
from curator_tui.core.recording_files import Writer
from curator_tui.core.schema import DataCuratorObservation, DataCuratorState, Grade, Outcome, Reply
from curator_tui.core.task import Code, Instance, Task
from curator_tui.core.trust import remember_own
from curator_tui.core.workspace import Workspace
from curator_tui.data.content import Content
from curator_tui.data.formats import readable
from curator_tui.data.shards import data_names
from curator_tui.sandbox.job import Sandbox

HUMAN = Player(name="human", actor="human")


class Clock:
    """Active time. It is monotonic, so changing the computer's clock does not move it."""

    def __init__(self, seconds: float = 0.0, now: Callable[[], float] | None = None) -> None:
        self._banked, self.now = seconds, now or (lambda: time.monotonic())
        self._running_since: float | None = self.now()

    @property
    def paused(self) -> bool:
        return self._running_since is None

    @property
    def seconds(self) -> float:
        since = self._running_since
        return round(self._banked + (0 if since is None else self.now() - since), 3)

    def set_paused(self, paused: bool) -> None:
        self._banked, self._running_since = self.seconds, None if paused else self.now()


def start_event(
    task: Task,
    seed: int,
    episode: Episode,
    player: Player,
    budgets: Budgets,
    labels: Labels,
    episode_id: str | None = None,
) -> Start:
    info, workspace, tools = task.info, episode.workspace, episode.instance.tools
    return Start(
        episode_id=episode_id or str(uuid4()),
        task_id=info.id,
        seed=seed,
        task=TaskStamp(
            kind=info.kind,
            title=info.title,
            difficulty=info.difficulty,
            version=info.version,
            content_hash=task.content_hash,
            step_budget=info.step_budget,
            family=info.family,
            split=info.split,
        ),
        player=player,
        budgets=budgets,
        confinement="confined" if episode.sandbox.confined else "unconfined",
        started_at=datetime.now(UTC).isoformat(timespec="microseconds"),
        app_version=__version__,
        labels=labels,
        observation=episode.first_observation(),
        layout=workspace.layout,
        code=dict(workspace.code),
        data=_excerpts(workspace.data, first=workspace.layout.input),
        tools=None if tools is None else list(tools),
        commands=episode.commands,
    )


def edit_of(effect: Effect) -> Edit | None:
    path = effect.edited_path
    return None if path is None else Edit(path=path, text=effect.workspace.code[path])


def run_of(effect: Effect, start: Start) -> Run | None:
    if effect.run is None:
        return None
    outputs = _excerpts(effect.run.files, first=start.layout.output)
    return Run(
        ending=effect.run.ending,
        exit_code=effect.run.exit_code,
        input_rows=_lines_in(start.data, start.layout.input),
        output_rows=_lines_in(outputs, start.layout.output),
        outputs=outputs,
    )


def _lines_in(excerpts: Mapping[str, Excerpt], name: str) -> int:
    return sum(excerpts[path].lines for path in data_names(excerpts, name))


def _excerpts(files: Mapping[str, Content], first: str) -> dict[str, Excerpt]:
    excerpts, room = {}, EXCERPTS_BYTES
    for path in dict.fromkeys([*data_names(files, first), *sorted(files)]):
        limit = min(EXCERPT_BYTES, room)
        excerpts[path] = Excerpt.of(files[path], limit)
        room -= len(readable(files[path]).read(limit))
    return excerpts


class Session:
    """It is thread-safe: methods that change it hold a lock, and properties take none.

    When a method raises a `CuratorError`, nothing has changed and it may be tried again.
    """

    def __init__(self, episode: Episode, recording: Recording, writer: Writer | None) -> None:
        self.recording = recording
        self._episode, self._writer = episode, writer
        self._clock = Clock(recording.seconds)
        self._turn = threading.RLock()
        self._closed = False
        self.last_table: Content | None = None
        """All the rows of the latest step's `table`, as JSON Lines."""
        recording.path = writer.path if writer else None

    @classmethod
    def start(
        cls,
        task: Task,
        seed: int,
        *,
        sandbox: Sandbox,
        record_to: Path | None,
        player: Player = HUMAN,
        budgets: Budgets | None = None,
        labels: Labels | None = None,
        episode_id: str | None = None,
        commands: str = NEWEST.name,
    ) -> Self:
        """Without `budgets`, an agent gets the task's step budget and a person gets none."""
        budgets = budgets or Budgets(
            steps=None if player.actor == "human" else task.info.step_budget
        )
        episode = Episode.reset(task.instance(seed), sandbox, budgets.steps, commands)
        start = start_event(task, seed, episode, player, budgets, labels or Labels(), episode_id)
        return cls.recorded_anew(episode, Recording(start), record_to)

    @classmethod
    def recorded_anew(cls, episode: Episode, recording: Recording, folder: Path | None) -> Self:
        writer = None if folder is None else Writer.create(folder, recording)
        if writer and not episode.sandbox.confined:
            remember_own(recording)
        return cls(episode, recording, writer)

    @property
    def instance(self) -> Instance:
        return self._episode.instance

    @property
    def sandbox(self) -> Sandbox:
        return self._episode.sandbox

    @property
    def workspace(self) -> Workspace:
        """Whole files, to look at. Looking is not an action."""
        return self._episode.workspace

    @property
    def player(self) -> Player:
        return self.recording.players[-1]

    @property
    def observation(self) -> DataCuratorObservation:
        steps = self.recording.steps
        latest = steps[-1].observation if steps else self.recording.start.observation
        return latest.model_copy(update={"steps_left": self._episode.steps_left})

    @property
    def done(self) -> bool:
        return self.recording.end is not None

    @property
    def paused(self) -> bool:
        return self._clock.paused and not self.done

    @property
    def seconds(self) -> float:
        return self.recording.seconds if self.done else self._clock.seconds

    @property
    def seconds_left(self) -> float | None:
        budget = self.recording.start.budgets.seconds
        return None if budget is None else max(0.0, budget - self.seconds)

    @property
    def hints_left(self) -> int:
        allowed = self.recording.start.budgets.hints
        return len(self.instance.hints) - len(self.recording.hints) if allowed else 0

    @property
    def state(self) -> DataCuratorState:
        start, steps, end = self.recording.start, self.recording.steps, self.recording.end
        runs = (step for step in steps if step.run)
        return DataCuratorState(
            current_task_id=start.task_id,
            current_score=end.score if end else 0.0,
            pipeline_crashes=sum(run.observation.last_command_status == "Error" for run in runs),
            episode_id=start.episode_id,
            seed=start.seed,
            step_count=len(steps),
            done=end is not None,
        )

    @property
    def info(self) -> dict[str, object]:
        """The `info` that trainers expect with each step."""
        state, end = self.state, self.recording.end
        return {
            "episode_id": state.episode_id,
            "step": state.step_count,
            "score": state.current_score,
            "outcome": end.outcome if end else None,
        }

    def reference_code(self) -> Code:
        """The author's fix, once the episode is over."""
        if not self.done:
            raise CuratorError("The reference fix is shown only after the end.")
        stages = self.instance.solution().stages
        return stages[-1] if stages else self.instance.code

    def step(self, action: object) -> Step:
        """Play a `DataCuratorAction` or a dict. Anything invalid is a step too."""
        return self.play(as_move(action))

    def save(self, path: str, text: str) -> Step | None:
        """Play the edit that gives a file this text. An unchanged file is no action."""
        with self._in_play():
            action = edit_between(path, self.workspace.code.get(path), text)
            return self.step(action) if action else None

    def play(self, move: Move, reply: Reply | None = None, call_index: int | None = None) -> Step:
        with self._in_play():
            self.set_paused(False)
            result = self._episode.step(move)
            step = Step(
                number=len(result.episode.actions),
                seconds=self.seconds,
                actor=self.player.actor if call_index is None else "model",
                action=result.move.fields,
                invalid=result.move.problem,
                observation=result.observation,
                reward=result.reward,
                edit=edit_of(result.effect),
                run=run_of(result.effect, self.recording.start),
                reply=reply,
                call_index=call_index,
                table=result.effect.table,
            )
            ending = [self._end_event(*result.ending, step.seconds)] if result.ending else []
            self._record(step, *ending)
            self._episode, self.last_table = result.episode, result.effect.whole_table
            return step

    def take_hint(self) -> str | None:
        with self._in_play():
            if self.hints_left <= 0:
                return None
            text = self.instance.hints[len(self.recording.hints)]
            self._record(Hint(text=text, seconds=self.seconds))
            return text

    def add_note(self, text: str) -> None:
        with self._in_play():
            self._record(Note(text=text, seconds=self.seconds))

    def set_paused(self, paused: bool) -> None:
        with self._in_play():
            if paused != self.paused:
                self._record(Pause(paused=paused, seconds=self.seconds))
                self._clock.set_paused(paused)

    def start_clock(self, now: Callable[[], float] | None = None) -> None:
        """Restart the clock when the task appears, so that loading it is not counted.

        From here on, time is read from `now`, which may stand still while the player is cut off.
        """
        with self._turn:
            if not self._clock.paused:
                self._clock = Clock(self.recording.seconds, now or self._clock.now)

    def discount(self, seconds: float) -> None:
        """Take a wait that was not the player's doing off the time since the latest event."""
        with self._turn:
            if seconds > 0 and not self._clock.paused:
                left = max(self.recording.seconds, self._clock.seconds - seconds)
                self._clock = Clock(left, self._clock.now)

    def mark_time(self) -> None:
        """Record the clock, so that a kill does not give thinking time back."""
        with self._in_play():
            self._record(Tick(seconds=self.seconds))

    def hand_to(self, player: Player) -> None:
        with self._in_play():
            if player != self.player:
                self._record(Handover(player=player, seconds=self.seconds))

    def end_if_out_of_time(self) -> bool:
        """Grade the code as it stands once the time budget is spent. True if that just happened."""
        with self._turn:
            if self.done or self.seconds_left != 0:
                return False
            self.end("out_of_time")
            return True

    def give_up(self) -> None:
        self.end("gave_up", Grade(score=0, summary="The player gave up."))

    def fail(self, cause: str) -> None:
        """End through our fault or a provider's, which never counts against the player."""
        self.end("error", Grade(score=0, summary=without_host_details(cause)))

    def end(self, outcome: Outcome, grade: Grade | None = None) -> None:
        """End without a step. With no `grade`, the code is graded as it stands."""
        with self._in_play():
            seconds = self.seconds
            self._record(self._end_event(outcome, grade or self._episode.grade(), seconds))

    def close(self) -> None:
        """Let go of the file. An episode that has not ended can be resumed from it."""
        with self._turn:
            if not (self.done or self._closed) and self.player.actor == "human":
                with suppress(RecordingError):
                    self.mark_time()
            self._closed = True
            if self._writer:
                self._writer.close()

    def _end_event(self, outcome: Outcome, grade: Grade, seconds: float) -> End:
        faults = getattr(self.instance, "faults", ()) if self.recording.start.format > 1 else None
        return End(outcome=outcome, seconds=seconds, faults=faults, **dict(grade))

    @contextmanager
    def _in_play(self) -> Iterator[None]:
        with self._turn:
            if self.done or self._closed:
                raise EpisodeOverError("The episode is over; reset to start another.")
            yield

    def _record(self, *new_events: Event) -> None:
        if self._writer:
            self._writer.append(new_events)
        self.recording.events.extend(new_events)
        if self.done:
            self.close()
