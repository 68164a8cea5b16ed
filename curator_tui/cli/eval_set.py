"""`eval-set show`, `run`, `score` and `from`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from textwrap import indent
from typing import Annotated, Any

import typer

from curator_tui.agents.model_settings import ModelOptions
from curator_tui.agents.specs import SPEC_FORMS, load_agent
from curator_tui.base.atomic_write import atomic_write
from curator_tui.base.errors import CuratorError, InputError
from curator_tui.cli.catalogs import open_catalog
from curator_tui.cli.options import (
    DEFAULT_OUT,
    AllowUnconfined,
    AsJson,
    Out,
    Seeds,
    TaskPaths,
    UnneededTaskPaths,
    Workers,
    or_bundled,
    parse_seeds,
    with_model_options,
)
from curator_tui.cli.output import complain, print_json, print_table, progress_bar, say, tell, warn
from curator_tui.core.recording_files import find_recordings, read_recording
from curator_tui.eval_sets.batch import (
    Evaluation,
    catalog_with,
    plan_entries,
    records_from,
    score_files,
)
from curator_tui.eval_sets.comparing import PATTERN_SECONDS
from curator_tui.eval_sets.entry import Entry, Mode
from curator_tui.eval_sets.loader import AgentEvalSetLoader
from curator_tui.eval_sets.scoring import expects_code, metrics_of
from curator_tui.eval_sets.transcripts import find_transcripts
from curator_tui.runner.batch import (
    Batch,
    batch_lock,
    commands_played_in,
    play_batch,
    split_off_played,
)
from curator_tui.sandbox import shared_sandbox

_MOST_FREQUENT = 5


def show_entries(entries: Sequence[Entry]) -> None:
    for entry in entries:
        facts = [entry.mode.replace("_", " "), entry.task_id or "no workspace"]
        facts += [] if entry.seed is None else [f"seed {entry.seed}"]
        say(f"{entry.id} ({', '.join(facts)})")
        say(indent(entry.instructions.strip(), "  | ", lambda _: True))
        if entry.tools:
            say(f"  Tools: {', '.join(tool['function']['name'] for tool in entry.tools)}")
        for number, expected in enumerate(entry.expected_actions, 1):
            say(f"  {number}. {expected.describe()}")
        say("")
    say(f"{len(entries)} {'entry' if len(entries) == 1 else 'entries'}")


def show_evaluations(
    entries: Sequence[Entry], evaluations: Sequence[Evaluation], as_json: bool
) -> bool:
    """True if every entry was scored and matched in full. Raises if a pattern had to be stopped."""
    position = {entry.id: index for index, entry in enumerate(entries)}
    evaluations = sorted(evaluations, key=lambda one: position[one.card.entry.id])
    cards = [evaluation.card for evaluation in evaluations]
    scored = {card.entry.id for card in cards}
    unscored = [entry.id for entry in entries if entry.id not in scored]
    metrics = metrics_of(cards)
    if as_json:
        results = [_as_json(evaluation) for evaluation in evaluations]
        print_json({**metrics, "unscored": unscored, "results": results}, indent=2)
    elif evaluations:
        for evaluation in evaluations:
            _print_evaluation(evaluation)
        _print_metrics(metrics)
    if unscored:
        count = f"{len(unscored)} of {len(entries)}"
        warn(f"the figures leave out entries with no episode ({count}): {', '.join(unscored):.300}")
    for card in cards:
        for pattern in card.slow_patterns:
            raise CuratorError(
                f"{card.entry.id}: the pattern {pattern!r:.200} was stopped after "
                f"{PATTERN_SECONDS:g} seconds and counted as a miss. Simplify it."
            )
    return not unscored and all(card.is_full_match for card in cards)


def _as_json(evaluation: Evaluation) -> dict[str, Any]:
    card = evaluation.card
    return {
        "id": card.entry.id,
        "source": evaluation.source,
        "score": card.score,
        "full_match": card.is_full_match,
        "partial_match": card.is_partial_match,
        "actions": [vars(finding) for finding in card.findings],
        "extra_actions": [extra.describe() for extra in card.extras],
    }


def _print_evaluation(evaluation: Evaluation) -> None:
    card = evaluation.card
    standing = "full" if card.is_full_match else "partial" if card.is_partial_match else "none"
    say(f"{card.score:.2f} {standing:<7} {card.entry.id}  {evaluation.source}")
    for verdict in card.verdicts():
        if not verdict.passed:
            say(f"     missed  {verdict.name}\n             {verdict.detail}")


def _print_metrics(metrics: dict[str, Any]) -> None:
    say("")
    figures = {name: value for name, value in metrics.items() if not isinstance(value, dict)}
    rows = ([name, f"{v:.3f}" if isinstance(v, float) else v] for name, v in figures.items())
    print_table(["Metric", ">Value"], rows)
    for name, counts in metrics.items():
        if name not in figures:
            say(f"\n{name}" if counts else f"\n{name}: none")
            for action, count in list(counts.items())[:_MOST_FREQUENT]:
                say(f"{count:>6}  {action}")
            if len(counts) > _MOST_FREQUENT:
                say(f"        and {len(counts) - _MOST_FREQUENT} more; --json has them all")


command = typer.Typer(rich_markup_mode=None)

SetFile = Annotated[
    Path,
    typer.Argument(
        metavar="FILE", callback=or_bundled, help="An eval set: JSON, JSON Lines, CSV, TSV or XML."
    ),
]
Fields = Annotated[
    list[str] | None,
    typer.Option(
        "--field", metavar="NAME=PATH", help="Where the file keeps a field: instructions=prompt."
    ),
]
ModeOverride = Annotated[
    Mode | None, typer.Option("--mode", help="Match every entry this way, whatever it says.")
]
Strict = Annotated[
    bool, typer.Option("--strict", help="Exit 1 unless every entry is scored and matches in full.")
]


@command.command()
def show(file: SetFile, fields: Fields = None, as_json: AsJson = False) -> None:
    """Print the entries as they were understood."""
    entries = _load(file, fields)
    if as_json:
        print_json([entry.as_record() for entry in entries], indent=2)
    else:
        show_entries(entries)


@command.command()
@with_model_options
def run(
    file: SetFile,
    agent: Annotated[str, typer.Option("--agent", metavar="SPEC", help=f"{SPEC_FORMS}.")],
    seeds: Seeds = "0",
    attempts: Annotated[int, typer.Option(min=1, help="Tries of each entry and seed.")] = 1,
    workers: Workers = 1,
    out: Out = DEFAULT_OUT,
    tasks: TaskPaths = None,
    resume: Annotated[bool, typer.Option("--resume", help="Play only what --out lacks.")] = False,
    fields: Fields = None,
    mode: ModeOverride = None,
    strict: Strict = False,
    as_json: AsJson = False,
    allow_unconfined: AllowUnconfined = False,
    *,
    model_options: ModelOptions,
) -> None:
    """Let an agent play every entry, record the episodes, and score them."""
    entries, seed_list = _load(file, fields, mode), parse_seeds(seeds)
    player = load_agent(agent, replace(model_options, on_notice=warn))
    with (
        catalog_with(entries, file, map(or_bundled, tasks or ())) as catalog,
        batch_lock(out, alone=resume, on_waiting=tell),
    ):
        batch = Batch(player, out, catalog.paths, allow_unconfined)
        jobs = plan_entries(entries, catalog, seed_list, attempts)
        if resume and (commands := commands_played_in(out)):
            jobs = [replace(job, commands=commands) for job in jobs]
        if any(map(expects_code, entries)):  # Refused now, rather than after the agent has played.
            shared_sandbox(allow_unconfined=allow_unconfined)
        results, jobs = split_off_played(batch, jobs, _warn_of) if resume else ([], jobs)
        with progress_bar("Playing", len(jobs)) as advance:
            for result in play_batch(batch, jobs, min(workers, len(jobs))):
                results.append(result)
                advance()
    results.sort(key=lambda result: (result.seed, result.attempt))
    files = [result.trajectory for result in results]
    evaluations = list(score_files(entries, files, warn, _warn_of, allow_unconfined))
    tell(f"The episodes are recorded in {out}.")
    is_flawless = show_evaluations(entries, evaluations, as_json)
    if errors := sum(result.outcome == "error" for result in results):
        advice = "Add --resume to play those again."
        raise CuratorError(f"{errors} of {len(results)} episodes ended in an error. {advice}")
    if strict and not is_flawless:
        raise typer.Exit(1)


@command.command()
def score(
    file: SetFile,
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Recordings, chat logs, or folders.")
    ],
    fields: Fields = None,
    mode: ModeOverride = None,
    strict: Strict = False,
    as_json: AsJson = False,
    allow_unconfined: AllowUnconfined = False,
    tasks: UnneededTaskPaths = None,
) -> None:
    """Score recordings, or other agents' logs: OpenAI, Anthropic, Gemini, LangChain or ATIF."""
    entries = _load(file, fields, mode)
    files = [path for path in find_transcripts(paths) if not path.samefile(file)]
    damaged: list[InputError] = []
    with progress_bar("Scoring", len(files)) as advance:

        def counted() -> Iterator[Path]:
            for path in files:
                yield path
                advance()

        evaluations = list(score_files(entries, counted(), warn, damaged.append, allow_unconfined))
    for error in damaged:
        complain(str(error))
    if not evaluations and not damaged:
        raise InputError(f"holds no recording or chat log of an entry in {file}", paths[0])
    is_flawless = bool(evaluations) and show_evaluations(entries, evaluations, as_json)
    if damaged or (strict and not is_flawless):
        raise typer.Exit(2 if damaged else 1)


