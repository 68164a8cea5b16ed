"""The tutorial and the three first tasks."""

import re
import runpy
from functools import cache

import pytest

from curator_tui.base.paths import bundled
from curator_tui.curation import load_task
from curator_tui.curation.authoring.checks import (
    Subject,
    check_classes,
    check_near_misses,
    check_oracle,
    check_shortcuts,
)
from curator_tui.sandbox import shared_sandbox
from curator_tui.toolkit import Rng, exchanges

# Each follows the objective by another route than the task's own code.
READ = """
import json
rows = [json.loads(line) for line in open("raw_dataset.jsonl", encoding="utf-8")]
out = open("processed_dataset.jsonl", "w")
def write(row):
    print(json.dumps(row, sort_keys=True, separators=(",", ":")), file=out, flush=True)
def wordy(character):
    return character.isalnum() or character == "_"
"""
OTHER_SOLUTIONS = {
    "task_1_bias": """
entries = open("blocklist.txt").read().splitlines()
def words(text):
    return "".join(c if wordy(c) or c == " " else " | " for c in f" {text.casefold()} ")
for row in rows:
    if not any(f" {e} " in words(row[f]) for e in entries for f in ("prompt", "completion")):
        write(row)
""",
    "task_2_format": """
import re
for row in rows:
    text = "<|begin_of_text|>"
    for m in row["messages"]:
        if re.search(r"<\\|((begin|end)_of_text|(start|end)_header_id|eot_id)\\|>", m["content"]):
            break
        text += "<|start_header_id|>%s<|end_header_id|>\\n\\n" % m["role"]
        text += m["content"].strip() + "<|eot_id|>"
    else:
        write({"text": text, "id": row["id"]})
""",
    "task_3_pii": """
FULL = ["000-000-0000", "000.000.0000", "000 000 0000", "(000) 000-0000"]
SHAPES = [p + s for p in ("+1 ", "+1-", "1-", "") for s in FULL] + ["+10000000000", "000-0000"]
def fits(shape, text):
    pairs = zip(shape, text.ljust(len(shape)))
    return all(c.isdigit() if s == "0" else c == s for s, c in pairs)
def redact(text):
    mask = "  " + "".join("0" if c.isdigit() else c for c in text) + "  "
    done, at = "", 2
    while at < len(text) + 2:
        free = not wordy(mask[at - 1]) and not (mask[at - 1] in "-." and wordy(mask[at - 2]))
        for shape in SHAPES if free and mask[at] in "+(0" else ():
            after = mask[at + len(shape) :][:2]
            if fits(shape, text[at - 2 :]) and not wordy(after[0]) and after not in ("-0", ".0"):
                done, at = done + "[REDACTED]", at + len(shape)
                break
        else:
            done, at = done + text[at - 2], at + 1
    return done
seen = []
for row in rows:
    pair = [redact(row["prompt"]), redact(row["completion"])]
    if pair not in seen:
        seen.append(pair)
        write({"id": row["id"], "prompt": pair[0], "completion": pair[1]})
""",
}


@cache
def task(name):
    return load_task(bundled("tasks") / name)


@pytest.mark.parametrize(
    "seed", [pytest.param(n, marks=[pytest.mark.sweep] * (n != 1)) for n in range(50)]
)
@pytest.mark.parametrize("name", OTHER_SOLUTIONS)
def test_only_real_solutions_score(name, seed):
    checks = (check_classes, check_oracle, check_shortcuts, check_near_misses)
    subject = Subject(task(name), seed, shared_sandbox(trusted=True))
    assert [problem for check in checks for problem in check(subject)] == []
    assert subject.score({"pipeline.py": READ + OTHER_SOLUTIONS[name]}) == 1


@pytest.mark.parametrize("name", OTHER_SOLUTIONS)
def test_size_hints_and_budget(name):
    instance = task(name).instance(0)
    assert 80 <= len(instance.visible.dataset.cases) <= 160
    assert 230 <= len(instance.hidden.dataset.cases) <= 300
    assert (len(instance.hints), task(name).info.step_budget) == (3, 15)


def test_the_blocklists_differ_and_no_ordinary_row_holds_an_entry():
    for seed in range(50):
        instance = task("task_1_bias").instance(seed)
        lists = [part.files["blocklist.txt"].read() for part in (instance.visible, instance.hidden)]
        assert set(lists[0].splitlines()) & set(lists[1].splitlines()) == {b"kill"}
        assert b"painkiller" in instance.data["raw_dataset.jsonl"].read()
    entries = runpy.run_path(str(bundled("tasks") / "task_1_bias/wording.py"))["CARRIERS"]
    ordinary = repr(exchanges(Rng(0), 1187)).lower()
    assert [entry for entry in entries if entry in ordinary] == []


def test_every_phone_number_is_fictional():
    for seed in range(10):
        for case in task("task_3_pii").instance(seed).hidden.dataset.cases:
            text = f"{case.row['prompt']} {case.row['completion']}"
            if case.name == "any digits":  # No real number begins with 0 or 1.
                assert re.search(r"about (\+1|1-|\()?[01]", text)
            elif redacted := str(case.expected).count("[REDACTED]"):
                assert len(re.findall(r"555[-. ]?01\d\d|\[REDACTED]", text)) == redacted


def test_the_tutorial_is_solved_by_its_last_hint():
    subject = Subject(task("tutorial"), 0, shared_sandbox(trusted=True))
    assert "Delete `.upper()`" in subject.instance.hints[-1]
    assert subject.score({"pipeline.py": subject.instance.code["pipeline.py"]}) == 0
    fixed = subject.instance.code["pipeline.py"].replace(".upper()", "")
    assert subject.score({"pipeline.py": fixed}) == 1
