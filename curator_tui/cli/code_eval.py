"""`code-eval generate` and `code-eval score`."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from curator_tui.agents.model_settings import ModelOptions, public_name
from curator_tui.base.atomic_write import atomic_open
from curator_tui.base.errors import CuratorError, InputError
from curator_tui.cli.options import (
    AllowUnconfined,
    ApiKey,
    AsJson,
    BaseUrl,
    RayAddress,
    RequestTimeout,
    Temperature,
    Workers,
    from_flags,
    or_bundled,
)
from curator_tui.cli.output import print_json, print_table, progress_bar, say, tell, warn
from curator_tui.code_eval.execution import Note
from curator_tui.code_eval.problems import load_problems
from curator_tui.code_eval.scoring import (
    Rules,
    Tally,
    canonical_samples,
    checked,
    mark_samples,
    read_samples,
)
from curator_tui.sandbox import core_count

if TYPE_CHECKING:
    from curator_tui.code_eval.generation import Generation, SampleFile

_DEFAULTS = ModelOptions()
_NAMED_PROBLEMS = 5
_HOW_TO_GO_ON = "Run the same command again to draw the rest."


def generate(
    problems: Annotated[
        Path, typer.Argument(metavar="PROBLEMS", callback=or_bundled, help="A problem file.")
    ],
    model: Annotated[str, typer.Option(metavar="SPEC", help="hf:NAME or openai:MODEL.")],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="Samples are added to this file.")
    ],
    n: Annotated[int, typer.Option("-n", min=1, max=10_000, help="Samples of each problem.")] = 1,
    temperature: Temperature = _DEFAULTS.temperature,
    max_tokens: Annotated[int | None, typer.Option(min=1, help="The longest completion.")] = None,
    seed: Annotated[int, typer.Option(help="Another seed draws other samples.")] = 0,
    fewshot: Annotated[int, typer.Option(min=0, help="hf: solved examples in each prompt.")] = 0,
    batch_size: Annotated[int, typer.Option(min=1, help="hf: samples drawn at once.")] = 8,
    workers: Workers = 1,
    base_url: BaseUrl = None,
    api_key: ApiKey = None,
    request_timeout: RequestTimeout = _DEFAULTS.timeout,
) -> None:
    """Sample completions from a model. It goes on from what the output file already holds."""
    # Not at the top: `code-eval score` loads this file too, and should start quickly.
    from curator_tui.agents.endpoint import Endpoint
    from curator_tui.code_eval.generation import (
        LocalModel,
        LocalOptions,
        SampleFile,
        sample_remotely,
    )

    kind, _, name = model.partition(":")
    if kind != "openai" and not (kind == "hf" and name):
        raise InputError(f"{model!r} is not a model; use hf:NAME or openai:MODEL", "--model")
    if kind == "openai" and fewshot:
        raise InputError("works only with hf:NAME", "--fewshot")
    longest = max_tokens or _DEFAULTS.max_tokens
    flags = from_flags(None, base_url, api_key, False, temperature, longest, request_timeout)
    endpoint = Endpoint.open(name, flags) if kind == "openai" else None
    loaded, label = load_problems(problems), endpoint.name if endpoint else public_name(name)
    settings = {"model": f"{kind}:{label}", "temperature": temperature, "fewshot": fewshot}
    file = SampleFile(output, settings)
    draws, total = list(file.missing(loaded, n)), len(loaded) * n
    if len(draws) < total:
        tell(f"{total - len(draws):,} of {total:,} samples are already in {output}.")
    if draws and endpoint:
        _keep(sample_remotely(endpoint, draws, seed, workers, warn), file, len(draws))
    elif draws:
        options = LocalOptions(temperature, max_tokens, fewshot, batch_size, seed)
        _keep(LocalModel(name, problems, options).sample(draws), file, len(draws))
    say(f"{output} has {total:,} samples: {n:,} of each of {len(loaded):,} problems.")


def _keep(samples: "Iterable[Generation]", file: "SampleFile", wanted: int) -> None:
    drawn = cut_off = 0
    tell(f"Drawing {wanted:,} samples.")
    try:
        with file.appending() as append, progress_bar("Generating", wanted) as advance:
            for sample in samples:
                append(sample)
                drawn, cut_off = drawn + 1, cut_off + sample.cut_off
                advance()
    except (KeyboardInterrupt, CuratorError):
        tell(f"Stopped after {drawn:,} of {wanted:,} samples. {_HOW_TO_GO_ON}")
        raise
    if cut_off:
        warn(f"{cut_off:,} of {drawn:,} samples reached the token limit; see --max-tokens.")
    if drawn < wanted:
        raise CuratorError(f"{wanted - drawn:,} of {wanted:,} requests failed. {_HOW_TO_GO_ON}")


command = typer.Typer(rich_markup_mode=None)
command.command()(generate)

ProblemFile = Annotated[
    Path, typer.Argument(metavar="PROBLEMS", callback=or_bundled, help="A file of problems.")
]

_DEFAULT_WORKERS = min(core_count(), 16)


@command.command()
def score(
    problem_file: ProblemFile,
    sample_file: Annotated[
        Path | None, typer.Argument(metavar="[SAMPLES]", help="Rows of task_id and completion.")
    ] = None,
    canonical: Annotated[
        bool, typer.Option("--canonical", help="Grade the problems' own solutions.")
    ] = False,
    k: Annotated[str, typer.Option("--k", metavar="LIST", help="Each k of pass@k: 1,10.")] = "1",
    field: Annotated[
        str, typer.Option(metavar="NAME", help="The samples' key that holds the code.")
    ] = "completion",
    strict: Annotated[
        bool, typer.Option("--strict", help="Run completions as given, with no repairs.")
    ] = False,
    one_process: Annotated[
        bool,
        typer.Option(
            "--one-process",
            help="Run each test beside its completion, which could then tamper with it.",
        ),
    ] = False,
    timeout: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            help="The time limit for a sample (3), or for each call in EvalPlus's files (1).",
        ),
    ] = None,
    workers: Workers = _DEFAULT_WORKERS,
    ray: RayAddress = None,
    results: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each sample with its verdict.")
    ] = None,
    as_json: AsJson = False,
    details: Annotated[
        bool, typer.Option("--details", help="Add intervals and counts to --json.")
    ] = False,
    allow_unconfined: AllowUnconfined = False,
) -> None:
    """Grade completions in the sandbox, and give pass@k."""
    if canonical == (sample_file is not None):
        raise InputError("give either a file of samples or --canonical")
    if timeout is not None and not 0 < timeout <= 86_400:
        raise InputError("must be above 0 and at most 86400 seconds", "--timeout")
    ks, tally = _parse_ks(k), Tally()
    rules = Rules(strict, timeout, allow_unconfined, one_process)
    problems = {problem.task_id: problem for problem in load_problems(problem_file)}
    rows = canonical_samples(problem_file, problems)
    with checked(read_samples(sample_file, problems, field) if sample_file else rows) as samples:
        samples.check_k(max(ks))
        with (
            _row_writer(results, inputs=(problem_file, sample_file or problem_file)) as write,
            progress_bar("Grading", samples.counts.total()) as advance,
        ):
            marked = mark_samples(problems, samples, rules, workers=workers, ray_address=ray)
            for sample, mark in marked:
                tally.add(sample.task_id, mark)
                write(sample.row | mark.as_fields())
                advance()
            if not tally.samples:
                raise CuratorError(next(iter(tally.noted["not_graded"].values())))
    (tell if as_json else say)(_summary(tally, len(problems), rules))
    _show_scores(tally, ks, as_json, details)
    _warn_of_notes(tally)


def _parse_ks(text: str) -> list[int]:
    parts = text.split(",")
    if wrong := [part for part in parts if not re.fullmatch(r"\s*0*[1-9][0-9]{0,8}\s*", part)]:
        raise InputError(f"{wrong[0]!r:.40} is not a whole number from 1; try 1,10", "--k")
    return list(dict.fromkeys(map(int, parts)))


@contextmanager
def _row_writer(path: Path | None, inputs: Sequence[Path]) -> Iterator[Callable[[Any], object]]:
    if path is None:
        yield lambda row: None
        return
    with ExitStack() as stack:
        try:
            if path.is_file() and any(path.samefile(given) for given in inputs):
                raise InputError("is one of the inputs; give --results another name", path)
            path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(_reporting_failure_of(path))
            # Older results stay until all of the new ones are written.
            stream = stack.enter_context(atomic_open(path))
        except OSError as error:
            raise InputError(f"cannot be written: {error.strerror}", path) from None
        yield lambda row: stream.write(json.dumps(row).encode() + b"\n")


@contextmanager
def _reporting_failure_of(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CuratorError(f"{path}: cannot be written: {error.strerror}") from None


def _summary(tally: Tally, problems: int, rules: Rules) -> str:
    def listed(counts: list[tuple[Any, int]]) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in counts) or "none"

    covered = f"{len(tally.samples):,}" + (f" of {problems:,}" * (len(tally.samples) < problems))
    shared = ""
    if rules.one_process:
        shared = "\nOne process: every problem (--one-process)"
    elif needing := tally.noted["one_process"]:
        shared = f"\nOne process: {_problems(needing)}, whose own solution passes only that way"
    return (
        f"Problems: {covered}\n"
        f"Samples:  {tally.samples.total():,} ({listed(tally.reasons.most_common())})\n"
        f"Repairs:  {'off (--strict)' if rules.strict else listed(tally.repairs.most_common())}"
        f"{shared}{'. A completion could tamper with its test there.' * bool(shared)}"
    )


def _warn_of_notes(tally: Tally) -> None:
    if lacking := tally.noted["not_graded"]:
        warn(f"the score leaves out {_problems(lacking)}: {next(iter(lacking.values()))}.")
    if failing := tally.noted["solution_fails"]:
        warn(
            f"the canonical solution fails in {_problems(failing)}. Failed samples there may not "
            "be the model's fault; --canonical with --results gives the causes."
        )
    if passing := tally.noted["passes_in_one_process"]:
        warn(
            f"some failed samples pass with --one-process, in {_problems(passing)}. There is no "
            "canonical solution to tell whether they need one process or tamper with the test."
        )


def _problems(ids: Collection[str]) -> str:
    shown = ", ".join(islice(ids, _NAMED_PROBLEMS)) + ", …" * (len(ids) > _NAMED_PROBLEMS)
    return f"{len(ids):,} {'problem' if len(ids) == 1 else 'problems'} ({shown:.300})"


def _show_scores(tally: Tally, ks: Sequence[int], as_json: bool, details: bool) -> None:
    estimates = {f"pass@{k}": tally.pass_at(k) for k in ks}
    if not as_json:
        say("")
        print_table(
            ("Metric", ">Score", "95% interval"),
            (
                (name, f"{each.value:.1%}", f"{each.ci_low:.1%} to {each.ci_high:.1%}")
                for name, each in estimates.items()
            ),
        )
        return
    scores: dict[str, Any] = {name: each.value for name, each in estimates.items()}
    if details:
        scores["intervals"] = {name: [e.ci_low, e.ci_high] for name, e in estimates.items()}
        scores |= {"problems": len(tally.samples), "samples": tally.samples.total()}
        scores |= {"reasons": tally.reasons, "repairs": tally.repairs}
        scores |= {note: list(tally.noted[note]) for note in get_args(Note)}
    print_json(scores)
