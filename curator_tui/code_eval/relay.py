"""Pass frames between a judge and a solver, two processes that share nothing else.

A judge's message is `=` and its verdict, or `>`, how many replies it awaits, and frames for the
solver. It gets back one message that holds at least one of the solver's frames.

Framed messages to and from a judge or a solver, and those that wait for more work.
"""

import contextlib
import json
import signal
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from curator_tui.code_eval.judgement import Exam, Judgement, from_ending, from_trials
from curator_tui.sandbox import Conversation, Job, RunLostError, Sandbox

HEADER_BYTES = 4
MAX_FRAME_BYTES = 64 << 20
_GATHER_SECONDS = 0.02

_idle: defaultdict[Sandbox, defaultdict[str, list["Link"]]] = defaultdict(lambda: defaultdict(list))
_CALL_SECONDS = 0.001
"""Crossing between processes is our cost and not the program's, so each crossing earns this."""
_START_SECONDS = 20
_SHARED_SECONDS = 1
"""A program that needs longer in a used solver starts over in a new one."""


class Link:
    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.is_new = True
        self.keep = False
        """Set by whoever borrowed it, when it is fit for more work."""
        self.overflowed = False
        self.owed = 0
        """How many of the frames that were last waited for have yet to come."""
        self._unread = bytearray()

    def send(self, message: bytes) -> None:
        self.conversation.send(len(message).to_bytes(HEADER_BYTES) + message)

    def receive(self, most: int = 1) -> bytes:
        """Wait for one frame, and take up to `most` if they come promptly. Empty at the end."""
        unread, end, self.owed, patience = self._unread, 0, most, 0.0
        while self.owed:
            size = HEADER_BYTES + int.from_bytes(unread[end : end + HEADER_BYTES])
            if end + size <= len(unread):
                end, self.owed = end + size, self.owed - 1
                continue
            if end:
                patience = patience or time.monotonic() + _GATHER_SECONDS
                left = patience - time.monotonic()
                data = self.conversation.poll(left) if left > 0 else b""
            else:
                self.overflowed = size > MAX_FRAME_BYTES
                data = b"" if self.overflowed else self.conversation.receive()
            if not data:
                break
            unread += data
        frames = bytes(unread[:end])
        del unread[:end]
        return frames


@contextlib.contextmanager
def borrow(sandbox: Sandbox, role: str | None, job: Job) -> Iterator[Link]:
    """An idle process of that role, or else a new one. With no role, it serves only once."""
    idle = _idle[sandbox][role] if role else []
    try:
        link = idle.pop()
    except IndexError:
        link = Link(sandbox.converse(job))
    link.keep = False
    try:
        yield link
    except RunLostError:
        for others in list(_idle[sandbox].values()):  # They were lost with it.
            with contextlib.suppress(IndexError):
                while True:
                    others.pop().conversation.close()
        raise
    finally:
        if role and link.keep:
            link.is_new = False
            idle.append(link)
        else:
            link.conversation.close()


@dataclass(frozen=True)
class Parties:
    judge: Job
    order: Mapping[str, Any]
    """What the judge is told of the problem."""
    solver: Job
    program: bytes
    """What the solver is told to load."""
    may_share: bool = False
    """The program leaves no trace, so it may have a solver that others of its sort have had."""


def examine(sandbox: Sandbox, exam: Exam, parties: Parties) -> Judgement:
    """Try the quick way, whose every mishap is ours, and then if need be the plain way."""
    judgement = _attempt(sandbox, exam, parties, quick=True)
    judgement = judgement or _attempt(sandbox, exam, parties, quick=False)
    assert judgement
    return judgement


def _attempt(sandbox: Sandbox, exam: Exam, parties: Parties, *, quick: bool) -> Judgement | None:
    order = {"test": exam.test, "pairs": exam.pairs, "keep_arguments": exam.keep_arguments}
    judge_role = " ".join((exam.problem.language, *parties.judge.packages))
    role = "solver" if quick and parties.may_share and not exam.show_prints else None
    with borrow(sandbox, judge_role, parties.judge) as judge:
        judge.conversation.allow(exam.seconds + _START_SECONDS * judge.is_new)
        judge.send(json.dumps({**parties.order, **order, "predict": quick}).encode())
        with borrow(sandbox, role, parties.solver) as solver:
            seconds = exam.seconds if solver.is_new else min(exam.seconds, _SHARED_SECONDS)
            solver.conversation.allow(exam.seconds)
            solver.send(parties.program)
            verdict = _relay(judge, solver, seconds)
            if isinstance(verdict, Link):
                return _explain_silence(verdict, verdict is judge, exam) if solver.is_new else None
            judge.keep = True
            short_of_memory = "MemoryError" in verdict.get("detail", "")
            if verdict.get("mispredicted") or (short_of_memory and not solver.is_new):
                return None
            judgement = _judgement(verdict, exam)
            solver.keep = bool(verdict.get("settled")) and not (solver.owed or short_of_memory)
            return _with_prints(judgement, solver, exam) if exam.show_prints else judgement


def _relay(judge: Link, solver: Link, seconds: float) -> dict[str, Any] | Link:
    """The verdict, or else the one that fell silent."""
    crossings = 0
    while message := judge.receive()[HEADER_BYTES:]:
        if message.startswith(b"="):
            return dict(json.loads(message[1:]))
        if not crossings:
            solver.conversation.allow(seconds)
        elif crossings * _CALL_SECONDS < 2 * seconds:
            solver.conversation.extend(_CALL_SECONDS)
        crossings += 1
        solver.conversation.send(message[1 + HEADER_BYTES :])
        if not (replies := solver.receive(int.from_bytes(message[1 : 1 + HEADER_BYTES]))):
            return solver
        judge.conversation.allow(seconds)
        judge.send(replies)
    return judge


def _explain_silence(link: Link, is_judge: bool, exam: Exam) -> Judgement:
    if link.overflowed:
        return Judgement(
            "wrong answer", f"its answer is garbled or over {MAX_FRAME_BYTES >> 20} MB"
        )
    run = link.conversation.finish()
    if is_judge and run.ending == "crashed" and -run.exit_code == getattr(signal, "SIGKILL", None):
        raise RunLostError("The process that runs tests was killed.")
    if is_judge and run.ending != "timed_out":
        return Judgement("exception", f"the test could not go on. {run.explanation}".strip())
    return from_ending(run, exam.seconds)


def _judgement(verdict: dict[str, Any], exam: Exam) -> Judgement:
    if "trials" in verdict:
        return from_trials(exam, [(reason, got) for reason, got in verdict["trials"]])
    if verdict["reason"] == "unusable":
        raise exam.unusable(verdict["detail"])
    return Judgement(verdict["reason"], verdict.get("detail", ""), mutated="mutated" in verdict)


def _with_prints(judgement: Judgement, solver: Link, exam: Exam) -> Judgement:
    solver.conversation.allow(exam.seconds)
    solver.send(b"")
    run = solver.conversation.finish()
    if not exam.pairs and not run.succeeded:  # Nothing had been asked of it.
        return from_ending(run, exam.seconds)
    return replace(judgement, printed=run.stderr)
