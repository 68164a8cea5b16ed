"""What a run's processes are using, read from Linux's /proc."""

import contextlib
import os
import re
import stat
from dataclasses import dataclass, field

_MOST_PROCESSES = 2048
"""Measuring stops here, so that a run cannot outpace it by forking."""
_RESIDENT = re.compile(rb"^Rss(?:Anon|Shmem):\s*(\d+)", re.M)
_PROPORTIONAL = re.compile(rb"^Pss_(?:Anon|Shmem):\s*(\d+)", re.M)


@dataclass
class Usage:
    """One look at a process and all its descendants. Without /proc it is empty, and asleep."""

    pids: list[int] = field(default_factory=list)
    threads: int = 0
    cpu_seconds: float = 0
    """So far, with that of the children that have ended."""
    asleep: bool = True
    """No thread is running, or waiting for a processor or a disk."""

    def memory_exceeds(self, limit: int) -> bool:
        """Whether more is in use than `limit`. Pages that forked workers share count once."""
        resident = {pid: _kilobytes(_RESIDENT, f"/proc/{pid}/status") for pid in self.pids}
        total = sum(resident.values())
        if total << 10 > limit and len(resident) > 1:  # The exact figure is slow to read.
            total = sum(
                _kilobytes(_PROPORTIONAL, f"/proc/{pid}/smaps_rollup") or upper_bound
                for pid, upper_bound in resident.items()
                if os.path.exists(f"/proc/{pid}/exe")
            )
        return total << 10 > limit

    def unlinked_bytes(self) -> int:
        """The size of the files that are open but have no name, which no listing shows."""
        sizes = {}
        for pid in self.pids:
            for name in _names(f"/proc/{pid}/fd"):
                with contextlib.suppress(OSError):
                    status = os.stat(f"/proc/{pid}/fd/{name}")
                    if int(name) > 2 and stat.S_ISREG(status.st_mode) and not status.st_nlink:
                        sizes[status.st_ino] = status.st_size
        return sum(sizes.values())


def measure(root: int) -> Usage:
    usage, pending = Usage(), [root]
    while pending and len(usage.pids) < _MOST_PROCESSES:
        pid = pending.pop()
        if not (fields := _status_fields(f"/proc/{pid}/stat")):
            usage.asleep &= pid == root  # A child that has just ended was busy.
            continue
        usage.pids.append(pid)
        usage.cpu_seconds += sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
        for thread in _names(f"/proc/{pid}/task"):
            usage.threads += 1
            if _status_fields(f"/proc/{pid}/task/{thread}/stat")[:1] in ([b"R"], [b"D"]):
                usage.asleep = False
            pending += map(int, _read(f"/proc/{pid}/task/{thread}/children").split())
    return usage


def _status_fields(path: str) -> list[bytes]:
    """The fields of a `stat` file from the state on. The name before it may hold anything."""
    return _read(path).rpartition(b")")[2].split()


def _kilobytes(pattern: re.Pattern[bytes], path: str) -> int:
    return sum(map(int, pattern.findall(_read(path))))


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""


def _names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []
