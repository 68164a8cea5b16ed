"""The play screen. It turns what a person does into actions of a session."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from curator_tui.agents.agent import AgentSpec
from curator_tui.core.catalog import grades_steps
from curator_tui.core.session import Session
from curator_tui.tui import keys
from curator_tui.tui.agent_prompt import agent_prompt
from curator_tui.tui.dialogs import Choose, Prompt, Reader, plain
from curator_tui.tui.episode.editing import EditingScreen
from curator_tui.tui.episode.panes import DATA_KEYS
from curator_tui.tui.episode.pause import PauseScreen
from curator_tui.tui.episode.result import ResultScreen
from curator_tui.tui.preview import DatasetPreview
from curator_tui.tui.stages import Stage
from curator_tui.tui.threads import in_thread
from curator_tui.tui.tutorial import Guide, remember_played

_TICK_SECONDS = 15
_WARNING_SECONDS = 60


class PlayScreen(EditingScreen):
    """Push it with any session. It closes the session, and is dismissed, when the player leaves.

    Its result is a stage to go on to, or None; `CuratorApp.visit` follows those.
    """

    OFFERS: ClassVar[tuple[keys.Command, ...]] = keys.PLAY + keys.PANES
    BINDINGS: ClassVar[list[BindingType]] = keys.bindings(*keys.PLAY)
    BUTTONS = ("save", "run", "submit")
    ABOUT = (
        "Repair the code until its output meets the objective. Run as often as you like, and "
        "look at what changed in the data. Submit once: that grades the code on hidden data."
    )
    OTHER_KEYS = (
        ("ctrl+z ctrl+y", "Undo and redo, also across a save"),
        ("ctrl+a c x v", "Select all, copy, cut and paste"),
        ("tab shift+tab", "In the editor: indent or dedent. Elsewhere: go to another pane"),
        ("esc", "Close what is open, or leave the editor"),
        *DATA_KEYS,
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        start = self.recording.start
        is_tutorial = start.task.difficulty == "tutorial"
        self.guide = Guide(self.recording, self.app.keymap) if is_tutorial else None
        reads = (step.action for step in self.recording.steps if step.command == "read_file")
        self._opened = {action.get("filepath") for action in reads if "contains" not in action}
        self._ticked_at, self._warned, self._over = session.seconds, False, False

    def strips(self) -> ComposeResult:
        return [self.guide] if self.guide else []

    def on_mount(self) -> None:
        self.app.sessions.append(self.session)
        self.call_later(self._begin)

    def _begin(self) -> None:
        if grades_steps(self.recording.start.task.kind) and not self._opened:
            self.focus_pane(self.files)  # Its steps are graded, so none is taken for the player.
        else:
            self.open_latest_file(self.recording.steps, focus=True)
        self.restore_drafts()
        self.catch_up()
        self.set_interval(0.25, self._watch_clock)
        self.call_after_refresh(self.app.warm_up)
        remember_played()

    def catch_up(self) -> None:
        super().catch_up()
        self.refresh_bindings()
        if self.guide:
            self.guide.refresh(layout=True)
        if self.session.done and not self._over:
            self._over = True
            self.keep_work()
            self.run_worker(self._show_result())

    def step(self, label: str, **action: str) -> None:
        self.act(label, partial(in_thread, self.session.step, action))

    def open_file(self, path: str, *, focus: bool = True) -> None:
        super().open_file(path, focus=focus)
        self._read_once(path)

    def on_dataset_preview_viewed(self, event: DatasetPreview.Viewed) -> None:
        self._read_once(event.name)

    def on_dataset_preview_searched(self, event: DatasetPreview.Searched) -> None:
        self.step("", command="read_file", filepath=event.name, contains=event.text)

    def on_descendant_focus(self) -> None:
        if self.guide and (pane := self.focused_pane()):
            self.guide.saw(pane.id or "")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        policy, start = self.app.policy, self.recording.start
        if action == "hint":
            return policy.hints and start.budgets.hints and bool(self.session.instance.hints)
        if action == "hand_back":
            return policy.host_access and policy.may_take_over and start.budgets.seconds is None
        return action != "external_editor" or policy.host_access

    def action_objective(self) -> None:
        super().action_objective()
        if self.guide:
            self.guide.saw("objective")

    def action_run(self) -> None:
        if "running" not in self.turns.waiting[1:]:  # A held key must not queue a hundred.
            self._save_and("running", "execute_pipeline")

    def action_submit(self) -> None:
        question = "Your code is saved and graded on hidden data, and the episode ends."
        self._confirm("Submit", question, partial(self._save_and, "grading", "submit"))

    def action_list_files(self) -> None:
        self.step("", command="list_directory")

    def action_give_up(self) -> None:
        give_up = partial(self.act, "", partial(in_thread, self.session.give_up))
        self._confirm("Give up", "The episode ends with a score of 0.", give_up)

    def action_hint(self) -> None:
        async def take() -> None:
            if await in_thread(self.session.take_hint):
                self._show_hints()

        taken, left = self.recording.hints, self.session.hints_left
        if not left:
            self._show_hints()
            return
        earlier = "".join(f"{number}. {hint.text}\n\n" for number, hint in enumerate(taken, 1))
        question = f"{earlier}Hint {len(taken) + 1} of {len(taken) + left} is free, but recorded."
        self._confirm("Take a hint", question, partial(self.act, "", take))

    def action_note(self) -> None:
        def written(text: str | None) -> None:
            if text:
                self.act("", partial(in_thread, self.session.add_note, text))

        question = "Why are you taking the next step? The note is recorded with it."
        self.app.push_screen(Prompt("Note", question, str), written)

    def action_pause(self) -> None:
        def set_paused(paused: bool) -> None:
            self.act("", partial(in_thread, self.session.set_paused, paused))

        set_paused(True)
        self.app.push_screen(PauseScreen(self.app.keymap), lambda _: set_paused(False))

    def action_hand_back(self) -> None:
        async def hand_to(agent: AgentSpec) -> None:
            if await self.save(self.code.unsaved()) and not self.session.done:
                await self._uncover_and_leave(
                    await in_thread(playground.hand_over, self.session, agent)
                )

        def chosen(agent: AgentSpec | None) -> None:
            if agent:
                self.act("saving", partial(hand_to, agent))

        playground = self.app.playground
        self.app.push_screen(agent_prompt(playground), chosen)

    def action_leave(self) -> None:
        async def close() -> None:
            await in_thread(self.session.close)
            await self._uncover_and_leave(None)

        self.act("", close)

    def _save_and(self, label: str, command: str) -> None:
        texts = self.code.unsaved()

        async def work() -> None:
            if await self.save(texts):
                self.catch_up()
                await in_thread(self.session.step, {"command": command})

        self.act(label, work)

    def _read_once(self, path: str) -> None:
        if path not in self._opened and path in self.workspace.paths():
            self.step("", command="read_file", filepath=path)
        self._opened.add(path)

    def _confirm(self, verb: str, question: str, then: Callable[[], None]) -> None:
        self.app.push_screen(
            Choose(f"{verb}?", question, verb), lambda yes: then() if yes else None
        )

    def _show_hints(self) -> None:
        hints = (f"{n}. {hint.text}" for n, hint in enumerate(self.recording.hints, 1))
        closers = self.app.keymap.keys("hint")
        self.app.push_screen(Reader("Hints", plain("\n\n".join(hints)), closers))

    def _watch_clock(self) -> None:
        self.show_status()
        session, left = self.session, self.session.seconds_left
        if session.done or self.turns.waiting:
            return
        if left == 0 or session.seconds - self._ticked_at >= _TICK_SECONDS:
            self._ticked_at = session.seconds
            self.act("grading" if left == 0 else "", partial(in_thread, session.mark_time))
        elif left is not None and left < _WARNING_SECONDS and not self._warned:
            self._warned = True
            self.app.tell("Under a minute is left. Only saved code is graded.", "warning")

    async def _show_result(self) -> None:
        await self.uncover()
        result = ResultScreen(self.recording, self.session.reference_code)
        await self._uncover_and_leave(await self.app.push_screen_wait(result))

    async def _uncover_and_leave(self, stage: Stage | None) -> None:
        self.keep_work()
        await self.uncover()
        self.dismiss(stage)
