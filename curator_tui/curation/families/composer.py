"""Compose a family's task at one seed. A fault is planted only once it has been seen to show."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType

from curator_tui.base.errors import InputError
from curator_tui.core.task import Code, TaskInfo
from curator_tui.curation import spec as task_spec
from curator_tui.curation.comparison import compare
from curator_tui.curation.families.layouts import write_code
from curator_tui.curation.families.library import Edits, Family, Stage, entry_of
from curator_tui.curation.families.plan import (
    SIZES,
    Changes,
    Plan,
    Size,
    Step,
    draw_plan,
    draw_stages,
    with_needs,
)
from curator_tui.curation.families.samples import ORDINARY, Sample, StageError, class_name, samples
from curator_tui.curation.parts import Part, generated_part
from curator_tui.curation.task import Definition, FaultWords
from curator_tui.data.content import Content
from curator_tui.toolkit.rng import Rng
from curator_tui.toolkit.stages import Fault
from curator_tui.toolkit.text import fill

CARD = "DATA_CARD.md"
_ATTEMPTS = 200


@dataclass(frozen=True)
class Planted:
    step: Step
    fault: Fault
    changes: Changes
    failed: frozenset[str]
    """The case classes that it fails alone on the hidden data."""

    @property
    def name(self) -> str:
        return f"{class_name(self.step.stage.name)}: {self.fault.name}"

    @property
    def breaks(self) -> frozenset[str]:
        """The classes that earn credit for its repair: its own stage's, if it fails that."""
        return self.failed & {class_name(self.step.stage.name)} or self.failed


