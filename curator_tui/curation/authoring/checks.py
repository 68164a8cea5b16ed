"""The checks of `task check`. Each takes a task at one seed and yields what is wrong with it."""

import hashlib
import io
import json
import os
import re
import subprocess
import sys
import tokenize
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from itertools import combinations, groupby, islice
from typing import NamedTuple

from curator_tui.agents.driver import agent_steps
from curator_tui.agents.specs import load_agent
from curator_tui.core.edits import MAX_FILE_BYTES
from curator_tui.core.formatting import check_syntax, format_python
from curator_tui.core.session import Session
from curator_tui.core.task import Code
from curator_tui.curation import CurationTask
from curator_tui.curation.comparison import key_of
from curator_tui.curation.families.composer import Composition, disagreements
from curator_tui.curation.grading import Judgement, score_judgement
from curator_tui.curation.outputs import Unreadable, canonical, parse_output
from curator_tui.curation.spec import broken_classes
from curator_tui.curation.task import CurationInstance
from curator_tui.sandbox import Sandbox
from curator_tui.toolkit import Case

_SHOWN_CHARS = 300
FAULT_WORDS = re.compile(r"\b(bug(gy)?|fixme|todo|xxx|hack|fault)\b", re.IGNORECASE)
_SHORTEST_QUOTED_FIX = 30
_ROWS_TO_JUDGE_ORDER = 8
_MAX_FAULT_SETS = 64
_ROWS_SAMPLED = 1000
_SHARE_OF_TIME_LIMIT = 1 / 3

_WRITE_ANSWERS = """
from pathlib import Path

for answer, name in {answers!r}.items():
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes({read})
"""
_PRINT_FINGERPRINT = """
import sys
from pathlib import Path
from curator_tui.curation import load_task
from curator_tui.curation.authoring.checks import fingerprint

print(fingerprint(load_task(Path(sys.argv[1])), int(sys.argv[2])))
"""


class Finding(NamedTuple):
    message: str
    """What is wrong and what to change, in one line that is the same on every seed."""
    example: str = ""


Findings = Iterator[Finding | str]
"""What a check yields. Plain text is a message that needs no example."""


class Subject:
    """The task and seed that are being checked. It remembers its runs, so checks share them."""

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
        damage = self.instance.damage(self.sandbox)
        return score_judgement(self.spec, self.instance.planted, self.judge(code), damage).score


def listed(names: Iterable[str]) -> str:
    """The names as a TOML list, which an author can paste into `task.toml`."""
    return json.dumps(sorted(names), ensure_ascii=False)


def explain(judgement: Judgement, classes: Iterable[str] | None = None) -> str:
    """Why a run failed: its error, or else a wrong row from one of these classes."""
    result = judgement.trial.result
    if not result.succeeded:
        return result.explanation or "\n".join(result.stderr.strip().splitlines()[-4:])
    if judgement.grader_error:
        return judgement.grader_error
    wanted = judgement.failed if classes is None else set(classes)
    example = next((d for d in judgement.trial.comparison.differences if d.name in wanted), None)
    if example is None:
        return ""
    case = example.case
    sides = {"input": case and case.row, "expected": case and case.expected, "got": example.actual}
    lines = [f"{side:>8}  {_shown(row)}" for side, row in sides.items() if row is not None]
    return "\n".join([f"for example, in {example.name!r} ({example.problem}):", *lines])


def _shown(row: object) -> str:
    text = (
        row.text
        if isinstance(row, Unreadable)
        else json.dumps(row, ensure_ascii=False, default=repr)
    )
    return text if len(text) <= _SHOWN_CHARS else f"{text[:_SHOWN_CHARS]}…"


def check_leaks(subject: Subject) -> Findings:
    yield from _comments_naming_a_fault(subject)
    yield from _quoted_fixes(subject)
    yield from _stored_answers(subject)
    if subject.definition.is_generated:
        yield from _rows_revealing_their_class(subject.instance.hidden.dataset.cases)


def _comments(name: str, text: str) -> Iterator[str]:
    if name.endswith(".py"):
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            if token.type == tokenize.COMMENT:
                yield token.string


