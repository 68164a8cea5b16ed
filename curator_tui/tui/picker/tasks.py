"""The task picker. It draws before the catalog loads, so most of its imports wait."""

import random
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from rich.console import Group
from rich.text import Text
from textual.binding import Binding, BindingType

from curator_tui.base.display import counted, visible
from curator_tui.base.errors import CuratorError
from curator_tui.tui import keys
from curator_tui.tui.picker.browser import Browser, FilterList, columns, score_text
from curator_tui.tui.picker.listing import TaskRow, remember_rows, remembered_rows, task_rows
from curator_tui.tui.threads import in_thread

if TYPE_CHECKING:
    from curator_tui.core.task import Task
    from curator_tui.tui.history import Standing

_WELCOME = "New here? Start with the tutorial: five minutes, guided step by step."
_NEW_SEEDS = (1_000, 1_000_000)
_ROOMY = 92
_LEVELS = {"tutorial": "○○○", "easy": "●○○", "medium": "●●○", "hard": "●●●"}


class TaskPicker(Browser[TaskRow]):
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
        rows = FilterList[TaskRow](
            "Tasks", self._row, self._words, self._heading, group_of=lambda row: visible(row.group)
        )
        super().__init__(rows, "Repair a broken data pipeline", id)
        self.seed: int | None = None
        """The player's choice, if they have made one."""
        self._tasks: dict[str, Task] | None = None
        self._put_off: str | None = None
        """A command that was given before the catalog had loaded."""
        self._standings: dict[str, Standing] = {}
        self._id_width = 0

    def on_mount(self) -> None:
        self._fill(remembered_rows(self.app.task_paths), "Loading…")

    async def load(self) -> None:
        is_first = self._tasks is None
        try:
            rows = await in_thread(self._read_catalog)
            problems: Sequence[CuratorError] = self.app.catalog.problems
            self._tasks = {task.info.id: task for task in self.app.catalog.tasks}
        except CuratorError as error:
            rows, problems, self._tasks = [], [error], {}
        for problem in problems[:3] if is_first else ():
            self.app.report(problem)
        wanted = self.rows.current
        self._fill(rows, "There are no tasks.")
        self._standings, is_new = await in_thread(self._read_history)
        offer = is_new and bool(rows) and rows[0].difficulty == "tutorial"
        self.show_notice(_WELCOME if offer else "")
        self.rows.redraw()
        put_off, self._put_off = self._put_off, None
        if put_off and self.rows.current == wanted and self.is_active:
            await self.action_command(put_off)

    def _read_catalog(self) -> list[TaskRow]:
        rows = task_rows(self.app.catalog)
        remember_rows(self.app.task_paths, rows)
        return rows

    def _fill(self, rows: list[TaskRow], when_empty: str) -> None:
        self._id_width = 1 + min(28, max((len(row.id) for row in rows), default=4))
        self.rows.fill(rows, when_empty)

    def _chosen(self, command: str | None = None) -> "Task | None":
        """The task under the cursor. If it has yet to load, `command` is given again then."""
        if self._tasks is None:
            self._put_off = command or self._put_off
        row = self.rows.current
        return self._tasks.get(row.id) if self._tasks and row else None

    def _seed_for(self, task: "Task") -> int:
        if self.seed is not None:
            return self.seed
        return self.app.policy.family_seed if task.info.family else 0

    def _read_history(self) -> "tuple[dict[str, Standing], bool]":
        from curator_tui.tui.episode.tutorial import has_played
        from curator_tui.tui.history import read_history, standings

        found = standings(read_history(self.app.out), self.app.policy.player_name)
        return found, not (found or has_played())

    def _widths(self, width: int) -> list[int]:
        level = 12 if width >= _ROOMY else 8
        return [self._id_width, width - self._id_width - level - 15, level, 9]

    def _heading(self, width: int) -> str:
        return columns(self._widths(width), " Task", "Title", "Level", "Your best").plain

    def _row(self, row: TaskRow, width: int) -> Text:
        styles = self.styles_now
        dots = f"{_LEVELS.get(row.difficulty, '')} " if width >= _ROOMY else ""
        level = Text.assemble((dots, styles.secondary), visible(row.difficulty))
        name = Text(f" {visible(row.id)}", styles.primary)
        return columns(self._widths(width), name, visible(row.title), level, self._best(row))

    def _best(self, row: TaskRow) -> Text:
        standing, styles = self._standings.get(row.id), self.styles_now
        if standing and standing.best is not None:
            return score_text(standing.best, styles)
        return Text("… started" if standing and standing.unfinished else "", styles.muted)

    def _words(self, row: TaskRow) -> str:
        return f"{row.id} {row.title} {row.difficulty} {row.keywords} {self._best(row)}"

    def on_filter_list_moved(self) -> None:
        self.spawn(self._describe, "details", exclusive=True)

    async def _describe(self) -> None:
        task, styles = self._chosen(), self.styles_now
        if task is None:
            self.title_details(Text("Objective"))
            self.details.update("")
            return
        from curator_tui.tui.widgets.prose import typeset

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

        if (task := self._chosen("play")) is None:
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
        if task := self._chosen("new_instance"):
            self.go(partial(self.app.playground.play, task, random.randrange(*_NEW_SEEDS)))

    def action_watch_agent(self) -> None:
        if task := self._chosen("watch_agent"):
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
