"""What a run may read outside its own folder: its language's files, and nothing of ours."""

import os
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from curator_tui.base.paths import bundled
from curator_tui.sandbox.interpreter import STANDARD_LIBRARY
from curator_tui.sandbox.job import Job

_DATA = ("/dev/urandom", "/etc/ld.so.cache", "/etc/mime.types", "/usr/share/zoneinfo")
_TOOLCHAIN_PARTS = ("bin", "lib", "lib64", "libexec", "include", "*-linux-*")


def roots(job: Job) -> tuple[Path, ...]:
    """A few files and folders that hold all that the job needs, and some things that it may not."""
    return _roots(job.profile, job.script if job.profile in ("node", "compiler") else "")


@cache
def _roots(profile: str, tool: str) -> tuple[Path, ...]:
    paths = [*map(Path, _DATA), *_library_folders()]
    if profile == "python":
        paths += [STANDARD_LIBRARY, Path(sys.base_prefix, "lib")]
        paths += [Path(sys.base_exec_prefix, sys.platlibdir, STANDARD_LIBRARY.name)]
    elif profile == "node":
        real = Path(tool).resolve()
        paths += [real, *real.parent.parent.glob("lib/*.so*"), Path("/usr/share/nodejs")]
    elif profile == "compiler":
        for prefix in (Path(tool).resolve().parent.parent, Path("/usr")):
            paths += [path for part in _TOOLCHAIN_PARTS for path in prefix.glob(part)]
        paths.append(Path("/usr/local/include"))
    return tuple(dict.fromkeys(path.resolve() for path in paths if os.path.exists(path)))


def _library_folders() -> list[Path]:
    with open("/proc/self/maps", "rb") as maps:
        loaded = {Path(os.fsdecode(line.split(maxsplit=5)[-1].strip())) for line in maps}
    system = [path.parent for path in loaded if path.name.startswith(("libc.so", "libc-", "ld-"))]
    return [*system, Path("/lib64"), Path("/usr/lib64")]


@cache
def without_private(paths: tuple[Path, ...]) -> tuple[bytes, ...]:
    """The same, less installed packages. Landlock only grants, so their siblings are listed."""
    private = {Path(__file__).parent.parent, bundled("tasks"), Path(tempfile.gettempdir())}
    private |= {Path(sysconfig.get_path(name)) for name in ("purelib", "platlib")}
    for folder in paths:
        for pattern in ("site-packages", "python*/site-packages", "python*/dist-packages"):
            private.update(folder.glob(pattern) if "lib" in folder.as_posix() else ())
    hidden = {os.fsencode(path.resolve()) for path in private}
    return tuple(dict.fromkeys(_around(map(os.fsencode, paths), hidden)))


def _around(paths: Iterable[bytes], hidden: set[bytes]) -> Iterator[bytes]:
    for path in paths:
        if any(each.startswith(path + b"/") for each in hidden):
            with os.scandir(path) as entries:
                inner = [entry.path for entry in entries if not entry.is_symlink()]
            yield from _around(inner, hidden)
        elif path not in hidden:
            yield path
