"""A job as `inside.launch` reads it."""

import marshal
import os
from collections.abc import Sequence

from curator_tui.sandbox.folders import encode_name
from curator_tui.sandbox.inside.script import RESERVE_BYTES
from curator_tui.sandbox.job import Job

_OPEN_FILES = 256


def encode(job: Job, import_paths: Sequence[bytes]) -> bytes:
    arguments = [encode_name(argument) for argument in (job.script, *job.arguments)]
    environment = None
    if job.profile == "program":
        arguments[0] = b"./" + arguments[0]
    if job.profile != "python":
        search = os.pathsep.join((os.path.dirname(job.script) or ".", os.defpath))
        environment = {"PATH": search, "TMPDIR": ".", "TZ": "UTC", "OPENSSL_CONF": os.devnull}
    beside_script = job.script[: job.script.rfind("/") + 1]
    modules = [
        name.removeprefix(beside_script).partition("/")[0].removesuffix(".py")
        for name in job.files
        if name.endswith(".py")
    ]
    return marshal.dumps((arguments, environment, _limits(job), modules, list(import_paths)))


def _limits(job: Job) -> list[tuple[str, int]]:
    limits = job.limits
    # node reserves far more address space than it uses.
    memory = "RLIMIT_DATA" if job.profile == "node" else "RLIMIT_AS"
    # One byte over, so that a file that reached this size is seen to break the limit.
    given = sum(len(c.source) for c in job.files.values() if isinstance(c.source, bytes))
    file_bytes = max(limits.disk_bytes + given, limits.printed_bytes) + 1
    return [
        (memory, limits.memory_bytes + RESERVE_BYTES),
        ("RLIMIT_FSIZE", file_bytes),
        ("RLIMIT_NOFILE", _OPEN_FILES),
        ("RLIMIT_CORE", 0),
    ]
