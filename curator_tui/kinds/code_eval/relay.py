"""Pass frames between a judge and a solver, two processes that share nothing else."""

import contextlib
import json
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from curator_tui.kinds.code_eval.judgement import Exam, Judgement, from_ending, from_trials
from curator_tui.sandbox import Conversation, Job, RunLostError, Sandbox

MAX_FRAME_BYTES = 64 << 20
_HEADER_BYTES = 4
# Crossing between processes is our cost and not the program's, so each call earns this back.
_CALL_SECONDS = 0.0002

_idle: defaultdict[tuple[Sandbox, str], list["_Link"]] = defaultdict(list)
"""Judges outlive their samples, since no completion ever runs in one."""


class _Link:
    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.overflowed = False
        self._unread = bytearray()

    def send(self, frame: bytes) -> None:
        self.conversation.send(len(frame).to_bytes(_HEADER_BYTES) + frame)

    def receive(self) -> bytes | None:
        unread = self._unread
        while len(unread) < (end := _HEADER_BYTES + int.from_bytes(unread[:_HEADER_BYTES])):
            self.overflowed = end > MAX_FRAME_BYTES
            if self.overflowed or not (data := self.conversation.receive()):
                return None
            unread += data
        frame = bytes(unread[_HEADER_BYTES:end])
        del unread[:end]
        return frame


def examine(
    sandbox: Sandbox,
    exam: Exam,
    judge_job: Callable[[], Job],
    order: Mapping[str, Any],
    solver_job: Job,
    program: bytes,
) -> Judgement:
    """Give `order` to a judge and `program` to a new solver, and let the two talk."""
    idle = _idle[sandbox, exam.problem.language]
    try:
        judge = idle.pop()
    except IndexError:
        judge = _Link(sandbox.converse(judge_job()))
    order = {**order, "test": exam.test, "pairs": exam.pairs, "keep_arguments": exam.keep_arguments}
    verdict = None
    try:
        with contextlib.closing(sandbox.converse(solver_job)) as conversation:
            solver = _Link(conversation)
            solver.send(program)
            judge.conversation.allow(exam.seconds)
            judge.send(json.dumps(order).encode())
            verdict, silent = _relay(judge, solver, exam.seconds)
            if verdict is None:
                return _explain_silence(silent, silent is judge, exam)
            judgement = _judgement(verdict, exam)
            if exam.show_prints:
                solver.send(b"")
                solver.conversation.allow(exam.seconds)
                run = conversation.finish()
                if not exam.pairs and not run.succeeded:  # Nothing was asked of it until now.
                    return from_ending(run, exam.seconds)
                judgement = replace(judgement, printed=run.stderr)
            return judgement
    except RunLostError:
        while idle:  # They were lost with it.
            with contextlib.suppress(IndexError):
                idle.pop().conversation.close()
        raise
    finally:
        if verdict is None:
            judge.conversation.close()
        else:
            idle.append(judge)


def _relay(judge: _Link, solver: _Link, seconds: float) -> tuple[dict[str, Any] | None, _Link]:
    """The verdict, or else the one that fell silent."""
    deadline = time.monotonic() + seconds
    latest = deadline + 2 * seconds
    while (request := judge.receive()) is not None:
        if request.startswith(b"="):
            return json.loads(request[1:]), judge
        deadline = min(deadline + _CALL_SECONDS, latest)
        solver.conversation.allow(deadline - time.monotonic())
        solver.send(request[1:])
        if not (reply := solver.receive()):
            return None, solver
        judge.conversation.allow(seconds)
        judge.send(reply)
    return None, judge


def _explain_silence(link: _Link, is_judge: bool, exam: Exam) -> Judgement:
    if link.overflowed:
        return Judgement(
            "wrong answer", f"its answer is garbled or over {MAX_FRAME_BYTES >> 20} MB"
        )
    run = link.conversation.finish()
    if is_judge and run.ending == "crashed" and run.exit_code == -9:
        raise RunLostError("The process that runs tests was killed.")
    if is_judge and run.ending != "timed_out":
        return Judgement("exception", f"the test could not go on. {run.explanation}".strip())
    return from_ending(run, exam.seconds)


def _judgement(verdict: dict[str, Any], exam: Exam) -> Judgement:
    if "trials" in verdict:
        return from_trials(exam, [(reason, got) for reason, got in verdict["trials"]])
    if verdict["reason"] == "unusable":
        raise exam.unusable(verdict["detail"])
    return Judgement(
        verdict["reason"], verdict.get("detail", ""), mutated=bool(verdict.get("mutated"))
    )
