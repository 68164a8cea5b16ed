"""The app that leads a participant through a study: consent, questions, practice and tasks."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from textual.screen import Screen
from textual.widgets import Static

from curator_tui.base.errors import CuratorError
from curator_tui.study.definition import Study
from curator_tui.study.participant import checked_name, suggested_pseudonym, without_unseen
from curator_tui.study.progress import Item, Progress
from curator_tui.tui.app import CuratorApp
from curator_tui.tui.dialogs import plain
from curator_tui.tui.episode.play import PlayScreen
from curator_tui.tui.playground import Play, Stage
from curator_tui.tui.study import pages
from curator_tui.tui.study.pages import ChoicePage, LinePage
from curator_tui.tui.themes import palette
from curator_tui.tui.threads import in_thread, started
from curator_tui.tui.widgets.prose import Prose

# The most thinking time that killing the process can give back.
_TICK_SECONDS = 3


class TimedScreen(PlayScreen):
    def on_mount(self) -> None:
        """Textual calls this before `PlayScreen`'s, which takes the first step."""
        self.session.start_clock()


class StudyApp(CuratorApp):
    """One participant's whole study, kept in `folder`. Run it with `launch`, then call `leave`.

    With a `pseudonym`, none is asked for. Seats 1, 2, 3… get the balanced orders in turn; with no
    `seat`, one is drawn at random. Both count only on the first visit. The other options are
    `CuratorApp`'s: the policy's `host_access` is kept, and solutions stay locked whatever it says.
    Raises a `CuratorError` if a task has changed or the folder is in use.
    """

    def __init__(
        self,
        study: Study,
        folder: Path,
        *,
        pseudonym: str | None = None,
        seat: int | None = None,
        **options: Any,
    ) -> None:
        super().__init__(out=folder, **options)
        self.policy = replace(
            self.policy, solutions_unlocked=lambda: False, branching=False, hints=True
        )
        self.study, self._pseudonym, self._seat = study, pseudonym, seat
        self.progress = Progress(study, folder, self.catalog)

    def leave(self) -> Path | None:
        """Bring the file to send in up to date, and unlock the folder. None without consent."""
        try:
            return self.progress.pack() if self.progress.participant else None
        finally:
            self.progress.close()

    async def tour(self) -> None:
        self.warm_up()
        self.set_interval(_TICK_SECONDS, lambda: started(self._mark_time))
        while True:
            try:
                await self._lead()
                break
            except CuratorError as error:
                if await self._choose("A problem", self.words_for(error), "Try again", "Quit"):
                    break
        self.exit()

    def screen_for(self, stage: Stage) -> Screen[Stage | None]:
        return TimedScreen(stage.session) if isinstance(stage, Play) else super().screen_for(stage)

    async def _lead(self) -> None:
        progress = self.progress
        if progress.participant is None and not await self._enrol():
            return
        await self._ask("before")
        while True:
            await in_thread(progress.pack)
            items = await in_thread(progress.items)
            upcoming = next((item for item in items if item.is_open), None)
            if upcoming is None:
                break
            if not await self._offer(upcoming, items):
                return
            session = await in_thread(progress.play_next, trusted=self.policy.host_access)
            await self.visit(Play(session))
        await self._ask("after")
        await self._thank(items, await in_thread(progress.pack))

    async def _enrol(self) -> bool:
        study = self.study
        text = f"{pages.effort(study)}\n\n{study.consent}"
        if await self._choose("Consent", text, "I agree to take part", "I do not agree"):
            return False
        choices = ("No, use them for this study only", "Yes, they may be used for training too")
        training = bool(await self._choose("Use for training", study.training_consent, *choices))
        name = self._pseudonym or await self.push_screen_wait(
            LinePage(
                self._heading("Pseudonym"),
                Prose(pages.PSEUDONYM),
                value=suggested_pseudonym(),
                read=checked_name,
            )
        )
        await in_thread(self.progress.enrol, name, training_consent=training, seat=self._seat)
        return True

    async def _ask(self, when: Literal["before", "after"]) -> None:
        asked = [question for question in self.study.questions if question.when == when]
        for question in self.progress.person.unanswered(when):
            title = f"Question {asked.index(question) + 1} of {len(asked)}"
            if choices := question.choices:
                index = await self._choose(title, question.text, *choices, "I would rather not say")
                answer = (*choices, "")[index]
            else:
                page = LinePage(self._heading(title), Prose(question.text))
                answer = await self.push_screen_wait(page)
            await in_thread(self.progress.answer, question.id, answer)

    async def _offer(self, item: Item, items: list[Item]) -> bool:
        verb = "Go on with" if item.status == "begun" else "Start"
        briefing = pages.briefing(item, self.progress.budgets_of(item), self.keymap)
        page = ChoicePage(
            self._heading(self.progress.person.pseudonym),
            Prose(briefing),
            self._checklist(items),
            choices=(f"{verb} {pages.name_of(item)}", "Stop for now, and come back later"),
            suggested=0,
        )
        return await self.push_screen_wait(page) == 0

    async def _thank(self, items: list[Item], file: Path) -> None:
        where = "Your results are with the host, so there is nothing to send."
        if self.policy.host_access:
            where = f"Send this one file to whoever invited you:\n\n{file.absolute()}"
        page = ChoicePage(
            self._heading(self.progress.person.pseudonym),
            Prose("**That was everything. Thank you!**"),
            self._checklist(items),
            Static(plain(f"\n{where}")),
            choices=["Close"],
            suggested=0,
        )
        await self.push_screen_wait(page)

    async def _choose(self, title: str, text: str, *choices: str) -> int:
        page = ChoicePage(self._heading(title), Prose(text), choices=choices)
        return await self.push_screen_wait(page)

    def _heading(self, title: str) -> str:
        return f"{self.study.name} · {without_unseen(title)}"

    def _checklist(self, items: list[Item]) -> Static:
        checklist = Static(pages.checklist(items, palette(self.current_theme)))
        checklist.styles.margin = (1, 0, 0, 0)
        return checklist

    def _mark_time(self) -> None:
        with suppress(CuratorError):  # It is over, or the play screen will report the disk.
            for session in self.sessions[-1:]:
                if session.seconds > session.recording.seconds:
                    session.mark_time()
