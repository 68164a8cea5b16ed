"""Learn how a user's pipeline runs by watching it: its files, its packages and its processes.

The first run gets only code and configuration, so that nothing an earlier run left behind can be
taken for an input. Other files are added as the pipeline turns out to need them.
"""

import re
import shlex
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

from curator_tui.base.errors import InputError
from curator_tui.base.paths import require_existing
from curator_tui.curation.folder import project_files
from curator_tui.curation.importing.guessing import (
    SOURCE_SUFFIXES,
    Tree,
    find_entry,
    is_inside,
    names_for,
    paths_in,
    shard_pattern,
    sources_of,
)
from curator_tui.curation.spec import Files, Spec
from curator_tui.data import parquet, validated
from curator_tui.data.binary import NPY_MAGIC
from curator_tui.data.content import Content
from curator_tui.data.shards import data_names
from curator_tui.sandbox.job import Activity, RunResult, Sandbox

LIMITS = {"seconds": 120, "memory_mb": 4096, "disk_mb": 1024}

_SMALL_FILE_BYTES = 1 << 20
_NAMES_TRIED = 6
_REPAIRS_TRIED = 6
_SIDE_FILES_TRIED = 12
_RUNNER = re.compile(r"\b(uv|poetry|pipenv|pdm|hatch) run (?!-)")
"""These choose an environment, and a run has the one that curator-tui is installed in."""


@dataclass(frozen=True)
class Version:
    """The files of a pipeline."""

    tree: Tree
    place: Path
    """Where they came from, for messages."""


@dataclass(frozen=True)
class Usage:
    """How a pipeline is used. What is left out is worked out by watching it run."""

    data: Sequence[Path]
    """The main input, and then the data that goes with it."""
    command: str | None = None
    entry: str | None = None
    input: str | None = None
    outputs: Sequence[str] = ()
    include: Sequence[str] = ()
    """Patterns of files that belong in the workspace although no run opens them."""


def read_tree(folder: Path) -> dict[str, Content]:
    return {name: content_of(path) for name, path in project_files(folder).items()}


def content_of(path: Path) -> Content:
    """A small file is copied into each run, so that a pipeline may overwrite it."""
    with suppress(OSError):  # It matters only if the pipeline needs the file.
        if path.stat().st_size <= _SMALL_FILE_BYTES:
            return Content(path.read_bytes())
    return Content(path.absolute())


def files_at(path: Path, name: str) -> dict[str, Content]:
    """A file under that name, or all that a folder holds below it."""
    if not path.is_dir():
        return {name: content_of(path)}
    return {name + inner: content for inner, content in read_tree(path).items()}


def draft_spec(**values: Any) -> Spec:
    """Enough of a task to run code and to compare its output."""
    fault = {"name": "unknown", "breaks": ["*"], "edits": [{"old": " ", "new": ""}]}
    blank = {"title": "Draft", "difficulty": "medium", "classes": {"": ""}, "faults": [fault]}
    return validated(Spec, blank | values, "the options")


def with_values(spec: Spec, section: str, **values: Any) -> Spec:
    return spec.model_copy(update={section: getattr(spec, section).model_copy(update=values)})


@dataclass(frozen=True)
class Watched:
    spec: Spec
    """With the command, the input's name and the folders that the run was given."""
    files: Tree
    """The project's files that it was given, beside the data."""
    result: RunResult

    @property
    def activity(self) -> Activity:
        return self.result.activity or Activity(frozenset(), frozenset(), (), (), False)

    @property
    def needed(self) -> set[str]:
        return (self.files.keys() & self.activity.read) - self.activity.written

    @property
    def read_its_input(self) -> bool:
        return bool(data_names(self.activity.read, self.spec.files.input))

    @property
    def written(self) -> list[str]:
        return sorted(name for name in self.activity.written if "__pycache__" not in name)

    def spec_for(self, *others: "Watched") -> Spec:
        """With the packages, processes and folders that these runs needed."""
        runs = (self, *others)
        packages = sorted({name for run in runs for name in run.activity.packages}, key=str.lower)
        folders = sorted({name for run in runs for name in run.spec.run.folders})
        processes = any(run.activity.processes for run in runs)
        spec = with_values(self.spec, "run", processes=processes, folders=tuple(folders))
        return spec.model_copy(update={"packages": tuple(packages)})


