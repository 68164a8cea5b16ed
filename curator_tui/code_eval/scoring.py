"""Grade a file of samples, in parallel and in flat memory, and work out pass@k."""

import marshal
import math
import tempfile
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from curator_tui.base.errors import CuratorError, InputError
from curator_tui.code_eval.execution import MissingHeaderError, Note, Reason, find_tool
from curator_tui.code_eval.grading import check_problem, grade
from curator_tui.code_eval.problems import Problem, task_id_of, text_field, text_list
from curator_tui.code_eval.repairs import Program, Repair, assemble
from curator_tui.data import read_records
from curator_tui.runner.pool import run_jobs
from curator_tui.sandbox import shared_sandbox

_Z_95 = 1.959963984540054
_CHUNK = 16
"""Python samples are graded faster than they can be handed to a worker one by one."""
_MOST_THREADS = 4
"""The sandbox's processes do the work. Past this many, their relays need processes too."""


class Sample(NamedTuple):
    task_id: str
    completion: str
    row: dict[str, Any]
    is_whole: bool = False
    """It is a whole program, and does not continue the prompt."""


@dataclass(frozen=True)
class Samples:
    """All checked before any is graded, and kept on disk meanwhile, since a pipe is read once."""

    counts: Counter[str]
    """How many each problem has."""
    _spool: IO[bytes]

    def __iter__(self) -> Iterator[Sample]:
        self._spool.seek(0)
        for _ in range(self.counts.total()):
            size = int.from_bytes(self._spool.read(8))
            yield Sample(*marshal.loads(self._spool.read(size)))

    def check_k(self, k: int) -> None:
        task_id, fewest = min(self.counts.items(), key=lambda count: count[1])
        if k > fewest:
            cause = f"pass@{k} needs {k} samples of every problem, but {task_id} has only {fewest}"
            raise InputError(cause, "--k")


@contextmanager
def checked(samples: Iterable[Sample]) -> Iterator[Samples]:
    counts: Counter[str] = Counter()
    with tempfile.TemporaryFile() as spool:
        try:
            for sample in samples:
                counts[sample.task_id] += 1
                record = marshal.dumps(tuple(sample))
                spool.write(len(record).to_bytes(8) + record)
            spool.flush()
        except OSError as error:
            raise CuratorError(f"cannot write to the temporary folder: {error.strerror}") from None
        yield Samples(counts, spool)


def read_samples(path: Path, problems: Mapping[str, Problem], field: str) -> Iterator[Sample]:
    """Rows with a completion each, MultiPL-E's rows of several, or bigcode's list of lists."""
    in_order, count = list(problems.values()), 0
    for position, (line, row) in enumerate(read_records(path)):
        try:
            if isinstance(row, list):
                samples = _from_generations(row, position, in_order)
            else:
                samples = _from_row(row, problems, field)
        except InputError as error:
            raise InputError(error.cause, path, line) from None
        count += len(samples)
        yield from samples
    if not count:
        raise InputError("holds no samples", path)


def _from_row(row: Any, problems: Mapping[str, Problem], field: str) -> list[Sample]:
    if (task_id := task_id_of(row)) not in problems:
        similar = get_close_matches(task_id[:100], problems, n=1)
        advice = f"; did you mean {similar[0]}?" if similar else ""
        raise InputError(f"unknown task_id {task_id!r:.100}: no problem has it{advice}")
    if field == "completion" and field not in row:
        field = next((name for name in ("solution", "completions") if name in row), field)
    if field == "completions":
        texts = text_list(row, field)
        return [Sample(task_id, text, {"task_id": task_id, "completion": text}) for text in texts]
    return [Sample(task_id, text_field(row, field), row, is_whole=field == "solution")]


def _from_generations(row: list[Any], position: int, problems: Sequence[Problem]) -> list[Sample]:
    """The list has no id. Its place says which problem it is for, and its texts confirm that."""
    if not (texts := [text.lstrip() for text in text_list({"generations": row}, "generations")]):
        return []
    placed = problems[position : position + 1]
    started = (
        p for p in chain(placed, problems) if any(t.startswith(p.prompt.strip()) for t in texts)
    )
    named = (p for p in placed if any(f"{p.entry_point}(" in text for text in texts))
    if not (problem := next(chain(started, named), None)):
        cause = f"list {position + 1} starts with no problem's prompt"
        raise InputError(f"{cause}; are these generations for this problem file?")
    samples, prompt = [], problem.prompt.lstrip()
    for text in texts:
        # The prompt may have lost its last line feed before the model saw it.
        start = next((each for each in (prompt, prompt.rstrip()) if text.startswith(each)), "")
        row_out = {"task_id": problem.task_id, "completion": text.removeprefix(start)}
        samples.append(Sample(problem.task_id, row_out["completion"], row_out, not start))
    return samples


