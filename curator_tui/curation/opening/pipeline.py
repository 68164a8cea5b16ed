"""A user's folder as a task and its one instance, and the way back into that folder."""

import hashlib
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from difflib import unified_diff
from functools import cached_property
from pathlib import Path

from curator_tui.base.errors import CuratorError, InputError
from curator_tui.base.paths import require_existing, state_folder
from curator_tui.core.catalog import Catalog
from curator_tui.core.edits import split_lines
from curator_tui.core.formatting import format_python
from curator_tui.core.recording import Budgets, Labels
from curator_tui.core.recording_files import find_recordings, read_recording
from curator_tui.core.replay import resume
from curator_tui.core.schema import Grade
from curator_tui.core.session import Session
from curator_tui.core.task import Attempt, Code, Solution, Task, TaskInfo
from curator_tui.curation.comparison import key_of
from curator_tui.curation.folder import replace_files
from curator_tui.curation.importing.cases import looks_like_id
from curator_tui.curation.importing.guessing import (
    as_data_sets,
    likely_outputs,
    paths_in,
    sources_of,
)
from curator_tui.curation.importing.sources import editable_text, text_of
from curator_tui.curation.importing.watching import (
    Usage,
    Version,
    Watched,
    Watcher,
    files_at,
    read_tree,
    with_values,
)
from curator_tui.curation.opening.layout import saved_like, with_own_layout
from curator_tui.curation.outputs import is_document, parse_output
from curator_tui.data.content import Content
from curator_tui.data.formats import ROW_A_LINE_SUFFIXES, suffix_of
from curator_tui.data.shards import find_data
from curator_tui.sandbox import Job, RunResult, Sandbox

_FEW_MODULES = 30
_ROWS_SAMPLED = 1000
_NO_OBJECTIVE = "Find out what is wrong with this pipeline's output, and repair it."


