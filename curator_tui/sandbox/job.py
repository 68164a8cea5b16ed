"""What a sandbox is asked to do, and what it answers."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import dropwhile, takewhile
from typing import Literal, Protocol, Self

from curator_tui.base.errors import InputError, SandboxError
from curator_tui.data.content import Content

Ending = Literal[
    "exited", "timed_out", "out_of_memory", "too_much_output", "too_many_files", "crashed"
]
Profile = Literal["python", "node", "compiler", "program", "shell"]

_PYTHON = re.compile(r"(.*/)?python[\d.]*")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_QUOTED = re.compile(r"""'[^']*'|"[^"$`]*\"""")
_SHELL_SYNTAX = re.compile(r"[|&;<>()$`*?~\n]")


class RunLostError(SandboxError):
    """The sandbox lost a run through no fault of the run's. Starting it again should work."""


class RunStarvedError(SandboxError):
    """The machine was too busy to give a run its time, so the run says nothing about its code."""


class RunInterruptedError(SandboxError):
    """The caller stopped the run, through `interrupt_on`."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 10
    """Processor time, plus time spent asleep. Waiting for a processor is not counted."""
    memory_bytes: int = 1 << 30
    printed_bytes: int = 4 << 20
    """Printing more than this stops the run."""
    disk_bytes: int = 128 << 20
    """What a run may write, beyond the files that it was given."""
    files: int = 1000
    processes: int = 64
    """How many may exist at once, in a job that may start any."""


@dataclass(frozen=True)
class Job:
    """Run `python SCRIPT` in a new folder that holds `files` and nothing else."""

    files: Mapping[str, Content]
    """By relative path. Bytes in memory are written out; a file on disk is linked read-only."""
    script: str
    """A Python file. As on Python's command line, `-m` or `-c` takes the first argument instead."""
    collect: tuple[str, ...] = ()
    """The files to bring back: names, `fnmatch` patterns, or folders with all that they hold."""
    limits: Limits = Limits()
    packages: tuple[str, ...] = ()
    """Installed packages that the script may import, besides the standard library.

    The large data libraries among them are imported once, and runs are forked from there.
    """
    arguments: tuple[str, ...] = ()
    profile: Profile = "python"
    """What `script` is: Python, the path of `node` or of a compiler, a binary in `files`, or a
    command line for `sh`."""
    processes: bool = False
    """Whether it may start processes. A confined run then goes under bubblewrap."""
    folders: tuple[str, ...] = ()
    """Empty folders to make, for a pipeline that expects its output folder to exist."""
    environment: Mapping[str, str] = field(default_factory=dict)
    watch: bool = False
    """Report the run's `Activity`. It may then import any installed package, and may start
    processes if this machine can confine them."""
    preload: bool = False
    """The script is a `.pyc` of our own that defines `main` and calls it when run. A fork server
    may then import it once, unconfined, so that each run has only that call to make."""

    def with_command(self, command: str) -> Self:
        """This job, running a command as a user would type it.

        `[NAME=VALUE…] python SCRIPT|-m MODULE [ARGUMENT…]` runs like any script. Anything else
        needs a shell, so the job that comes back has `processes` set.
        """
        try:
            words = shlex.split(command)
        except ValueError as error:
            raise InputError(f"the command {command!r} cannot be read: {error}") from None
        settings = [word.partition("=") for word in takewhile(_ASSIGNMENT.match, words)]
        if not (words := words[len(settings) :]):
            raise InputError("the command is empty")
        is_python = words[0].endswith(".py")
        if _PYTHON.fullmatch(words[0]):
            words = list(dropwhile(("-u", "-B").__contains__, words[1:]))
            is_python = bool(words) and (words[0] in ("-m", "-c") or words[0][:1] != "-")
        if not is_python or _SHELL_SYNTAX.search(_QUOTED.sub("", command)):
            return replace(self, script=command, arguments=(), profile="shell", processes=True)
        environment = {**self.environment, **{name: value for name, _, value in settings}}
        return replace(self, script=words[0], arguments=tuple(words[1:]), environment=environment)


@dataclass(frozen=True)
class Activity:
    """What a watched run did. Files are named by their paths in the workspace."""

    read: frozenset[str]
    """The given files that it opened, imported modules included."""
    written: frozenset[str]
    """The files that it made or changed, and left there."""
    imported: tuple[str, ...]
    """The installed packages that the workspace's own code imports, by the names that pip knows."""
    packages: tuple[str, ...]
    """Those, and the optional packages that they loaded (as pandas loads pyarrow)."""
    processes: bool
    """Whether it started a process, or tried to."""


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
    refusal: str = ""
    """A sentence for the player, when the run failed on something that the sandbox forbids."""
    activity: Activity | None = None
    """Present when the job asked to be watched."""

    @property
    def succeeded(self) -> bool:
        return self.ending == "exited" and self.exit_code == 0


class Conversation(Protocol):
    """A run whose standard input and output are connected to the caller. For one thread."""

    def allow(self, seconds: float) -> None:
        """Give the run `seconds` more, in place of what it had left."""
        ...

    def extend(self, seconds: float) -> None:
        """Add to the time that the run has left."""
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
        """Wait for a free core, and run the job. No `SandboxError` is the fault of its code."""
        ...

    def converse(self, job: Job) -> Conversation:
        """Start a run to talk to. Its methods raise `RunLostError` if the sandbox loses it.

        It does not wait for a free core: hold `core_slot()` around the runs that work together.
        """
        ...

    def close(self) -> None: ...

    def __hash__(self) -> int: ...
