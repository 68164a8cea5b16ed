"""Send jobs to a Ray cluster. Workers need curator-tui installed, and no folder in common."""

import logging
import os
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, redirect_stdout
from typing import Any, TextIO, TypeVar, cast

from curator_tui import __version__
from curator_tui.errors import CuratorError, InputError, require_extra

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")

# A job whose worker dies is run again. Its result reaches the caller once, so nothing is doubled.
_RETRIES = 10
_CONNECT_SECONDS = 5


@contextmanager
def cluster(
    function: Callable[[_Job], _Result], address: str
) -> Iterator[tuple[Callable[[_Job], Future[_Result]], int]]:
    """Yield a function that submits one job, and how many jobs the cluster runs at once."""
    ray = _connect(address)
    try:
        remote, shared = ray.remote(max_retries=_RETRIES)(_work), ray.put(function)

        def submit(job: _Job) -> Future[_Result]:
            future: Future[_Result] = remote.remote(shared, job, __version__).future()
            return future

        with redirect_stdout(cast(TextIO, _OwnOutput())):
            yield submit, max(1, int(ray.cluster_resources().get("CPU", 1)))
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
