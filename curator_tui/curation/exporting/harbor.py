"""An instance as a Harbor task.

The agent's image holds the visible workspace alone. The verifier has an image of its own, with the
task's folder and a wheel of this package, so nothing needs to be published anywhere.
"""

import base64
import hashlib
import io
import re
import shlex
import sys
import zipfile
from functools import cache
from importlib import metadata
from pathlib import Path

import tomli_w

from curator_tui import __version__
from curator_tui.base.errors import InputError
from curator_tui.core.task import Task
from curator_tui.curation.exporting.folders import OBJECTIVE, workspace_files
from curator_tui.curation.folder import RELEASED_FORM, files_under
from curator_tui.curation.task import CurationTask
from curator_tui.curation.versions import installed_version, installed_versions
from curator_tui.data.content import Content

_WORKSPACE = "/workspace"
_WHEEL = f"curator_tui-{__version__}-py3-none-any.whl"
_AGENT_SECONDS = 1800
_VERIFIER_SECONDS = 600
_FROM = f"FROM python:{sys.version_info.major}.{sys.version_info.minor}-slim\n"
_PIP = "RUN pip install --no-cache-dir --no-compile"
_SOLVE = f"""#!/bin/bash
set -e
cp -R "$(dirname "$0")/code/." {_WORKSPACE}/
"""
# A folder without its objective is refused as the wrong folder, and would escape its score of 0.
_TEST = f"""#!/bin/bash
set -eo pipefail
mkdir -p {_WORKSPACE} /logs/verifier
rm -rf {_WORKSPACE}/{OBJECTIVE}
touch {_WORKSPACE}/{OBJECTIVE}
curator-tui task grade {{task}} {_WORKSPACE} --seed {{seed}} --out /logs/verifier --json \\
    > /tmp/grade.json
python -c 'import json; print(json.load(open("/tmp/grade.json"))["score"])' \\
    > /logs/verifier/reward.txt
"""


def harbor_files(task: Task, seed: int) -> dict[str, Content]:
    if not isinstance(task, CurationTask):
        raise InputError(f"{task.info.id} is not a curation task, so it cannot go to Harbor")
    task, folder = task.at(seed), f"/tests/task/{task.folder.name}"
    named = [task.info.id, "--tasks", folder] if task.info.family else [folder]
    workspace, instance = workspace_files(task, seed), task.instance(seed)
    where = f"The files are in `{_WORKSPACE}`. Edit them there.\n"
    pins = _pins(installed_versions(task.spec.packages) | task.spec.versions)
    texts = {
        "instruction.md": f"{workspace[OBJECTIVE].read().decode()}\n{where}",
        "task.toml": _settings(task, seed),
        "environment/Dockerfile": _agent_image(pins),
        "solution/solve.sh": _SOLVE,
        "tests/Dockerfile": _verifier_image(task, pins),
        "tests/test.sh": _TEST.format(task=shlex.join(named), seed=seed),
    }
    texts |= {f"solution/code/{n}": text for n, text in instance.solution().stages[-1].items()}
    files = {name: Content.of(text) for name, text in texts.items()}
    files |= {f"environment/workspace/{name}": content for name, content in workspace.items()}
    for name, path in files_under(task.folder).items():
        if not RELEASED_FORM.fullmatch(name):
            files[f"{folder[1:]}/{name}"] = Content(path)
    return files | {f"tests/{_WHEEL}": Content(_wheel())}


def _pins(versions: dict[str, str]) -> str:
    """A task is another person's text, and these words go into a shell."""
    pins = [f"{name}=={version}" for name, version in versions.items()]
    if odd := [pin for pin in pins if not re.fullmatch(r"\w[\w.-]*==[\w.!+-]+", pin)]:
        raise InputError(f"versions: {odd[0]!r:.100} is not a package and its version", "task.toml")
    return shlex.join(pins)


def _settings(task: CurationTask, seed: int) -> str:
    info, limits = task.info, task.spec.limits
    about = {"task_id": info.id, "seed": seed, "content_hash": task.content_hash}
    return tomli_w.dumps(
        {
            "schema_version": "1.4",
            "artifacts": [_WORKSPACE],
            "metadata": {"title": info.title, "difficulty": info.difficulty, **about},
            "agent": {"timeout_sec": _AGENT_SECONDS},
            "verifier": {
                "environment_mode": "separate",
                "timeout_sec": _VERIFIER_SECONDS + 10 * limits.seconds,
            },
        }
    )


def _agent_image(pins: str) -> str:
    install = f"{_PIP} {pins}\n" if pins else ""
    return f"{_FROM}{install}COPY workspace {_WORKSPACE}\nWORKDIR {_WORKSPACE}\n"


def _verifier_image(task: CurationTask, pins: str) -> str:
    """The task is copied last, so that every task's image shares the layers before it."""
    layout = task.spec.layout
    programs = "libseccomp2" + " bubblewrap" * task.spec.run.processes
    if any(
        name.endswith(".parquet") for name in (layout.input, *layout.other_outputs, layout.output)
    ):
        pins += " pyarrow"
    lines = [
        f"RUN apt-get update && apt-get install --yes --no-install-recommends {programs}",
        f"COPY {_WHEEL} /tests/",
        f"{_PIP} /tests/{_WHEEL}",
        *([f"{_PIP} {pins}"] if pins else []),
        "COPY . /tests",
    ]
    return _FROM + "".join(f"{line}\n" for line in lines)


@cache
def _wheel() -> bytes:
    """The running package without its bundled tasks, requiring the versions that it runs with."""
    package, info = Path(__file__).parents[2], f"curator_tui-{__version__}.dist-info"
    distribution = metadata.distribution("curator-tui")
    files = {
        f"curator_tui/{name}": path.read_bytes()
        for name, path in files_under(package).items()
        if not name.startswith("_bundled/")
    }
    texts = {
        "METADATA": f"Metadata-Version: 2.1\nName: curator-tui\nVersion: {__version__}\n"
        + "".join(f"Requires-Dist: {one}\n" for one in _requirements(distribution)),
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": distribution.read_text("entry_points.txt") or "",
    }
    files |= {f"{info}/{name}": text.encode() for name, text in texts.items()}
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def _requirements(distribution: metadata.Distribution) -> list[str]:
    requirements = []
    for requirement in distribution.requires or ():
        if not re.search(r"\bextra\s*==", requirement):
            name = re.split(r"[^\w.-]", requirement)[0]
            version, marker = installed_version(name), "".join(requirement.partition(";")[1:])
            requirements.append(f"{name}=={version}{marker}" if version else requirement)
    return requirements


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
