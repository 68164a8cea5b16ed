"""Find what gives an answer away in the workspace."""

import io
import re
import tokenize
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from curator_tui.authoring.subject import Subject
from curator_tui.kinds.curation.outputs import canonical, parse_output
from curator_tui.toolkit import Case

_POINTING = re.compile(r"\b(bug(gy)?|fixme|todo|xxx|hack|fault)\b", re.IGNORECASE)
_TELLING_LENGTH = 30
_ROWS_TO_JUDGE_ORDER = 8


def check_leaks(subject: Subject) -> Iterator[str]:
    yield from _pointing_comments(subject)
    yield from _quoted_fixes(subject)
    yield from _stored_answers(subject)
    if subject.definition.is_generated:
        yield from _telling_rows(subject.instance.hidden.dataset.cases)


def _comments(name: str, text: str) -> Iterator[str]:
    if name.endswith(".py"):
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            if token.type == tokenize.COMMENT:
                yield token.string


def _pointing_comments(subject: Subject) -> Iterator[str]:
    for name, text in subject.instance.code.items():
        for comment in _comments(name, text):
            if _POINTING.search(comment):
                yield f"a comment in {name} points at a fault; remove it: {comment}"


def _quoted_fixes(subject: Subject) -> Iterator[str]:
    instance = subject.instance
    start = {line.strip() for text in instance.code.values() for line in text.splitlines()}
    right = [
        line.strip() for t in subject.definition.correct_code.values() for line in t.split("\n")
    ]
    fixes = [line for line in right if len(line) >= _TELLING_LENGTH and line not in start]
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


def _telling_rows(cases: Sequence[Case]) -> Iterator[str]:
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
