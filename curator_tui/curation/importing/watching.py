"""Learn how a user's pipeline runs by watching it: its files, its packages and its processes.

The first run gets only code and configuration, so that nothing an earlier run left behind can be
taken for an input. Other files are added as the pipeline turns out to need them.
"""

import os
import re
import shlex
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from curator_tui.base.errors import InputError
from curator_tui.base.paths import require_existing
from curator_tui.core.edits import MAX_FILE_BYTES
from curator_tui.curation.folder import project_files
from curator_tui.curation.spec import Files, Spec, inside_workspace
from curator_tui.data import parquet, validated
from curator_tui.data.compression import split_compression
from curator_tui.data.content import Content
from curator_tui.data.formats import suffix_of
from curator_tui.data.shards import data_names
from curator_tui.sandbox.job import Activity, RunResult, Sandbox

Tree = Mapping[str, Content]
"""Files by their path in a workspace."""

LIMITS = {"seconds": 120, "memory_mb": 4096, "disk_mb": 1024}
SOURCE_SUFFIXES: tuple[str, ...] = (".py", ".sh", ".sql", ".yaml", ".yml", ".toml", ".ini", ".cfg")
SOURCE_SUFFIXES += (".j2", ".jinja", "Makefile")

_SMALL_FILE_BYTES = 1 << 20
_NAMES_TRIED = 6
_REPAIRS_TRIED = 6
_SIDE_FILES_TRIED = 12
_PATH = re.compile(r"[\w.*/-]+")
_NOT_A_PIPELINE = re.compile(r"(^|/)(tests?/|test_|conftest\.py|setup\.py|__init__\.py)|_test\.py$")
_RUNNER = re.compile(r"\b(uv|poetry|pipenv|pdm|hatch) run (?!-)")
"""These choose an environment, and a run has the one that curator-tui is installed in."""
_SERIAL = re.compile(r"[0-9a-f]{8}[0-9a-f-]*|\d+")
_NOT_AN_OUTPUT = re.compile(r"(^|/)(logs?/|[._])|\.(log|lock|crc|pyc)$")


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


def sources_of(tree: Tree) -> dict[str, str]:
    """The text of the code and the configuration, tests left out."""
    return {
        name: content.read().decode(errors="replace")
        for name, content in tree.items()
        if name.endswith((*SOURCE_SUFFIXES, ".json")) and not _NOT_A_PIPELINE.search(name)
        if isinstance(content.source, bytes) and content.size <= 4 * MAX_FILE_BYTES
    }


def paths_in(text: str) -> list[str]:
    """Every word that could be a path."""
    return [word.removeprefix("./") for word in dict.fromkeys(_PATH.findall(text))]


def script_in(command: str, tree: Collection[str]) -> str | None:
    """The first file of the tree that a command runs, by its name or as a module."""
    folders = [os.path.normpath(one) for one in re.findall(r"\bcd +([\w./-]+)", command)]
    for word in paths_in(command):
        module = word.replace(".", "/")
        names = [f"{top}{module}{end}" for top in ("", "src/") for end in (".py", "/__main__.py")]
        as_module = names if re.search(rf"-m +{re.escape(word)}", command) else []
        for name in (*(f"{folder}/{word}" for folder in folders), word, *as_module):
            if name in tree and name.endswith((".py", ".sh", ".sql")):
                return name
    return None


def find_entry(tree: Tree, data: Path, command: str | None) -> str | None:
    """The script to run, where only one can be meant."""
    if command:
        recipes = sources_of(tree).get("Makefile", "") if command.startswith("make") else ""
        return script_in(f"{command}\n{recipes}", tree)
    code = {name: text for name, text in sources_of(tree).items() if name.endswith(".py")}
    if Files().entry in code:
        return Files().entry
    lines = re.findall(r"(?m)^\s*(?:from|import) .*", "\n".join(code.values()))
    imported = set(re.findall(r"\w+", " ".join(lines)))
    scripts = [name for name in code if PurePosixPath(name).stem not in imported]
    readers = [name for name in scripts if data.name in code[name]]
    return next((names[0] for names in (list(code), scripts, readers) if len(names) == 1), None)


def names_for(path: Path, text: str, home: Path | None = None) -> list[str]:
    """Where a pipeline with this source text may expect some data, the likeliest place first."""
    own = path.resolve().name if path.name in ("", "..") else path.name
    # A script that is run from its own folder reaches the project's data through `..`.
    words = [re.sub(r"^(\.\./)+|/+$", "", word) for word in paths_in(text)]
    globbed = [word.rpartition("/")[0] for word in words if "*" in word.rpartition("/")[2]]
    if path.is_dir():
        names = [word for word in words + globbed if word.rpartition("/")[2] == own]
        others = globbed
    else:
        named = (own, split_compression(own)[0])
        names = [word for word in words if word.rpartition("/")[2] in named]
        names.sort(key=len, reverse=True)
        others = [f"{folder}/{own}" for folder in globbed]
        others += [word for word in words if suffix_of(word) == suffix_of(own) and "*" not in word]
    if home and path.resolve().is_relative_to(home.resolve()):
        names.append(path.resolve().relative_to(home.resolve()).as_posix())
    names += [own, f"{path.absolute().parent.name}/{own}"]
    names += [path.as_posix(), *others]
    return [name + "/" * path.is_dir() for name in dict.fromkeys(names) if _is_inside(name)]


def _is_inside(name: str) -> bool:
    try:
        return bool(inside_workspace(name))
    except ValueError:
        return False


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
            missing = entry or ("script that the command runs" if usage.command else Files().entry)
            cause = f"holds no {missing}; name the script to run with --entry"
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
    folders = set(filter(_is_inside, folders)) - {*spec.run.folders, *tree}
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
    shapes = set(map(_shape, written))
    return {name for name in tree if _shape(name) in shapes and not name.endswith(".py")}


def _shape(name: str) -> str:
    """The same for all the shards of one data set."""
    return _SERIAL.sub("#", name)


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
    suffixes |= {b"\x93NUMPY": ".npy", b"{\n": ".json", b"[": ".json", b"{": ""}
    first = start.partition(b"\n")[0]
    plain = ".tsv" if b"\t" in first else ".csv" if b"," in first else ".txt" * bool(start)
    suffix = next((end for magic, end in suffixes.items() if start.startswith(magic)), plain)
    return stem + suffix if suffix else None


def likely_outputs(written: Iterable[str]) -> list[str]:
    """Without logs, locks and a writer's own notes, such as `_SUCCESS`."""
    return [name for name in written if not _NOT_AN_OUTPUT.search(name)]


def as_data_sets(names: Sequence[str], given: Collection[str]) -> list[str]:
    """The names, with a folder in place of its files where they are numbered shards."""
    sets = []
    for name in names:
        folder = name[: name.rfind("/") + 1]
        inside = {other[len(folder) :] for other in (*names, *given) if other.startswith(folder)}
        shapes = set(map(_shape, inside))
        is_sharded = folder and len(shapes) == 1 and shapes != inside and "/" not in min(shapes)
        is_own = not any(other.startswith(folder) for other in given)
        sets.append(folder if is_sharded and is_own else name)
    return list(dict.fromkeys(sets))


def failure(result: RunResult) -> str:
    """What a failed run said, traceback and all."""
    parts = (result.stderr.strip(), result.refusal, result.explanation)
    return "\n".join(filter(None, parts)) or f"It ended with exit code {result.exit_code}."
