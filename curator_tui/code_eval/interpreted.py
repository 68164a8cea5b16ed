"""Run a Python or JavaScript program against its test.

The program is loaded in one new process, the candidate, and the test runs in another, the tester.
They share nothing but the frames that this module passes between them. A frame is a four-byte
length and that many bytes. The tester's frames start with `>` for a call, or `=` for its verdict.
"""

import json
import marshal
import re
import signal
from contextlib import closing
from dataclasses import replace
from functools import cache, lru_cache
from importlib.util import MAGIC_NUMBER, find_spec
from typing import Any

from curator_tui.code_eval.execution import (
    LIMITS,
    Execution,
    ExecutionResult,
    find_tool,
    from_ending,
    from_trials,
    harness_file,
)
from curator_tui.code_eval.harness.tester import PROMPT_FILE, TEST_FILE
from curator_tui.code_eval.problems import Problem
from curator_tui.code_eval.source import FILE, compile_program, outline, prelude
from curator_tui.data.content import Content
from curator_tui.sandbox import Conversation, Job, RunLostError, Sandbox

_PACKAGES = ("numpy", "pandas", "regex", "scipy", "sympy")
"""What a completion or a test may import besides the standard library, where it is installed."""

_IMPORT = re.compile(rf"\b(?:import|from) +(?:[\w. ]+, *)*({'|'.join(_PACKAGES)})\b")
_NODE_HEAP_MB = 768
_HEADER_BYTES = 4
_MAX_FRAME_BYTES = 64 << 20
_SLOW_START_SECONDS = 1
"""Added to the time limit for starting `node` or importing a package."""
_TESTER_START_SECONDS = 20
_CALL_SECONDS = 0.001
"""Added to the time limit for each call, since passing it on is our cost and not the program's."""


def execute_python(sandbox: Sandbox, execution: Execution, source: str) -> ExecutionResult:
    code = compile_program(source)
    if isinstance(code, str):
        return ExecutionResult("syntax error", code)
    about, test = _python_test(execution.problem), execution.test
    files = {"candidate.pyc": _bytecode("bridge")}
    if execution.show_prints:  # For the lines of a traceback.
        files[FILE] = Content(source.encode(errors="replace"))
    if packages := _packages(source + test):
        execution = replace(execution, seconds=execution.seconds + _SLOW_START_SECONDS)
    return _converse(
        sandbox,
        execution,
        candidate=Job(files, "candidate.pyc", (), LIMITS, packages, _flags(execution)),
        program=marshal.dumps((code, about["classes"])),
        tester=_python_tester(_packages(execution.problem.prompt + test)),
        order=marshal.dumps(about | _order(execution)),
    )


def execute_javascript(sandbox: Sandbox, execution: Execution, source: str) -> ExecutionResult:
    target = outline(execution.problem)
    order = {"name": target.name, "prelude": target.prelude, **_order(execution)}
    return _converse(
        sandbox,
        replace(execution, seconds=execution.seconds + _SLOW_START_SECONDS),
        candidate=_node("candidate", *_flags(execution)),
        program=json.dumps({"name": target.name, "source": source}).encode(),
        tester=_node("tester"),
        order=json.dumps(order).encode(),
    )


def _order(execution: Execution) -> dict[str, Any]:
    pairs, keep_arguments = execution.pairs, execution.keep_arguments
    return {"test": execution.test, "pairs": pairs, "keep_arguments": keep_arguments}


def _flags(execution: Execution) -> tuple[str, ...]:
    return ("--show-prints",) if execution.show_prints else ()


def _node(*arguments: str) -> Job:
    options = (f"--max-old-space-size={_NODE_HEAP_MB}", "--v8-pool-size=1", "bridge.js", *arguments)
    files = {"bridge.js": harness_file("bridge.js")}
    return Job(files, find_tool("javascript"), limits=LIMITS, arguments=options, profile="node")


def _packages(source: str) -> tuple[str, ...]:
    if not any(name in source for name in _PACKAGES):
        return ()
    return tuple(name for name in sorted(set(_IMPORT.findall(source))) if find_spec(name))


@lru_cache(maxsize=2048)
def _python_test(problem: Problem) -> dict[str, Any]:
    """What the tester is told of a problem. Its code is compiled once, for all of its samples."""
    above = prelude(problem.prompt, problem.entry_point)
    whole = problem.prompt + problem.canonical_solution
    classes = set(re.findall(r"(?m)^class +(\w+)", above)) - {problem.entry_point}
    return {
        "name": problem.entry_point,
        "prelude": compile_program(above, PROMPT_FILE),
        "test_code": compile_program(problem.test, TEST_FILE),
        "classes": sorted(classes),
        "members": re.findall(r"(?:def +(?=\w+\(self)|self\.)(\w+)", whole),
    }


