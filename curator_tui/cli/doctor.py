"""`curator-tui doctor`: what this machine provides."""

import platform
import shutil
import sys
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec

from curator_tui import __version__
from curator_tui.base.errors import CuratorError, install_command
from curator_tui.base.paths import config_folder, state_folder
from curator_tui.cli.options import AsJson
from curator_tui.cli.output import print_json, say
from curator_tui.code_eval.execution import NAMES, TOOLS, find_tool
from curator_tui.core.config import load_config
from curator_tui.data.content import Content
from curator_tui.sandbox import Job, core_count, shared_sandbox, why_no_processes, why_unconfined
from curator_tui.sandbox.canaries import try_canaries

_Findings = Iterator[tuple[str, str]]

_EXTRAS = {
    "data": ("pandas", "polars", "pyarrow"),
    "llm": ("openai",),
    "mcp": ("mcp",),
    "hf": ("torch", "transformers"),
    "server": ("fastapi", "uvicorn", "websockets"),
    "web": ("textual_serve",),
    "report": ("jinja2", "matplotlib"),
    "ray": ("ray",),
}


def command(as_json: AsJson = False) -> None:
    """Say what this machine provides: confinement, languages, extras and folders."""
    sections = {
        "System": dict(_system()),
        "Sandbox": dict(_sandbox()),
        "Pipelines that start processes": dict(_processes()),
        "Languages for code-eval": dict(_languages()),
        "Extras": dict(_extras()),
        "Folders": dict(_folders()),
    }
    if as_json:
        print_json(sections, indent=2)
        return
    blocks = []
    for title, findings in sections.items():
        width = max(map(len, findings))
        blocks.append("\n".join([title, *(f"  {k:{width}}  {v}" for k, v in findings.items())]))
    say("\n\n".join(blocks))


def _system() -> _Findings:
    yield "curator-tui", __version__
    yield "Python", f"{platform.python_version()} ({sys.executable})"
    yield "System", f"{platform.system()} {platform.release()} {platform.machine()}"
    yield "Runs at once", f"{core_count()}, one for each core"


def _sandbox() -> _Findings:
    sandbox = shared_sandbox(trusted=True)
    if obstacle := why_unconfined():
        trial = sandbox.run(Job({"trial.py": Content.of("")}, "trial.py"))
        yield "Runs are", f"unconfined: {obstacle}"
        yield "A trial run", "works" if trial.succeeded else f"fails: {trial.stderr.strip()}"
        yield "Your own code", "runs with all your rights, under time and output limits"
        yield "Others' code", "needs --allow-unconfined or CURATOR_ALLOW_UNCONFINED=1"
        return
    yield "Runs are", "confined by Landlock, seccomp and resource limits"
    for attempt, stopped in try_canaries(sandbox.run).items():
        yield attempt.capitalize(), "blocked" if stopped else "NOT BLOCKED"


def _processes() -> _Findings:
    if why_unconfined():
        yield "They run", "unconfined, like all others"
    elif obstacle := why_no_processes():
        from curator_tui.sandbox.bubblewrap import ADVICE

        yield "They cannot run", obstacle
        yield "What to do", ADVICE
    else:
        yield "They are", f"confined by bubblewrap ({shutil.which('bwrap')}) and seccomp"
        for attempt, stopped in try_canaries(shared_sandbox().run, processes=True).items():
            yield attempt.capitalize(), "blocked" if stopped else "NOT BLOCKED"


def _languages() -> _Findings:
    for language, programs in TOOLS.items():
        try:
            yield NAMES[language], find_tool(language)
        except CuratorError:
            yield NAMES[language], f"missing; install {programs[0]}"


def _extras() -> _Findings:
    for extra, modules in _EXTRAS.items():
        if all(map(find_spec, modules)):
            yield extra, "installed"
        else:
            yield extra, f"missing; install it with: {install_command(extra)}"


def _folders() -> _Findings:
    try:
        load_config()
    except CuratorError as error:
        yield "Settings", f"cannot be read: {error}"
    else:
        yield "Settings", str(config_folder() / "config.toml")
    yield "Themes", str(config_folder() / "themes")
    yield "State", str(state_folder())
    yield "Runs", tempfile.gettempdir()
