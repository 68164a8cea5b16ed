"""The contents of `task.toml`, and the code and broken classes that its faults give."""

import shlex
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, StrictInt, model_validator

from curator_tui.base.errors import InputError
from curator_tui.core.formatting import check_syntax, format_python
from curator_tui.core.schema import Difficulty, Layout, Strict
from curator_tui.core.task import Code
from curator_tui.data import read_toml, refuse_newer_format, validated
from curator_tui.data.content import Content
from curator_tui.sandbox.job import Job, Limits
from curator_tui.toolkit.rng import Rng

FORMAT = 2
ORDER = "order"
STRAY = "stray rows"
EVERY_CLASS = "*"
BUILT_IN_CLASSES = {
    ORDER: "Rows come in the right order.",
    STRAY: "No row is unknown, repeated or unreadable.",
}


def inside_workspace(name: str) -> str:
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts or "\\" in name or name != str(path) or name == ".":
        raise ValueError(f"{name!r} must be a relative path such as shards/first.jsonl")
    return name


def _file_or_folder(name: str) -> str:
    return inside_workspace(name.removesuffix("/")) + "/" * name.endswith("/")


def _splittable(command: str) -> str:
    if not shlex.split(command):
        raise ValueError("must be a command such as: python clean.py --strict")
    return command


FileName = Annotated[str, AfterValidator(inside_workspace)]
DataName = Annotated[str, AfterValidator(_file_or_folder)]
"""A name that ends in `/` is a folder of shards, whose rows are read in the order of the names."""
Count = Annotated[StrictInt, Field(ge=1)]
Words = Annotated[str, Field(min_length=1)]


class Edit(Strict):
    old: Words
    """Text that occurs exactly once in the code."""
    new: str
    file: FileName | None = None
    """Needed only when `old` occurs in several files."""


class NearMiss(Strict):
    """A plausible but wrong solution, as edits to the correct code."""

    name: Words
    edits: tuple[Edit, ...] = Field(min_length=1)


class Fault(Strict):
    name: Words
    edits: tuple[Edit, ...] = Field(min_length=1)
    breaks: tuple[str, ...] = ()
    """The classes that it breaks alone, on every seed. `*` is all of them, as for a crash.
    Without any, grading runs the fault to find the rows that it breaks."""
    sometimes_breaks: tuple[str, ...] = ()
    """Classes that it breaks on some seeds. They count neither as repaired nor as newly broken."""
    symptom: str = ""
    hint: str = ""
    always: StrictBool = False
    """Planted on every seed, although `planted` picks among the rest."""


class Interaction(Strict):
    """How faults that are planted together differ from the sum of their `breaks`."""

    faults: tuple[str, ...] = Field(min_length=2)
    hides: tuple[str, ...] = ()
    breaks: tuple[str, ...] = ()


class Files(Strict):
    entry: FileName = "pipeline.py"
    input: DataName = "raw_dataset.jsonl"
    output: DataName = "processed_dataset.jsonl"
    other_outputs: tuple[DataName, ...] = ()
    locked: tuple[FileName, ...] = ()

    @property
    def output_patterns(self) -> tuple[str, ...]:
        """`fnmatch` patterns for every file that belongs to an output."""
        names = (self.output, *self.other_outputs)
        return tuple(name + "*" * name.endswith("/") for name in names)


class Run(Strict):
    """How the pipeline is started."""

    command: Annotated[str, AfterValidator(_splittable)] | None = None
    """As typed in a shell. By default, `python` and the entry."""
    processes: StrictBool = False
    """Whether it may start other processes."""
    folders: tuple[FileName, ...] = ()
    """Empty folders that it expects to find."""


def _one_or_more(value: object) -> object:
    if not isinstance(value, str | list | tuple):
        raise ValueError("must be a field's name or a list of them")
    return [value] if isinstance(value, str) else value


