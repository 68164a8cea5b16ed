"""What a sandbox is asked to do, and what it answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol

from curator_tui.base.errors import SandboxError
from curator_tui.data.content import Content

Ending = Literal[
    "exited", "timed_out", "out_of_memory", "too_much_output", "too_many_files", "crashed"
]
Profile = Literal["python", "node", "compiler", "program"]


class RunLostError(SandboxError):
    """The sandbox lost a run through no fault of the run's. Starting it again should work."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 10
    memory_bytes: int = 1 << 30
    printed_bytes: int = 4 << 20
    """Printing more than this stops the run."""
    disk_bytes: int = 128 << 20
    """What a run may write, beyond the files that it was given."""
    files: int = 1000
    stretch: float = 1
    """Waiting for a processor is not counted, up to this many times `seconds` by the clock."""


@dataclass(frozen=True)
class Job:
    """Run `python SCRIPT` in a new folder that holds `files` and nothing else."""

    files: Mapping[str, Content]
    """By relative path. Bytes in memory are written out; a file on disk is linked read-only."""
    script: str
    collect: tuple[str, ...] = ()
    """Names or `fnmatch` patterns of the files to bring back."""
    limits: Limits = Limits()
    packages: tuple[str, ...] = ()
    """Installed packages that the script may import, besides the standard library."""
    arguments: tuple[str, ...] = ()
    profile: Profile = "python"
    """What `script` is: a Python file, the path of `node` or of a compiler, or a binary in `files`.

    Only a compiler may start other processes.
    """
    meanwhile: Callable[[], object] | None = None
    """A few milliseconds of work that the caller's thread may do while it would be waiting."""


@dataclass(frozen=True)
class RunResult:
    ending: Ending
    exit_code: int
    stdout: str
    stderr: str
    """Both streams are shortened in the middle when long, and hold no path of the host."""
    seconds: float
    files: Mapping[str, Content] = field(default_factory=dict)
    """The regular files that matched `collect`, however the run ended."""
    explanation: str = ""
    """A sentence for the player on why the run was stopped; empty when it exited by itself."""

    @property
    def succeeded(self) -> bool:
        return self.ending == "exited" and self.exit_code == 0


class Conversation(Protocol):
    """A run whose standard input and output are connected to the caller. For one thread."""

    def allow(self, seconds: float) -> None:
        """Move the time limit to `seconds` from now."""
        ...

    def extend(self, seconds: float) -> None:
        """Move the time limit later."""
        ...

    def send(self, data: bytes) -> None:
        """Write to the run's input. What a run has not read when it ends is dropped."""
        ...

    def receive(self) -> bytes:
        """Wait for some of the run's output. Empty once the run has ended or was stopped."""
        ...

    def poll(self, seconds: float) -> bytes:
        """As `receive`, but also empty if nothing comes in time."""
        ...

    def finish(self) -> RunResult:
        """Wait for the run to end, and say how it did."""
        ...

    def close(self) -> None:
        """Stop the run if it still goes on, and remove its folder."""
        ...


class Sandbox(Protocol):
    """Runs untrusted code. Any number of threads may use one at once."""

    @property
    def confined(self) -> bool: ...

    def run(self, job: Job) -> RunResult:
        """Raises `SandboxError` only when the sandbox itself fails."""
        ...

    def converse(self, job: Job) -> Conversation:
        """Start a run to talk to. Its methods raise `RunLostError` if the sandbox loses it."""
        ...

    def close(self) -> None: ...

    def __hash__(self) -> int: ...
