"""Call one function on many jobs at once, in flat memory."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from curator_tui.batch.cluster import cluster
from curator_tui.errors import CuratorError

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")

# Enough that workers stay busy behind one slow job, when results are wanted in order.
_QUEUED_PER_WORKER = 64


def run_jobs(
    function: Callable[[_Job], _Result],
    jobs: Iterable[_Job],
    *,
    workers: int,
    ordered: bool = True,
    threads: bool = False,
    ray_address: str | None = None,
) -> Iterator[_Result]:
    """Yield each job's result. A job's exception is raised here, and stops the rest.

    Workers are new processes, so the function, jobs and results must pickle. With `threads`, for
    work that mostly waits, they are threads instead. One worker is this very thread. With
    `ray_address`, the workers are that cluster's.
    """
    queued = _QUEUED_PER_WORKER if ordered else 2
    if ray_address:
        with cluster(function, ray_address) as (submit, workers):
            yield from _collect(submit, iter(jobs), workers * queued, ordered)
    elif workers <= 1:
        yield from map(function, jobs)
    else:
        with (_threads if threads else _processes)(function, workers) as submit:
            yield from _collect(submit, iter(jobs), workers * queued, ordered)


def _collect(
    submit: Callable[[_Job], Future[_Result]], jobs: Iterator[_Job], window: int, ordered: bool
) -> Iterator[_Result]:
    pending = deque(map(submit, islice(jobs, window)))
    while pending:
        first = pending[0] if ordered else wait(pending, return_when=FIRST_COMPLETED).done.pop()
        pending.remove(first)
        result = first.result()
        pending.extend(map(submit, islice(jobs, 1)))
        yield result


@contextmanager
def _processes(
    function: Callable[[_Job], _Result], workers: int
) -> Iterator[Callable[[_Job], Future[_Result]]]:
    others = set(multiprocessing.active_children())
    # Never forked: a worker must not share this process's sandbox, locks or threads.
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _set_up_worker) as pool:
        try:
            yield lambda job: pool.submit(function, job)
        except BrokenExecutor:
            raise CuratorError("A worker process was killed, so the work stopped.") from None
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            raise


def _set_up_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C means.

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()


@contextmanager
def _threads(
    function: Callable[[_Job], _Result], workers: int
) -> Iterator[Callable[[_Job], Future[_Result]]]:
    # Not a ThreadPoolExecutor: it joins its threads at exit, so Ctrl-C would wait on a provider.
    seats, stopped = threading.Semaphore(workers), threading.Event()

    def work(job: _Job, future: Future[_Result]) -> None:
        with seats:
            try:
                if not stopped.is_set():
                    future.set_result(function(job))
            except BaseException as error:
                future.set_exception(error)

    def submit(job: _Job) -> Future[_Result]:
        future: Future[_Result] = Future()
        threading.Thread(target=work, args=(job, future), daemon=True).start()
        return future

    try:
        yield submit
    finally:
        stopped.set()