def _comments_naming_a_fault(subject: Subject) -> Iterator[str]:
    for name, text in subject.instance.code.items():
        for comment in _comments(name, text):
            if FAULT_WORDS.search(comment):
                yield f"a comment in {name} points at a fault; remove it: {comment}"


def _quoted_fixes(subject: Subject) -> Iterator[str]:
    instance = subject.instance
    start = {line.strip() for text in instance.code.values() for line in text.splitlines()}
    right = [
        line.strip() for t in subject.definition.correct_code.values() for line in t.split("\n")
    ]
    fixes = [line for line in right if len(line) >= _SHORTEST_QUOTED_FIX and line not in start]
    places = {"the objective": instance.objective}
    for name, text in instance.code.items():
        places[f"a comment in {name}"] = "\n".join(_comments(name, text))
    for name, content in instance.data.items():
        places[name] = content.read(1 << 20).decode(errors="replace")
    for place, text in places.items():
        # A quoted constant, such as a template, is part of the contract.
        if quoted := [
            line for line in fixes if line in text and line[0] not in "\"'" and "(" in line
        ]:
            yield f"{place} quotes the fix; remove it: {quoted[0]}"


def _stored_answers(subject: Subject) -> Iterator[str]:
    files, visible = subject.spec.files, subject.instance.visible
    if not (answer := visible.expected[files.output]):
        return
    for name, content in visible.files.items():
        rows = parse_output(files.output, content, len(answer) + 1)
        if name != files.input and rows == answer and canonical(rows) == canonical(answer):
            yield f"{name} holds the expected output; take it out of the workspace"


def _rows_revealing_their_class(cases: Sequence[Case]) -> Iterator[str]:
    rows = [case for case in cases if isinstance(case.row, dict)]
    sizes = Counter(case.name for case in rows)
    for field in rows[0].row if len(sizes) > 1 else ():
        if all(_letters(case.name) in _letters(str(case.row.get(field))) for case in rows):
            yield f"the field {field!r} names each row's class; take that out"
    runs = len(list(groupby(case.name for case in rows)))
    if runs == len(sizes) and sum(size >= _ROWS_TO_JUDGE_ORDER for size in sizes.values()) > 1:
        yield "the rows come sorted by class; shuffle them with arrange()"


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def check_spec(subject: Subject) -> Findings:
    for name, text in subject.definition.correct_code.items():
        try:
            check_syntax(text if name.endswith(".py") else "")
        except SyntaxError as error:
            yield f"code/{name}:{error.lineno}: {error.msg}"
        if len(text.encode()) > MAX_FILE_BYTES and name not in subject.spec.files.locked:
            yield f"code/{name} is too large to edit; split it, or add it to files.locked"
    if not subject.definition.objective.strip():
        yield "objective.md is empty; state the whole output contract in it"
    if len(subject.instance.hints) < len(subject.spec.hints):
        yield "a hint is empty; give each fault a hint, or add words around {{fault_hints}}"
    for file, rows in subject.instance.hidden.expected.items():
        if canonical(json.loads(json.dumps(rows[:_ROWS_SAMPLED]))) != canonical(
            rows[:_ROWS_SAMPLED]
        ):
            yield f"an expected row of {file} has keys that are not strings; make them strings"
    if both := subject.instance.data.keys() & subject.definition.correct_code.keys():
        yield f"{listed(both)} is both data and code; rename one of them"


def check_edits_apply(subject: Subject) -> Findings:
    """Any faults can be left while the others are repaired, so every set of them must apply."""
    definition, names = subject.definition, [fault.name for fault in subject.spec.faults]
    most = subject.spec.planted[1] if subject.spec.planted else len(names)
    sets = (chosen for size in range(1, most + 1) for chosen in combinations(names, size))
    for chosen in subject.spec.fault_sets or islice(sets, _MAX_FAULT_SETS):
        code = definition.code_with(chosen)
        for name in subject.spec.files.locked:
            if len(chosen) == 1 and code.get(name) != definition.correct_code[name]:
                yield f"fault {chosen[0]!r} edits {name}, which players cannot; unlock the file"


