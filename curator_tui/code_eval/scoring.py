"""Grade a file of completions, in parallel and in flat memory.

pass@k, from how many samples each problem had and how many of them passed.
"""

import hashlib
import math
from collections import Counter, OrderedDict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from curator_tui.code_eval.grading import DEFAULT_SECONDS, grade
from curator_tui.code_eval.judgement import Reason
from curator_tui.code_eval.problems import Problem
from curator_tui.code_eval.repairs import Repair, assemble
from curator_tui.code_eval.samples import Sample, Samples
from curator_tui.code_eval.toolchains import find_tool
from curator_tui.runner.pool import run_jobs
from curator_tui.sandbox import shared_sandbox

_Z_95 = 1.959963984540054
_CHUNK = 16
"""Python samples are graded faster than they can be handed to a worker one by one."""
_REMEMBERED = 4096
_MOST_THREADS = 4
"""The sandbox's processes do the work. Past this many, their relays need processes too."""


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
    seconds: float = DEFAULT_SECONDS
    allow_unconfined: bool = False


class Mark(NamedTuple):
    reason: Reason
    detail: str
    repairs: tuple[Repair, ...]

    def as_fields(self) -> dict[str, Any]:
        result = f"{self.reason}: {self.detail}" if self.detail else self.reason
        repairs = {"repairs": self.repairs} if self.repairs else {}
        return {"passed": self.reason == "passed", "result": result, **repairs}


@dataclass
class Tally:
    samples: Counter[str] = field(default_factory=Counter)
    passes: Counter[str] = field(default_factory=Counter)
    reasons: Counter[Reason] = field(default_factory=Counter)
    repairs: Counter[Repair] = field(default_factory=Counter)

    def add(self, task_id: str, mark: Mark) -> None:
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
    """Each sample with its mark, in order. One that repeats a recent one is not run again."""
    languages = {problems[task_id].language for task_id in samples.counts}
    if not ray_address:
        for language in sorted(languages - {"python"}):
            find_tool(language)
    total = samples.counts.total()
    size = min(_CHUNK, math.ceil(total / workers)) if languages == {"python"} else 1
    waiting: deque[list[_Entry]] = deque()

    def jobs() -> Iterator[list[tuple[Problem, str]]]:
        for chunk in _chunks(_entries(samples), size):
            waiting.append(chunk)
            yield [(problems[e.sample.task_id], e.sample.completion) for e in chunk if e.is_first]

    work, workers = partial(_mark_chunk, rules), min(workers, total)
    threads = workers <= _MOST_THREADS or "python" not in languages
    done = run_jobs(work, jobs(), workers=workers, threads=threads, ray_address=ray_address)
    for marks in map(iter, done):
        for entry in waiting.popleft():
            if entry.is_first:
                entry.mark.append(next(marks))
            yield entry.sample, entry.mark[0]


class _Entry(NamedTuple):
    sample: Sample
    is_first: bool
    mark: list[Mark]
    """Empty until the mark is known. Equal samples share one list."""


def _entries(samples: Iterable[Sample]) -> Iterator[_Entry]:
    recent: OrderedDict[tuple[str, bytes], list[Mark]] = OrderedDict()
    for sample in samples:
        digest = hashlib.sha256(sample.completion.encode(errors="surrogatepass")).digest()
        is_first = (key := (sample.task_id, digest)) not in recent
        yield _Entry(sample, is_first, recent.setdefault(key, []))
        if len(recent) > _REMEMBERED:
            recent.popitem(last=False)


def _chunks(entries: Iterator[_Entry], size: int) -> Iterator[list[_Entry]]:
    while chunk := list(islice(entries, size)):
        yield chunk


def _mark_chunk(rules: Rules, chunk: list[tuple[Problem, str]]) -> list[Mark]:
    sandbox = shared_sandbox(allow_unconfined=rules.allow_unconfined)
    marks = []
    for problem, completion in chunk:
        program = assemble(problem, completion, strict=rules.strict)
        judgement = grade(sandbox, problem, program.source, rules.seconds)
        marks.append(Mark(judgement.reason, judgement.detail, program.repairs))
    return marks
