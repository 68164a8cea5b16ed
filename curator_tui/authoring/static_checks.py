"""Checks that need no run of the pipeline. Each yields its problems."""

import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, islice

from curator_tui.authoring.fingerprint import fingerprint
from curator_tui.authoring.subject import Subject, listed
from curator_tui.engine.edits import MAX_FILE_BYTES
from curator_tui.engine.formatting import check_syntax, format_python
from curator_tui.kinds.curation.alignment import key_of
from curator_tui.kinds.curation.outputs import canonical

_MAX_FAULT_SETS = 64
_ROWS_SAMPLED = 1000


def check_spec(subject: Subject) -> Iterator[str]:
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


def check_edits_apply(subject: Subject) -> Iterator[str]:
    """Any faults can be left while the others are repaired, so every set of them must apply."""
    definition, names = subject.definition, [fault.name for fault in subject.spec.faults]
    most = subject.spec.planted[1] if subject.spec.planted else len(names)
    sets = (chosen for size in range(1, most + 1) for chosen in combinations(names, size))
    for chosen in islice(sets, _MAX_FAULT_SETS):
        code = definition.code_with(chosen)
        for name in subject.spec.files.locked:
            if len(chosen) == 1 and code.get(name) != definition.correct_code[name]:
                yield f"fault {chosen[0]!r} edits {name}, which players cannot; unlock the file"


def check_black(subject: Subject) -> Iterator[str]:
    for name, text in subject.definition.correct_code.items():
        if name.endswith(".py") and format_python(text) != text:
            yield f"code/{name} is not formatted; run: black {subject.task.folder / 'code'}"


def check_other_process(subject: Subject) -> Iterator[str]:
    """The order of a set, and `hash()`, differ only between processes."""
    if not subject.definition.is_generated:
        return
    ours = fingerprint(subject.task, subject.seed)
    hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    arguments = [fingerprint.__module__, str(subject.task.folder), str(subject.seed)]
    theirs = subprocess.run(
        [sys.executable, "-m", *arguments],
        env=os.environ | {"PYTHONHASHSEED": hash_seed},
        capture_output=True,
        text=True,
    )
    if theirs.returncode:
        yield f"generate.py fails in a new process: {theirs.stderr.strip().splitlines()[-1:]}"
    elif ours not in theirs.stdout:
        yield "generate.py gives other data in a new process; use only rng, and sort every set"


def check_same_data(subject: Subject) -> Iterator[str]:
    if subject.definition.is_generated:
        first, second = (fingerprint(subject.task, subject.seed) for _ in range(2))
        if first != second:
            yield "generate.py gives other data each time; use only rng, and change no global"


def check_classes(subject: Subject) -> Iterator[str]:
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
            yield f"one key is in two rows of {file}; change or remove rows.key\n{repeated[0]}"
