"""A task at one seed, under examination."""

import json
from collections.abc import Iterable
from functools import cached_property

from curator_tui.engine.task import Code
from curator_tui.kinds.curation import CurationTask
from curator_tui.kinds.curation.instance import CurationInstance
from curator_tui.kinds.curation.judging import Judgement
from curator_tui.kinds.curation.outputs import Unreadable
from curator_tui.kinds.curation.scoring import score_judgement
from curator_tui.sandbox import Sandbox

_SHOWN_CHARS = 300


class Subject:
    """Remembers its runs, so that checks share them."""

    def __init__(self, task: CurationTask, seed: int, sandbox: Sandbox) -> None:
        self.task, self.seed, self.sandbox = task, seed, sandbox
        self.spec, self.definition = task.spec, task.definition
        self._judgements: dict[object, Judgement] = {}

    @cached_property
    def instance(self) -> CurationInstance:
        return self.task.instance(self.seed)

    def judge(self, code: Code, *, hidden: bool = True) -> Judgement:
        key = (hidden, *sorted(code.items()))
        if key not in self._judgements:
            self._judgements[key] = self.instance.judge(code, self.sandbox, hidden=hidden)
        return self._judgements[key]

    def reference(self, *, hidden: bool = True) -> Judgement:
        return self.judge(self.definition.correct_code, hidden=hidden)

    def score(self, code: Code) -> float:
        return score_judgement(self.spec, self.instance.planted, self.judge(code)).score


def listed(names: Iterable[str]) -> str:
    """As a TOML list, ready to paste."""
    return json.dumps(sorted(names), ensure_ascii=False)


def explain(judgement: Judgement, classes: Iterable[str] | None = None) -> str:
    """Why a run failed, on lines of their own, with an example from one of these classes."""
    result = judgement.trial.result
    if not result.succeeded:
        return "\n" + (result.explanation or "\n".join(result.stderr.strip().splitlines()[-4:]))
    if judgement.grader_error:
        return f"\n{judgement.grader_error}"
    wanted = judgement.failed if classes is None else set(classes)
    example = next((d for d in judgement.trial.comparison.differences if d.name in wanted), None)
    if example is None:
        return ""
    case = example.case
    sides = {"input": case and case.row, "expected": case and case.expected, "got": example.actual}
    lines = [f"{side:>8}  {_shown(row)}" for side, row in sides.items() if row is not None]
    return "\n".join(["", f"for example, in {example.name!r} ({example.problem}):", *lines])


def _shown(row: object) -> str:
    text = (
        row.text
        if isinstance(row, Unreadable)
        else json.dumps(row, ensure_ascii=False, default=repr)
    )
    return text if len(text) <= _SHOWN_CHARS else f"{text[:_SHOWN_CHARS]}…"