class Rows(Strict):
    key: Annotated[tuple[Words, ...], BeforeValidator(_one_or_more)] = ()
    """The field or fields that identify an output row. Without any, rows align by sequence."""
    ordered: StrictBool = True
    tolerance: float = Field(default=0, ge=0, lt=1)
    """Two floats are equal when they differ by at most this, relatively or absolutely."""


class RunLimits(Strict):
    steps: Count = 15
    seconds: float = Field(default=10, gt=0, le=3600)
    memory_mb: Count = 1024
    disk_mb: Count = 128


class Spec(Strict):
    format: Count = FORMAT
    title: Words
    difficulty: Difficulty
    version: Count = 1
    hints: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    """Installed packages that the pipeline may import, named as they are imported or as for pip."""
    versions: dict[str, str] = Field(default_factory=dict)
    """The version of each distribution with which the expected rows were made."""
    planted: tuple[Count, Count] | None = None
    """The fewest and the most faults that a seed plants. By default, all of them."""
    fault_sets: tuple[Annotated[tuple[str, ...], Field(min_length=1)], ...] = ()
    """In place of `planted`: the faults of seed 0, of seed 1, and so on, round and round."""
    data_seed: Annotated[StrictInt, Field(ge=0)] | None = None
    """Given to the generator on every seed, so that seeds differ only in their faults."""
    partial_credit: Literal["classes", "faults"] = "classes"
    """What counts equally towards a score under 1: each broken class, or each planted fault."""
    files: Files = Field(default_factory=Files)
    run: Run = Field(default_factory=Run)
    rows: Rows = Field(default_factory=Rows)
    limits: RunLimits = Field(default_factory=RunLimits)
    classes: dict[str, str] = Field(min_length=1)
    """Each case class, with a sentence for the result screen."""
    faults: tuple[Fault, ...] = Field(min_length=1)
    interactions: tuple[Interaction, ...] = ()
    near_misses: tuple[NearMiss, ...] = ()

    @property
    def all_classes(self) -> dict[str, str]:
        built_in = {n: s for n, s in BUILT_IN_CLASSES.items() if n != ORDER or self.rows.ordered}
        return self.classes | built_in

    @property
    def layout(self) -> Layout:
        fields = self.rows.key
        # The preview pairs rows by one field. Of several, only `id` says where a row came from.
        key = fields[0] if len(fields) == 1 else "id" if "id" in fields else None
        return Layout(**dict(self.files), key=key)

    @property
    def run_limits(self) -> Limits:
        return Limits(
            seconds=self.limits.seconds,
            memory_bytes=self.limits.memory_mb << 20,
            disk_bytes=self.limits.disk_mb << 20,
        )

    def job(self, code: Code, data: Mapping[str, Content], *, collect_all: bool = False) -> Job:
        """A run of this code on this data. A data file replaces code of the same name."""
        files = {name: Content.of(text) for name, text in code.items()} | dict(data)
        collect = ("*",) if collect_all else self.files.output_patterns
        job = Job(files, self.files.entry, collect, self.run_limits, self.packages)
        job = replace(job, processes=self.run.processes, folders=self.run.folders)
        return job.with_command(self.run.command) if self.run.command else job

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if taken := [name for name in self.classes if name in (*BUILT_IN_CLASSES, EVERY_CLASS)]:
            raise ValueError(f"classes.{taken[0]}: this name is built in")
        faults, classes = [fault.name for fault in self.faults], [*self.all_classes, EVERY_CLASS]
        _check_once("faults", faults)
        _check_once("near_misses", [miss.name for miss in self.near_misses])
        for index, fault in enumerate(self.faults):
            if not fault.breaks and self.partial_credit != "faults":
                cause = 'is needed, unless partial_credit = "faults"'
                raise ValueError(f"faults[{index}].breaks: {cause}")
            _check_among(f"faults[{index}].breaks", fault.breaks, classes)
            _check_among(f"faults[{index}].sometimes_breaks", fault.sometimes_breaks, classes)
        for index, interaction in enumerate(self.interactions):
            _check_among(f"interactions[{index}].faults", interaction.faults, faults)
            _check_among(f"interactions[{index}].hides", interaction.hides, classes)
            _check_among(f"interactions[{index}].breaks", interaction.breaks, classes)
        for index, chosen in enumerate(self.fault_sets):
            _check_among(f"fault_sets[{index}]", chosen, faults)
        if self.planted and self.fault_sets:
            raise ValueError("fault_sets: give either this or planted")
        if self.planted and not self.planted[0] <= self.planted[1] <= len(faults):
            raise ValueError(f"planted: must be [fewest, most], with at most {len(faults)}")
        return self