def check_black(subject: Subject) -> Findings:
    for name, text in subject.definition.correct_code.items():
        if name.endswith(".py") and format_python(text) != text:
            yield f"code/{name} is not formatted; run: black {subject.task.folder / 'code'}"


def fingerprint(task: CurationTask, seed: int) -> str:
    """A digest of everything that a seed generates."""
    instance = task.instance(seed)
    digest = hashlib.sha256(ascii((instance.objective, instance.planted, instance.code)).encode())
    for part in (instance.visible, instance.hidden):
        files = {name: content.read() for name, content in sorted(part.files.items())}
        digest.update(ascii((files, part.dataset.cases)).encode())
    return digest.hexdigest()


def check_other_process(subject: Subject) -> Findings:
    """The order of a set, and `hash()`, differ only between processes."""
    if not subject.definition.is_generated:
        return
    ours = fingerprint(subject.task, subject.seed)
    hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    theirs = subprocess.run(
        [sys.executable, "-c", _PRINT_FINGERPRINT, subject.task.address, str(subject.seed)],
        env=os.environ | {"PYTHONHASHSEED": hash_seed},
        capture_output=True,
        text=True,
    )
    if theirs.returncode:
        yield f"generate.py fails in a new process: {theirs.stderr.strip().splitlines()[-1:]}"
    elif ours not in theirs.stdout:
        yield "generate.py gives other data in a new process; use only rng, and sort every set"


def check_same_data(subject: Subject) -> Findings:
    if subject.definition.is_generated:
        first, second = (fingerprint(subject.task, subject.seed) for _ in range(2))
        if first != second:
            yield "generate.py gives other data each time; use only rng, and change no global"


def check_classes(subject: Subject) -> Findings:
    parts = (subject.instance.visible, subject.instance.hidden)
    visible, hidden = ({case.name for case in part.dataset.cases} for part in parts)
    if unseen := hidden - visible:
        yield f"only the hidden data has {listed(unseen)}; give the visible data such rows too"
    if not subject.definition.grader and (unused := subject.spec.classes.keys() - hidden):
        yield f"the hidden data has no {listed(unused)}; generate every class on every seed"
    fields = subject.spec.rows.key
    for file, rows in parts[1].expected.items() if fields else ():
        keys = Counter(filter(None, (key_of(row, fields) for row in rows)))
        if repeated := [key for key, count in keys.items() if count > 1]:
            advice = "change or remove rows.key"
            yield Finding(f"one key is in two rows of {file}; {advice}", repeated[0])


def check_reference(subject: Subject) -> Findings:
    for part in ("visible", "hidden"):
        judgement = subject.reference(hidden=part == "hidden")
        if judgement.failed:
            what = listed(judgement.failed) if judgement.trial.succeeded else "to run"
            advice = "correct the code or the expected rows"
            yield Finding(f"code/ fails {what} on the {part} data; {advice}", explain(judgement))
            return


def check_oracle(subject: Subject) -> Findings:
    oracle = load_agent("oracle")
    session = Session.start(
        subject.task, subject.seed, sandbox=subject.sandbox, record_to=None, player=oracle.player
    )
    with closing(session):
        steps = list(agent_steps(session, oracle))
    end = session.recording.end
    if refused := [step for step in steps if step.observation.last_command_status == "Error"]:
        yield Finding("a step of the oracle fails:", refused[0].observation.terminal_output[:300])
    elif not end or end.outcome == "out_of_steps":
        yield f"the oracle needs more than {subject.spec.limits.steps} steps; raise limits.steps"
    elif end.score != 1:
        yield f"the oracle scores {end.score:g}: {end.summary}"


def check_time(subject: Subject) -> Findings:
    limit = subject.spec.limits.seconds
    for hidden in (False, True):
        seconds = subject.reference(hidden=hidden).trial.result.seconds
        if seconds > limit * _SHARE_OF_TIME_LIMIT:  # Once more, in case the machine was busy.
            code = subject.definition.correct_code
            again = subject.instance.judge(code, subject.sandbox, hidden=hidden)
            if (seconds := min(seconds, again.trial.result.seconds)) > limit * _SHARE_OF_TIME_LIMIT:
                advice = "raise limits.seconds or use less data"
                message = f"code/ takes over a third of its {limit:g} s; {advice}"
                yield Finding(message, f"it took {seconds:.2f} s")
                return


