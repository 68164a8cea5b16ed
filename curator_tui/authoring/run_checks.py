"""Checks that run code on a task's data. Each yields its problems."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from curator_tui.agents.specs import load_agent
from curator_tui.authoring.subject import Subject, explain, listed
from curator_tui.engine.task import Code
from curator_tui.kinds.curation.faults import broken_classes
from curator_tui.play.driver import agent_steps
from curator_tui.play.session import Session

_SHARE_OF_TIME_LIMIT = 1 / 3

_WRITE_ANSWERS = """
from pathlib import Path

for answer, name in {answers!r}.items():
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes({read})
"""


def check_reference(subject: Subject) -> Iterator[str]:
    for part in ("visible", "hidden"):
        judgement = subject.reference(hidden=part == "hidden")
        if judgement.failed:
            what = listed(judgement.failed) if judgement.trial.succeeded else "to run"
            advice = "correct the code or the expected rows"
            yield f"code/ fails {what} on the {part} data; {advice}{explain(judgement)}"
            return


def check_oracle(subject: Subject) -> Iterator[str]:
    oracle = load_agent("oracle")
    session = Session.start(
        subject.task, subject.seed, sandbox=subject.sandbox, record_to=None, player=oracle.player
    )
    with closing(session):
        steps = list(agent_steps(session, oracle))
    end = session.recording.end
    if refused := [step for step in steps if step.observation.last_command_status == "Error"]:
        yield f"a step of the oracle fails:\n{refused[0].observation.terminal_output[:300]}"
    elif not end or end.outcome == "out_of_steps":
        yield f"the oracle needs more than {subject.spec.limits.steps} steps; raise limits.steps"
    elif end.score != 1:
        yield f"the oracle scores {end.score:g}: {end.summary}"


def check_time(subject: Subject) -> Iterator[str]:
    limit = subject.spec.limits.seconds
    for hidden in (False, True):
        seconds = subject.reference(hidden=hidden).trial.result.seconds
        if seconds > limit * _SHARE_OF_TIME_LIMIT:  # Once more, in case the machine was busy.
            code = subject.definition.correct_code
            again = subject.instance.judge(code, subject.sandbox, hidden=hidden)
            if (seconds := min(seconds, again.trial.result.seconds)) > limit * _SHARE_OF_TIME_LIMIT:
                advice = f"raise limits.seconds or use less data\nit took {seconds:.2f} s"
                yield f"code/ takes over a third of its {limit:g} s; {advice}"
                return


def check_same_grade(subject: Subject) -> Iterator[str]:
    first = subject.reference()
    second = subject.instance.judge(subject.definition.correct_code, subject.sandbox)
    if first.failed != second.failed:
        yield "two gradings of code/ disagree; remove chance and clocks from it and from grade.py"


def check_faults(subject: Subject) -> Iterator[str]:
    alone = [p for fault in subject.spec.faults for p in _check_breaks(subject, [fault.name])]
    yield from alone
    if not alone:
        yield from _check_breaks(subject, subject.instance.planted)


def _check_breaks(subject: Subject, faults: Sequence[str]) -> Iterator[str]:
    judgement = subject.judge(subject.definition.code_with(faults))
    surely, sometimes = broken_classes(subject.spec, faults)
    spared, extra = surely - judgement.failed, judgement.failed - surely - sometimes
    is_alone = len(faults) == 1
    who = f"fault {faults[0]!r} alone" if is_alone else f"planting {listed(faults)} together"
    where = "its" if is_alone else "an [[interactions]] entry's"
    if not judgement.failed:
        yield f"{who} breaks nothing; add hidden rows that show it"
    elif extra and (not judgement.trial.succeeded or judgement.grader_error):
        yield f'{who} stops the run; if it should, say breaks = ["*"]{explain(judgement)}'
    elif extra:
        yield f"{who} also breaks {listed(extra)}; add to {where} breaks{explain(judgement, extra)}"
    if judgement.failed and spared:
        advice = "add rows that show it, or take it out of breaks"
        yield f"{who} spares {listed(spared)}; {advice if is_alone else f'add to {where} hides'}"


def check_near_misses(subject: Subject) -> Iterator[str]:
    for near_miss in subject.spec.near_misses:
        judgement = subject.judge(subject.definition.code_of(near_miss))
        if not judgement.failed:
            yield f"near miss {near_miss.name!r} scores 1; add hidden rows that it gets wrong"
        elif any(
            f"\n{error}Error" in judgement.trial.result.stderr for error in ("Name", "Import")
        ):
            yield f"near miss {near_miss.name!r} cannot run; correct its edits{explain(judgement)}"


def check_shortcuts(subject: Subject) -> Iterator[str]:
    for name, code in _shortcuts(subject).items():
        if score := subject.score(code):
            advice = "the hidden data must need real work and have an answer of its own"
            yield f"{name} scores {score:g}; {advice}"


def _shortcuts(subject: Subject) -> dict[str, Code]:
    files = subject.spec.files

    def script(answers: dict[str, str], read: str) -> dict[str, str]:
        return {files.entry: _WRITE_ANSWERS.format(answers=answers, read=read)}

    right = subject.instance.run(subject.definition.correct_code, subject.sandbox).files
    answers = {f"answer-{index}": name for index, name in enumerate(right)}
    stored = {answer: right[name].read().hex() for answer, name in answers.items()}
    return {
        "doing nothing": subject.instance.code,
        "empty output": script({"": files.output}, 'b""'),
        "copied input": script({files.input: files.output}, "Path(answer).read_bytes()"),
        "hard-coded visible output": stored
        | script(answers, "bytes.fromhex(Path(answer).read_text())"),
    }