class Composition(Definition):
    """What a task's folder would hold, if somebody had written this one pipeline."""

    is_generated = True
    grader = None

    def __init__(self, info: TaskInfo, plan: Plan, size: Size, parts: Mapping[bool, Sample]):
        self.plan, self.size, self.info = plan, size, info
        self.folder, self.spec_path = plan.family.folder, plan.family.folder / "family.toml"
        self.planted: Sequence[Planted] = ()
        self.doubts: list[str] = []
        """What `task check` should tell the author."""
        self._datasets = {hidden: sample.dataset() for hidden, sample in parts.items()}
        self._parts: dict[bool, Part] = {}
        self._written: dict[object, Code] = {}
        self._changes: dict[str, Changes] = {}
        stages = [step.stage for step in (*plan.quirks, *plan.steps)]
        classes = {class_name(stage.name): plan.prose(stage.summary, stage) for stage in stages}
        self.spec = task_spec.Spec.model_construct(
            title=info.title,
            difficulty=info.difficulty,
            version=info.version,
            packages=plan.packages,
            files=task_spec.Files(
                input=f"data/{plan.input}" + "/" * bool(plan.family.basics.input_files),
                output=plan.output,
                locked=(CARD,) * self.has_card,
            ),
            rows=task_spec.Rows(key=("id",)),
            limits=task_spec.RunLimits(steps=info.step_budget, seconds=20),
            classes=classes | {ORDINARY: "Rows with nothing unusual in them come out right."},
            faults=(),
            partial_credit="faults",
        )

    @property
    def has_card(self) -> bool:
        return self.plan.layout == "package"

    @cached_property
    def correct_code(self) -> Code:
        return self.code_with(())

    def code_with(self, faults: Collection[str]) -> Code:
        names = tuple(name for name in self._changes if name in faults)
        if names not in self._written:
            changes: dict[str, Edits] = {}
            for stage, edits in (item for n in names for item in self._changes[n].items()):
                changes[stage] = {**changes.get(stage, {}), **edits}
            card = {CARD: f"# {self.plan.project}\n\n{self._contract()}\n"} if self.has_card else {}
            self._written[names] = MappingProxyType(write_code(self.plan, changes) | card)
        return self._written[names]

    def words_on(self, name: str) -> FaultWords:
        one = next(one for one in self.planted if one.name == name)
        stage, fault = one.step.stage, one.fault
        rule = "" if stage.is_quirk else stage.contract
        texts = (fault.symptom, fault.hint, fault.name, rule)
        return FaultWords(*(self.plan.prose(text, stage) for text in texts))

    def code_of(self, near_miss: task_spec.NearMiss) -> Code:
        return self.code_with([near_miss.name])

    def part(self, seed: int, *, hidden: bool) -> Part:
        if hidden not in self._parts:
            self._parts[hidden] = generated_part(self.spec, self._datasets[hidden])
        return self._parts[hidden]

    def failed_by(self, changes: Changes, hidden: Sample, plan: Plan | None = None) -> set[str]:
        output = hidden.run(plan or self.plan, changes)
        return compare(self.part(0, hidden=True), {self.plan.output: Content(output)}).failed

    def tried(
        self, step: Step, fault: Fault, parts: Mapping[bool, Sample], others: Iterable[Planted] = ()
    ) -> Planted | None:
        """The fault, if alone it changes both outputs, and its repair shows whatever is left."""
        changes = {step.stage.name: step.fitting(fault.edits)}
        one = Planted(step, fault, changes, frozenset(self.failed_by(changes, parts[True])))
        if not one.failed or any(o.failed & one.breaks or o.breaks & one.failed for o in others):
            return None
        return one if parts[False].run(self.plan, changes) != parts[False].right_output else None

    def plant(self, planted: Sequence[Planted]) -> None:
        self.planted = planted
        faults = [
            task_spec.Fault.model_construct(
                name=one.name,
                edits=(),
                breaks=tuple(sorted(one.breaks)),
                sometimes_breaks=tuple(sorted(one.failed - one.breaks)),
            )
            for one in planted
        ]
        self._changes = {one.name: one.changes for one in planted}
        self.spec, self._parts = self.spec.model_copy(update={"faults": tuple(faults)}), {}

    def offer_all(self, step: Step, seed: int) -> None:
        """Let the seed plant one of the faults, and add the stage's near misses."""
        misses = {name: step.fitting(edits) for name, edits in step.stage.near_misses.items()}
        names = [name for name, edits in misses.items() if edits]
        self._changes |= {name: {step.stage.name: misses[name]} for name in names}
        near_misses = tuple(task_spec.NearMiss.model_construct(name=n, edits=()) for n in names)
        self.spec = self.spec.model_copy(update={"planted": (1, 1), "near_misses": near_misses})
        chosen = task_spec.choose_faults(self.spec, seed)
        self.planted = [one for one in self.planted if one.name in chosen]

    def write_ticket(self, rng: Rng) -> None:
        self.objective = self._objective(rng)
        self.spec = self.spec.model_copy(update={"hints": self._hints()})

    @property
    def contract(self) -> str:
        return f"{self._contract()}\n\nYour code is graded on another batch from the same sources."

    def _contract(self) -> str:
        plan = self.plan
        sources = ", ".join(f"`{n}`" for n in sorted([*plan.sources, *plan.odd_sources.values()]))
        schema = plan.prose(plan.family.basics.schema_text).replace("$SOURCES", sources)
        rules = (plan.prose(step.stage.contract, step.stage) for step in plan.steps)
        return (
            f"## Input\n\nThe pipeline reads `data/{plan.input}`. {schema}\n\n"
            "## Processing\n\nThe steps run in this order, each on what the last one left.\n\n"
            + "\n".join(f"{number}. {rule}" for number, rule in enumerate(rules, 1))
            + f"\n\n## Output\n\n`{plan.output}` has one JSON object on each line. Rows keep their "
            "order, their fields and their values, except where a step says otherwise."
        )

    def _objective(self, rng: Rng) -> str:
        plan, told = self.plan, rng.pick(self.planted)
        symptom = plan.prose(told.fault.symptom, told.step.stage)
        ticket = fill(rng, rng.pick(plan.family.basics.tickets), symptom=symptom)
        if self.size.faults[1] > 1:
            ticket += " " + fill(rng, rng.pick(_MORE_TO_FIND))
        grading = "Your code is graded on another batch from the same sources."
        if self.has_card:
            return f"{ticket}\n\n`{CARD}` says what the output must be. {grading}"
        return f"{ticket}\n\n{self._contract()}\n\n{grading}"

    def _hints(self) -> tuple[str, ...]:
        plan, planted = self.plan, self.planted
        symptoms = " ".join(plan.prose(one.fault.symptom, one.step.stage) for one in planted)
        places = ", ".join(
            f"the rows of the source `{plan.odd_sources[one.step.stage.name]}`"
            if one.step.stage.is_quirk
            else f"`{plan.renamed(entry_of(one.step.code))}`"
            for one in planted
        )
        count = "is one fault" if len(planted) == 1 else f"are {len(planted)} faults"
        return (
            f"There {count}. {symptoms} Find such rows in the input and in the output.",
            f"Hold these against the {'data card' if self.has_card else 'contract'}: {places}.",
            " ".join(plan.prose(one.fault.hint, one.step.stage) for one in planted),
        )


_MORE_TO_FIND = (
    "That is only what {I|we} happened to notice, so please check the rest as well.",
    "I doubt that it is the only thing wrong, as {nobody reviewed|we rushed} the last changes.",
    "Other steps changed {last week|in the same merge|recently} too, so check all of them.",
    "There is probably more: {the totals look off too|we only had time for a spot check}.",
)


