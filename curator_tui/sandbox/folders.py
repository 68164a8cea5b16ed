"""A run's files: fill its workspace, measure it, and take out what the run wrote and printed.

Paths are bytes, so that a workspace's names mean the same under every locale.
"""

import contextlib
import errno
import fnmatch
import itertools
import os
import shutil
import stat
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from curator_tui.base.errors import SandboxError
from curator_tui.data.content import Content
from curator_tui.sandbox.inside.cleanup import HOME_SUFFIX
from curator_tui.sandbox.job import Job

_IN_MEMORY_BYTES = 4 << 20
"""How much of a run's collected files is held in memory. The rest stays on disk."""
MAX_DEPTH = 32
_LITTLE_ROOM_BYTES = 1 << 20
SHOWN_CHARACTERS = 12_000
_READ_BYTES = 16 * SHOWN_CHARACTERS
_GAP = "\n[... output left out ...]\n"

_BINARY = getattr(os, "O_BINARY", 0)
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY
_READ = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0) | _BINARY
_SEPARATOR = os.sep.encode()

Listing = dict[bytes, os.stat_result]
"""Everything in a folder, by relative path."""


class UnmeasurableError(Exception):
    """A folder is nested too deeply, or cannot be read."""


def encode_name(name: str) -> bytes:
    return name.encode("utf-8", "surrogateescape")


def make_root() -> bytes:
    """A private folder for all of a sandbox's runs."""
    return os.fsencode(Path(tempfile.mkdtemp(prefix="curator-sandbox-")).resolve())


def make_run(root: bytes, number: int) -> bytes:
    """An empty workspace, with an empty home beside it."""
    folder = os.path.join(root, b"run-%d" % number)
    os.mkdir(folder)
    os.mkdir(folder + HOME_SUFFIX)
    return folder


def fill(folder: bytes, job: Job, *, link: bool) -> int:
    """Put the job's files in place, and return how many bytes that wrote."""
    written = 0
    for name in job.folders:
        os.makedirs(_path_in(folder, name.removesuffix("/")), exist_ok=True)
    for name, content in job.files.items():
        path = _path_in(folder, name)
        if "/" in name:
            os.makedirs(os.path.dirname(path), exist_ok=True)
        if isinstance(content.source, bytes):
            is_program = job.profile == "program" and name == job.script
            is_script = job.processes and content.source.startswith(b"#!")
            _write(path, content.source, 0o700 if is_program or is_script else 0o644)
        elif link:
            os.symlink(os.fsencode(content.source.resolve()), path)
            continue
        else:
            shutil.copyfile(os.fsencode(content.source), path)
            os.chmod(path, 0o500)
        written += content.size
    return written


def _path_in(folder: bytes, name: str) -> bytes:
    parts = encode_name(name).split(b"/")
    if {b"", b".", b".."}.intersection(parts) or "\0" in name:
        raise SandboxError(f"{name!r} is not a path inside the workspace.")
    return _SEPARATOR.join([folder, *parts])


def _write(path: bytes, data: bytes, mode: int) -> None:
    descriptor = os.open(path, _CREATE, mode)
    try:
        rest = memoryview(data)
        while rest:
            rest = rest[os.write(descriptor, rest) :]
    finally:
        os.close(descriptor)


def check_room(root: bytes, wanted_bytes: int = 0) -> None:
    """A run that met a full disk says nothing about its code, so it must not be graded."""
    try:
        if (free := shutil.disk_usage(root).free) < wanted_bytes:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        if free < _LITTLE_ROOM_BYTES:
            # Only a write can tell: some disks keep a reserve, and some report no figures.
            with tempfile.TemporaryFile(dir=root) as probe:
                probe.write(bytes(8192))
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            cause = "The disk for temporary files is full; make room, or set TMPDIR."
            raise SandboxError(cause) from error


def list_entries(folder: bytes, most: int) -> Listing:
    """At most `most` entries. Links are not followed."""
    return dict(itertools.islice(_walk(folder, b""), most))


