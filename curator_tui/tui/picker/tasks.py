"""The task picker. It draws before the catalog loads, so most of its imports wait."""

import random
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from rich.console import Group
from rich.text import Text
from textual.binding import Binding, BindingType

from curator_tui.base.display import counted, visible
from curator_tui.base.errors import CuratorError
from curator_tui.tui import keys
from curator_tui.tui.picker.browser import Browser, FilterList, columns, score_text
from curator_tui.tui.threads import in_thread

if TYPE_CHECKING:
    from curator_tui.core.task import Task
    from curator_tui.tui.picker.history import Standing

_WELCOME = "New here? Start with the tutorial: five minutes, guided step by step."
_FIRST_TASKS = {"tutorial", "task_1_bias", "task_2_format", "task_3_pii"}
_NEW_SEEDS = (1_000, 1_000_000)
_ROOMY = 92
_LEVELS = {"tutorial": "○○○", "easy": "●○○", "medium": "●●○", "hard": "●●●"}


class TaskPicker(Browser["Task"]):
    OFFERS = keys.TASKS
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "play", "Play", priority=True),
        *keys.bindings(*OFFERS),
    ]
    ABOUT = (
        "Each task is a broken pipeline. Read its objective, repair the code, run it and submit; "
        "it is then graded on data that you have not seen. Every episode is recorded as you play."
    )
    OTHER_KEYS = (("↑ ↓", "Choose a task"), ("enter", "Play it"), ("tab", "Scroll its objective"))

    def __init__(self, id: str | None = None) -> None:
        rows = FilterList["Task"](
            "Tasks", self._row, self._words, self._heading, group_of=self._group
        )
        super().__init__(rows, "Repair a broken data pipeline", id)
        self.seed: int | None = None
        """The player's choice, if they have made one."""
        self._own: set[str] = set()
        self._standings: dict[str, Standing] = {}
        self._id_width = 0

    async def load(self) -> None:
        try:
            tasks, problems = await in_thread(self._read_catalog)
        except CuratorError as error:
            tasks, problems = [], [error]
        if not self._id_width:
            for problem in problems[:3]:
                self.app.report(problem)
        self._id_width = 1 + min(28, max((len(task.info.id) for task in tasks), default=4))
        self.rows.fill(tasks, "There are no tasks.")
        self._standings, is_new = await in_thread(self._read_history)
        offer = is_new and bool(tasks) and tasks[0].info.difficulty == "tutorial"
        self.show_notice(_WELCOME if offer else "")
        self.rows.redraw()

    def _read_catalog(self) -> "tuple[list[Task], list[CuratorError]]":
        """The user's own tasks come first, then those to start with, then the families."""
        from curator_tui.core.catalog import Catalog

        catalog = self.app.catalog
        bundled = {task.info.id for task in Catalog().tasks} if catalog.paths else set()
        self._own = {task.info.id for task in catalog.tasks} - bundled if bundled else set()

        def rank(task: "Task") -> tuple[object, ...]:
            info = task.info
            by_family = (not info.family, info.family or "", info.split == "test")
            return info.id not in self._own, info.id not in _FIRST_TASKS, *by_family

        return sorted(catalog.tasks, key=rank), list(catalog.problems)

    def _group(self, task: "Task") -> str:
        info = task.info
        if info.family:
            return f"{_as_title(info.family)} family: another pipeline for every seed"
        if info.id in self._own:
            return "Your tasks"
        return "Start here" if info.id in _FIRST_TASKS else f"{_as_title(info.kind)} tasks"

    def _seed_for(self, task: "Task") -> int:
        if self.seed is not None:
            return self.seed
        return self.app.policy.family_seed if task.info.family else 0

    def _read_history(self) -> "tuple[dict[str, Standing], bool]":
        from curator_tui.tui.episode.tutorial import has_played
        from curator_tui.tui.picker.history import read_history, standings

        found = standings(read_history(self.app.out), self.app.policy.player_name)
        return found, not (found or has_played())

    def _widths(self, width: int) -> list[int]:
        name, level = (self._id_width, 12) if width >= _ROOMY else (min(self._id_width, 28), 8)
        return [name, width - name - level - 15, level, 9]

    def _heading(self, width: int) -> str:
        return columns(self._widths(width), "Task", "Title", "Level", "Your best").plain

    def _row(self, task: "Task", width: int) -> Text:
        info, styles = task.info, self.styles_now
        dots = f"{_LEVELS[info.difficulty]} " if width >= _ROOMY else ""
        level = Text.assemble((dots, styles.secondary), info.difficulty)
        name = Text(f" {visible(info.id)}", styles.primary)
        title = Text.assemble(
            ("held out · " * (info.split == "test"), styles.muted), visible(info.title)
        )
        return columns(self._widths(width), name, title, level, self._best(task))

    def _best(self, task: "Task") -> Text:
        standing, styles = self._standings.get(task.info.id), self.styles_now
        if standing and standing.best is not None:
            return score_text(standing.best, styles)
        return Text("… started" if standing and standing.unfinished else "", styles.muted)

    def _words(self, task: "Task") -> str:
        info = task.info
        family = f"family {info.family} {info.split}" if info.family else ""
        return f"{info.id} {info.title} {info.difficulty} {info.kind} {family} {self._best(task)}"

    def on_filter_list_moved(self) -> None:
        self.spawn(self._describe, "details", exclusive=True)

    async def _describe(self) -> None:
        from curator_tui.tui.widgets.prose import typeset

        task, styles = self.rows.current, self.styles_now
        if task is None:
            self.title_details(Text("Objective"))
            self.details.update("")
            return
        seed = self._seed_for(task)
        try:
            objective = await in_thread(lambda: task.instance(seed).objective)
        except CuratorError as error:
            objective = f"This task does not load: {self.app.words_for(error)}"
        facts = [visible(task.info.id), task.info.kind.replace("_", " "), f"seed {seed}"]
        if missing := task.info.missing_packages:
            facts.append(visible(f"needs {', '.join(missing)}"))
        if standing := self._standings.get(task.info.id):
            facts.append(counted(standing.attempts, "attempt"))
            facts += ["the last one is unfinished"] if standing.unfinished else []
        self.title_details(Text(visible(task.info.title)))
        body = typeset(objective, self.app.current_theme)
        self.details.update(Group(Text(" · ".join(facts), styles.muted), body))

    def allows(self, command: str) -> bool:
        if command == "play":
            return not self.rows.is_filtering
        return command not in ("watch_agent", "export") or self.app.policy.host_access

    def on_filter_list_chosen(self) -> None:
        self.action_play()

    def action_play(self) -> None:
        from curator_tui.tui.dialogs import Choose

        if (task := self.rows.current) is None:
            return
        playground, standing = self.app.playground, self._standings.get(task.info.id)
        start = partial(playground.play, task, self._seed_for(task))
        if not (standing and (entry := standing.unfinished)):
            self.go(start)
            return

        def chosen(choice: str | None) -> None:
            if choice:
                self.go(partial(playground.resume, entry.path) if choice == "Resume" else start)

        question = f"You left this task unfinished on {entry.started_at:%d %b at %H:%M}."
        self.app.push_screen(Choose(task.info.title, question, "Resume", "Start anew"), chosen)

    def action_new_instance(self) -> None:
        if task := self.rows.current:
            self.go(partial(self.app.playground.play, task, random.randrange(*_NEW_SEEDS)))

    def action_watch_agent(self) -> None:
        if task := self.rows.current:
            watch = partial(self.app.playground.watch, task, self._seed_for(task))
            self.app.ask_for_agent(lambda agent: self.go(partial(watch, agent)))

    def action_seed(self) -> None:
        from curator_tui.tui.dialogs import Prompt, whole_number

        def chosen(seed: int | None) -> None:
            self.seed = self.seed if seed is None else seed
            self.on_filter_list_moved()

        question = (
            "Each seed gives a task other data and often other faults, and a family other code."
        )
        self.app.push_screen(Prompt("Seed", question, whole_number, str(self.seed or 0)), chosen)

    def action_episodes(self) -> None:
        from curator_tui.tui.picker.episodes import EpisodeBrowser

        self.app.push_screen(EpisodeBrowser(), lambda _: self.spawn(self.load, "load"))


def _as_title(name: str) -> str:
    return visible(name).replace("_", " ").capitalize()