@dataclass(frozen=True)
class Watcher:
    version: Version
    usage: Usage
    sandbox: Sandbox
    input_files: Callable[[str], Tree]
    """The main input under a given name."""
    seconds: float = LIMITS["seconds"]

    @cached_property
    def text(self) -> str:
        return "\n".join([self.usage.command or "", *sources_of(self.version.tree).values()])

    @cached_property
    def others(self) -> Tree:
        """The data that goes with the main input."""
        files: dict[str, Content] = {}
        for path in self.usage.data[1:]:
            require_existing(path)
            files |= files_at(path, names_for(path, self.text, self.version.place)[0])
        return files

    @property
    def included(self) -> set[str]:
        names = set()
        for pattern in self.usage.include:
            patterns = (pattern, f"{pattern.rstrip('/')}/*")
            found = {n for n in self.version.tree if any(fnmatchcase(n, p) for p in patterns)}
            if not found:
                raise InputError(f"holds nothing that matches {pattern!r}", self.version.place)
            names |= found
        return names

    def find(self, output: str | None = None) -> Watched:
        """Give the input each likely name in turn, until a run reads it. It need not succeed."""
        entry, command = self._entry(), _RUNNER.sub("", self.usage.command or "") or None
        output = output or next(iter(self.usage.outputs), None)
        tries: list[Watched] = []
        names = self._input_names()
        while names and len(tries) < _NAMES_TRIED:
            name = names.pop(0)
            filled = command and _fill(command, name, output or Files().output)
            files = {"entry": entry, "input": name, "other_outputs": self.usage.outputs}
            limits = LIMITS | {"seconds": self.seconds}
            watched = self.watch(draft_spec(files=files, run={"command": filled}, limits=limits))
            tries.append(watched)
            if command and "{output}" in command and not output and (own := _fitting(watched)):
                return self.find(own)
            if watched.read_its_input or watched.result.ending != "exited":
                return watched
            if not (self.usage.input or "{input}" in (command or "")):
                # The error may give a path that the code builds from parts.
                asked = names_for(self.usage.data[0], _last_words(watched.result))[:1]
                tried = {*self.others, *(one.spec.files.input for one in tries)}
                names = [one for one in dict.fromkeys(asked + names) if one not in tried]
        return tries[0]

    def _entry(self) -> str:
        usage, tree = self.usage, self.version.tree
        entry = usage.entry or find_entry(tree, usage.data[0], usage.command)
        if entry is None or entry not in tree:
            cause = f"holds no {entry or Files().entry}; name the script to run with --entry"
            if usage.command and not entry:
                cause = "holds no script that --run names; give the python or bash command itself"
            raise InputError(cause, self.version.place)
        return entry

    def _input_names(self) -> list[str]:
        path, named = self.usage.data[0], self.usage.input
        if named:
            return [named.removesuffix("/") + "/" * path.is_dir()]
        if "{input}" in (self.usage.command or ""):
            return names_for(path, "")[:1]
        copies = [name for name in self.version.tree if name.endswith(f"/{path.name}")]
        likely = names_for(path, "\n".join([self.text, *copies[:2]]), self.version.place)
        if path.is_file() and Files().input in self.text:
            likely.insert(0, Files().input)
        return [name for name in dict.fromkeys(likely) if name not in self.others] or likely[:1]

    def watch(self, spec: Spec) -> Watched:
        name = spec.files.input
        data = {**self.others, **self.input_files(name)}
        is_replaced = name.__eq__ if name[-1] != "/" else lambda path: path.startswith(name)
        tree = {
            n: file for n, file in self.version.tree.items() if n not in data and not is_replaced(n)
        }

        def run(spec: Spec, names: Iterable[str]) -> Watched:
            files = {name: tree[name] for name in names}
            job = replace(spec.job({}, files | data, collect_all=True), watch=True)
            return Watched(spec, files, self.sandbox.run(job))

        watched = run(spec, (name for name in tree if name.endswith(SOURCE_SUFFIXES)))
        for _ in range(_REPAIRS_TRIED):
            if watched.result.succeeded or not (repair := _repair(watched, tree)):
                break
            watched = run(*repair)
        if not watched.result.succeeded:
            return watched
        left_over = _made_by(watched, tree, lambda names: run(watched.spec, names))
        # It may read a file only if that is there, or every file of a folder.
        if (everything := tree.keys() - left_over) != watched.files.keys():
            fuller = run(watched.spec, everything)
            watched = fuller if fuller.result.succeeded and fuller.read_its_input else watched
        parents = {str(parent) for name in watched.written for parent in Path(name).parents}
        folders = tuple(filter(parents.__contains__, watched.spec.run.folders))
        return replace(watched, spec=with_values(watched.spec, "run", folders=folders))


