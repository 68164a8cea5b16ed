"""`export`"""

from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from curator_tui.base.errors import InputError
from curator_tui.cli.options import UnneededTaskPaths
from curator_tui.cli.output import progress_bar, say, warn
from curator_tui.core import registry
from curator_tui.core.recording_files import walk_recordings
from curator_tui.export.exporter import export
from curator_tui.export.options import ExportOptions, SplitBy

if TYPE_CHECKING:
    _FormatName = str
else:
    _FormatName = Literal[tuple(registry.names("export_formats"))]


class _ActorName(StrEnum):
    HUMAN = "human"
    SCRIPT = "script"
    MODEL = "model"


def command(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Recordings, or folders of them.")
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", metavar="FILE", help="The file to write; for atif, a folder."
        ),
    ] = None,
    dataset: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="In place of -o: a folder for `datasets` and the Hub."),
    ] = None,
    row_format: Annotated[
        _FormatName, typer.Option("--format", case_sensitive=False, help="The shape of the rows.")
    ] = ExportOptions.format,
    min_score: Annotated[
        float | None,
        typer.Option(metavar="SCORE", help="The lowest score to learn from. [default: solved]"),
    ] = None,
    actors: Annotated[
        list[_ActorName] | None, typer.Option("--actor", help="Only this actor. May be repeated.")
    ] = None,
    tasks: Annotated[
        list[str] | None,
        typer.Option("--task", metavar="ID", help="Only this task or glob. May be repeated."),
    ] = None,
    no_hints: Annotated[
        bool, typer.Option("--no-hints", help="Leave out episodes in which a hint was taken.")
    ] = False,
    no_mistakes: Annotated[
        bool,
        typer.Option("--no-mistakes", help="Leave out episodes with a refusal or a take-over."),
    ] = False,
    no_control_tokens: Annotated[
        bool, typer.Option("--no-control-tokens", help="Leave out rows that hold turn markers.")
    ] = False,
    keep_duplicates: Annotated[
        bool, typer.Option("--keep-duplicates", help="Keep rows whose messages are identical.")
    ] = False,
    notes: Annotated[
        bool, typer.Option("--notes", help="Put players' notes before actions, as reasoning.")
    ] = False,
    reasoning: Annotated[
        bool, typer.Option("--reasoning", help="Keep models' reasoning, and put notes with it.")
    ] = False,
    accepted: Annotated[
        bool, typer.Option("--accepted", help="Only episodes that `review` accepted.")
    ] = False,
    tags: Annotated[
        list[str] | None,
        typer.Option("--tag", metavar="TAG", help="Only episodes so tagged. May be repeated."),
    ] = None,
    max_per_fault: Annotated[
        int | None, typer.Option(min=1, metavar="ROWS", help="The most rows for any one fault.")
    ] = None,
    include_test: Annotated[
        bool, typer.Option("--include-test", help="Train on the families' test tasks too.")
    ] = False,
    hold_out: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="A task or glob for validation. May be repeated."),
    ] = None,
    validation: Annotated[
        float, typer.Option(metavar="SHARE", help="Hold out this share of seeds or tasks.")
    ] = 0.0,
    split_by: Annotated[SplitBy, typer.Option(help="What --validation holds out.")] = SplitBy.SEED,
    task_paths: UnneededTaskPaths = None,
) -> None:
    """Turn recordings into training data, with a dataset card beside it."""
    destination = output or dataset
    if destination is None or (output and dataset):
        raise InputError("give either -o FILE or --dataset DIR")
    options = ExportOptions(
        format=row_format,
        min_score=min_score,
        actors=tuple(actors or ()),
        tasks=tuple(tasks or ()),
        allow_hints=not no_hints,
        allow_mistakes=not no_mistakes,
        allow_control_tokens=not no_control_tokens,
        keep_duplicates=keep_duplicates,
        notes=notes,
        validation=validation,
        split_by=split_by,
        hold_out=tuple(hold_out or ()),
        include_test=include_test,
        max_per_fault=max_per_fault,
        reasoning=reasoning,
        accepted_only=accepted,
        tags=tuple(tags or ()),
        as_dataset=dataset is not None,
    )
    total = sum(1 for _ in walk_recordings(paths))
    with progress_bar("Exporting", total) as advance:
        summary = export(_counting(walk_recordings(paths), advance), destination, options, warn)
    say("\n".join([*summary.written(), *summary.kept()]))
    for warning in summary.warnings():
        warn(warning)


def _counting(files: Iterable[Path], advance: Callable[[], None]) -> Iterator[Path]:
    for path in files:
        yield path
        advance()