@cache
def _bytecode(module: str) -> Content:
    """A harness module as a `.pyc` file, since compiling it takes longer than most samples do."""
    code = compile(harness_file(f"{module}.py").read(), f"<{module}>", "exec", dont_inherit=True)
    return Content(MAGIC_NUMBER.ljust(16, b"\0") + marshal.dumps(code))


@cache
def _python_tester(packages: tuple[str, ...]) -> Job:
    files = {f"harness/{module}.pyc": _bytecode(module) for module in ("bridge", "tester")}
    files["main.py"] = Content.of("from harness.tester import main; main()")
    return Job(files, "main.py", limits=LIMITS, packages=packages)


class _Channel:
    """Frames to and from one process."""

    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.overflowed = False
        self._unread = bytearray()

    def send(self, frame: bytes) -> None:
        self.conversation.send(len(frame).to_bytes(_HEADER_BYTES) + frame)

    def receive(self) -> bytes | None:
        """The next frame, or None if the process ended or its frame is too large."""
        unread = self._unread
        while len(unread) < (end := _HEADER_BYTES + int.from_bytes(unread[:_HEADER_BYTES])):
            self.overflowed = end > _MAX_FRAME_BYTES
            if self.overflowed or not (data := self.conversation.receive()):
                return None
            unread += data
        frame = bytes(unread[_HEADER_BYTES:end])
        del unread[:end]
        return frame


def _converse(
    sandbox: Sandbox,
    execution: Execution,
    *,
    candidate: Job,
    program: bytes,
    tester: Job,
    order: bytes,
) -> ExecutionResult:
    """Start both processes, give the candidate its program and the tester its order, and relay."""
    with closing(sandbox.converse(tester)) as first, closing(sandbox.converse(candidate)) as second:
        first.allow(execution.seconds + _TESTER_START_SECONDS)
        second.allow(execution.seconds)
        to_tester, to_candidate = _Channel(first), _Channel(second)
        to_tester.send(order)
        to_candidate.send(program)
        return _relay(to_tester, to_candidate, execution)


def _relay(tester: _Channel, candidate: _Channel, execution: Execution) -> ExecutionResult:
    calls, seconds = 0, execution.seconds
    while frame := tester.receive():
        if frame.startswith(b"="):
            result = _from_verdict(json.loads(frame[1:]), execution)
            return _with_prints(result, candidate, execution) if execution.show_prints else result
        if not calls:
            candidate.conversation.allow(seconds)
        elif calls * _CALL_SECONDS < 2 * seconds:
            candidate.conversation.extend(_CALL_SECONDS)
        calls += 1
        candidate.send(frame[1:])
        if not (reply := candidate.receive()):
            return _from_silence(candidate, execution, is_tester=False)
        tester.conversation.allow(seconds)
        tester.send(reply)
    return _from_silence(tester, execution, is_tester=True)


def _from_silence(channel: _Channel, execution: Execution, *, is_tester: bool) -> ExecutionResult:
    if channel.overflowed:
        cause = f"its answer is garbled or over {_MAX_FRAME_BYTES >> 20} MB"
        return ExecutionResult("wrong answer", cause)
    run = channel.conversation.finish()
    if is_tester and run.ending == "crashed" and -run.exit_code == getattr(signal, "SIGKILL", None):
        raise RunLostError("The process that runs the test was killed.")
    if is_tester and run.ending != "timed_out":
        return ExecutionResult("exception", f"the test could not go on. {run.explanation}".strip())
    return from_ending(run, execution.seconds)


def _from_verdict(verdict: dict[str, Any], execution: Execution) -> ExecutionResult:
    if "trials" in verdict:
        return from_trials(execution, [(reason, got) for reason, got in verdict["trials"]])
    if verdict["reason"] == "unusable":
        raise execution.unusable(verdict["detail"])
    mutated = "mutated" in verdict
    return ExecutionResult(verdict["reason"], verdict.get("detail", ""), mutated=mutated)


def _with_prints(
    result: ExecutionResult, candidate: _Channel, execution: Execution
) -> ExecutionResult:
    candidate.conversation.allow(execution.seconds)
    candidate.send(b"")  # An empty frame tells it to exit.
    run = candidate.conversation.finish()
    if not execution.pairs and not run.succeeded:  # Nothing had been asked of it.
        return from_ending(run, execution.seconds)
    return replace(result, printed=run.stderr)
