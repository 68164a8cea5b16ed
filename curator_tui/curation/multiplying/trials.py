"""Run mistakes, alone and together, and keep those that make a fair task."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import combinations

from curator_tui.base.errors import InputError
from curator_tui.core.moves import edit_between
from curator_tui.core.task import Code
from curator_tui.curation.authoring.checks import explain, progress_problems
from curator_tui.curation.authoring.mutation import hurried
from curator_tui.curation.authoring.workbench import has_answers
from curator_tui.curation.grading import RUINOUS_SHARE, Judgement, found_damage, score_judgement
from curator_tui.curation.mistakes import Mutant
from curator_tui.curation.multiplying.symptoms import Symptom, describe, evidence
from curator_tui.curation.spec import Edit, EditError, Fault, apply_changes
from curator_tui.curation.task import CurationInstance
from curator_tui.runner.pool import run_jobs
from curator_tui.sandbox import shared_sandbox
from curator_tui.toolkit import Rng

ProgressBar = Callable[[str, int], AbstractContextManager[Callable[[], None]]]
_SET_SIZES = (2, 2, 3)


class _DroppedError(Exception):
    """Its text ends the sentence "It was dropped because it ..."."""


@dataclass(frozen=True)
class Confirmed:
    fault: Fault
    symptom: Symptom
    hidden: Judgement


@dataclass
class Tally:
    kept: int = 0
    dropped: Counter[str] = field(default_factory=Counter)

    @property
    def tried(self) -> int:
        return self.kept + self.dropped.total()


class Trials:
    """Runs on the data of one instance. They mostly wait for the sandbox, so threads will do."""

    def __init__(self, instance: CurationInstance, workers: int, progress: ProgressBar) -> None:
        self.instance, self.workers, self.progress = instance, workers, progress
        self.definition, self.mistakes, self.sets = instance.definition, Tally(), Tally()
        sandbox = shared_sandbox(trusted=True)
        for hidden in (False, True):
            reference = instance.judge(self.definition.correct_code, sandbox, hidden=hidden)
            if reference.failed:
                cause = "the task's correct code fails; see `task check`"
                raise InputError(f"{cause}:\n{explain(reference)}")
        self.sandbox = hurried(sandbox, reference)

    def confirm(self, mutants: Sequence[Mutant]) -> list[Confirmed]:
        """Of those that break the same hidden rows, the first is kept."""
        kept: dict[object, Confirmed] = {}
        names = Counter[str]()

        def named(mutant: Mutant) -> tuple[str, Mutant]:
            names[name := f"{mutant.mistake} at {mutant.file}:{mutant.line}"] += 1
            return name + f" ({names[name]})" * (names[name] > 1), mutant

        def attempt(job: tuple[str, Mutant]) -> Confirmed | str:
            try:
                return self._alone(*job)
            except _DroppedError as reason:
                return str(reason)

        with self.progress("Trying mistakes", len(mutants)) as advance:
            for one in run_jobs(attempt, map(named, mutants), workers=self.workers, threads=True):
                if isinstance(one, str):
                    self.mistakes.dropped[one] += 1
                elif kept.setdefault(one.hidden.marks, one) is not one:
                    self.mistakes.dropped["breaks the same rows as one that was kept"] += 1
                advance()
        self.mistakes.kept = len(kept)
        return list(kept.values())

    def combine(self, kept: Sequence[Confirmed], tries: int) -> list[list[Confirmed]]:
        """Sets of two or three that can be planted together."""
        rng, sets = Rng(self.instance.seed, "sets"), []
        sizes = [size for size in _SET_SIZES if size <= len(kept)]
        drawn = (rng.sample(range(len(kept)), rng.pick(sizes)) for _ in range(tries * bool(sizes)))
        different = dict.fromkeys(tuple(sorted(places)) for places in drawn)
        chosen = [[kept[place] for place in places] for places in different]

        def attempt(members: list[Confirmed]) -> str:
            try:
                return next(self._objections(members), "")
            except _DroppedError as reason:
                return str(reason)

        with self.progress("Combining", len(chosen)) as advance:
            reasons = run_jobs(attempt, chosen, workers=self.workers, threads=True)
            for members, reason in zip(chosen, reasons, strict=True):
                if reason:
                    self.sets.dropped[reason] += 1
                else:
                    sets.append(members)
                advance()
        self.sets.kept = len(sets)
        return sets

    def _alone(self, name: str, mutant: Mutant) -> Confirmed:
        action = edit_between(mutant.file, self.definition.correct_code[mutant.file], mutant.text)
        assert action and action.old_text
        edit = Edit(file=mutant.file, old=action.old_text, new=action.new_text or "")
        fault = Fault(name=name, edits=(edit,), hint=f"In `{mutant.file}`: {mutant.hint}")
        code = self._code([fault])
        symptom = describe(self._judge(code, hidden=False))
        hidden = self._judge(code, hidden=True)
        if self._judge(code, hidden=True).marks != hidden.marks:
            raise _DroppedError("breaks other rows on each run")
        return Confirmed(fault.model_copy(update={"symptom": symptom.text}), symptom, hidden)

    def _objections(self, members: Sequence[Confirmed]) -> Iterator[str]:
        faults, alone = [one.fault for one in members], [one.hidden for one in members]
        code = self._code(faults)
        shown = evidence(self._judge(code, hidden=False))
        damage = found_damage(together := self._judge(code, hidden=True), alone)
        if not all(damage.by_fault) or any(one.symptom.cited - shown.keys() for one in members):
            yield "has a mistake that hides another"
        names = tuple(fault.name for fault in faults)
        judgements: dict[tuple[str, ...], Judgement]
        judgements = {(name,): one for name, one in zip(names, alone, strict=True)}
        for pair in combinations(faults, 2) if len(faults) > 2 else ():
            judgements[pair[0].name, pair[1].name] = self._judge(self._code(pair), hidden=True)
        spec = self.definition.spec.model_copy(update={"partial_credit": "faults"})
        scores: dict[tuple[str, ...], float] = {(): 1}
        for left, judgement in (judgements | {names: together}).items():
            scores[left] = score_judgement(spec, (), judgement, damage).score
        if any(progress_problems(names, scores)):
            yield "has a repair that earns too little"

    def _code(self, faults: Sequence[Fault]) -> Code:
        try:
            return apply_changes(self.definition.correct_code, faults, self.definition.spec_path)
        except EditError:
            raise _DroppedError("changes the same lines twice") from None

    def _judge(self, code: Code, *, hidden: bool) -> Judgement:
        judgement = self.instance.judge(code, self.sandbox, hidden=hidden)
        if not all(result.succeeded for result in judgement.trial.runner.results):
            raise _DroppedError("crashes or runs too long")
        if not judgement.failed:
            raise _DroppedError(f"does not show in the {'hidden' if hidden else 'visible'} output")
        if judgement.worthless or _share_wrong(judgement) > RUINOUS_SHARE:
            raise _DroppedError("ruins most of the output")
        return judgement


def _share_wrong(judgement: Judgement) -> float:
    part = judgement.trial.part
    if has_answers(part):
        return sum(not isinstance(mark, str) for mark in judgement.marks) / len(part.dataset.cases)
    return len(judgement.failed & part.spec.classes.keys()) / len(part.spec.classes)
