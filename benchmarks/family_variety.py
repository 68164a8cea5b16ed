"""How much of a family's test side can be had by remembering its training side."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from benchmarks.figures import Figure
from curator_tui.core.catalog import Catalog
from curator_tui.core.moves import edit_between
from curator_tui.core.task import Attempt, Code, Instance, Task
from curator_tui.sandbox import shared_sandbox

TRAINING_EPISODES, TEST_EPISODES = 2000, 480
WRITTEN_SEEDS = 20
_NAME_FIELDS = ("id", "arg", "attr", "name", "asname", "module")


class Edit(NamedTuple):
    path: str
    old: str
    new: str


@dataclass(frozen=True)
class Episode:
    shape: int
    lines: frozenset[str]
    edits: Sequence[Edit]
    """The oracle's."""


def measure() -> list[Figure]:
    tasks = [task for task in Catalog().tasks if task.info.kind == "curation"]
    written = [t for t in tasks if not t.info.family and t.info.difficulty != "tutorial"]
    train = [task for task in tasks if task.info.family and task.info.split == "train"]
    test = [task for task in tasks if task.info.split == "test"]
    ours = rates(_instances(train, TRAINING_EPISODES), _instances(test, TEST_EPISODES))
    count = WRITTEN_SEEDS * len(written)
    peer = rates(_instances(written, count), _instances(written, count, first=WRITTEN_SEEDS))
    targets = (
        ("Training programs that differ in shape", "at least 90%", ours[0] >= 0.9),
        ("Test edits that occur word for word in training", "under 5%", ours[1] < 0.05),
        ("Test episodes solved by replaying the nearest episode", "under 5%", ours[2] < 0.05),
    )
    return [
        Figure(work, f"{our:.1%}", f"{len(written)} written tasks, {their:.1%}", "", target, met)
        for (work, target, met), our, their in zip(targets, ours, peer, strict=True)
    ]


def _instances(tasks: Sequence[Task], count: int, first: int = 0) -> Iterator[Instance]:
    return (tasks[n % len(tasks)].instance(first + n // len(tasks)) for n in range(count))


def rates(training: Iterator[Instance], test: Iterator[Instance]) -> tuple[float, float, float]:
    """The shares of distinct shapes, of test edits that were seen, and of replays that solve."""
    known = [episode_of(instance) for instance in training]
    seen = {(edit.old, edit.new) for episode in known for edit in episode.edits}
    were_seen, were_solved = [], []
    for instance in test:
        episode = episode_of(instance)
        were_seen += [(edit.old, edit.new) in seen for edit in episode.edits]
        nearest = max(known, key=lambda other: _similarity(episode.lines, other.lines))
        attempt = Attempt(replayed(instance.code, nearest.edits))
        were_solved.append(instance.grade(attempt, shared_sandbox()).score == 1)
    shapes = {episode.shape for episode in known}
    return (
        len(shapes) / len(known),
        sum(were_seen) / len(were_seen),
        sum(were_solved) / len(were_solved),
    )


def episode_of(instance: Instance) -> Episode:
    code, edits = instance.code, []
    for before, after in pairwise([code, *instance.solution().stages]):
        actions = (edit_between(path, before.get(path), text) for path, text in after.items())
        edits += [Edit(a.filepath or "", a.old_text or "", a.new_text or "") for a in actions if a]
    modules = [text for path, text in code.items() if path.endswith(".py")]
    lines = frozenset(line.strip() for text in modules for line in text.splitlines())
    return Episode(hash(tuple(sorted(map(shape_of, modules)))), lines, edits)


def shape_of(module: str) -> str:
    """Its syntax tree without names, constants, comments or imports, whose order follows names."""
    try:
        tree = ast.parse(module)
    except SyntaxError:  # That is the fault in one written task.
        return module
    tree.body = [node for node in tree.body if not isinstance(node, ast.Import | ast.ImportFrom)]
    for node in ast.walk(tree):
        for field in ("value",) if isinstance(node, ast.Constant) else _NAME_FIELDS:
            if field in node._fields:
                setattr(node, field, "")
    return ast.dump(tree)


def replayed(code: Code, edits: Sequence[Edit]) -> Code:
    """Each edit goes into whichever file has its text, since layouts name their files apart."""
    files = dict(code)
    for edit in edits:
        paths = [path for path, text in files.items() if edit.old and edit.old in text]
        if paths or not edit.old:
            path = edit.path if edit.path in paths or not paths else paths[0]
            files[path] = files.get(path, "").replace(edit.old, edit.new, 1)
    return files


def _similarity(ours: frozenset[str], theirs: frozenset[str]) -> float:
    shared = len(ours & theirs)
    return shared / (len(ours) + len(theirs) - shared)