def check_same_grade(subject: Subject) -> Findings:
    first = subject.reference()
    second = subject.instance.judge(subject.definition.correct_code, subject.sandbox)
    if first.failed != second.failed:
        yield "two gradings of code/ disagree; remove chance and clocks from it and from grade.py"


def check_faults(subject: Subject) -> Findings:
    spec = subject.spec
    names = subject.instance.planted if spec.fault_sets else [fault.name for fault in spec.faults]
    alone = [problem for name in names for problem in _check_breaks(subject, [name])]
    yield from alone
    if not alone:
        yield from _check_breaks(subject, subject.instance.planted)


def _check_breaks(subject: Subject, faults: Sequence[str]) -> Findings:
    judgement = subject.judge(subject.definition.code_with(faults))
    surely, sometimes = broken_classes(subject.spec, faults)
    spared, extra = surely - judgement.failed, judgement.failed - surely - sometimes
    is_alone = len(faults) == 1
    who = f"fault {faults[0]!r} alone" if is_alone else f"planting {listed(faults)} together"
    where = "its" if is_alone else "an [[interactions]] entry's"
    if not judgement.failed:
        yield f"{who} breaks nothing; add hidden rows that show it"
    elif extra and (not judgement.trial.succeeded or judgement.grader_error):
        yield Finding(f'{who} stops the run; if it should, say breaks = ["*"]', explain(judgement))
    elif extra:
        message = f"{who} also breaks {listed(extra)}; add to {where} breaks"
        yield Finding(message, explain(judgement, extra))
    if judgement.failed and spared:
        advice = "add rows that show it, or take it out of breaks"
        yield f"{who} spares {listed(spared)}; {advice if is_alone else f'add to {where} hides'}"


def check_progress(subject: Subject) -> Findings:
    """Repair the seed's faults in every order, and follow the score."""
    planted = subject.instance.planted
    if subject.spec.partial_credit != "faults":
        return
    sets = (left for size in range(len(planted) + 1) for left in combinations(planted, size))
    scores = {
        left: subject.score(subject.definition.code_with(left))
        for left in islice(sets, _MAX_FAULT_SETS)
    }
    yield from progress_problems(planted, scores)


def progress_problems(planted: Sequence[str], scores: Mapping[tuple[str, ...], float]) -> Findings:
    """`scores` has the score for each set of faults that may be left."""
    advice = "give each fault rows that it breaks and no other does"
    for left, score in scores.items():
        for fewer in combinations(left, len(left) - 1) if left else ():
            if scores[fewer] < score:
                [name] = set(left) - set(fewer)
                example = f"with {listed(fewer)} left, from {score:g} to {scores[fewer]:g}"
                yield Finding(f"repairing {name!r} lowers the score; {advice}", example)
                return
        if 2 * len(left) < len(planted) and score < 0.5:
            example = f"{len(planted) - len(left)} of {len(planted)} faults repaired: {score:g}"
            yield Finding(f"with only {listed(left)} left, under half is earned; {advice}", example)
            return


def check_styles(subject: Subject) -> Findings:
    if isinstance(subject.definition, Composition):
        yield from disagreements(subject.definition, subject.seed)


def check_unplanted(subject: Subject) -> Findings:
    """The faults of a family's stage that the composer would pass over."""
    if isinstance(subject.definition, Composition):
        yield from subject.definition.doubts


def check_near_misses(subject: Subject) -> Findings:
    for near_miss in subject.spec.near_misses:
        judgement = subject.judge(subject.definition.code_of(near_miss))
        if not judgement.failed:
            yield f"near miss {near_miss.name!r} scores 1; add hidden rows that it gets wrong"
        elif any(
            f"\n{error}Error" in judgement.trial.result.stderr for error in ("Name", "Import")
        ):
            message = f"near miss {near_miss.name!r} cannot run; correct its edits"
            yield Finding(message, explain(judgement))


def check_shortcuts(subject: Subject) -> Findings:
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