def _check_once(key: str, names: list[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"{key}: the name {repeated[0]!r} is used twice")


def _check_among(key: str, names: Iterable[str], known: list[str]) -> None:
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"{key}: {unknown[0]!r} is not one of: {', '.join(known)}")


def read_spec(path: Path) -> Spec:
    values = read_toml(path)
    refuse_newer_format(values, FORMAT, path)
    return validated(Spec, values, path)


def choose_faults(spec: Spec, seed: int) -> tuple[str, ...]:
    """The names of the faults that a seed plants, in the order of `task.toml`."""
    if spec.fault_sets:
        listed = spec.fault_sets[seed % len(spec.fault_sets)]
        return tuple(fault.name for fault in spec.faults if fault.name in listed)
    if spec.planted is None:
        return tuple(fault.name for fault in spec.faults)
    rng = Rng(seed, "faults")
    optional = [fault.name for fault in spec.faults if not fault.always]
    wanted = rng.between(*spec.planted) - (len(spec.faults) - len(optional))
    chosen = rng.sample(optional, max(wanted, 0))
    return tuple(fault.name for fault in spec.faults if fault.always or fault.name in chosen)


def broken_classes(spec: Spec, planted: Collection[str]) -> tuple[set[str], set[str]]:
    """The classes that these faults surely break, and those that they break on some seeds."""

    def named(names: Iterable[str]) -> set[str]:
        return set(spec.all_classes if EVERY_CLASS in names else names)

    active = [item for item in spec.interactions if all(name in planted for name in item.faults)]
    surely, sometimes = set[str](), set[str]()
    for fault in spec.faults:
        if fault.name in planted:
            hidden = [name for item in active if fault.name in item.faults for name in item.hides]
            surely |= named(fault.breaks) - named(hidden)
            sometimes |= named(fault.sometimes_breaks if fault.breaks else [EVERY_CLASS])
    surely |= named([name for item in active for name in item.breaks])
    return surely, sometimes - surely


class EditError(InputError):
    """The edits of a fault or a near miss do not fit the code."""

    def __init__(self, cause: str, source: Path, change: Fault | NearMiss | None = None) -> None:
        super().__init__(cause, source)
        self.change = change


def apply_changes(correct: Code, changes: Sequence[Fault | NearMiss], source: Path) -> Code:
    """Make each edit in turn, then format what changed. A file that is left empty goes."""
    code = dict(correct)
    names = []
    for change in changes:
        names.append(f"{'fault' if isinstance(change, Fault) else 'near miss'} {change.name!r}")
        for index, edit in enumerate(change.edits):
            counts = {n: text.count(edit.old) for n, text in code.items() if edit.file in (None, n)}
            if (found := sum(counts.values())) != 1:
                after = f" after {', '.join(names[:-1])}" if names[:-1] else ""
                cause = f"occurs {found} times in code/{edit.file or ''}{after}; it must occur once"
                raise EditError(f"{names[-1]}: edits[{index}].old {cause}", source, change)
            name = max(counts, key=counts.__getitem__)
            code[name] = code[name].replace(edit.old, edit.new)
    for name in [name for name, text in code.items() if text != correct[name]]:
        if not code[name].strip():
            del code[name]
        elif name.endswith(".py"):
            try:
                check_syntax(code[name])
            except SyntaxError as error:
                what = f"{' with '.join(names)}: code/{name}"
                cause = f"{what} gets a syntax error on line {error.lineno}: {error.msg}"
                raise EditError(cause, source, changes[0]) from None
            code[name] = format_python(code[name])
    return code
