"""The play screen. It turns what a person does into actions of a session."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.events import Key
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Static

from curator_tui.agents.agent import AgentSpec
from curator_tui.core.catalog import grades_steps
from curator_tui.core.session import Session
from curator_tui.tui import keys
from curator_tui.tui.dialogs import Choose, Prompt, Reader, plain
from curator_tui.tui.editor.editing import Editor
from curator_tui.tui.episode.panes import BESIDE_ZOOMED, DATA_KEYS, Panes
from curator_tui.tui.episode.result import ResultScreen
from curator_tui.tui.episode.status import StatusBar, session_facts
from curator_tui.tui.episode.tutorial import Guide, remember_played
from curator_tui.tui.keys import Keymap
from curator_tui.tui.playground import Stage
from curator_tui.tui.preview import DatasetPreview
from curator_tui.tui.screen import CommandScreen, Turns
from curator_tui.tui.themes import palette
from curator_tui.tui.threads import in_thread
from curator_tui.tui.widgets.key_bar import KeyBar

_TICK_SECONDS = 15
_WARNING_SECONDS = 60


class PlayScreen(CommandScreen[Stage | None]):
    """Push it with any session. It closes the session, and is dismissed, when the player leaves.

    Its result is a stage to go on to, or None; `BaseApp.visit` follows those.
    """

    OFFERS: ClassVar[tuple[keys.Command, ...]] = keys.PLAY + keys.PANES
    BINDINGS: ClassVar[list[BindingType]] = [
        *keys.bindings(*OFFERS),
        Binding("escape", "command('back_out')", show=False),
    ]
    AUTO_FOCUS = ""
    ALLOW_IN_MAXIMIZED_VIEW = BESIDE_ZOOMED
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
        super().__init__()
        self.session, self.recording = session, session.recording
        start = self.recording.start
        self.status = StatusBar(start, ("save", "run", "submit"), self.app.keymap)
        self.editor = Editor(session, self.shortcuts())
        self.panes = Panes(self.recording, self.editor)
        self.turns = Turns(self, self.catch_up)
        is_tutorial = start.task.difficulty == "tutorial"
        self.guide = Guide(self.recording, self.app.keymap) if is_tutorial else None
        reads = (step.action for step in self.recording.steps if step.command == "read_file")
        self._opened = {action.get("filepath") for action in reads if "contains" not in action}
        self._ticked_at, self._warned, self._over = session.seconds, False, False

    def compose(self) -> ComposeResult:
        yield self.status
        if self.guide:
            yield self.guide
        yield from (self.panes, KeyBar())

    def parts(self) -> Sequence[Widget]:
        return self.panes, self.editor

    def on_mount(self) -> None:
        self.app.sessions.append(self.session)
        self.call_later(self._begin)

    def _begin(self) -> None:
        if grades_steps(self.recording.start.task.kind) and not self._opened:
            self.panes.action_files()  # Its steps are graded, so none is taken for the player.
        else:
            self.panes.open_latest_file(self.recording.steps, focus=True)
        if restored := self.editor.restore_drafts():
            self.panes.open_file(restored[0])
            self.app.tell(f"Your unsaved text is back: {', '.join(restored)}.")
        self.catch_up()
        self.set_interval(0.25, self._watch_clock)
        self.call_after_refresh(self.app.warm_up)
        remember_played()

    def catch_up(self) -> None:
        """Show the session as it now is."""
        self.panes.show(self.session.workspace, list(self.recording.events))
        self._show_status()
        self.refresh_bindings()
        if self.guide:
            self.guide.refresh(layout=True)
        if self.session.done and not self._over:
            self._over = True
            self.keep_work()
            self.run_worker(self._show_result())

    def on_unmount(self) -> None:
        self.keep_work()

    def keep_work(self) -> None:
        self.editor.keep_drafts()

    def act(self, label: str, work: Callable[[], Awaitable[object]]) -> None:
        """Do something with the session, after all that was asked for before, if time allows."""

        async def within_time() -> None:
            if self.session.seconds_left == 0 and not self.session.done:
                await self.editor.save_what_is_valid()
                await in_thread(self.session.end_if_out_of_time)
            elif not self.session.done:
                await work()

        self.turns.add(label, within_time)
        self._show_status()

    def step(self, label: str, **action: str) -> None:
        self.act(label, partial(in_thread, self.session.step, action))

    def on_panes_opened(self, event: Panes.Opened) -> None:
        self._read_once(event.path)

    def on_editor_save_wanted(self) -> None:
        self.action_save()

    def on_editor_refused(self, event: Editor.Refused) -> None:
        self.panes.open_file(event.path)
        if event.line:
            self.editor.buffer(event.path).go_to_line(event.line)
        self.editor.point_at(f"Not saved: {event.problem}")

    def on_dataset_preview_viewed(self, event: DatasetPreview.Viewed) -> None:
        self._read_once(event.name)

    def on_dataset_preview_searched(self, event: DatasetPreview.Searched) -> None:
        self.step("", command="read_file", filepath=event.name, contains=event.text)

    def on_descendant_focus(self) -> None:
        if self.guide and (pane := self.panes.focused_pane()):
            self.guide.saw(pane.id or "")

    def allows(self, command: str) -> bool:
        policy, start = self.app.policy, self.recording.start
        if command == "hint":
            return policy.hints and start.budgets.hints and bool(self.session.instance.hints)
        if command == "hand_back":
            return policy.host_access and policy.may_take_over and start.budgets.seconds is None
        return command != "external_editor" or policy.host_access

    def action_objective(self) -> None:
        self.panes.action_objective()
        if self.guide:
            self.guide.saw("objective")

    def action_save(self) -> None:
        if (buffer := self.editor.current) and buffer.modified:
            self.act("saving", partial(self.editor.save, {buffer.path: buffer.code}))
        else:
            self.editor.point_at(None)

    def action_revert(self) -> None:
        if not (buffer := self.editor.editable()):
            return
        if buffer.saved is None and not buffer.code and not self.turns.waiting:
            self.panes.open_latest_file(self.recording.steps, focus=True)
            self.editor.discard(buffer)
        else:
            buffer.put(self.recording.start.code.get(buffer.path, ""))
            self.app.tell("This is the starting code. Save to keep it, or undo with ctrl+z.")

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
            if await self.editor.save(self.editor.unsaved()) and not self.session.done:
                await self._uncover_and_leave(
                    await in_thread(self.app.playground.hand_over, self.session, agent)
                )

        self.app.ask_for_agent(lambda agent: self.act("saving", partial(hand_to, agent)))

    def action_leave(self) -> None:
        async def close() -> None:
            await in_thread(self.session.close)
            await self._uncover_and_leave(None)

        self.act("", close)

    def _save_and(self, label: str, command: str) -> None:
        texts = self.editor.unsaved()

        async def work() -> None:
            if await self.editor.save(texts):
                self.catch_up()
                await in_thread(self.session.step, {"command": command})

        self.act(label, work)

    def _read_once(self, path: str) -> None:
        if path not in self._opened and path in self.session.workspace.paths():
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

    def _show_status(self) -> None:
        styles, doing = palette(self.app.current_theme), self.turns.doing
        busy = Text(f"{doing}…", styles.warning) if doing else ""
        self.status.update(busy, *session_facts(self.session, styles))

    def _watch_clock(self) -> None:
        self._show_status()
        session, left = self.session, self.session.seconds_left
        if session.done or self.turns.waiting:
            return
        if left == 0 or session.seconds - self._ticked_at >= _TICK_SECONDS:
            self._ticked_at = session.seconds
            self.act("grading" if left == 0 else "", partial(in_thread, session.mark_time))
        elif left is not None and left < _WARNING_SECONDS and not self._warned:
            self._warned = True
            self.app.tell(
                "Under a minute is left. Your code is then graded as it stands.", "warning"
            )

    async def _show_result(self) -> None:
        await self.uncover()
        result = ResultScreen(self.recording, self.session.reference_code)
        await self._uncover_and_leave(await self.app.push_screen_wait(result))

    async def _uncover_and_leave(self, stage: Stage | None) -> None:
        self.keep_work()
        await self.uncover()
        self.dismiss(stage)


class PauseScreen(ModalScreen[None]):
    """Covers the panes while the clock is stopped."""

    DEFAULT_CSS = """
    PauseScreen {
        align: center middle;
        background: $background 100%;
        Static { text-align: center; color: $text-muted; }
        #word { color: $text-primary; text-style: bold; margin-bottom: 1; }
    }
    """

    def __init__(self, keymap: Keymap) -> None:
        super().__init__()
        self._resumers = {"enter", "space", "escape", *keymap.keys("pause")}

    def compose(self) -> ComposeResult:
        yield Static("Paused", id="word")
        yield Static("The clock has stopped. Press Enter to go on.")

    def on_key(self, event: Key) -> None:
        if event.key in self._resumers:
            event.stop()
            self.on_click()

    def on_click(self) -> None:
        if self.is_active:
            self.dismiss()
