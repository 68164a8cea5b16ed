"""Run untrusted code."""

import os

from curator_tui.errors import SandboxError
from curator_tui.sandbox.job import Ending, Job, Limits, RunResult, Sandbox

__all__ = ["Ending", "Job", "Limits", "RunResult", "Sandbox", "shared_sandbox"]


def shared_sandbox(*, trusted: bool = False, allow_unconfined: bool = False) -> Sandbox:
    """This process's sandbox. Unconfined, it serves only trusted code unless that is waived."""
    from curator_tui.sandbox.portable import PortableSandbox

    waived = trusted or allow_unconfined or os.environ.get("CURATOR_ALLOW_UNCONFINED") == "1"
    if os.environ.get("CURATOR_SANDBOX") == "portable" and not waived:
        raise SandboxError(
            "This code cannot be confined here. To run it anyway, with all your rights, "
            "pass --allow-unconfined or set CURATOR_ALLOW_UNCONFINED=1."
        )
    return PortableSandbox()
