"""Case classes to a score."""

from collections.abc import Collection

from curator_tui.engine.formatting import same_program
from curator_tui.engine.task import Code
from curator_tui.kinds.curation.faults import broken_classes
from curator_tui.kinds.curation.judging import Judgement
from curator_tui.kinds.curation.spec import Spec
from curator_tui.schema import Grade, Verdict

_MAX_PARTIAL_SCORE = 0.9


def score_judgement(spec: Spec, planted: Collection[str], judgement: Judgement) -> Grade:
    """The classes repaired, minus those newly broken, over those broken at the start."""
    broken, uncertain = broken_classes(spec, planted)
    failed = judgement.failed
    repaired, spoiled = broken - failed, failed - broken - uncertain
    if not failed:
        score, summary = 1.0, "Solved: the output is right on the hidden data."
    elif judgement.worthless:
        score, summary = 0.0, judgement.worthless
    else:
        share = (len(repaired) - len(spoiled)) / max(len(broken), 1)
        score = round(min(max(share, 0.0), _MAX_PARTIAL_SCORE), 4)
        summary = f"Repaired {len(repaired)} of {len(broken)} broken case classes"
        summary += f", and newly broke {len(spoiled)}." if spoiled else "."
    verdicts = _verdicts(spec, failed, broken)
    return Grade(score=score, summary=summary, verdicts=verdicts, timed_out=judgement.timed_out)


def score_untouched(spec: Spec, planted: Collection[str]) -> Grade:
    broken, _ = broken_classes(spec, planted)
    verdicts = _verdicts(spec, broken, broken)
    return Grade(score=0, summary="The code was not changed.", verdicts=verdicts)


def _verdicts(spec: Spec, failed: Collection[str], broken: Collection[str]) -> tuple[Verdict, ...]:
    return tuple(
        Verdict(name=name, passed=name not in failed, broken_at_start=name in broken, detail=detail)
        for name, detail in spec.all_classes.items()
    )


def is_same_program(code: Code, start: Code) -> bool:
    """True when nothing but comments and layout differs."""
    return code.keys() == start.keys() and all(
        text == start[name] or (name.endswith(".py") and same_program(text, start[name]))
        for name, text in code.items()
    )