def _walk(folder: bytes, prefix: bytes) -> Iterator[tuple[bytes, os.stat_result]]:
    if prefix.count(b"/") > MAX_DEPTH:
        raise UnmeasurableError
    try:
        with os.scandir(folder + _SEPARATOR + prefix) as entries:
            for entry in entries:
                try:
                    status = entry.stat(follow_symlinks=False)
                except FileNotFoundError:
                    continue
                yield prefix + entry.name, status
                if stat.S_ISDIR(status.st_mode):
                    yield from _walk(folder, prefix + entry.name + b"/")
    except (FileNotFoundError, NotADirectoryError):
        return  # The run has just removed it.
    except OSError as error:
        raise UnmeasurableError from error


def collect(
    folder: bytes, listing: Listing, patterns: Sequence[str], settle: Callable[[], object]
) -> dict[str, Content]:
    """The regular files that match. `settle` returns once nothing can change them any more."""
    found: dict[str, Content] = {}
    room = _IN_MEMORY_BYTES
    for relative, status in sorted(listing.items()):
        name = relative.decode("utf-8", "replace")
        wanted = name in patterns or any(_matches(name, pattern) for pattern in patterns)
        if not (wanted and stat.S_ISREG(status.st_mode) and status.st_mode & stat.S_IRUSR):
            continue
        path = folder + _SEPARATOR + relative
        if status.st_size <= room:
            room -= status.st_size
            content = _read(path, status.st_size)
        else:
            settle()
            content = _keep(path, os.path.dirname(folder), status)
        if content is not None:
            found[name] = content
    return found


def _matches(name: str, pattern: str) -> bool:
    if name.startswith(pattern.removesuffix("/") + "/"):
        return True
    return any(mark in pattern for mark in "*?[") and fnmatch.fnmatchcase(name, pattern)


def _read(path: bytes, size: int) -> Content | None:
    try:
        descriptor = os.open(path, _READ)
        try:
            return Content(os.read(descriptor, size))
        finally:
            os.close(descriptor)
    except (FileNotFoundError, IsADirectoryError, PermissionError):
        return None
    except OSError:
        if os.path.islink(path):
            return None
        raise


def _keep(path: bytes, root: bytes, listed: os.stat_result) -> Content | None:
    """Move a file out of the run's folder, for as long as its `Content` lives."""
    try:
        status = os.lstat(path)
    except OSError:
        return None
    if not stat.S_ISREG(status.st_mode) or status.st_size != listed.st_size:
        return None
    descriptor, kept = tempfile.mkstemp(prefix=b"kept-", dir=root)
    os.close(descriptor)
    os.replace(path, kept)
    content = Content(Path(os.fsdecode(kept)))
    weakref.finalize(content, _discard, kept, os.getpid())
    return content


def _discard(path: bytes, owner: int) -> None:
    if os.getpid() == owner:
        with contextlib.suppress(OSError):
            os.unlink(path)


class Printed:
    """One of a run's output streams: a file with no name, so that printing never blocks."""

    def __init__(self, root: bytes) -> None:
        if hasattr(os, "memfd_create"):
            self._file = open(os.memfd_create("printed"), "r+b", buffering=0)  # noqa: SIM115
        else:
            self._file = tempfile.TemporaryFile(buffering=0, dir=root)  # noqa: SIM115
        self.descriptor = self._file.fileno()

    @property
    def size(self) -> int:
        return os.fstat(self.descriptor).st_size

    def text(self, most_bytes: int, aliases: Iterable[tuple[bytes, bytes]] = ()) -> str:
        """The first `most_bytes`, with paths replaced, and shortened in the middle if long."""
        size = min(self.size, most_bytes)
        if not size:
            return ""
        if size <= 2 * _READ_BYTES:
            data = self._read(0, size)
        else:
            data = self._read(0, _READ_BYTES) + self._read(size - _READ_BYTES, _READ_BYTES)
        for path, alias in aliases:
            data = data.replace(path, alias)
        text = data.decode("utf-8", "replace")
        return text if len(text) <= SHOWN_CHARACTERS else _shorten(text)

    def _read(self, start: int, size: int) -> bytes:
        self._file.seek(start)
        return self._file.read(size)

    def close(self) -> None:
        self._file.close()


def _shorten(text: str) -> str:
    half = (SHOWN_CHARACTERS - len(_GAP)) // 2
    head, tail = text[:half], text[-half:]
    # Whole lines, unless that would lose most of what there is room for.
    if (end := head.rfind("\n")) > half // 2:
        head = head[:end]
    if 0 <= (start := tail.find("\n")) < half // 2:
        tail = tail[start + 1 :]
    return head + _GAP + tail