def _last_words(result: RunResult) -> str:
    """The error that ends a traceback."""
    return "\n".join(line for line in result.stderr.splitlines()[-3:] if line[:1] != " ")


def _repair(failed: Watched, tree: Tree) -> tuple[Spec, Collection[str]] | None:
    """What to try next: the files and folders that the error names, or else every file."""
    if failed.result.ending != "exited":
        return None
    spec, given = failed.spec, failed.files.keys()
    error = _last_words(failed.result)
    if command := _with_own_package(spec, error, tree):
        return with_values(spec, "run", command=command), given
    paths = paths_in(error)
    names = {n for n in tree.keys() - given if any(f"/{p}".endswith(f"/{n}") for p in paths)}
    folders = {path.rpartition("/")[0] for path in paths}
    folders |= set(re.findall(r"directory: '([\w/-]+)'", error))
    folders = set(filter(is_inside, folders)) - {*spec.run.folders, *tree}
    if not (names or folders or (names := tree.keys() - given)):
        return None
    # A left-over output may be all that makes its folder exist.
    folders |= {*spec.run.folders, *filter(None, (name.rpartition("/")[0] for name in names))}
    return with_values(spec, "run", folders=tuple(sorted(folders))), given | names


def _with_own_package(spec: Spec, error: str, tree: Tree) -> str | None:
    """The command for a project that expects to be installed, as by `pip install -e .`."""
    command = spec.run.command or f"python {shlex.quote(spec.files.entry)}"
    if "PYTHONPATH=" not in command and (missing := re.search(r"No module named '?(\w+)", error)):
        for top, folder in (("src/", "src"), ("", ".")):
            starts = (f"{top}{missing[1]}/", f"{top}{missing[1]}.py")
            if any(name.startswith(starts) and name.endswith(".py") for name in tree):
                return f"PYTHONPATH={folder} {command}"
    return None


def _made_by(watched: Watched, tree: Tree, run: Callable[[Iterable[str]], Watched]) -> set[str]:
    """The project's files that are left over from a run, such as outputs and caches."""
    written = set(watched.written)
    side_files = sorted(name for name in watched.needed if not name.endswith(SOURCE_SUFFIXES))
    for name in side_files[:_SIDE_FILES_TRIED]:
        written |= {*run(watched.files.keys() - {name}).written}
    shapes = set(map(shard_pattern, written))
    return {name for name in tree if shard_pattern(name) in shapes and not name.endswith(".py")}


def _fill(command: str, input_name: str, output: str) -> str:
    for place, name in (("{input}", input_name), ("{output}", output)):
        command = command.replace(place, shlex.quote(name.removesuffix("/")))
    return command


def _fitting(watched: Watched) -> str | None:
    """A better name for `{output}`, when what was written there is not JSON Lines."""
    usual, files = Files().output, watched.result.files
    stem = usual.removesuffix(".jsonl")
    if usual not in files:
        return f"{stem}/" if any(name.startswith(usual) for name in watched.written) else None
    start = files[usual].read(4096).lstrip()
    suffixes = {parquet.MAGIC: ".parquet", b"\x1f\x8b": ".jsonl.gz", b"\x28\xb5": ".jsonl.zst"}
    suffixes |= {NPY_MAGIC: ".npy", b"{\n": ".json", b"[": ".json", b"{": ""}
    first = start.partition(b"\n")[0]
    plain = ".tsv" if b"\t" in first else ".csv" if b"," in first else ".txt" * bool(start)
    suffix = next((end for magic, end in suffixes.items() if start.startswith(magic)), plain)
    return stem + suffix if suffix else None


def failure(result: RunResult) -> str:
    """What a failed run said, traceback and all."""
    parts = (result.stderr.strip(), result.refusal, result.explanation)
    return "\n".join(filter(None, parts)) or f"It ended with exit code {result.exit_code}."
