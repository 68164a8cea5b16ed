"""Find what must be readable for a run to import an installed package."""

import re
from functools import cache
from importlib import metadata
from pathlib import Path

from curator_tui.base.errors import SandboxError

_OURS = "curator-tui"


@cache
def locate(packages: tuple[str, ...]) -> tuple[Path, ...]:
    """The top-level files and folders of the packages, and of all that they require."""
    found: dict[str, metadata.Distribution] = {}
    pending = [distribution for name in packages for distribution in _distributions(name)]
    while pending:
        distribution = pending.pop()
        if distribution.name in found or distribution.name == _OURS:
            continue
        found[distribution.name] = distribution
        for requirement in distribution.requires or ():
            if not re.search(r"\bextra\s*==", requirement):
                pending += metadata.distributions(name=re.split(r"[^\w.-]", requirement)[0])
    return tuple(sorted({path for each in found.values() for path in _top_level(each)}))


def _distributions(name: str) -> list[metadata.Distribution]:
    """`name` is as given to pip, or as imported."""
    try:
        return [metadata.distribution(name)]
    except (metadata.PackageNotFoundError, ValueError):
        if providers := metadata.packages_distributions().get(name):
            return [metadata.distribution(provider) for provider in providers]
    raise SandboxError(f"This task needs the package {name}, which is not installed.")


def _top_level(distribution: metadata.Distribution) -> list[Path]:
    names = {file.parts[0] for file in distribution.files or ()}
    # Packages installed by the system often have no list of files.
    modules = (distribution.read_text("top_level.txt") or "").split()
    names |= {module + suffix for module in modules for suffix in ("", ".py")}
    paths = (Path(str(distribution.locate_file(name))) for name in names - {"..", "__pycache__"})
    return [path for path in paths if path.exists()]
