"""What the engine did, as the events that record it."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from uuid import uuid4

from curator_tui import __version__
from curator_tui.content import Content
from curator_tui.engine.commands import Effect
from curator_tui.engine.episode import Episode
from curator_tui.engine.task import Task
from curator_tui.schema import Grade, Outcome
from curator_tui.trajectory.events import (
    EXCERPT_BYTES,
    EXCERPTS_BYTES,
    Budgets,
    Edit,
    End,
    Excerpt,
    Labels,
    Player,
    Run,
    Start,
    TaskStamp,
)


def start_event(
    task: Task,
    seed: int,
    episode: Episode,
    player: Player,
    budgets: Budgets,
    labels: Labels,
    episode_id: str | None = None,
) -> Start:
    info, workspace, tools = asdict(task.info), episode.workspace, episode.instance.tools
    return Start(
        episode_id=episode_id or str(uuid4()),
        task_id=info.pop("id"),
        seed=seed,
        task=TaskStamp(**info, content_hash=task.content_hash),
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
    )


def edit_of(effect: Effect) -> Edit | None:
    path = effect.edited_path
    return None if path is None else Edit(path=path, text=effect.workspace.code[path])


def run_of(effect: Effect, start: Start) -> Run | None:
    if effect.run is None:
        return None
    outputs = _excerpts(effect.run.files, first=start.layout.output)
    given, written = start.data.get(start.layout.input), outputs.get(start.layout.output)
    return Run(
        ending=effect.run.ending,
        exit_code=effect.run.exit_code,
        input_rows=given.lines if given else 0,
        output_rows=written.lines if written else 0,
        outputs=outputs,
    )


def end_event(outcome: Outcome, grade: Grade, seconds: float) -> End:
    return End(outcome=outcome, seconds=seconds, **dict(grade))


def _excerpts(files: Mapping[str, Content], first: str) -> dict[str, Excerpt]:
    excerpts, room = {}, EXCERPTS_BYTES
    for path in sorted(files, key=lambda path: (path != first, path)):
        limit = min(EXCERPT_BYTES, room)
        excerpts[path] = Excerpt.of(files[path], limit)
        room -= min(limit, files[path].size)
    return excerpts
