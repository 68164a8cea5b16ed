"""Examine Python and JavaScript programs, each in a solver that a judge calls."""

import json
import marshal
import re
from dataclasses import replace
from functools import cache, lru_cache
from importlib.util import MAGIC_NUMBER, find_spec
from typing import Any

from curator_tui.code_eval import relay
from curator_tui.code_eval.harness.bridge import LOAD
from curator_tui.code_eval.judgement import LIMITS, Exam, Judgement
from curator_tui.code_eval.problems import Problem
from curator_tui.code_eval.purity import leaves_no_trace
from curator_tui.code_eval.source import FILE, compile_program, outline, prelude
from curator_tui.code_eval.toolchains import find_tool, harness_file
from curator_tui.data.content import Content
from curator_tui.sandbox import Job, Sandbox

_PACKAGES = ("numpy", "pandas", "regex", "scipy", "sympy")
"""What a completion or a test may import besides the standard library, where it is installed."""

_IMPORT = re.compile(rf"\b(?:import|from) +(?:[\w. ]+, *)*({'|'.join(_PACKAGES)})\b")
_NODE_HEAP_MB = 768
_SLOW_START_SECONDS = 1
"""Added to the time limit for starting `node` or importing a package."""


def examine_python(sandbox: Sandbox, exam: Exam, source: str) -> Judgement:
    code = compile_program(source)
    if isinstance(code, str):
        return Judgement("syntax error", code)
    order = _python_order(exam.problem)
    files = {"solver.pyc": _solver()}
    if exam.show_prints:
        files[FILE] = Content(source.encode(errors="replace"))
    if packages := _packages(source + exam.test):
        exam = replace(exam, seconds=exam.seconds + _SLOW_START_SECONDS)
    solver = Job(files, "solver.pyc", (), LIMITS, packages, _flags(exam))
    judge = _python_judge(_packages(order["prelude"] + exam.test))
    program = LOAD + marshal.dumps((code, order["classes"]))
    may_share = not packages and leaves_no_trace(code)
    parties = relay.Parties(judge, order, solver, program, may_share)
    return relay.examine(sandbox, exam, parties)


def examine_javascript(sandbox: Sandbox, exam: Exam, source: str) -> Judgement:
    target = outline(exam.problem)
    parties = relay.Parties(
        _node("judge"),
        {"name": target.name, "prelude": target.prelude},
        _node("solver", *_flags(exam)),
        json.dumps({"name": target.name, "source": source}).encode(),
    )
    return relay.examine(
        sandbox, replace(exam, seconds=exam.seconds + _SLOW_START_SECONDS), parties
    )


def _flags(exam: Exam) -> tuple[str, ...]:
    return ("--show-prints",) if exam.show_prints else ()


def _node(*arguments: str) -> Job:
    options = (f"--max-old-space-size={_NODE_HEAP_MB}", "--v8-pool-size=1", "bridge.js", *arguments)
    files = {"bridge.js": harness_file("bridge.js")}
    return Job(files, find_tool("javascript"), limits=LIMITS, arguments=options, profile="node")


def _packages(source: str) -> tuple[str, ...]:
    if not any(name in source for name in _PACKAGES):
        return ()
    return tuple(name for name in sorted(set(_IMPORT.findall(source))) if find_spec(name))


@lru_cache(maxsize=2048)
def _python_order(problem: Problem) -> dict[str, Any]:
    above = prelude(problem.prompt, problem.entry_point)
    whole = problem.prompt + problem.canonical_solution
    classes = set(re.findall(r"(?m)^class +(\w+)", above)) - {problem.entry_point}
    return {
        "name": problem.entry_point,
        "prelude": above,
        "classes": sorted(classes),
        "members": re.findall(r"(?:def +(?=\w+\(self)|self\.)(\w+)", whole),
    }


@cache
def _solver() -> Content:
    """Compiled once here, and not again for each sample."""
    code = compile(harness_file("bridge.py").read(), "<solver>", "exec", dont_inherit=True)
    return Content(MAGIC_NUMBER.ljust(16, b"\0") + marshal.dumps(code))


@cache
def _python_judge(packages: tuple[str, ...]) -> Job:
    files = {
        f"harness/{name}": harness_file(name) for name in ("bridge.py", "forecast.py", "judge.py")
    }
    files["main.py"] = Content.of("from harness.judge import main; main()")
    return Job(files, "main.py", limits=LIMITS, packages=packages)
