"""Guess from names and source text which files are a pipeline's script, input and outputs."""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath

from curator_tui.core.edits import MAX_FILE_BYTES
from curator_tui.curation.spec import Files, inside_workspace
from curator_tui.data.compression import split_compression
from curator_tui.data.content import Content
from curator_tui.data.formats import suffix_of

Tree = Mapping[str, Content]
"""Files by their path in a workspace."""

SOURCE_SUFFIXES = (".py", ".sh", ".sql", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".j2", ".jinja")

_PATH = re.compile(r"[\w.*/-]+")
_NOT_A_PIPELINE = re.compile(r"(^|/)(tests?/|test_|conftest\.py|setup\.py|__init__\.py)|_test\.py$")
_SERIAL = re.compile(r"[0-9a-f]{8}[0-9a-f-]*|\d+")
_NOT_AN_OUTPUT = re.compile(r"(^|/)(logs?/|[._])|\.(log|lock|crc|pyc)$")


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
        return script_in(command, tree)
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
    return [name + "/" * path.is_dir() for name in dict.fromkeys(names) if is_inside(name)]


def is_inside(name: str) -> bool:
    try:
        return bool(inside_workspace(name))
    except ValueError:
        return False


def shard_pattern(name: str) -> str:
    """The same for all the shards of one data set."""
    return _SERIAL.sub("#", name)


def likely_outputs(written: Iterable[str]) -> list[str]:
    """Without logs, locks and a writer's own notes, such as `_SUCCESS`."""
    return [name for name in written if not _NOT_AN_OUTPUT.search(name)]


def as_data_sets(names: Sequence[str], given: Collection[str]) -> list[str]:
    """The names, with a folder in place of its files where they are numbered shards."""
    folders, sets = {name: name[: name.rfind("/") + 1] for name in names}, set()
    for folder in set(folders.values()):
        inside = {other[len(folder) :] for other in (*names, *given) if other.startswith(folder)}
        shapes = set(map(shard_pattern, inside))
        is_sharded = folder and len(shapes) == 1 and shapes != inside and "/" not in min(shapes)
        is_own = not any(other.startswith(folder) for other in given)
        if is_sharded and is_own:
            sets.add(folder)
    return list(dict.fromkeys(one if one in sets else name for name, one in folders.items()))