def compose(info: TaskInfo, family: Family, size: Size, seed: int) -> Composition:
    is_test = info.split == "test"
    for attempt in range(_ATTEMPTS):
        # The id is left out, so that a copy of a family composes the same pipelines.
        stream = f"{size.difficulty}/{info.split}/{attempt}"
        rng = Rng(seed, f"{family.spec.title}/{stream}")
        plan = draw_plan(family, draw_stages(family, size, rng, test=is_test), size, rng)
        if not size.holds(write_code(plan, {}, formatted=False)):
            continue
        with samples(plan, size, seed, stream) as parts:
            composition = Composition(info, plan, size, parts)
            is_planted = _plant_faults(composition, parts, rng, held_out=is_test)
        # Faults take lines away, and black's wrapping adds some.
        if is_planted and size.holds(composition.code_with([p.name for p in composition.planted])):
            return composition
    cause = f"seed {seed} finds no pipeline of {size.lines[0]} to {size.lines[1]} lines"
    raise InputError(f"{cause} with {size.faults[0]} or more faults that show", family.folder)


def _plant_faults(
    composition: Composition, parts: Mapping[bool, Sample], rng: Rng, *, held_out: bool
) -> bool:
    """At most one in each stage. False when this pipeline cannot take enough."""
    plan, size = composition.plan, composition.size
    found: dict[str, Planted] = {}

    def draw(steps: Sequence[Step], count: int) -> None:
        choices = [(step, fault) for step in steps for fault in step.faults(held_out=held_out)]
        for step, fault in rng.shuffled(choices):
            if len(found) < count and step.stage.name not in found:
                with suppress(StageError):  # A crash points at its own line: nothing to find.
                    if one := composition.tried(step, fault, parts, found.values()):
                        found[step.stage.name] = one

    count = rng.between(*size.faults)
    draw(plan.quirks, rng.between(*size.planted_quirks))
    if len(found) < size.planted_quirks[0]:
        return False
    draw(plan.steps, count)
    in_order = (step.stage.name for step in (*plan.quirks, *plan.steps))
    planted = [found[name] for name in in_order if name in found]
    if len(planted) < size.faults[0]:
        return False
    changes = {stage: edits for one in planted for stage, edits in one.changes.items()}
    together = set(planted[0].failed)
    if len(planted) > 1:
        try:
            together = composition.failed_by(changes, parts[True])
        except StageError:
            return False
    if together != set().union(*(one.failed for one in planted)):
        return False  # One fault hides another, or two do what neither does alone.
    composition.plant(planted)
    composition.write_ticket(rng)
    return True


def compose_stage(info: TaskInfo, family: Family, stage: Stage, seed: int) -> Composition:
    """One stage with what it needs, and every fault of it. Seeds take the styles in turn."""
    size, rng = replace(SIZES["small"], layouts=("script",)), Rng(seed, stage.name)
    plan = draw_plan(family, with_needs(family, [stage]), size, rng, seed % len(stage.code))
    plan = _restyled(plan, 0)
    step = next(step for step in (*plan.steps, *plan.quirks) if step.stage is stage)
    with samples(plan, size, seed, stage.name) as parts:
        composition = Composition(info, plan, size, parts)
        planted = []
        for fault in (fault for fault in stage.faults if step.fitting(fault.edits)):
            try:
                if one := composition.tried(step, fault, parts):
                    planted.append(one)
                else:
                    composition.doubts.append(f"no row shows fault {fault.name!r}; add one")
            except StageError as error:
                composition.doubts.append(f"with fault {fault.name!r}, {error}")
    if not planted:
        raise family.error(stage.file, "".join(composition.doubts[:1]) or "a style has no fault")
    composition.plant(planted)
    composition.offer_all(step, seed)
    composition.write_ticket(rng)
    return composition


def _restyled(plan: Plan, shift: int, *, odd: bool = False) -> Plan:
    """Each stage `shift` styles further on, with all of its oddities or none."""

    def moved(step: Step) -> Step:
        style = (step.style + shift) % len(step.stage.code)
        plain = Step(step.stage, style, step.stage.code[style])
        oddities = {step.stage.name: step.stage.oddities} if odd else {}
        return replace(plain, code=plain.edited(oddities))

    io = plan.family.basics.io or (plan.io,)
    return replace(
        plan,
        steps=tuple(map(moved, plan.steps)),
        quirks=tuple(map(moved, plan.quirks)),
        io=io[(io.index(plan.io) + shift) % len(io)],
    )


def disagreements(composition: Composition, seed: int) -> Iterator[str]:
    """Where the other style, or an oddity, gives another output. It runs on new rows."""
    plan = composition.plan
    with samples(plan, composition.size, seed, "styles") as parts:
        again = Composition(composition.info, plan, composition.size, parts)
        for what, other in (
            ("the other style of the code", _restyled(plan, 1)),
            ("the code with its oddities", _restyled(plan, 0, odd=True)),
        ):
            try:
                if failed := again.failed_by({}, parts[True], other):
                    yield f"{what} gives other rows for: {', '.join(sorted(failed))}"
            except StageError as error:
                yield f"{error.file}.py: in {what}, {error}"
