"""Run a Python or JavaScript program against its test.

The program is loaded in one new process, the candidate, and the test runs in another, the tester.
They share nothing but the frames that this module passes between them. A frame is a four-byte
length and that many bytes. The tester's frames start with `>` for a call, `~` for the next
call's time limit, or `=` for its verdict. With `--one-process` the tester loads the program itself.
"""

import json
import marshal
import re
import signal
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cache, lru_cache
from importlib.util import MAGIC_NUMBER, find_spec
from typing import Any, get_args

from curator_tui.code_eval.execution import (
    Execution,
    ExecutionResult,
    Reason,
    find_tool,
    from_ending,
    from_trials,
    harness_file,
    unusable,
)
from curator_tui.code_eval.harness.plus import REFERENCE_SECONDS
from curator_tui.code_eval.harness.tester import PROMPT_FILE, TEST_FILE
from curator_tui.code_eval.problems import Problem, outline
from curator_tui.code_eval.source import FILE, compile_program, prelude
from curator_tui.data.content import Content
from curator_tui.sandbox import Conversation, Job, RunLostError, Sandbox, core_slot

_PACKAGES = ("numpy", "pandas", "polars", "pyarrow", "regex", "scipy", "sympy")
"""What a completion or a test may import besides the standard library, where it is installed."""

_IMPORT = re.compile(rf"\b(?:import|from) +(?:[\w. ]+, *)*({'|'.join(_PACKAGES)})\b")
_NODE_HEAP_MB = 768
_HEADER_BYTES = 4
_MAX_FRAME_BYTES = 64 << 20
_GARBLED = ExecutionResult(
    "wrong answer", f"its answer is garbled or over {_MAX_FRAME_BYTES >> 20} MB"
)
_SLOW_START_SECONDS = 1
"""Added to the time limit for starting `node` or importing a package."""
_TESTER_START_SECONDS = 20
_CALL_SECONDS = 0.001
"""Added to the time limit for each call, since passing it on is our cost and not the program's."""
_SCRIPT = """
import bisect, heapq, string  # Many completions want these.
import marshal, sys
sys.modules["harness"] = type(sys)("harness")
for name, code in marshal.loads({modules!r}):
    module = sys.modules[name] = type(sys)(name)
    module.__package__ = "harness"
    exec(code, vars(module))
main = module.main
if __name__ == "__main__":
    main()
"""

_Start = tuple[Job, bytes]
"""A process, and the first frame that it is sent."""


def execute_python(sandbox: Sandbox, execution: Execution, source: str) -> ExecutionResult:
    code, problem = compile_program(source), execution.problem
    if isinstance(code, str):
        return ExecutionResult("syntax error", code)
    order = _python_order(problem) | _order(execution)
    if execution.pairs is None and isinstance(order["test_code"], str):
        return unusable(f"SyntaxError: {order['test_code']}")
    needed = _packages(source + (problem.canonical_solution if problem.plus else execution.test))
    if needed:
        execution = replace(execution, seconds=execution.seconds + _SLOW_START_SECONDS)
    if execution.one_process:
        alone = _python(needed, "tester"), marshal.dumps(order | {"program": code})
        return _converse(sandbox, execution, alone)
    candidate = _python(needed, "candidate", *_flags(execution))
    if execution.show_prints:  # The source is for the lines of a traceback.
        files = {**candidate.files, FILE: Content(source.encode(errors="replace"))}
        candidate = replace(candidate, files=files)
    # The tester needs numpy for any array that the program returns.
    tester = _python(tuple(sorted({*needed, *_packages(problem.prompt)})), "tester")
    program = marshal.dumps((code, order["classes"]))
    return _converse(sandbox, execution, (tester, marshal.dumps(order)), (candidate, program))


def execute_javascript(sandbox: Sandbox, execution: Execution, source: str) -> ExecutionResult:
    target = outline(execution.problem)
    program = {"name": target.name, "source": source}
    order = {"name": target.name, "prelude": target.prelude, **_order(execution)}
    if execution.problem.closing:
        order["test"] = execution.test.replace("}", "", 1)
    execution = replace(execution, seconds=execution.seconds + _SLOW_START_SECONDS)
    if execution.one_process:
        return _converse(
            sandbox, execution, (_node("tester"), json.dumps(order | program).encode())
        )
    candidate = _node("candidate", *_flags(execution)), json.dumps(program).encode()
    return _converse(sandbox, execution, (_node("tester"), json.dumps(order).encode()), candidate)


def _order(execution: Execution) -> dict[str, Any]:
    pairs, keep_arguments = execution.pairs, execution.keep_arguments
    return {"test": execution.test, "pairs": pairs, "keep_arguments": keep_arguments}


def _flags(execution: Execution) -> tuple[str, ...]:
    return ("--show-prints",) if execution.show_prints else ()


def _node(*arguments: str) -> Job:
    options = (f"--max-old-space-size={_NODE_HEAP_MB}", "--v8-pool-size=1", "bridge.js", *arguments)
    files = {"bridge.js": harness_file("bridge.js")}
    return Job(files, find_tool("javascript"), arguments=options, profile="node")


