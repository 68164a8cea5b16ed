"""From a task's id or path to the task."""

from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import get_args

from curator_tui.base.errors import InputError, UnknownTaskError
from curator_tui.base.paths import bundled, require_existing
from curator_tui.core import registry
from curator_tui.core.config import load_config
from curator_tui.core.schema import Difficulty
from curator_tui.core.task import Task, TaskKind, Unbound, released_forms

_Loaded = Task | Unbound | InputError


def task_kinds() -> dict[str, TaskKind]:
    return registry.load_all("task_kinds")


def grades_steps(kind: str) -> bool:
    """False for a kind that is not installed here."""
    return kind in task_kinds() and task_kinds()[kind].grades_steps


class Catalog:
    """The tasks of `--tasks`, of the config file and of the package. The first of an id wins."""

    def __init__(self, paths: Iterable[Path] = ()) -> None:
        self.paths = tuple(paths)
        self._load_once = cache(_load_folder)
        for path in self.paths:
            require_existing(path, "file or folder of tasks")

    @cached_property
    def tasks(self) -> list[Task]:
        """Every task that loads and is listed, by kind and then from easy to hard."""
        kinds, difficulties = list(task_kinds()), get_args(Difficulty)
        return sorted(
            (first for first, *_ in self._by_id.values() if not first.info.unlisted),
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
        if task.info.unlisted:
            raise InputError(f"{task.info.id} {task.info.unlisted}")
        return task

    def by_id(self, task_id: str, content_hash: str | None = None) -> Task:
        """The task or released form with `content_hash`, or else the newest task of that id.

        `ID@v1` and `ID@HASH`, with the start of a hash, name a form too.
        """
        if task_id not in self._by_id:
            name, _, form = str(task_id).rpartition("@")
            if name in self._by_id and form:
                return self._named_form(name, form)
            raise self._unknown(task_id)
        forms = self._forms(task_id) if content_hash else ()
        same = (load() for form_hash, load in forms if form_hash == content_hash)
        return next(same, self._by_id[task_id][0])

    def _forms(self, task_id: str) -> Iterator[tuple[str, Callable[[], Task]]]:
        for task in self._by_id[task_id]:
            yield task.content_hash, partial(_itself, task)
            yield from released_forms(task).items()

    def _named_form(self, task_id: str, form: str) -> Task:
        forms = {form_hash: load() for form_hash, load in self._forms(task_id)}
        named = [
            task
            for form_hash, task in forms.items()
            if form_hash.startswith(form.lower()) or form.lower() == f"v{task.info.version}"
        ]
        if len(named) == 1:
            return named[0]
        known = ", ".join(f"@{key[:8]} (v{task.info.version})" for key, task in forms.items())
        count = "several forms" if named else "no form"
        raise UnknownTaskError(f"{task_id} has {count} {form!r:.100}; it has {known}")

    @cached_property
    def _entries(self) -> list[Task | InputError]:
        own = [entry for path in (*self.paths, *load_config().tasks) for entry in _load(path)]
        loaded = own + _bundled_entries()
        tasks = (entry for entry in loaded if not isinstance(entry, Unbound | InputError))
        hosts = {task.info.id: task for task in reversed(list(tasks))}
        return [one.bind(hosts.get) if isinstance(one, Unbound) else one for one in loaded]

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
        return UnknownTaskError(f"there is no task {task_id!r:.100}; {advice}", failed)


def _itself(task: Task) -> Task:
    return task


@lru_cache(maxsize=1)
def shared_catalog(paths: tuple[Path, ...]) -> Catalog:
    """For a worker, which is sent the paths with each job and should load them only once."""
    return Catalog(paths)


@cache
def _bundled_entries() -> list[_Loaded]:
    return list(_load(bundled("tasks")))


def is_task_folder(path: Path) -> bool:
    """True also for a file into which one was packed."""
    try:
        is_packed = any(path.suffix.lower() in kind.packed for kind in task_kinds().values())
        return (path.is_dir() or is_packed) and _kind_of(path) is not None
    except (OSError, ValueError):
        return False


def _kind_of(path: Path) -> TaskKind | None:
    return next((kind for kind in task_kinds().values() if kind.recognises(path)), None)


def _load(path: Path) -> Iterator[_Loaded]:
    try:
        if kind := _kind_of(path):
            yield from kind.load(path)
        elif path.is_dir():
            children = [child for child in sorted(path.iterdir()) if _holds_tasks(child)]
            if not children:
                raise InputError("holds no task.toml, task folder or task file", path)
            for child in children:
                yield from _load(child)
        else:
            nouns = " nor ".join(kind.noun for kind in task_kinds().values())
            raise InputError(f"is neither {nouns}", path)
    except InputError as error:
        yield error
    except OSError as error:
        yield InputError(f"cannot be read: {error.strerror}", path)


def _load_folder(folder: Path) -> Task:
    first = next(_load(folder))
    if isinstance(first, InputError):
        raise first
    if isinstance(first, Unbound):
        raise InputError("is built on another task; add it with --tasks and give its id", folder)
    return first


def _holds_tasks(path: Path) -> bool:
    suffix = path.suffix.lower()
    is_task_file = any(suffix in kind.suffixes for kind in task_kinds().values()) and path.is_file()
    return not path.name.startswith(".") and (is_task_file or is_task_folder(path))
