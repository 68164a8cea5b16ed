"""How the sandbox starts Python, and how it words a job for that interpreter."""

import marshal
import os
import posixpath
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from curator_tui.sandbox.folders import encode_name
from curator_tui.sandbox.inside.cleanup import HOME_SUFFIX
from curator_tui.sandbox.inside.launch import CPU_COUNT, RESERVE_BYTES
from curator_tui.sandbox.job import Job

STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
INSIDE = Path(__file__).resolve().parent / "inside"
ACTIVITY_LOG = b".activity"
"""In a watched run's home."""

_NEEDED_TO_START = ("LD_LIBRARY_PATH", "SYSTEMROOT")
_SYSTEM_PREFIXES = ("/", "/usr", "/usr/local")
_OPEN_FILES = 256
_SPARE_ADDRESS_BYTES = 3 << 30
_LIBRARY_SETTINGS = {
    # One thread each: a fork keeps no threads, and results must not vary with the cores.
    **dict.fromkeys(("OMP_NUM_THREADS", "POLARS_MAX_THREADS", "RAYON_NUM_THREADS"), "1"),
    **dict.fromkeys(("JE_ARROW_MALLOC_CONF", "_RJEM_MALLOC_CONF"), "background_thread:false"),
    "TOKENIZERS_PARALLELISM": "false",
    # There is no network to wait for, and progress bars would print differently each time.
    **dict.fromkeys(("HF_HUB_OFFLINE", "HF_HUB_DISABLE_TELEMETRY"), "1"),
    **dict.fromkeys(("HF_DATASETS_DISABLE_PROGRESS_BARS", "TQDM_DISABLE"), "1"),
}


def command(module: str, *arguments: str, venv: bytes = b"") -> list[str]:
    """Run `main` of a module in `inside`, with no installed package or with those of `venv`.

    Not with `-I`, which would ignore the hash seed.
    """
    start = f"import sys; sys.path.append(sys.argv[1]); from inside.{module} import main; main()"
    python = [os.fsdecode(venv) + "/bin/python"] if venv else [sys.executable, "-S"]
    return [*python, "-suBP", "-c", start, str(INSIDE.parent), *arguments]


def environment(*, for_packages: bool = False) -> dict[str, str]:
    """What an interpreter starts with."""
    return {
        **{name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ},
        **(_LIBRARY_SETTINGS if for_packages else {}),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "PYTHON_CPU_COUNT": str(CPU_COUNT),
        "TZ": "UTC",
        # Each further arena or worker thread reserves address space, which is what is limited.
        "MALLOC_ARENA_MAX": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }


def request(
    job: Job,
    folder: bytes,
    import_paths: Sequence[bytes],
    settings: dict[bytes, bytes],
    *more_limits: tuple[str, int],
) -> bytes:
    """The job as `inside.launch` reads it. `folder` is the workspace's path as the run sees it."""
    arguments = [encode_name(argument) for argument in (job.script, *job.arguments)]
    if job.profile == "program":
        arguments[0] = b"./" + arguments[0]
    elif job.profile == "shell":
        arguments[:0] = b"/bin/sh", b"-c"
    variables = _variables(job, folder + HOME_SUFFIX) | settings | _encoded(job.environment)
    shadowed = list(own_modules(job) & sys.stdlib_module_names)
    is_python, limits = job.profile == "python", [*_limits(job), *more_limits]
    return marshal.dumps(
        (arguments, is_python, list(variables.items()), limits, shadowed, list(import_paths))
    )


def own_modules(job: Job) -> set[str]:
    """The top-level modules that the workspace offers, which come before installed ones."""
    paths = job.environment.get("PYTHONPATH", ".").split(os.pathsep)
    folders = {posixpath.normpath(path) + "/" for path in (*paths, posixpath.dirname(job.script))}
    return {
        name.removeprefix(folder).partition("/")[0].removesuffix(".py")
        for name in job.files
        if name.endswith(".py")
        for folder in folders
    }


def counts_resident_memory(job: Job) -> bool:
    """Libraries reserve far more address space than they use, and no kernel limit spans a tree."""
    return bool(job.packages or job.processes or job.watch)


@cache
def aliases() -> tuple[tuple[bytes, bytes], ...]:
    """Paths of this installation, longest first, and what output shows in their place."""
    names = dict.fromkeys((sys.prefix, sys.base_prefix, sys.executable), "<python>")
    names[str(STANDARD_LIBRARY)] = "<python>"
    names[sysconfig.get_path("purelib")] = "<python>/site-packages"
    names[str(INSIDE.parent)] = "<sandbox>"
    paths = sorted(names.keys() - {*_SYSTEM_PREFIXES, ""}, key=len, reverse=True)
    return tuple((os.fsencode(path), names[path].encode()) for path in paths)


def _variables(job: Job, home: bytes) -> dict[bytes, bytes]:
    if job.profile not in ("python", "shell"):
        search = os.pathsep.join((os.path.dirname(job.script) or ".", os.defpath))
        return _encoded({"PATH": search, "TMPDIR": ".", "TZ": "UTC", "OPENSSL_CONF": os.devnull})
    variables = {b"HOME": home, b"TMPDIR": home}
    if job.profile == "shell" or counts_resident_memory(job):
        variables |= _encoded(environment(for_packages=True))
        variables |= {b"PYTHONDONTWRITEBYTECODE": b"1", b"PYTHONUNBUFFERED": b"1"}
    if job.watch:
        variables[b"CURATOR_ACTIVITY_LOG"] = os.path.join(home, ACTIVITY_LOG)
    return variables


def _encoded(variables: Mapping[str, str]) -> dict[bytes, bytes]:
    return {encode_name(name): encode_name(value) for name, value in variables.items()}


def _limits(job: Job) -> list[tuple[str, int]]:
    limits = job.limits
    if counts_resident_memory(job):  # The engine measures it, so this only stops a sudden excess.
        memory = "RLIMIT_DATA", limits.memory_bytes + _SPARE_ADDRESS_BYTES
    else:  # node reserves far more address space than it uses.
        kind = "RLIMIT_DATA" if job.profile == "node" else "RLIMIT_AS"
        memory = kind, limits.memory_bytes + RESERVE_BYTES
    # One byte over, so that a file that reached this size is seen to break the limit.
    given = sum(len(c.source) for c in job.files.values() if isinstance(c.source, bytes))
    file_bytes = max(limits.disk_bytes + given, limits.printed_bytes) + 1
    return [
        memory,
        ("RLIMIT_FSIZE", file_bytes),
        ("RLIMIT_NOFILE", _OPEN_FILES),
        ("RLIMIT_CORE", 0),
    ]
