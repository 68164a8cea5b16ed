"""The review screen: a replay that pages through episodes and puts marks on them."""

import re
from collections.abc import Callable
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from curator_tui.base.display import visible
from curator_tui.base.errors import CuratorError
from curator_tui.core.marks import Marks
from curator_tui.core.recording import Event, Note, Step
from curator_tui.tui import keys
from curator_tui.tui.dialogs import Dialog, Prompt
from curator_tui.tui.episode.replay import ReplayScreen
from curator_tui.tui.picker.browser import FilterList, columns
from curator_tui.tui.picker.episodes import result_text
from curator_tui.tui.playground import Stage
from curator_tui.tui.review_queue import Item, ReviewQueue
from curator_tui.tui.themes import Palette, palette
from curator_tui.tui.threads import in_thread, started


class ReviewScreen(ReplayScreen):
    OFFERS: ClassVar[tuple[keys.Command, ...]] = keys.REVIEW + ReplayScreen.OFFERS
    BINDINGS: ClassVar[list[BindingType]] = keys.bindings(*keys.REVIEW)
    BUTTONS = ("reject", "accept")
    SCOPED_CSS = False
    DEFAULT_CSS = """
    ReviewScreen {
        #marks { height: 1; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis; }
        Panes #lower { height: 7fr; }
        Panes #log { width: 2fr; }
    }
    """
    ABOUT = (
        "Decide what to train on. Each mark is saved at once beside its recording, which never "
        "changes. An export leaves out what you reject, and shows a step that is context only "
        "without teaching it."
    )

    def __init__(self, queue: ReviewQueue) -> None:
        super().__init__(queue.recording_of(queue.current))
        self.queue = queue
        self._strip = Static(id="marks", classes="strip")

    def compose(self) -> ComposeResult:
        yield self._strip
        yield from super().compose()

    def begin(self, position: int = 0) -> None:
        super().begin(len(self.recording.steps))
        following = self.queue.chosen[self.queue.index + 1 : self.queue.index + 2]
        started(list, map(self.queue.recording_of, following))

    def move_to(self, position: int) -> None:
        super().move_to(position)
        if self.position == len(self.recording.steps):
            before, after = self.recording.start.code, self.recording.code_at()
            self.panes.code.show_diff("All that the player changed", before, after)

    def events_so_far(self) -> list[Event]:
        notes, events = self.queue.current.marks.notes, list[Event]()
        for event in super().events_so_far():
            if isinstance(event, Step) and event.number in notes:
                events.append(Note(text=notes[event.number], seconds=event.seconds))
            events.append(event)
        return events

    def show_status(self) -> None:
        queue, styles = self.queue, palette(self.app.current_theme)
        item, verdicts = queue.current, queue.verdicts
        self.timeline.marks = item.marks
        self.timeline.border_title = Text(visible(f"{item.entry.player} · {item.entry.path.name}"))
        self.timeline.refresh()
        parts = [
            Text(f"{queue.index + 1:,} of {len(queue.chosen):,}", "bold"),
            Text(f"with “{visible(queue.words)}”" if queue.words else "", styles.secondary),
            _marks_text(item.marks, styles) or Text("unreviewed", styles.muted),
            Text(
                f"so far {verdicts['accepted']:,} accepted, {verdicts['rejected']:,} rejected, "
                f"{verdicts[None]:,} left",
                styles.muted,
            ),
        ]
        self._strip.update(Text("  ").join(filter(None, parts)), layout=False)
        super().show_status()

    def leave(self, result: Stage | None) -> None:
        """After a take-over, the review goes on where it was."""
        if result:
            self._taking_over = False
            self.run_worker(self.app.visit(result))
        else:
            super().leave(result)

    def pace(self) -> Text:
        return super().pace() if self.playing else Text()

    async def action_next_episode(self, direction: int = 1) -> None:
        queue = self.queue
        stop = len(queue.chosen) if direction > 0 else -1
        for index in range(queue.index + direction, stop, direction):
            if await self._turn_to(queue.chosen, queue.chosen[index], queue.words):
                return
        which = "last" if direction > 0 else "first"
        left = queue.verdicts[None]
        self.app.tell(f"This is the {which} episode." if left else "Every episode has a verdict.")

    async def action_previous_episode(self) -> None:
        await self.action_next_episode(-1)

    async def action_accept(self) -> None:
        if await self._mark(lambda _: {"verdict": "accepted"}):
            await self.action_next_episode()

    async def action_reject(self) -> None:
        if await self._mark(lambda _: {"verdict": "rejected"}):
            await self.action_next_episode()

    async def action_unmark(self) -> None:
        await self._mark(lambda _: {"verdict": None})

    def action_tag(self) -> None:
        def change(text: str, marks: Marks) -> dict[str, object]:
            return {"tags": tuple(dict.fromkeys(re.findall(r"[^\s,#]+", text)))}

        known = sorted({tag for item in self.queue.items for tag in item.marks.tags})
        question = "Separate tags with spaces." + f" In use: {' '.join(known[:30])}" * bool(known)
        self._ask("Tags", question, " ".join(self.queue.current.marks.tags), change)

    def action_step_note(self) -> None:
        def change(text: str, marks: Marks) -> dict[str, object]:
            notes = marks.notes | {number: text}
            return {"notes": {step: note for step, note in sorted(notes.items()) if note}}

        if number := self._step_in_view():
            question = "Why was this step taken? `export --notes` puts your words before it."
            note = self.queue.current.marks.notes.get(number, "")
            self._ask(f"Note on step {number}", question, note, change)

    async def action_context_only(self) -> None:
        if number := self._step_in_view():
            await self._mark(
                lambda m: {"context_only": tuple(sorted({*m.context_only} ^ {number}))}
            )

    def action_episode_list(self) -> None:
        async def chosen(item: Item | None) -> None:
            if item:
                await self._turn_to(dialog.rows.matches, item, dialog.rows.words)

        self.set_playing(False)
        self.app.push_screen(dialog := EpisodeList(self.queue), chosen)

    def _step_in_view(self) -> int:
        self.set_playing(False)
        if not self.position:
            self.app.tell(f"Go to a step first, with {self.app.keymap.label('step_forward')}.")
        return self.position

    def _ask(
        self,
        heading: str,
        question: str,
        text: str,
        change: Callable[[str, Marks], dict[str, object]],
    ) -> None:
        async def answered(answer: str | None) -> None:
            if answer is not None:
                await self._mark(partial(change, answer))

        self.app.push_screen(Prompt(heading, question, str, text, may_be_empty=True), answered)

    async def _mark(self, change: Callable[[Marks], dict[str, object]]) -> bool:
        try:
            await in_thread(self.queue.mark, self.queue.current, change)
        except CuratorError as error:
            self.app.report(error)
            return False
        self.panes.output_log.show(self.events_so_far(), self.panes.workspace.code)
        self.show_status()
        return True

    async def _turn_to(self, chosen: list[Item], item: Item, words: str) -> bool:
        try:
            recording = await in_thread(self.queue.recording_of, item)
        except CuratorError as error:
            self.app.report(error)
            return False
        self.set_playing(False)
        self.queue.narrow(words, chosen, item)
        await self.load(recording)
        return True


