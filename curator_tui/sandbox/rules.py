"""The sandbox's rules in words for a player: what a run may do, and which rule a run met."""

import re
from collections.abc import Sequence

from curator_tui.sandbox.job import Job, Limits

NO_PROCESSES = "The sandbox refused to start a process: this task allows threads, but no processes."
_NO_CONNECTIONS = "The sandbox refused a connection: a run has no network."

# Python's and the libraries' own error lines, since the kernel tells nobody what it refused.
_DENIED = re.compile(r"Permission denied|Operation not permitted|Read-only file system")
_CAUGHT = re.compile(r"\[Errno (1|13|30)\] |\bPermissionError\((1|13), ")
_OUTSIDE_PATH = re.compile(r"No such file or directory: '((?:/|\.\./)[^'\n]+)'")
_DENIED_PATH = re.compile(r"""(?:Permission denied|Read-only file system)\b.*?['"]([^'"\n]+)['"]""")
_MISSING_MODULE = re.compile(r"^ModuleNotFoundError: No module named '(\w+)'", re.M)
_MISSING_OPTIONAL = re.compile(r"^ImportError: .*(optional dependency|usable engine)", re.M)
_NO_NETWORK = re.compile(r"name resolution|Network is unreachable|gaierror|OfflineMode")
_SOCKET_CALL = re.compile(r"\bsocket\b")
_PROCESS_CALL = re.compile(r"subprocess|multiprocess|\b(fork|exec[lv]\w*|posix_spawnp?)\(")


def describe_rules(
    packages: Sequence[str] = (), *, processes: bool = False, limits: Limits | None = None
) -> str:
    """A short paragraph on what a player's code may import, start and touch."""
    sentences = [
        f"Your code may import {_importable(packages)}.",
        f"It may start threads{' and processes' if processes else ', but no processes'}.",
        "It has no network, and can use only the files in its workspace.",
    ]
    if limits:
        time = f"{limits.seconds:g} second{'s' * (limits.seconds != 1)}"
        sentences.append(f"A run may take {time} and {size_in_words(limits.memory_bytes)}.")
    return " ".join(sentences)


def explain_refusal(job: Job, printed: str, *, failed: bool) -> str:
    """The rule that a run met, judged by the last error that it printed. Empty if none."""
    last = printed.rpartition("Traceback (most recent call last):")[2]
    if not (failed or _CAUGHT.search(last)):
        return ""
    if (missing := _MISSING_MODULE.search(last)) or _MISSING_OPTIONAL.search(last):
        name = f"`{missing[1]}`" if missing else "That package"
        if job.watch:
            return f"{name} is not installed."
        return f"{name} cannot be imported here: a run may import {_importable(job.packages)}."
    if _NO_NETWORK.search(last):
        return _NO_CONNECTIONS
    if path := _DENIED_PATH.search(last) or _OUTSIDE_PATH.search(last):
        if path[1] in job.files:
            return f"The sandbox refused to change {path[1]}: that input is read-only."
        return f"The sandbox refused access to {path[1]}: a run can use only its workspace's files."
    if not _DENIED.search(last):
        return ""
    if not job.processes and _PROCESS_CALL.search(last):
        return NO_PROCESSES
    if _SOCKET_CALL.search(last):
        return _NO_CONNECTIONS
    rules = describe_rules(job.packages, processes=job.processes)
    return f"The sandbox refused that operation. {rules}"


def size_in_words(count: int) -> str:
    return f"{count / (1 << 20):,.0f} MB" if count >= 1 << 20 else f"{count:,} bytes"


def _importable(packages: Sequence[str]) -> str:
    names = ["the workspace's modules", "the standard library", *packages]
    return f"{', '.join(names[:-1])} and {names[-1]}"
