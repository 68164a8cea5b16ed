"""Write an instance's visible workspace as a folder, and grade what was done there."""

import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from curator_tui.base.errors import InputError
from curator_tui.core.catalog import grades_steps
from curator_tui.core.edits import MAX_FILE_BYTES, edited_text
from curator_tui.core.formatting import check_syntax
from curator_tui.core.recording import Budgets, Labels, Player, Recording
from curator_tui.core.rewards import RefusalError
from curator_tui.core.session import Session
from curator_tui.core.task import Instance, Task
from curator_tui.core.workspace import Workspace, workspace_path
from curator_tui.curation.folder import project_files
from curator_tui.curation.task import CurationInstance
from curator_tui.data import read_text
from curator_tui.data.content import Content
from curator_tui.sandbox import Sandbox

OBJECTIVE = "OBJECTIVE.md"
_RULES = """

## How your work is graded

{run}Only code is taken from this folder: the source and configuration files that it starts with, \
and any new `.py` files, of up to {size} KB each. It is run in a sandbox without a network, on \
hidden data, so changing the data or writing the output by hand earns nothing.{more}
"""
_UNUSABLE = 'raise SyntaxError("This file could not be taken from the folder.")\n'


def folder_name(task: Task, seed: int) -> str:
    safe_id = re.sub(r"[^\w.-]", "_", task.info.id)
    return f"{safe_id}-{seed}"


def seed_in_name(task: Task, folder: Path) -> int | None:
    """The seed for which `task export` would have given the folder this name."""
    name = folder.resolve().name
    digits = name.rpartition("-")[2]
    return int(digits) if digits.isdecimal() and name == folder_name(task, int(digits)) else None


def workspace_instance(task: Task, seed: int) -> Instance:
    instance = task.instance(seed)
    if instance.tools is not None or grades_steps(task.info.kind):
        raise InputError(f"{task.info.id} grades a player's steps, so it cannot be a folder")
    return instance


def workspace_files(task: Task, seed: int) -> dict[str, Content]:
    instance = workspace_instance(task, seed)
    code = {name: Content.of(text) for name, text in instance.code.items()}
    return {**code, **instance.data, OBJECTIVE: Content.of(instructions(task, instance))}


def instructions(task: Task, instance: Instance) -> str:
    run, more = "", ""
    if isinstance(instance, CurationInstance):
        spec = instance.definition.spec
        command = spec.run.command or f"python {shlex.quote(spec.files.entry)}"
        make = f"mkdir -p {shlex.join(spec.run.folders)} && " * bool(spec.run.folders)
        run = f"Run the pipeline with `{make}{command}`. "
        allowed = ", ".join(("the standard library", *spec.packages))
        more = f" It may import {allowed}, and has {spec.limits.seconds:g} seconds."
        more += "" if spec.run.processes else " It may not start other processes."
    if locked := instance.layout.locked:
        more += f" Changes to {', '.join(f'`{name}`' for name in locked)} are ignored."
    rules = _RULES.format(run=run, size=MAX_FILE_BYTES // 1024, more=more)
    return f"# {task.info.title}\n\n{instance.objective.strip()}{rules}"


def grade_folder(
    task: Task,
    seed: int,
    folder: Path,
    *,
    player: Player,
    sandbox: Sandbox,
    record_to: Path,
    warn: Callable[[str], object],
) -> Recording:
    """Enter the folder's code as edits and submit it, so that the recording can be verified."""
    instance, files = workspace_instance(task, seed), project_files(folder)
    if not files.keys() & {OBJECTIVE, *instance.code}:
        raise InputError(f"holds neither {OBJECTIVE} nor any code of {task.info.id}", folder)
    for warning in _data_warnings(instance, files, seed):
        warn(warning)
    session = Session.start(
        task,
        seed,
        sandbox=sandbox,
        record_to=record_to,
        player=player,
        budgets=Budgets(hints=False),
        labels=Labels(setting="folder"),
    )
    with closing(session):
        added = [name for name in files if name.endswith(".py") and name not in instance.code]
        for name in (*instance.code, *added):
            text, problem = _text_to_enter(session.workspace, name, files.get(name), folder)
            if problem:
                warn(f"{folder / name}: {problem}")
            if text is not None:
                session.save(name, text)
        session.step({"command": "submit"})
    return session.recording


def _data_warnings(instance: Instance, files: dict[str, Path], seed: int) -> Iterator[str]:
    for name, content in instance.data.items():
        if name in files and not _holds(files[name], content):
            yield f"{files[name]} is not seed {seed}'s data. Only code is graded; check --seed."
            return


def _holds(path: Path, content: Content) -> bool:
    start = 1 << 20
    return path.stat().st_size == content.size and Content(path).read(start) == content.read(start)


def _text_to_enter(
    workspace: Workspace, name: str, path: Path | None, folder: Path
) -> tuple[str | None, str]:
    """The text to save, if any, and what to tell the user about the file."""
    before = workspace.code.get(name)
    kept = "it is left out" if before is None else "it is graded as it was at the start"
    if path is None:
        return None, f"is missing; {kept}."
    if not path.resolve().is_relative_to(folder.resolve()):
        return None, f"is a link out of the folder; {kept}."
    try:
        if before is not None and _holds(path, Content.of(before)):
            return None, ""
        edited_text(workspace, workspace_path(name), before or "", "")
    except RefusalError as refusal:
        return None, f"{refusal.advice.rstrip('.')}; {kept}."
    try:
        text = read_text(path, MAX_FILE_BYTES)
        check_syntax(text if name.endswith(".py") else "")
        return edited_text(workspace, name, before or "", text), ""
    except SyntaxError as error:
        cause = f"is not valid Python ({error.msg}, line {error.lineno})"
    except InputError as error:
        cause = error.cause
    except RefusalError as refusal:
        cause = refusal.advice.rstrip(".")
    if name.endswith(".py"):
        return _UNUSABLE, f"{cause}; it is graded as a file that fails when it is imported."
    return None, f"{cause}; {kept}."