@command.command("from")
def from_recordings(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Recordings, or folders.")],
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="A .json or .jsonl file to write."),
    ] = None,
    mode: Annotated[Mode, typer.Option("--mode", help="How the entries match.")] = "in_order",
    loose: Annotated[
        bool, typer.Option("--loose", help="Expect only each command and its file, not its text.")
    ] = False,
    tasks: TaskPaths = None,
) -> None:
    """Make a set that expects what recorded episodes did."""
    files = find_recordings(paths)
    if output and output.suffix.lower() not in (".json", ".jsonl"):
        raise InputError("must end in .json or .jsonl", output)
    if output and output.exists() and any(map(output.samefile, files)):
        raise InputError("is one of the recordings; write the set somewhere else", output)
    if not files:
        raise InputError("holds no recordings", paths[0])
    records = list(records_from(map(read_recording, files), open_catalog(tasks), mode, loose))
    if output is None:
        print_json(records, indent=2)
        return
    is_lines = output.suffix.lower() == ".jsonl"
    text = "\n".join(map(json.dumps, records)) if is_lines else json.dumps(records, indent=2)
    try:
        atomic_write(output, f"{text}\n".encode())
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", output) from None
    tell(f"Wrote {len(records)} {'entry' if len(records) == 1 else 'entries'} to {output}.")


def _load(file: Path, fields: list[str] | None, mode: Mode | None = None) -> list[Entry]:
    if wrong := [field for field in fields or () if "=" not in field]:
        raise InputError(f"write {wrong[0]!r} as NAME=PATH, such as instructions=prompt", "--field")
    loader = AgentEvalSetLoader(file, dict(field.split("=", 1) for field in fields or ()))
    if not loader.tasks:
        raise InputError("holds no entries", file)
    if loader.ignored_keys:
        warn(f"{file}: not an entry's field, so ignored: {', '.join(loader.ignored_keys):.200}")
    return [entry.model_copy(update={"mode": mode or entry.mode}) for entry in loader.tasks]


def _warn_of(error: InputError) -> None:
    warn(str(error))
