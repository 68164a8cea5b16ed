"""A curation task at one seed."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from curator_tui.content import Content
from curator_tui.engine.task import Attempt, Code, Solution
from curator_tui.errors import InputError
from curator_tui.kinds.curation.definition import Definition
from curator_tui.kinds.curation.judging import Judgement, judge
from curator_tui.kinds.curation.parts import Part
from curator_tui.kinds.curation.scoring import is_same_program, score_judgement, score_untouched
from curator_tui.kinds.curation.trial import run_code
from curator_tui.sandbox.job import RunResult, Sandbox
from curator_tui.schema import Grade, Layout

_PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}")
# Where the visible data is this small, the hidden data is quick enough to make during a run.
_SMALL_DATA_BYTES = 32 * 1024


class CurationInstance:
    tools = None

    def __init__(self, definition: Definition, seed: int, planted: Sequence[str]) -> None:
        self.definition, self.seed, self.planted = definition, seed, tuple(planted)
        self.visible = definition.part(seed, hidden=False)
        self.objective = self._write_objective()

    @cached_property
    def hidden(self) -> Part:
        return self.definition.part(self.seed, hidden=True)

    @cached_property
    def hints(self) -> Sequence[str]:
        filled = (self._fill(hint, "task.toml").strip() for hint in self.definition.spec.hints)
        return tuple(filter(None, filled))

    @property
    def layout(self) -> Layout:
        return self.definition.layout

    @property
    def code(self) -> Code:
        return self.definition.code_with(self.planted)

    @property
    def data(self) -> Mapping[str, Content]:
        return self.visible.files

    def run(self, code: Code, sandbox: Sandbox) -> RunResult:
        is_small = sum(content.size for content in self.data.values()) <= _SMALL_DATA_BYTES
        return run_code(self.visible, code, sandbox, meanwhile=self._prepare if is_small else None)

    def judge(self, code: Code, sandbox: Sandbox, *, hidden: bool = True) -> Judgement:
        self.definition.load_grader()  # One that does not load is no fault of the player's.
        part = self.hidden if hidden else self.visible
        return judge(code, sandbox, part, self.visible, self.definition.grader)

    def grade(self, attempt: Attempt, sandbox: Sandbox) -> Grade:
        spec = self.definition.spec
        if self.planted and attempt.code == self.code:
            return score_untouched(spec, self.planted)
        grade = score_judgement(spec, self.planted, self.judge(attempt.code, sandbox))
        # On a seed that `task check` never saw, a fault may spare a class that it names.
        if 0 < grade.score < 1 and is_same_program(attempt.code, self.code):
            return score_untouched(spec, self.planted)
        return grade

    def solution(self) -> Solution:
        left = [self.planted[repaired + 1 :] for repaired in range(len(self.planted))]
        return Solution(stages=[self.definition.code_with(faults) for faults in left or [()]])

    def _prepare(self) -> None:
        with suppress(InputError):  # Grading meets the same error, and reports it.
            _ = self.hidden

    @cached_property
    def _values(self) -> dict[str, object]:
        faults = [fault for fault in self.definition.spec.faults if fault.name in self.planted]
        symptoms = dict.fromkeys(fault.symptom.strip() for fault in faults if fault.symptom)
        return {
            **(self.visible.dataset.settings if self.definition.is_generated else {}),
            "symptoms": "\n".join(f"- {symptom}" for symptom in symptoms),
            "fault_hints": " ".join(fault.hint.strip() for fault in faults if fault.hint),
        }

    def _write_objective(self) -> str:
        template = self.definition.objective
        if self._values["symptoms"] and "{{symptoms}}" not in template:
            template = template.rstrip() + "\n\n## Symptoms\n\n{{symptoms}}"
        return self._fill(template, "objective.md").strip()

    def _fill(self, template: str, file: str) -> str:
        def value(found: re.Match[str]) -> str:
            if found[1] in self._values:
                return str(self._values[found[1]])
            if not self.definition.is_generated:  # It has no settings, so these are plain braces.
                return found[0]
            cause = f"{found[0]} is not in the settings of the generator's Dataset"
            raise InputError(cause, self.definition.folder / file)

        return _PLACEHOLDER.sub(value, template)
