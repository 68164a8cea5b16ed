"""Call one function on many jobs at once, in flat memory: in processes, in threads or on Ray.

Ray's workers need curator-tui installed, and no folder in common with the caller.
"""

import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager, redirect_stdout
from functools import lru_cache
from itertools import islice
from typing import Any, TextIO, TypeVar, cast

from curator_tui import __version__
from curator_tui.base.errors import CuratorError, InputError, require_extra
from curator_tui.sandbox.scheduling import Slots, core_count, share_slots

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")

# A job whose worker dies is run again. Its result reaches the caller once, so nothing is doubled.
_RETRIES = 10
_CONNECT_SECONDS = 5
_RESIZE_SECONDS = 1
"""How often a cluster is asked for its size."""
# Enough that workers stay busy behind one slow job, when results are wanted in order.
_QUEUED_PER_WORKER = 64


@contextmanager
def cluster(
    function: Callable[[_Job], _Result], address: str
) -> Iterator[tuple[Callable[[_Job], Future[_Result]], Callable[[], int]]]:
    """Yield a function that submits one job, and one that counts the cluster's cores now."""
    ray = _connect(address)
    try:
        remote, shared = ray.remote(max_retries=_RETRIES)(_work), ray.put(function)

        def submit(job: _Job) -> Future[_Result]:
            future: Future[_Result] = remote.remote(shared, job, __version__).future()
            return future

        @lru_cache(maxsize=1)
        def cores_during(period: float) -> int:
            return max(1, int(ray.cluster_resources().get("CPU", 1)))

        with redirect_stdout(cast(TextIO, _OwnOutput())):
            yield submit, lambda: cores_during(time.monotonic() // _RESIZE_SECONDS)
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", None)
        if isinstance(cause, CuratorError):
            raise cause from None
        raise CuratorError(f"Ray failed: {str(cause or error).strip().splitlines()[-1]}") from None
    finally:
        with redirect_stdout(sys.stderr):  # Ray now prints the repeats that it held back.
            ray.shutdown()


class _OwnOutput:
    """Standard output for this thread alone. Ray's threads report a worker's death on it."""

    def __init__(self) -> None:
        self._stdout, self._owner = sys.stdout, threading.get_ident()

    def __getattr__(self, name: str) -> object:
        return getattr(self._stdout if threading.get_ident() == self._owner else sys.stderr, name)


def _work(function: Callable[[_Job], _Result], job: _Job, callers_version: str) -> _Result:
    if callers_version != __version__:
        raise CuratorError(f"A Ray worker has curator-tui {__version__}, not {callers_version}.")
    return function(job)


def _connect(address: str) -> Any:
    require_extra("ray", "ray")
    _check_reachable(address)
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, ValueError, RuntimeError) as error:
        raise CuratorError(f"cannot join the Ray cluster at {address}: {error}") from None
    return ray


def _check_reachable(address: str) -> None:
    """Ray itself would keep trying for minutes."""
    if address in ("auto", "local"):
        return
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if not (host and port.isdecimal() and len(port) <= 5 and int(port) <= 65535):
        raise InputError(f"{address!r} is not HOST:PORT, auto or local", "--ray")
    try:
        socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
    except OSError as error:
        cause = error.strerror or error
        raise CuratorError(f"cannot reach the Ray cluster at {address}: {cause}") from None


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
        with cluster(function, ray_address) as (submit, cores):
            # More jobs than cores are always queued, which is what makes an autoscaler add nodes.
            yield from _collect(submit, iter(jobs), lambda: cores() * queued, ordered)
    elif workers <= 1:
        yield from map(function, jobs)
    else:
        with (_threads if threads else _processes)(function, workers) as submit:
            yield from _collect(submit, iter(jobs), lambda: workers * queued, ordered)


def _collect(
    submit: Callable[[_Job], Future[_Result]],
    jobs: Iterator[_Job],
    window: Callable[[], int],
    ordered: bool,
) -> Iterator[_Result]:
    """Keep `window()` jobs in flight, and yield their results."""
    pending: deque[Future[_Result]] = deque()

    def fill() -> None:
        pending.extend(map(submit, islice(jobs, max(window() - len(pending), 0))))

    fill()
    while pending:
        done = wait([pending[0]] if ordered else pending, _RESIZE_SECONDS, FIRST_COMPLETED).done
        results = []
        if done:
            pending.remove(first := done.pop())
            results.append(first.result())
        fill()
        yield from results


@contextmanager
def _processes(
    function: Callable[[_Job], _Result], workers: int
) -> Iterator[Callable[[_Job], Future[_Result]]]:
    others = set(multiprocessing.active_children())
    # Never forked: a worker must not share this process's sandbox, locks or threads.
    context = multiprocessing.get_context("spawn")
    slots = context.Semaphore(core_count())
    with ProcessPoolExecutor(workers, context, _set_up_worker, (slots,)) as pool:
        try:
            yield lambda job: pool.submit(function, job)
        except BrokenExecutor:
            raise CuratorError("A worker process was killed, so the work stopped.") from None
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            raise


def _set_up_worker(slots: Slots) -> None:
    share_slots(slots)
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
    free, stopped = threading.Semaphore(workers), threading.Event()

    def work(job: _Job, future: Future[_Result]) -> None:
        with free:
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
