"""From a task's id or path to the task."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import cache, cached_property
from pathlib import Path
from typing import get_args

from curator_tui.base.errors import InputError, UnknownTaskError
from curator_tui.base.paths import bundled, require_existing
from curator_tui.code_eval.problems import is_problem_file
from curator_tui.code_eval.task import load_problem_tasks
from curator_tui.core.config import load_config
from curator_tui.core.schema import Difficulty, TaskKind
from curator_tui.core.task import Task
from curator_tui.curation import load_task
from curator_tui.eval_sets.loader import is_eval_set
from curator_tui.eval_sets.task import UnboundEntry, lacks_workspace, load_entries

_TASK_FILE_SUFFIXES = (".jsonl", ".json", ".gz", ".csv", ".tsv", ".xml")

_Loaded = Task | UnboundEntry | InputError


class Catalog:
    """The tasks of `--tasks`, of the config file and of the package. The first of an id wins."""

    def __init__(self, paths: Iterable[Path] = ()) -> None:
        self.paths = tuple(paths)
        self._load_once = cache(load_task)
        for path in self.paths:
            require_existing(path, "file or folder of tasks")

    @cached_property
    def tasks(self) -> list[Task]:
        """Every task that loads and has a workspace, by kind and then from easy to hard."""
        kinds, difficulties = get_args(TaskKind), get_args(Difficulty)
        return sorted(
            (first for first, *_ in self._by_id.values() if not lacks_workspace(first)),
            key=lambda task: (
                kinds.index(task.info.kind),
                difficulties.index(task.info.difficulty),
            ),
        )

    @property
    def problems(self) -> list[InputError]:
        """Why each of the others did not load."""
        return [entry for entry in self._entries if isinstance(entry, InputError)]

    def find(self, id_or_folder: str) -> Task:
        """The task that a user named. Names from a file or the network go to `by_id` instead.

        A name that is both a task's folder and another task's id means the folder.
        """
        if is_task_folder(folder := Path(str(id_or_folder))):
            return self._load_once(folder.absolute())
        task = self.by_id(id_or_folder)
        if lacks_workspace(task):
            raise InputError(f"{task.info.id} names no task, so only `eval-set run` can play it")
        return task

    def by_id(self, task_id: str, content_hash: str | None = None) -> Task:
        """Among several tasks of that id, one with `content_hash` is preferred."""
        namesakes = self._by_id.get(task_id)
        if not namesakes:
            raise self._unknown(task_id)
        same = (task for task in namesakes if content_hash and task.content_hash == content_hash)
        return next(same, namesakes[0])

    @cached_property
    def _entries(self) -> list[Task | InputError]:
        own = [entry for path in (*self.paths, *load_config().tasks) for entry in _load(path)]
        loaded = own + _bundled_entries()
        tasks = (entry for entry in loaded if not isinstance(entry, UnboundEntry | InputError))
        hosts = {task.info.id: task for task in reversed(list(tasks))}
        return [one.bind(hosts.get) if isinstance(one, UnboundEntry) else one for one in loaded]

    @cached_property
    def _by_id(self) -> dict[str, list[Task]]:
        found: dict[str, list[Task]] = {}
        for entry in self._entries:
            if not isinstance(entry, InputError):
                found.setdefault(entry.info.id, []).append(entry)
        return found

    def _unknown(self, task_id: str) -> InputError:
        for problem in self.problems:
            if task_id in Path(problem.source or "").parts:
                return problem
        similar = get_close_matches(str(task_id)[:100], self._by_id, n=1)
        advice = f"did you mean {similar[0]}?" if similar else "`curator-tui tasks` lists them"
        failed = f"\nThis did not load: {self.problems[0]}" if self.problems else ""
        return UnknownTaskError(f"there is no task {task_id!r:.100}; {advice}{failed}")


@cache
def _bundled_entries() -> list[_Loaded]:
    return list(_load(bundled("tasks")))


def _load(path: Path) -> Iterator[_Loaded]:
    try:
        if is_task_folder(path):
            yield load_task(path)
        elif path.name == "task.toml":
            yield load_task(path.parent)
        elif path.is_dir():
            children = [child for child in sorted(path.iterdir()) if _holds_tasks(child)]
            if not children:
                raise InputError("holds no task.toml, task folder or task file", path)
            for child in children:
                yield from _load(child)
        else:
            yield from _load_file(path)
    except InputError as error:
        yield error
    except OSError as error:
        yield InputError(f"cannot be read: {error.strerror}", path)


def is_task_folder(path: Path) -> bool:
    try:
        return (path / "task.toml").is_file()
    except (OSError, ValueError):
        return False


def _holds_tasks(path: Path) -> bool:
    is_task_file = path.suffix.lower() in _TASK_FILE_SUFFIXES and path.is_file()
    return not path.name.startswith(".") and (is_task_file or is_task_folder(path))


def _load_file(path: Path) -> Sequence[_Loaded]:
    if is_problem_file(path):
        return load_problem_tasks(path)
    if is_eval_set(path):
        return load_entries(path)
    raise InputError("is neither a code-eval file nor an eval set", path)
