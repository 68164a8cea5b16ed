"""A fresh fork of the server: confine it, warm it up, wait for a job and run it."""

import os
from collections.abc import Callable
from typing import Any

from . import kernel, warming
from .launch import launch

READY, DONE = b"R", b"D"
"""What a child writes to the engine. `DONE` is followed by the exit code."""
HEADER_BYTES = 5
"""A request starts with a byte that is 1 for a conversation, and four for its length."""

Order = tuple[bytes, bytes, bool, bool]
"""A child's folder, its seccomp filter, whether to warm up, and whether that may cost memory."""

_CONTROL = 63  # Out of the way, so that a script's files get the descriptors they usually do.


def serve(order: Order, descriptors: list[int], server: int) -> int:
    """Return the run's exit code."""
    folder, seccomp_filter, warm, may_copy = order
    control, stdout, stderr, *rulesets = descriptors
    os.dup2(stdout, 1)
    os.dup2(stderr, 2)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.setpgid(0, 0)
    kernel.die_with_parent()
    if os.getppid() != server:
        return 1
    os.chdir(folder)
    for ruleset in rulesets:
        kernel.enforce_ruleset(ruleset)
    os.dup2(control, _CONTROL, inheritable=False)
    os.closerange(3, _CONTROL)
    os.closerange(_CONTROL + 1, 1 << 20)
    kernel.enforce_filter(seccomp_filter)
    os.write(_CONTROL, READY)
    if warm:
        warming.warm_up_until_readable(_CONTROL, may_copy=may_copy)
    header = _read(HEADER_BYTES)
    request = _read(int.from_bytes(header[1:]))
    if header[0]:
        os.dup2(_CONTROL, 0)
        os.dup2(_CONTROL, 1)
        os.close(_CONTROL)
        return launch(request)
    code = launch(request)
    # Said here, so that the engine does not wait while the kernel takes this process apart.
    try:  # noqa: SIM105
        os.write(_CONTROL, DONE + bytes([code]))
    except OSError:
        pass  # The script closed it. The server reports the end as well.
    return code


def _read(size: int) -> bytes:
    data = b""
    while len(data) < size:
        data += os.read(_CONTROL, size - len(data)) or os._exit(0)
    return data


def excuse_metadata_changes() -> None:
    """Let `shutil.copy` and its like work inside the workspace.

    Landlock cannot tell whose mode or times are being changed, so seccomp refuses all of them.
    """

    def excused(change: Callable[..., None]) -> Callable[..., None]:
        def attempt(path: Any, *arguments: Any, **options: Any) -> None:
            try:
                change(path, *arguments, **options)
            except PermissionError:
                if isinstance(path, int) or not _is_in_workspace(os.fsdecode(path)):
                    raise
                os.stat(path)

        return attempt

    for name in ("chmod", "utime"):
        setattr(os, name, excused(getattr(os, name)))


def _is_in_workspace(path: str) -> bool:
    return os.path.realpath(path).startswith(os.getcwd() + os.sep)
