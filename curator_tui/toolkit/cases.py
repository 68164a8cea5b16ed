"""Cases and data sets, which a generator returns, and trials, which a grader is given."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Protocol

from curator_tui.toolkit.rng import Rng


@dataclass(slots=True)
class Case:
    """An input row, what must become of it, and the case class that it tests."""

    name: str
    """The case class: one of `[classes]` in `task.toml`."""
    row: Any = None
    """A JSON value; or text or bytes, written as they are with no line feed added; or None."""
    expected: Any = None
    """The output row, or None when the input row must be dropped."""
    file: str | None = None
    """The output file that `expected` belongs in, when it is not the main one."""
    key: Any = None
    """The key that a dropped row would have in the output, when `row` does not hold it."""


@dataclass(frozen=True)
class Dataset:
    """The visible or the hidden part of a task at one seed."""

    cases: Sequence[Case]
    """In the order of the input, which is also the order of each output."""
    files: Mapping[str, Any] = field(default_factory=dict)
    """More files for the workspace: text, bytes or a JSON value. The main input is built from
    the cases' rows unless it is here."""
    settings: Mapping[str, object] = field(default_factory=dict)
    """What replaces each `{{name}}` in the objective and the hints."""
    notes: Any = None
    """Anything that `grade.py` needs. Players never see it."""


class Trial(Protocol):
    """One run of a player's code, as `grade.py` sees it."""

    @property
    def dataset(self) -> Dataset: ...

    @property
    def succeeded(self) -> bool:
        """The run ended by itself with exit code 0."""
        ...

    @property
    def verdicts(self) -> Mapping[str, bool]:
        """How the output compares with the cases: their classes, `order` and `stray rows`."""
        ...

    @property
    def files(self) -> Mapping[str, bytes]:
        """Every file that the run left, except the code."""
        ...

    def rows(self, file: str | None = None) -> list[Any]:
        """The rows of an output that could be parsed; none when the file is missing."""
        ...

    def run(self, dataset: Dataset) -> "Trial":
        """Run the same code on other data."""
        ...

    def again(self) -> "Trial":
        """Run the same code on the files that this run left."""
        ...


def kept(name: str, row: Any) -> Case:
    """A row that must be written unchanged."""
    return Case(name, row, row)


def dropped(name: str, row: Any) -> Case:
    """A row that must not be written."""
    return Case(name, row)


def arrange(
    rng: Rng,
    cases: Iterable[Case | Sequence[Case]],
    *,
    opening: Sequence[Case] = (),
    id_field: str | None = "id",
) -> list[Case]:
    """Shuffle cases and give each a random id, so that neither place nor id tells its class.

    The cases of an inner list are scattered but keep their order, as an original and its copies
    must. `opening` goes first as it is. The id becomes the first field of `row` and `expected`.
    """
    draw = rng.random
    flat: list[Case] = []
    places: list[float] = []
    for item in cases:
        if isinstance(item, Case):
            flat.append(item)
            places.append(draw())
        else:
            flat += item
            places += sorted([draw() for _ in item])
    ordered = [*opening, *(flat[i] for i in sorted(range(len(flat)), key=places.__getitem__))]
    if id_field is None:
        return ordered
    labelled = []
    for case, label in zip(ordered, rng.ids(len(ordered)), strict=True):
        row, expected = case.row, case.expected
        if isinstance(row, dict):
            row = {id_field: label, **row}
        if expected is case.row:
            expected = row
        elif isinstance(expected, dict):
            expected = {id_field: label, **expected}
        labelled.append(Case(case.name, row, expected, case.file, case.key))
    return labelled


def at_scale(
    trial: Trial,
    name: str,
    make_large: Callable[[], Dataset] | None,
    judge: Callable[[Trial], Mapping[str, bool]] = attrgetter("verdicts"),
) -> dict[str, bool]:
    """A trial's verdicts, and the class `name`: the code is also right on a large data set.

    Only code that is right on the small one is run on it, so few attempts wait for a time-out,
    and slow code still earns credit for what it repairs. The visible part passes None.
    """
    verdicts = judge(trial)
    passed = all(verdicts.values())
    if passed and make_large:
        large = trial.run(make_large())
        passed = large.succeeded and all(judge(large).values())
    return {**verdicts, name: passed}