def _packages(source: str) -> tuple[str, ...]:
    if not any(name in source for name in _PACKAGES):
        return ()
    return tuple(name for name in sorted(set(_IMPORT.findall(source))) if find_spec(name))


@lru_cache(maxsize=2048)
def _python_order(problem: Problem) -> dict[str, Any]:
    """What the tester is told of a problem. Its code is compiled once, for all of its samples."""
    above = prelude(problem.prompt, problem.entry_point)
    whole = problem.prompt + problem.canonical_solution
    classes = set(re.findall(r"(?m)^class +(\w+)", above)) - {problem.entry_point}
    test = (whole, PROMPT_FILE) if problem.plus else (problem.test, TEST_FILE)
    return {
        "task_id": problem.task_id,
        "name": problem.entry_point,
        "prelude": compile_program(above, PROMPT_FILE),
        "test_code": compile_program(*test),
        "plus": problem.plus,
        "calls_check": bool(re.search(r"(?m)^[ \t]*check\(", problem.test)),
        "classes": sorted(classes),
        "members": re.findall(r"(?:def +(?=\w+\(self)|self\.)(\w+)", whole),
    }


def _python(packages: tuple[str, ...], *arguments: str) -> Job:
    files = {"harness.pyc": _harness()}
    return Job(files, "harness.pyc", packages=packages, arguments=arguments, preload=True)


@cache
def _harness() -> Content:
    """The harness's modules as one file, since compiling them takes longer than most samples do."""
    modules = [
        (f"harness.{name}", compile(harness_file(f"{name}.py").read(), f"<{name}>", "exec"))
        for name in ("channel", "bridge", "plus", "tester")
    ]
    script = compile(_SCRIPT.format(modules=marshal.dumps(modules)), "<harness>", "exec")
    return Content(MAGIC_NUMBER.ljust(16, b"\0") + marshal.dumps(script))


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


def _converse(sandbox: Sandbox, execution: Execution, *starts: _Start) -> ExecutionResult:
    """Start the tester, and the candidate if there is one, and pass frames until a verdict."""
    with core_slot(), ExitStack() as stack:
        channels = []
        for job, first_frame in starts:
            channel = _Channel(stack.enter_context(closing(sandbox.converse(job))))
            channel.conversation.allow(execution.seconds)
            channel.send(first_frame)
            channels.append(channel)
        if not execution.one_process:
            channels[0].conversation.extend(_TESTER_START_SECONDS)
        return _relay(channels[0], channels[-1], execution)


def _relay(tester: _Channel, candidate: _Channel, execution: Execution) -> ExecutionResult:
    calls, seconds, is_plus = 0, execution.seconds, bool(execution.problem.plus)
    while frame := tester.receive():
        if frame.startswith(b"="):
            result = _from_verdict(frame[1:], execution)
            return _with_prints(result, candidate, execution) if execution.show_prints else result
        if is_plus and re.fullmatch(rb"~\d+\.\d+", frame):
            candidate.conversation.allow(seconds := max(execution.seconds, float(frame[1:])))
            continue
        if candidate is tester:
            return _GARBLED
        if not calls:
            candidate.conversation.allow(seconds)
        elif calls * _CALL_SECONDS < 2 * seconds:
            candidate.conversation.extend(_CALL_SECONDS)
        calls += 1
        candidate.send(frame[1:])
        if not (reply := candidate.receive()):
            return _from_silence(candidate, execution, is_tester=False)
        tester.conversation.allow(REFERENCE_SECONDS if is_plus else seconds)
        tester.send(reply)
    return _from_silence(tester, execution, is_tester=candidate is not tester)


def _from_silence(channel: _Channel, execution: Execution, *, is_tester: bool) -> ExecutionResult:
    if channel.overflowed:
        return _GARBLED
    run = channel.conversation.finish()
    if is_tester and run.ending == "crashed" and -run.exit_code == getattr(signal, "SIGKILL", None):
        raise RunLostError("The process that runs the test was killed.")
    if is_tester and run.ending != "timed_out":
        return ExecutionResult("exception", f"the test could not go on. {run.explanation}".strip())
    return from_ending(run, execution.seconds)


def _from_verdict(frame: bytes, execution: Execution) -> ExecutionResult:
    try:
        verdict = json.loads(frame)
        if "trials" in verdict:
            return from_trials(execution, [(reason, got) for reason, got in verdict["trials"]])
        reason, detail = verdict["reason"], str(verdict.get("detail", ""))
    except (ValueError, TypeError, LookupError):  # In one process, the program can write here.
        return _GARBLED
    if reason == "unusable":
        return unusable(detail)
    result = ExecutionResult(reason, detail, mutated=bool(verdict.get("mutated")))
    return result if reason in get_args(Reason) else _GARBLED


def _with_prints(
    result: ExecutionResult, candidate: _Channel, execution: Execution
) -> ExecutionResult:
    candidate.conversation.allow(execution.seconds)
    candidate.send(b"")  # An empty frame tells it to exit.
    run = candidate.conversation.finish()
    if not execution.pairs and not run.succeeded:  # Nothing had been asked of it.
        return from_ending(run, execution.seconds)
    return replace(result, printed=run.stderr)