class OwnPipeline:
    """The folder as it was when it was opened. Only `apply` writes to it."""

    tools = None
    hints = ()

    def __init__(
        self, folder: Path, usage: Usage, sandbox: Sandbox, objective: str | None, seconds: float
    ) -> None:
        require_existing(usage.data[0])
        self.folder, self.usage, self.sandbox = folder, usage, sandbox
        self.before = Version(read_tree(folder), folder)
        watcher = Watcher(
            self.before, usage, sandbox, lambda name: files_at(usage.data[0], name), seconds
        )
        first = watcher.find()
        entry, input_name = first.spec.files.entry, first.spec.files.input
        if first.result.succeeded and not first.read_its_input:
            advice = f"The data is given to it as {input_name}; --input sets another name."
            raise InputError(f"{entry} never opens its data. {advice}", folder)
        self.originals: dict[str, str] = {}
        self.data = {**watcher.others, **watcher.input_files(input_name)}
        for name in sorted(_workspace(first, watcher) - self.data.keys()):
            content = self.before.tree[name]
            if (text := editable_text(name, content, folder)) is None:
                self.data[name] = content
            else:
                self.originals[name] = text
        self.code = {
            name: format_python(text) if name.endswith(".py") else text
            for name, text in self.originals.items()
        }
        output, *others = self._outputs(first, watcher.text)
        self.spec = with_values(
            first.spec_for(), "files", output=output, other_outputs=tuple(others)
        )
        self.layout = self.spec.layout.model_copy(update={"key": self._key(first.result)})
        self.stated_objective = objective
        run = f"`{self.spec.run.command or entry}` reads `{input_name}` and writes `{output}`."
        self.objective = f"{objective or _NO_OBJECTIVE}\n\n{run}"
        name = (
            re.sub(r"[^A-Za-z0-9_.-]", "_", folder.resolve().name)[:80].strip("_.-") or "pipeline"
        )
        self.info = TaskInfo(
            name, "curation", "Your own pipeline", "medium", packages=self.spec.packages
        )

    def _outputs(self, first: Watched, source: str) -> list[str]:
        """The main one first. Where the run failed before it wrote any, the code names them."""
        given, files = {*self.code, *self.data}, first.result.files
        names = [*self.usage.outputs] or as_data_sets(likely_outputs(first.written), given)
        if not names:
            named = [word for word in paths_in(source) if suffix_of(word) in ROW_A_LINE_SUFFIXES]
            names = [word for word in reversed(named) if word not in given and "*" not in word][:1]
        if not self.usage.outputs:
            names.sort(key=lambda n: (is_document(n), -(find_data(files, n) or Content(b"")).size))
        folders = {name for name in names if any(n.startswith(f"{name}/") for n in first.written)}
        return [name + "/" * (name in folders) for name in names] or [first.spec.files.output]

    def _key(self, result: RunResult) -> str | None:
        """A field that tells the first rows apart, by which the data pane can pair them."""
        places = ((self.spec.files.input, self.data), (self.spec.files.output, result.files))
        samples = [parse_output(n, find_data(files, n), _ROWS_SAMPLED) for n, files in places]
        given, written = ([row for row in rows if isinstance(row, dict)] for rows in samples)
        for field in filter(looks_like_id, given[0] if given else ()):
            known, passed_on = ({key_of(row, [field]) for row in rows} for rows in (given, written))
            is_unique = len(known) == len(given) and len(passed_on) == len(written)
            if is_unique and None not in known | passed_on and known & passed_on:
                return str(field)
        return None

    @cached_property
    def content_hash(self) -> str:
        """A large file counts by its size and its time of change, so that it need not be read."""
        digest = hashlib.sha256(ascii((self.objective, self.originals)).encode())
        for name, content in sorted(self.data.items()):
            source = content.source
            stamp = source if isinstance(source, bytes) else (content.size, source.stat().st_mtime)
            digest.update(ascii((name, stamp)).encode())
        return digest.hexdigest()

    def instance(self, seed: int) -> "OwnPipeline":
        return self

    def job(self, code: Code) -> Job:
        return self.spec.job(code, self.data, collect_all=True)

    def run(self, code: Code, sandbox: Sandbox) -> RunResult:
        job = self.job(code)
        result = sandbox.run(job)
        if result.ending == "exited" and not result.succeeded:
            # An edit may need another package, or processes. A watched run is allowed them all.
            result = sandbox.run(replace(job, watch=True))
        kept = {*likely_outputs(result.files.keys() - job.files.keys()), self.layout.output}
        return replace(result, files={n: file for n, file in result.files.items() if n in kept})

    def grade(self, attempt: Attempt, sandbox: Sandbox) -> Grade:
        if attempt.code == self.code:
            return Grade(score=0, summary="The code was not changed.")
        return Grade(score=1, summary="Its owner accepted this change. Nothing else graded it.")

    def solution(self) -> Solution:
        return Solution()

    def changes(self, code: Code) -> dict[str, str]:
        """The text that each changed file would get."""
        changed = {name: text for name, text in code.items() if text != self.code.get(name)}
        for name in changed.keys() & self.originals.keys():
            if name.endswith(".py"):
                changed[name] = with_own_layout(self.originals[name], self.code[name], code[name])
        return {name: text for name, text in changed.items() if text != self.originals.get(name)}

    def patch(self, changes: Mapping[str, str]) -> str:
        lines: list[str] = []
        for name, text in changes.items():
            old = f"a/{name}" if name in self.originals else "/dev/null"
            before = split_lines(self.originals.get(name, ""))
            lines += unified_diff(before, split_lines(text), old, f"b/{name}")
        return "".join(
            n if n[-1] == "\n" else f"{n}\n\\ No newline at end of file\n" for n in lines
        )

    def apply(self, changes: Mapping[str, str]) -> Version:
        """Write all of the changes or none. Returns the folder's files as they then are."""
        files = {}
        for name, text in changes.items():
            path, was = self.folder / name, self.originals.get(name)
            now = Content(path.read_bytes()) if path.is_file() else None
            if (now and text_of(name, now, self.folder)) != was or (
                not now and os.path.lexists(path)
            ):
                how = (
                    "is already in your folder"
                    if was is None
                    else "has changed since it was opened"
                )
                raise CuratorError(f"{name} {how}, so nothing was written.")
            files[name] = Content(saved_like(now.read() if now else b"", text))
        replace_files(self.folder, files)
        return Version({**self.before.tree, **files}, self.folder)

    @property
    def own_state(self) -> Path:
        """Where its episode is recorded, until the user decides whether to keep that."""
        digest = hashlib.sha256(os.fsencode(self.folder.resolve())).hexdigest()
        return state_folder() / "open" / f"{self.info.id}-{digest[:12]}"

    def session(self) -> Session:
        """The unfinished episode on these very files, or else a new one."""
        for path in reversed(find_recordings([self.own_state])) if self.own_state.is_dir() else ():
            with suppress(InputError):
                recording = read_recording(path)
                if recording.start.task.content_hash == self.content_hash and not recording.end:
                    return resume(path, _CatalogOf(self), allow_unconfined=True)
                if not any(step.edit for step in recording.steps):
                    path.unlink()
        labels, budgets = Labels(setting="open"), Budgets(hints=False)
        return Session.start(
            self, 0, sandbox=self.sandbox, record_to=self.own_state, labels=labels, budgets=budgets
        )


class _CatalogOf(Catalog):
    def __init__(self, task: Task) -> None:
        super().__init__()
        self._task = task

    def by_id(self, task_id: str, content_hash: str | None = None) -> Task:
        return self._task


def _workspace(first: Watched, watcher: Watcher) -> set[str]:
    """What the run needed, and what an edit is likely to need."""
    tree = watcher.version.tree
    names = first.needed | watcher.included | {first.spec.files.entry}
    modules = {name for name in sources_of(tree) if name.endswith(".py")}
    if len(modules) <= _FEW_MODULES or not first.result.succeeded:
        names |= modules | {name for name in tree if name.endswith("/__init__.py")}
    if not first.result.succeeded:  # It stopped before it could open everything that it names.
        named = {name for name in first.files if name.rpartition("/")[2] in watcher.text}
        names |= {name for name in named if suffix_of(name) not in ROW_A_LINE_SUFFIXES}
    return names - {*first.written}