def canonical_samples(path: Path, problems: Mapping[str, Problem]) -> Iterator[Sample]:
    for task_id, problem in problems.items():
        if not (solution := problem.canonical_solution):
            raise InputError(f"canonical_solution: is missing for {task_id}", path)
        yield Sample(task_id, solution, {"task_id": task_id, "completion": solution})


@dataclass(frozen=True)
class Estimate:
    value: float
    ci_low: float
    ci_high: float


def chance(samples: int, passed: int, k: int) -> float:
    """That k of a problem's samples, drawn without replacement, include one that passed."""
    return 1 - math.comb(samples - passed, k) / math.comb(samples, k)


def pass_at_k(counts: Collection[tuple[int, int]], k: int) -> Estimate:
    """The mean over problems, with Wilson's 95% interval.

    Each problem's chance lies between 0 and 1, so it varies no more than a coin with the same
    mean. The interval is therefore the usual one at one sample a problem, and cautious at more.
    """
    size = len(counts)
    mean = math.fsum(chance(samples, passed, k) for samples, passed in counts) / size
    pull = _Z_95**2 / size
    centre = (mean + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * mean * (1 - mean) + pull**2 / 4) / (1 + pull)
    return Estimate(mean, max(0, min(mean, centre - margin)), min(1, max(mean, centre + margin)))


@dataclass(frozen=True)
class Rules:
    strict: bool = False
    seconds: float | None = None
    allow_unconfined: bool = False
    one_process: bool = False


class Mark(NamedTuple):
    reason: Reason
    detail: str
    repairs: tuple[Repair, ...]
    note: Note | None

    def as_fields(self) -> dict[str, Any]:
        if self.note == "not_graded":
            return {"passed": None, "result": f"not graded: {self.detail}"}
        result = f"{self.reason}: {self.detail}" if self.detail else self.reason
        repairs = {"repairs": self.repairs} if self.repairs else {}
        note: dict[str, bool] = {self.note: True} if self.note else {}
        return {"passed": self.reason == "passed", "result": result, **repairs, **note}


@dataclass
class Tally:
    samples: Counter[str] = field(default_factory=Counter)
    passes: Counter[str] = field(default_factory=Counter)
    reasons: Counter[Reason] = field(default_factory=Counter)
    repairs: Counter[Repair] = field(default_factory=Counter)
    noted: dict[Note, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    """The problems that have each note, with the detail of the first such sample."""

    def add(self, task_id: str, mark: Mark) -> None:
        if mark.note:
            self.noted[mark.note].setdefault(task_id, mark.detail)
        if mark.note == "not_graded":
            return
        self.samples[task_id] += 1
        self.passes[task_id] += mark.reason == "passed"
        self.reasons[mark.reason] += 1
        self.repairs.update(mark.repairs)

    def pass_at(self, k: int) -> Estimate:
        return pass_at_k([(n, self.passes[task_id]) for task_id, n in self.samples.items()], k)


def mark_samples(
    problems: Mapping[str, Problem],
    samples: Samples,
    rules: Rules,
    *,
    workers: int,
    ray_address: str | None = None,
) -> Iterator[tuple[Sample, Mark]]:
    """Each sample with its mark, in order."""
    for task_id in samples.counts:
        check_problem(problems[task_id], strict=rules.strict)
    languages = {problems[task_id].language for task_id in samples.counts}
    if not ray_address:
        for language in sorted(languages - {"python"}):
            find_tool(language)
    total = samples.counts.total()
    size = min(_CHUNK, math.ceil(total / workers)) if languages == {"python"} else 1
    waiting: deque[list[Sample]] = deque()

    def jobs() -> Iterator[list[tuple[Problem, str, bool]]]:
        remaining = iter(samples)
        while chunk := list(islice(remaining, size)):
            waiting.append(chunk)
            yield [(problems[each.task_id], each.completion, each.is_whole) for each in chunk]

    work, workers = partial(_mark_chunk, rules), min(workers, total)
    threads = workers <= _MOST_THREADS or "python" not in languages
    for marks in run_jobs(work, jobs(), workers=workers, threads=threads, ray_address=ray_address):
        yield from zip(waiting.popleft(), marks, strict=True)


def _mark_chunk(rules: Rules, chunk: list[tuple[Problem, str, bool]]) -> list[Mark]:
    return [_mark(rules, *sample) for sample in chunk]


def _mark(rules: Rules, problem: Problem, completion: str, is_whole: bool) -> Mark:
    sandbox = shared_sandbox(allow_unconfined=rules.allow_unconfined)
    if rules.strict and is_whole:
        program = Program(completion + problem.closing)
    else:
        program = assemble(problem, completion, strict=rules.strict)
    try:
        result = grade(
            sandbox, problem, program.source, rules.seconds, one_process=rules.one_process
        )
    except MissingHeaderError as error:
        return Mark("exception", error.cause, (), "not_graded")
    return Mark(result.reason, result.detail, program.repairs, result.note)