class EpisodeList(Dialog[Item]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("slash", "filter", show=False)]
    AUTO_FOCUS = "Input"
    DEFAULT_CSS = """
    EpisodeList > FilterList.box { width: 130; height: 100%; padding: 0; }
    """

    def __init__(self, queue: ReviewQueue) -> None:
        super().__init__("Episodes · enter pages through those listed", "")
        self._queue = queue
        hint = "a task, player or fault, solved, failed, unreviewed, accepted, #tag"
        self.rows = FilterList[Item](
            "", self._row, lambda item: item.words, self._headings, hint=hint, words=queue.words
        )

    def compose(self) -> ComposeResult:
        yield self.rows.set_classes("box")

    def on_mount(self) -> None:
        self.rows.fill(self._queue.items, "", self._queue.current)

    def action_filter(self) -> None:
        self.rows.start_filtering()

    def on_filter_list_chosen(self) -> None:
        self.answer(self.rows.current)

    def _widths(self, width: int) -> list[int]:
        spare = width - 24
        return [spare * 2 // 5, 4, spare // 4, 12, spare - spare * 2 // 5 - spare // 4]

    def _headings(self, width: int) -> str:
        return columns(self._widths(width), "Task", "Seed", "Player", "Result", "Marks").plain

    def _row(self, item: Item, width: int) -> Text:
        entry, styles = item.entry, palette(self.app.current_theme)
        task, player = Text(visible(entry.task_id), styles.primary), visible(entry.player)
        result, marks = result_text(entry, styles), _marks_text(item.marks, styles)
        return columns(self._widths(width), task, str(entry.seed), player, result, marks)


def _marks_text(marks: Marks, styles: Palette) -> Text:
    verdicts = {
        "accepted": ("✓ accepted", styles.success),
        "rejected": ("✗ rejected", styles.error),
    }
    parts = [Text(*verdicts[marks.verdict])] if marks.verdict else []
    return Text(" ").join(parts + [Text(f"#{visible(tag)}", styles.special) for tag in marks.tags])
