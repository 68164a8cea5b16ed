"""Which files a confined run may touch, and the Landlock rulesets that say so. Linux only."""

import contextlib
import os
import stat
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import py_landlock as landlock
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs, get_supported_net, get_supported_scope

from curator_tui.base.paths import bundled
from curator_tui.sandbox.inside.cleanup import HOME_SUFFIX
from curator_tui.sandbox.interpreter import STANDARD_LIBRARY
from curator_tui.sandbox.job import Job
from curator_tui.sandbox.packages import Environment

LIST = int(AccessFs.READ_DIR)
READ = int(AccessFs.READ_FILE | AccessFs.READ_DIR)
RUN = READ | int(AccessFs.EXECUTE)
# No links, pipes, sockets or devices can be made, so the engine meets none in a run's folder.
WRITE = READ | int(
    AccessFs.WRITE_FILE
    | AccessFs.TRUNCATE
    | AccessFs.MAKE_REG
    | AccessFs.MAKE_DIR
    | AccessFs.REMOVE_FILE
    | AccessFs.REMOVE_DIR
    | AccessFs.REFER
)
_FOR_FILES = int(AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE | AccessFs.EXECUTE)

Grant = tuple[bytes, int]
"""A path, and what may be done with it and with all that is under it."""

_PLAIN = Job({}, "")
_NULL = os.fsencode(os.devnull)
_DATA = ("/dev/urandom", "/etc/ld.so.cache", "/etc/mime.types", "/usr/share/zoneinfo")
_TOOLCHAIN_PARTS = ("bin", "lib", "lib64", "libexec", "include", "*-linux-*")
_HARDWARE = ("/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu")
_CGROUP_LIMITS = ("cpu.max", "memory.max", "cpu.cfs_*_us", "memory.limit_in_bytes")


def is_plain(job: Job) -> bool:
    """Whether a child that was confined before the job was known can run it."""
    is_python = job.profile == "python"
    return is_python and not (job.packages or job.processes or job.watch or _linked(job))


class Policy:
    """The exact ruleset has hundreds of rules, too many to build for every small run.

    Plain jobs therefore get two, and may do what both allow: an exact one that they all share,
    which lets them write in any run's folders, and a short one that names only their own.
    """

    def __init__(self, root: bytes) -> None:
        self._root = root
        abi = landlock.get_abi_version()
        self.abi = int(abi)
        self._known = int(get_supported_fs(abi))
        self._handled = landlock.RulesetAttr(
            self._known, get_supported_net(abi), get_supported_scope(abi)
        )
        self._shared = self._build(_exact_grants(_PLAIN, None, [root]))
        paths = readable_roots(_PLAIN)
        outermost = [path for path in paths if not any(up in paths for up in path.parents)]
        self._short = [(_NULL, WRITE), *((os.fsencode(path), READ) for path in outermost)]

    @contextlib.contextmanager
    def rulesets(self, job: Job, packages: Environment | None, run: bytes) -> Iterator[list[int]]:
        """The descriptors that the child in the folder `run` must enforce on itself."""
        folders = [run, run + HOME_SUFFIX]
        if plain := is_plain(job):
            own = self._build([*self._short, *((folder, WRITE) for folder in folders)])
        else:
            own = self._build(_exact_grants(job, packages, folders))
        try:
            yield [self._shared, own] if plain else [own]
        finally:
            os.close(own)

    def renew(self) -> None:
        """Start over in a root folder that has been made anew."""
        stale, self._shared = self._shared, self._build(_exact_grants(_PLAIN, None, [self._root]))
        os.close(stale)

    def close(self) -> None:
        os.close(self._shared)

    def _build(self, grants: Iterable[Grant]) -> int:
        """The descriptor of a ruleset that refuses all but the grants."""
        ruleset = landlock.create_ruleset(self._handled)
        try:
            for path, access in grants:
                target = os.open(path, os.O_PATH)
                try:
                    if not stat.S_ISDIR(os.fstat(target).st_mode):
                        access &= _FOR_FILES
                    rule = landlock.PathBeneathAttr(access & self._known, target)
                    landlock.add_rule(ruleset, rule)
                finally:
                    os.close(target)
        except landlock.LandlockError as error:
            os.close(ruleset)
            raise OSError(str(error)) from error
        except BaseException:
            os.close(ruleset)
            raise
        return int(ruleset)


def _exact_grants(job: Job, packages: Environment | None, folders: list[bytes]) -> list[Grant]:
    outside = READ if job.profile == "python" else RUN
    own = RUN if job.profile == "program" else READ
    paths = without_private(readable_roots(job))
    grants = [(path, outside) for path in paths if os.path.exists(path)]
    grants += [(_NULL, WRITE), *((folder, WRITE | own) for folder in folders)]
    grants += [(os.fsencode(path), own) for path in _linked(job)]
    if job.profile == "python":
        grants.append((os.fsencode(STANDARD_LIBRARY), LIST))
    if packages:
        readable: list[bytes | Path] = [packages.site_packages, *packages.paths, *_hardware_facts()]
        grants += [(os.fsencode(path), READ) for path in readable if os.path.exists(path)]
    return grants


def _linked(job: Job) -> list[Path]:
    return [content.source for content in job.files.values() if isinstance(content.source, Path)]


@cache
def _hardware_facts() -> list[Path]:
    """The files from which data libraries learn how many cores and how much memory there are."""
    top = Path("/sys/fs/cgroup")
    groups = [top, top / "cpu", top / "memory"]
    with contextlib.suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text("utf-8").splitlines():
            _, controllers, group = line.split(":", 2)
            groups += [top / name / group.lstrip("/") for name in controllers.split(",")]
    limits = [path for group in groups for name in _CGROUP_LIMITS for path in group.glob(name)]
    return [*map(Path, _HARDWARE), *limits]


def readable_roots(job: Job) -> tuple[Path, ...]:
    """A few files and folders that hold all that the job needs, and some things that it may not."""
    return _roots(job.profile, job.script if job.profile in ("node", "compiler") else "")


@cache
def _roots(profile: str, tool: str) -> tuple[Path, ...]:
    paths = [*map(Path, _DATA), *_library_folders()]
    if profile in ("python", "shell"):
        # conda's Python brings its own time zones.
        zones = (sysconfig.get_config_var("TZPATH") or "").split(os.pathsep)
        paths += map(Path, filter(None, zones))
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


def private_paths(roots: tuple[Path, ...]) -> set[Path]:
    """What must stay hidden although it may lie under these: our own files, and all packages."""
    private = {Path(__file__).parent.parent, bundled("tasks"), Path(tempfile.gettempdir())}
    private |= {Path(sysconfig.get_path(name)) for name in ("purelib", "platlib")}
    for folder in roots:
        for pattern in ("site-packages", "python*/site-packages", "python*/dist-packages"):
            private.update(folder.glob(pattern) if "lib" in folder.as_posix() else ())
    return {path.resolve() for path in private}


@cache
def without_private(roots: tuple[Path, ...]) -> tuple[bytes, ...]:
    """The roots, less what is private. Landlock only grants, so its siblings are listed."""
    hidden = set(map(os.fsencode, private_paths(roots)))
    return tuple(dict.fromkeys(_around(map(os.fsencode, roots), hidden)))


def _around(paths: Iterable[bytes], hidden: set[bytes]) -> Iterator[bytes]:
    for path in paths:
        if any(each.startswith(path + b"/") for each in hidden):
            with os.scandir(path) as entries:
                inner = [entry.path for entry in entries if not entry.is_symlink()]
            yield from _around(inner, hidden)
        elif path not in hidden:
            yield path
