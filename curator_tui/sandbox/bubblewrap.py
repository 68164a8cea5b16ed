"""Confine a run that starts processes, in namespaces made by bubblewrap. Linux only.

Landlock cannot give a tree of processes its own shared memory, sockets and process ids.
"""

import contextlib
import json
import os
import select
import shutil
import signal
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from curator_tui.base.errors import SandboxError
from curator_tui.sandbox import interpreter, packages, policy
from curator_tui.sandbox.inside.cleanup import HOME_SUFFIX
from curator_tui.sandbox.inside.kernel import kill_by_pidfd, open_pidfd
from curator_tui.sandbox.inside.launch import NEW_SESSION
from curator_tui.sandbox.job import Job, RunLostError
from curator_tui.sandbox.portable import Subprocess
from curator_tui.sandbox.runs import MAX_THREADS, Run, Setting
from curator_tui.sandbox.seccomp import compile_filter

ADVICE = (
    "Install bubblewrap with `apt install bubblewrap`, `dnf install bubblewrap` or `conda install "
    "bubblewrap`. It needs user namespaces, which Ubuntu 24.04 and Docker restrict: "
    "see docs/sandbox.md."
)

# Where the run finds its workspace and its Python.
_WORKSPACE, _PYTHON = b"/curator-sandbox/run", b"/curator-sandbox/python"
_ISOLATION = "--unshare-all --unshare-user --cap-drop ALL"
_WATCHDOG = ("/bin/sh", "-c", "read _; kill -s KILL 0")
"""Kills its process group when its input closes, which it does however the engine ends.

bubblewrap's own `--die-with-parent` misses an engine that is killed while the run is starting.
Its `--new-session` would take the namespace out of the group, so only the run leaves, by itself.
"""
_SYSTEM = "/bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /etc/alternatives"
_SIGNALLED = 128
"""bubblewrap exits with this plus the number of the signal that ended the program."""

_Word = str | bytes | Path


def start(job: Job, folder: bytes, environment: packages.Environment, *, talks: bool) -> Run:
    if not (program := shutil.which("bwrap")):
        raise SandboxError("bubblewrap is not installed")
    import_paths = [os.path.join(_PYTHON, packages.SITE_PACKAGES)]
    setting = Setting.prepare(job, folder, _WORKSPACE, import_paths, link=False)
    variables = {b"PATH": packages.search_path(_PYTHON), b"TMPDIR": b"/tmp"}
    # The kernel's own limit, well above the one that we count. It does not hold for root.
    most_tasks = ("RLIMIT_NPROC", 4 * MAX_THREADS)
    request = interpreter.request(job, _WORKSPACE, import_paths, variables, most_tasks)
    command = interpreter.command("launch", NEW_SESSION, request.hex(), venv=_PYTHON)
    options = [*_ISOLATION.split(), "--hostname", "sandbox", *_mounts(folder, environment)]
    return Run(_Tree(folder, [program, *map(os.fsencode, options)], command, talks), setting)


def _mounts(folder: bytes, environment: packages.Environment) -> Iterator[_Word]:
    home = folder + HOME_SUFFIX
    yield from ("--proc", "/proc", "--dev", "/dev")
    # These are folders in the home, so that what is written there counts against the limits.
    for name, target in ((b"/.tmp", "/tmp"), (b"/.shm", "/dev/shm")):
        os.mkdir(home + name)
        yield from ("--bind", home + name, target)
    yield from ("--bind", folder, _WORKSPACE, "--bind", home, _WORKSPACE + HOME_SUFFIX)
    system, hidden = _system()
    yield from system
    for path in hidden:
        yield from ("--tmpfs", path)
    for path in (interpreter.INSIDE, *environment.paths):
        yield from ("--ro-bind-try", path, path)
    yield from ("--ro-bind", environment.folder, _PYTHON, "--chdir", _WORKSPACE)
    for path in (*hidden, *map(Path, ("/proc", "/dev", "/"))):
        yield from ("--remount-ro", path)


@cache
def _system() -> tuple[list[_Word], list[Path]]:
    """The options that show Python and the system's programs, and the folders to cover again."""
    standard = [path for path in map(Path, _SYSTEM.split()) if path.exists()]
    wanted = {*policy.readable_roots(Job({}, "")), Path(sys.executable).resolve()}
    wanted = {path for path in (*wanted, *map(Path.resolve, standard)) if path.parts[1] != "dev"}
    roots = tuple(sorted(path for path in wanted if wanted.isdisjoint(path.parents)))
    options: list[_Word] = [word for path in roots for word in ("--ro-bind", path, path)]
    for path in standard:
        if path.is_symlink():
            options += ("--symlink", path.resolve(), path)
    private = {path for path in policy.private_paths(tuple(wanted)) if path.is_dir()}
    shown = {path for path in private if not wanted.isdisjoint(path.parents)}
    hidden = [path for path in sorted(shown) if shown.isdisjoint(path.parents)]
    # Packages are mounted one by one into their own folder, which then stays out of the home.
    site = {Path(sysconfig.get_path(name)).resolve() for name in ("purelib", "platlib")}
    return options, [*hidden, *(path for path in site & private if path not in shown)]


class _Tree(Subprocess):
    """bubblewrap, the first process of its namespace, and under that the run's own."""

    helpers = 2

    def __init__(
        self, folder: bytes, bubblewrap: list[str | bytes], command: list[str], talks: bool
    ) -> None:
        self._started = self._killed = False
        self._watchdog = subprocess.Popen(_WATCHDOG, stdin=subprocess.PIPE, env={}, process_group=0)
        reader, writer = os.pipe()
        self._status = open(reader, "rb")  # noqa: SIM115
        with open(writer, "wb"), open(os.memfd_create("filter"), "r+b", buffering=0) as program:
            program.write(compile_filter("bubblewrap", 0))
            program.seek(0)
            options = ["--json-status-fd", str(writer), "--seccomp", str(program.fileno())]
            descriptors = (writer, program.fileno())
            whole = [*bubblewrap, *options, *command]
            group = self._watchdog.pid
            try:
                super().__init__(folder, whole, talks=talks, descriptors=descriptors, group=group)
            except BaseException:
                self._watchdog.communicate()
                raise

    def wait(self, seconds: float) -> int | None:
        code = super().wait(seconds)
        if code is not None and not (self._started or self._killed):
            if code < 0:
                raise RunLostError("bubblewrap was killed.")
            cause = self.stderr.text(1 << 12).strip().rpartition("\n")[2]
            raise SandboxError(f"bubblewrap failed: {cause.removeprefix('bwrap: ')}")
        return code

    def kill(self) -> int:
        self._killed = True
        return super().kill()

    def release(self) -> None:
        super().release()
        self._watchdog.communicate()

    def _wait_for_tree(self) -> int:
        with self._status, contextlib.ExitStack() as afterwards:
            with contextlib.suppress(ValueError, ProcessLookupError):
                first = open_pidfd(json.loads(self._status.readline())["child-pid"])
                afterwards.callback(_end_namespace, first)
            code = super()._wait_for_tree()
            afterwards.close()
            # bubblewrap reports an exit code only if it got as far as starting the program.
            self._started = b"exit-code" in self._status.read()
        return _SIGNALLED - code if _SIGNALLED < code <= _SIGNALLED + signal.SIGSYS else code


def _end_namespace(first: int) -> None:
    """Kill its first process, which the kernel reports as ended only once all the others have."""
    with contextlib.suppress(ProcessLookupError):
        kill_by_pidfd(first)
    ended = select.poll()
    ended.register(first, select.POLLIN)
    ended.poll()
    os.close(first)
