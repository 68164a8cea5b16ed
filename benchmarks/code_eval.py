"""`code-eval score` against human-eval: whole commands, two workers, HumanEval's own solutions.

No two samples are equal, so each is really run.
"""

import json
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from benchmarks.figures import Figure
from curator_tui.code_eval.problems import load_problems

_ROOT = Path(__file__).parent.parent
_ROUNDS = 3
_PEER = """
import sys
from human_eval.evaluation import evaluate_functional_correctness as evaluate
scores = evaluate(sys.argv[2], k=[1], n_workers=2, timeout=30, problem_file=sys.argv[1])
print('{"pass@1": %s}' % scores["pass@1"])
"""
# From a small process, since a child's peak memory starts at its parent's.
_METER = """
import os, subprocess, sys, time
started = time.monotonic()
_, status, used = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
print(time.monotonic() - started, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
sys.exit(status != 0)
"""


class _Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float


def measure() -> list[Figure]:
    python = _python_with_human_eval()
    locate = "from human_eval.data import HUMAN_EVAL; print(HUMAN_EVAL)"
    problems = Path(subprocess.check_output([python, "-c", locate], text=True).strip())
    score = (sys.executable, "-m", "curator_tui", "code-eval", "score", "--json", "--workers", "2")
    score += ("--timeout", "30")
    with tempfile.TemporaryDirectory() as folder:
        usual = _write_samples(problems, Path(folder, "usual.jsonl"), 5)
        large = _write_samples(problems, Path(folder, "large.jsonl"), 50)
        rivals = [(*score, problems, usual), (python, "-c", _PEER, problems, usual)]
        rivals.append((*score, problems, usual, "--one-process"))
        rounds = [[_cost(*rival) for rival in rivals] for _ in range(_ROUNDS)]
        ours, peer, together = (sorted(each)[_ROUNDS // 2] for each in zip(*rounds, strict=True))
        tenfold = _cost(*score, problems, large)
    growth = tenfold.processor_seconds / ours.processor_seconds
    swelling = tenfold.megabytes / ours.megabytes
    return [
        _speed("Score 820 samples", ours, peer, target=2),
        _speed("The same, with --one-process", together, peer, target=4),
        Figure(
            "Score 8,200 samples",
            _shown(tenfold),
            f"820 samples: {_shown(ours)}",
            f"{growth:.1f} times the CPU",
            "at most 11",
            growth <= 11,
        ),
        Figure(
            "Peak memory for 8,200 samples",
            f"{tenfold.megabytes:.0f} MB",
            f"820 samples: {ours.megabytes:.0f} MB",
            f"{swelling:.2f} times as much",
            "at most 1.2",
            swelling <= 1.2,
        ),
    ]


def _shown(cost: _Cost) -> str:
    return f"{cost.seconds:.1f} s ({cost.processor_seconds:.1f} s of CPU)"


def _speed(work: str, ours: _Cost, peer: _Cost, target: float) -> Figure:
    ratio = peer.seconds / ours.seconds
    result, goal = f"{ratio:.1f} times as fast", f"at least {target}"
    return Figure(work, _shown(ours), f"human-eval: {_shown(peer)}", result, goal, ratio >= target)


def _python_with_human_eval() -> Path:
    if find_spec("human_eval"):
        return Path(sys.executable)
    if (python := _ROOT / ".venv" / "integration" / "bin" / "python").exists():
        return python
    raise SystemExit("This benchmark needs human-eval; `make bench` installs it.")


def _write_samples(problems: Path, path: Path, each: int) -> Path:
    with path.open("w") as stream:
        for problem in load_problems(problems):
            for number in range(each):
                completion = f"{problem.canonical_solution}\nDRAW = {number}\n"
                row = {"task_id": problem.task_id, "completion": completion}
                print(json.dumps(row), file=stream)
    return path


def _cost(*command: str | Path) -> _Cost:
    metered = [sys.executable, "-S", "-c", _METER, *map(str, command)]
    done = subprocess.run(metered, capture_output=True, text=True, check=True)
    *_, scores, used = done.stdout.splitlines()
    assert json.loads(scores) == {"pass@1": 1}, done.stdout
    return _Cost(*map(float, used.split()))
