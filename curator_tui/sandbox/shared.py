"""The sandbox that all of a process's threads use."""

import atexit
import errno
import os
import sys
import threading
from typing import TYPE_CHECKING

from curator_tui.base.errors import SandboxError
from curator_tui.sandbox.job import RunInterruptedError, RunStarvedError, Sandbox

if TYPE_CHECKING:
    from curator_tui.sandbox.confined import ConfinedSandbox


class _Shared:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.confined: ConfinedSandbox | None = None
        self.portable: Sandbox | None = None
        self.obstacle = ""


_shared = _Shared()


def shared_sandbox(*, trusted: bool = False, allow_unconfined: bool = False) -> Sandbox:
    """This process's sandbox, started at the first call and closed at exit.

    Where nothing can be confined it is refused, unless the code is `trusted` (a person's own, or
    a built-in agent's) or the user has allowed that.
    """
    obstacle = why_unconfined()
    if not obstacle:
        assert _shared.confined
        return _shared.confined
    if not (trusted or allow_unconfined or os.environ.get("CURATOR_ALLOW_UNCONFINED") == "1"):
        raise SandboxError(
            f"This code cannot be confined here: {obstacle}.\nTo run it anyway, with all your "
            "rights, pass --allow-unconfined or set CURATOR_ALLOW_UNCONFINED=1."
        )
    with _shared.lock:
        if _shared.portable is None:
            from curator_tui.sandbox.portable import PortableSandbox

            _shared.portable = PortableSandbox()
        return _shared.portable


def why_unconfined() -> str:
    """What keeps runs from being confined here; empty if nothing does."""
    if os.environ.get("CURATOR_SANDBOX") == "portable":
        return "CURATOR_SANDBOX is set to portable"
    if sys.platform != "linux":
        return "confinement needs Linux"
    with _shared.lock:
        if _shared.confined is None and not _shared.obstacle:
            try:
                _shared.confined = _start_confined()
            except (RunInterruptedError, RunStarvedError):
                raise
            except SandboxError as error:
                if getattr(error.__cause__, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
                    raise  # A full disk is no reason to run anything unconfined.
                _shared.obstacle = str(error).rstrip(".")
        return _shared.obstacle


def why_no_processes() -> str:
    """What keeps runs that start processes from being confined here; empty if nothing does."""
    if obstacle := why_unconfined():
        return obstacle
    assert _shared.confined
    return _shared.confined.why_no_processes()


def _start_confined() -> "ConfinedSandbox":
    from curator_tui.sandbox.canaries import check_canaries

    try:
        from curator_tui.sandbox.confined import ConfinedSandbox
    except Exception as error:  # The bindings fail in many ways where their library is missing.
        raise SandboxError(str(error)) from error
    sandbox = ConfinedSandbox()
    try:
        # Not through `run`: threads that hold every core may be waiting for this sandbox.
        check_canaries(sandbox.run_now)
    except BaseException:
        sandbox.close()
        raise
    return sandbox


@atexit.register
def _close() -> None:
    for sandbox in (_shared.confined, _shared.portable):
        if sandbox is not None:
            sandbox.close()


def _forget() -> None:
    """A forked copy of the engine starts a sandbox of its own."""
    global _shared
    _shared = _Shared()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget)
