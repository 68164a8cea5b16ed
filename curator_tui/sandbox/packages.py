"""The installed packages that a job may import, and a virtual environment that holds only those."""

import os
import re
import sys
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from curator_tui.base.errors import SandboxError
from curator_tui.sandbox.inside.launch import CPU_COUNT
from curator_tui.sandbox.interpreter import INSIDE, STANDARD_LIBRARY, own_modules
from curator_tui.sandbox.job import Job

if TYPE_CHECKING:
    from importlib.metadata import Distribution

SITE_PACKAGES = os.fsencode(Path("lib", STANDARD_LIBRARY.name, "site-packages"))
"""Inside a virtual environment."""

_OURS = "curator-tui"
_PRELOADED = {
    "numpy": "numpy numpy.random",
    "pyarrow": "pyarrow pyarrow.compute pyarrow.csv pyarrow.dataset pyarrow.json pyarrow.parquet",
    "pandas": "pandas pandas.core.arrays.arrow.extension_types pandas.io.formats.csvs",
    "polars": "polars",
    "duckdb": "duckdb",
    "datasets": "datasets",
}
"""The libraries that are slow to import and safe to fork from, with the modules that they use."""


@dataclass(frozen=True)
class Environment:
    folder: bytes
    paths: tuple[Path, ...]
    """The files and folders that its links lead to."""

    @property
    def site_packages(self) -> bytes:
        return os.path.join(self.folder, SITE_PACKAGES)

    def modules_to_preload(self, job: Job) -> list[str]:
        """None if the workspace has a module of a name that they may import."""
        names = {path.name.partition(".")[0] for path in self.paths}
        if job.watch or not own_modules(job).isdisjoint(names | sys.stdlib_module_names):
            return []
        return [
            module for name in _PRELOADED if name in names for module in _PRELOADED[name].split()
        ]


class Environments:
    """One for each set of packages. The real site-packages would show the installed tasks."""

    def __init__(self, root: bytes) -> None:
        self._root = root
        self._made: dict[tuple[tuple[str, ...], bool], Environment] = {}
        self._lock = threading.Lock()

    def get(self, job: Job) -> Environment:
        key = (job.packages, job.watch)
        with self._lock:
            if key not in self._made or not os.path.isdir(self._made[key].folder):
                paths = locate(job)
                folder = tempfile.mkdtemp(prefix=b"packages-", dir=self._root)
                self._made[key] = _lay_out(Environment(folder, paths), watch=job.watch)
            return self._made[key]


def _lay_out(environment: Environment, *, watch: bool) -> Environment:
    top, site = Path(os.fsdecode(environment.folder)), Path(os.fsdecode(environment.site_packages))
    python = Path(sys.executable).resolve()
    site.mkdir(parents=True)
    (top / "bin").mkdir()
    (top / "pyvenv.cfg").write_bytes(b"home = %s\n" % os.fsencode(python.parent))
    for name in ("python", "python3", STANDARD_LIBRARY.name):
        (top / "bin" / name).symlink_to(python)
    for name, path in {path.name: path for path in environment.paths}.items():
        (site / name).symlink_to(path)
    # For the interpreters that a run starts itself.
    start_up = f"import os; os.cpu_count = lambda: {CPU_COUNT}\n"
    if watch:
        (site / "curator_audit.py").write_bytes((INSIDE / "curator_audit.py").read_bytes())
        start_up += (
            "import os; 'CURATOR_ACTIVITY_LOG' in os.environ and __import__('curator_audit')\n"
        )
    (site / "curator.pth").write_text(start_up, "utf-8")
    return environment


def search_path(environment: bytes) -> bytes:
    """A `PATH` on which `python` is that of the environment in this folder."""
    return os.pathsep.encode().join((os.path.join(environment, b"bin"), os.defpath.encode()))


def locate(job: Job) -> tuple[Path, ...]:
    """The top-level files and folders of the job's packages, and of all that they require."""
    from importlib import metadata

    chosen = _with_requirements(job.packages)
    if job.watch:  # The first on the path wins, as it does for `import`.
        chosen = {each.name: each for each in reversed([*metadata.distributions()])} | chosen
        chosen.pop(_OURS, None)
    return tuple(sorted({path for each in chosen.values() for path in _top_level(each)}))


@cache
def distributions_by_module() -> Mapping[str, list[str]]:
    from importlib import metadata

    return metadata.packages_distributions()


def providers(files: Iterable[str]) -> dict[str, set[str]]:
    """For each package that these files of site-packages come from, its top-level modules."""
    known, found = distributions_by_module(), defaultdict(set)
    parts = (re.sub(r"__pycache__/|\..*", "", file).split("/")[:2] for file in files)
    for top, *rest in set(map(tuple, parts)):
        names = set(known.get(top, ())) - {_OURS}
        for name in names:
            if len(names) == 1 or (rest != ["__init__"] and _holds(name, "/".join([top, *rest]))):
                found[name].add(top)
    return found


def _holds(package: str, module: str) -> bool:
    """Several packages may share a top-level folder, as Google's do."""
    files = _distributions(package)[0].files or ()
    return any(file.as_posix().startswith((f"{module}/", f"{module}.")) for file in files)


def without_requirements(packages: set[str]) -> set[str]:
    """Those that none of the others requires."""
    kept = set(packages)
    for name in sorted(packages):
        if name in kept:
            kept -= _with_requirements((name,)).keys() - {name}
    return kept


@cache
def _with_requirements(packages: tuple[str, ...]) -> dict[str, "Distribution"]:
    from importlib import metadata

    found: dict[str, Distribution] = {}
    pending = [distribution for name in packages for distribution in _distributions(name)]
    while pending:
        distribution = pending.pop()
        name = distribution.name
        if name in found or name == _OURS:
            continue
        found[name] = distribution
        for requirement in distribution.requires or ():
            if not re.search(r"\bextra\s*==", requirement):
                pending += metadata.distributions(name=re.split(r"[^\w.-]", requirement)[0])
    return dict(found)


def _distributions(name: str) -> list["Distribution"]:
    """`name` is as given to pip, or as imported."""
    from importlib import metadata

    try:
        return [metadata.distribution(name)]
    except (metadata.PackageNotFoundError, ValueError):
        if names := distributions_by_module().get(name):
            return [metadata.distribution(each) for each in names]
    raise SandboxError(f"This task needs the package {name}, which is not installed.")


def _top_level(distribution: "Distribution") -> list[Path]:
    names = {file.parts[0] for file in distribution.files or ()}
    # Packages installed by the system often have no list of files.
    modules = (distribution.read_text("top_level.txt") or "").split()
    names |= {module + suffix for module in modules for suffix in ("", ".py")}
    # A .pth file would lead out of the environment, as an editable install's does.
    names = {name for name in names - {"..", "__pycache__"} if not name.endswith(".pth")}
    paths = (Path(str(distribution.locate_file(name))) for name in names)
    return [path.parent.resolve() / path.name for path in paths if path.exists()]
