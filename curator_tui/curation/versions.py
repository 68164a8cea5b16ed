"""The installed versions of the packages that a task uses."""

from collections.abc import Iterable, Mapping
from importlib import metadata

from curator_tui.sandbox.packages import distributions_by_module


def installed_version(distribution: str) -> str | None:
    found = metadata.distributions(name=distribution) if distribution else ()
    return next((one.version for one in found), None)


def installed_versions(packages: Iterable[str]) -> dict[str, str]:
    """By the name that pip knows. A package may also be named as it is imported."""
    versions = {}
    for package in packages:
        for name in (
            [package] if installed_version(package) else distributions_by_module().get(package, ())
        ):
            versions[name] = metadata.version(name)
    return dict(sorted(versions.items()))


def version_warning(task_id: str, recorded: Mapping[str, str]) -> str | None:
    differences = [
        f"{name} {wanted} (here {found})"
        for name, wanted in recorded.items()
        if (found := installed_version(name)) and found != wanted
    ]
    if not differences:
        return None
    advice = "Scores may differ; `task check` says whether its fix still passes."
    return f"{task_id} was made with {', '.join(differences)}. {advice}"
