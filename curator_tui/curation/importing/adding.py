"""Give an imported task more rows, or give its hidden part side files of its own."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

from curator_tui.base.errors import InputError
from curator_tui.base.paths import require_existing
from curator_tui.curation import CurationTask
from curator_tui.curation.folder import replace_files, write_files
from curator_tui.curation.importing.cases import (
    CLASSES,
    Outcome,
    case_file,
    common_classes,
    first_unreadable,
    label,
)
from curator_tui.curation.importing.importer import PARTS, require_passing
from curator_tui.curation.importing.inputs import Record, read_data
from curator_tui.curation.importing.privacy import key_warnings, personal_data_warnings
from curator_tui.curation.importing.watching import content_of, failure
from curator_tui.data.content import Content
from curator_tui.data.shards import data_names
from curator_tui.sandbox import shared_sandbox


def add_to_task(
    task: CurationTask, rows: Mapping[str, Sequence[Path]], hidden_files: Sequence[str]
) -> list[str]:
    """`rows` has the files to add to each part. The fix gives the new expected output.

    Returns warnings. Nothing changes unless the task still passes every check.
    """
    definition, spec, sandbox = task.definition, task.spec, shared_sandbox(trusted=True)
    if definition.is_generated or not spec.classes.keys() <= CLASSES.keys():
        raise InputError("was not made by `task import`; change its own data instead", task.folder)
    own_files = dict(_side_file(task, given) for given in hidden_files)
    warnings, cases = list(key_warnings(own_files)), {}
    changes: dict[str, Content] = {}
    broken = definition.code_with([fault.name for fault in spec.faults[:1]])
    for part in PARTS:
        data = read_data(task.folder / "data" / part / spec.files.input).as_saved()
        added = list(_new_records(rows.get(part, ()), len(data.shards) - 1, warnings))
        records, changed = [*data.records, *added], dict(own_files) if part == "hidden" else {}
        if added:
            changed |= data.files(spec.files.input, [*data.shards[-1].records, *added])
        files = {**definition.part(0, hidden=part == "hidden").files, **changed}
        runs = (sandbox.run(spec.job(code, files)) for code in (broken, definition.correct_code))
        outcome = Outcome(spec, records, *runs)
        if not outcome.fixed.succeeded:
            raise InputError(f"the fix fails on the new {part} data:\n{failure(outcome.fixed)}")
        if bad := first_unreadable(row for own in outcome.expected.values() for row in own):
            raise InputError(f"the fix writes an unreadable row for the new data: {bad.text}")
        cases[part] = label(outcome, spec)
        changes |= {f"data/{part}/{name}": content for name, content in changed.items()}
    common_classes(cases.values(), spec.classes)
    changes |= {f"cases/{part}.jsonl": case_file(own) for part, own in cases.items()}
    told = (f"The hidden data has its own `{name}`, in place of yours.\n" for name in own_files)
    if news := [line for line in told if line not in definition.objective]:
        changes["objective.md"] = Content.of(f"{definition.objective.rstrip()}\n\n{''.join(news)}")
    with tempfile.TemporaryDirectory() as scratch:
        draft = shutil.copytree(task.folder, Path(scratch, task.folder.name))
        write_files(draft, changes)
        require_passing(draft, "the task would then fail `task check`, so nothing was added")
    replace_files(task.folder, changes)
    return warnings


def _new_records(paths: Sequence[Path], shard: int, warnings: list[str]) -> Iterator[Record]:
    for data in map(read_data, paths):
        if not data.records:
            raise InputError("holds no rows", data.path)
        found = personal_data_warnings([(data.place(one), one.text) for one in data.records])
        warnings += [f"{data.path}: {warning}." for warning in found]
        yield from (record._replace(line=0, shard=shard) for record in data.records)


def _side_file(task: CurationTask, given: str) -> tuple[str, Content]:
    """From `NAME=FILE`, or from a file that is named like the one that it replaces."""
    wanted, _, place = given.partition("=") if not Path(given).exists() else ("", "", given)
    path = Path(place or given)
    require_existing(path, "file")
    if not path.is_file():
        raise InputError("is not a file", path)
    instance = task.instance(0)
    names = {*instance.data, *(name for name in instance.code if not name.endswith(".py"))}
    names -= {*data_names(names, task.spec.files.input)}
    fitting = [
        n
        for n in names
        if (n == wanted if place and wanted else PurePosixPath(n).name == path.name)
    ]
    if len(fitting) != 1:
        known = ", ".join(sorted(names)) or "none"
        raise InputError(
            f"say which side file it replaces, as NAME=FILE; the task has: {known}", path
        )
    (name,) = fitting
    if name in instance.code and instance.code[name] != task.definition.correct_code[name]:
        raise InputError(
            f"the fix edits {name}, so replacing it would undo a player's repair", path
        )
    return name, content_of(path)
