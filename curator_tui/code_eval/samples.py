"""Files of completions."""

import marshal
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import IO, Any, NamedTuple

from curator_tui.base.errors import CuratorError, InputError
from curator_tui.code_eval.problems import Problem, task_id_of, text_field
from curator_tui.data import read_records


class Sample(NamedTuple):
    task_id: str
    completion: str
    row: dict[str, Any]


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
    line = None
    for line, row in read_records(path):
        try:
            sample = Sample(task_id_of(row), text_field(row, field), row)
        except InputError as error:
            raise InputError(error.cause, path, line) from None
        if sample.task_id not in problems:
            similar = get_close_matches(sample.task_id[:100], problems, n=1)
            advice = f"; did you mean {similar[0]}?" if similar else ""
            cause = f"unknown task_id {sample.task_id!r:.100}: no problem has it{advice}"
            raise InputError(cause, path, line)
        yield sample
    if line is None:
        raise InputError("holds no samples", path)


def canonical_samples(path: Path, problems: Mapping[str, Problem]) -> Iterator[Sample]:
    for task_id, problem in problems.items():
        if not (solution := problem.canonical_solution):
            raise InputError(f"canonical_solution: is missing for {task_id}", path)
        yield Sample(task_id, solution, {"task_id": task_id, "completion": solution})
