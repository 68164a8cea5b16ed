"""The play screen. It turns what a person does into actions of a session."""

import re
import threading
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.events import Key
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Static

from curator_tui.agents.agent import AgentSpec
from curator_tui.base.errors import CuratorError
from curator_tui.core.actions import command_set
from curator_tui.core.catalog import grades_steps
from curator_tui.core.recording import Step
from curator_tui.core.session import Session
from curator_tui.sandbox import interrupt_on
from curator_tui.sandbox.job import RunInterruptedError
from curator_tui.tui import keys
from curator_tui.tui.console.prompt import Asked, ConsolePrompt
from curator_tui.tui.console.questions import Namespace, code_for_file
from curator_tui.tui.dialogs import Choose, Prompt, Reader, plain
from curator_tui.tui.editor.editing import Editor
from curator_tui.tui.episode.log import has_failed
from curator_tui.tui.episode.looks import Action, Looks
from curator_tui.tui.episode.panes import BESIDE_ZOOMED, DATA_KEYS, Panes
from curator_tui.tui.episode.result import ResultScreen
from curator_tui.tui.episode.status import StatusBar, session_facts
from curator_tui.tui.episode.tutorial import QUESTION, Guide, remember_played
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
        Binding("ctrl+c,super+c", "screen.copy_text", show=False),
    ]
    BUTTONS: ClassVar[tuple[str, ...]] = ("save", "run", "submit")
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
        ("↑ ↓ tab", "In the console: earlier questions, or complete a file's or a field's name"),
        ("ctrl+j pgup", "In the console: start another line, or go up into the log"),
        ("esc", "Close what is open, or leave the editor"),
        *DATA_KEYS,
    )

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.recording = session, session.recording
        start = self.recording.start
        self.status = StatusBar(start, self.BUTTONS, self.app.keymap)
        self.editor = Editor(session, self.shortcuts())
        self.prompt = self._make_prompt()
        self.panes = Panes(self.recording, self.editor, prompt=self.prompt)
        self.turns = Turns(self, self.catch_up)
        self.guide = None
        if start.task.difficulty == "tutorial":
            # The question is about the bundled tutorial's data.
            can_ask = self.prompt is not None and start.task_id == "tutorial"
            self.guide = Guide(self.recording, self.app.keymap, can_ask=can_ask)
        has_python = self.panes.data.takes_questions = self.prompt is not None
        self.looks = Looks(session, self, self._take_look, has_python=has_python)
        self._namespace = Namespace()
        self._answer: Step | None = None
        """The step of the console's latest question."""
        self._stop: threading.Event | None = None
        """Stops the player's code. It is there while that runs."""
        self._ticked_at = session.seconds
        self._warned = self._over = self._paused = False

    def _make_prompt(self) -> ConsolePrompt | None:
        start = self.recording.start
        if start.tools is not None or "run_python" not in command_set(start.commands).actions:
            return None
        asked = (step for step in self.recording.steps if step.command == "run_python")
        history = [str(step.action.get("code", "")) for step in asked]
        return ConsolePrompt(history, self.app.keymap.label("console"), self.shortcuts())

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
        if grades_steps(self.recording.start.task.kind) and not self.recording.steps:
            self.panes.action_files()  # Its steps are graded, so none is taken for the player.
        else:
            self.panes.open_latest_file(self.recording.steps, focus=True)
        if restored := self.editor.restore_drafts():
            self.panes.open_file(restored[0])
            self.app.tell(f"Your unsaved text is back: {', '.join(restored)}.")
        self.catch_up()
        self.set_interval(0.25, self._watch_clock)
        self.call_after_refresh(self.app.warm_up)
        self._offer_names()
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
        self.action_stop()
        self.keep_work()
        if self._paused and "grading" not in self.turns.waiting:
            with suppress(CuratorError):  # The pause may still have been waiting behind a run.
                self.session.set_paused(True)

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

        self.looks.settle()
        self.turns.add(label, within_time)
        self._show_status()

    def on_panes_opened(self, event: Panes.Opened) -> None:
        self.looks.opened(event.path)

    def on_panes_searched(self, event: Panes.Searched) -> None:
        self.looks.searched(event.text)

    def on_asked(self, event: Asked) -> None:
        if event.text:
            # Code that imports the workspace's modules should get them as the editor shows them.
            modules = {re.split(r"[/.]", path)[0] for path in self.editor.texts()}
            is_used = "import" in event.text and modules & set(re.findall(r"\w+", event.text))
            self._ask(event.text, self.editor.unsaved() if is_used else {})
        elif self._answer and "asking" not in self.turns.waiting:
            self.panes.open_table(self._answer)

    def on_editor_save_wanted(self) -> None:
        self.action_save()

    def on_editor_refused(self, event: Editor.Refused) -> None:
        self.panes.open_file(event.path)
        if event.line:
            self.editor.buffer(event.path).go_to_line(event.line)
        self.editor.point_at(f"Not saved: {event.problem}")

    def on_dataset_preview_viewed(self, event: DatasetPreview.Viewed) -> None:
        self.looks.opened(event.name)

    def on_dataset_preview_searched(self, event: DatasetPreview.Searched) -> None:
        self.looks.searched(event.text, event.name)

    def on_dataset_preview_looked(self, event: DatasetPreview.Looked) -> None:
        self.looks.looked(event)

    def on_descendant_focus(self) -> None:
        if self.guide and (pane := self.panes.focused_pane()):
            self.guide.saw(pane.id or "")
            field = self.prompt and self.prompt.field
            if self.guide.lesson == "answer" and field and field.has_focus and not field.text:
                field.insert(QUESTION)

    def allows(self, command: str) -> bool:
        policy, start = self.app.policy, self.recording.start
        if command == "hint":
            return policy.hints and start.budgets.hints and bool(self.session.instance.hints)
        if command in ("console", "run_file", "search"):
            return self.prompt is not None
        if command == "stop":
            return self._stop is not None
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

    def action_console(self) -> None:
        self.panes.focus_pane(self.panes.log_pane)

    def action_run_file(self) -> None:
        if (buffer := self.editor.current) and buffer.path.endswith(".py"):
            self._ask(f"# {buffer.path}", self.editor.unsaved(), code_for_file(buffer.path))
        else:
            self.app.tell("Open a Python file first.")

    def action_stop(self) -> None:
        if self._stop:
            self._stop.set()

    def action_submit(self) -> None:
        question = "Your code is saved and graded on hidden data, and the episode ends."
        self._confirm("Submit", question, partial(self._save_and, "grading", "submit"))

    def action_list_files(self) -> None:
        self.act("", partial(in_thread, self.session.step, {"command": "list_directory"}))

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
            self._paused = paused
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
                await self._step_until_stopped({"command": command})
                self._offer_names()

        self.act(label, work)

    def _ask(self, typed: str, unsaved: dict[str, str], code: str | None = None) -> None:
        async def work() -> None:
            if not await self.editor.save(unsaved):
                return
            action = {"command": "run_python", "code": code or self._namespace.code_for(typed)}
            if step := await self._step_until_stopped(action):
                self._answer, self.panes.output_log.typed[step.number] = step, typed
                if self.session.last_table:
                    self.panes.whole_tables[step.number] = self.session.last_table
                if not has_failed(step):
                    self._namespace.remember(typed)
                    if self.guide:
                        self.guide.saw("answer")

        self.act("asking", work)

    async def _step_until_stopped(self, action: dict[str, Any]) -> Step | None:
        def play() -> Step:
            with interrupt_on(stop):
                return self.session.step(action)

        stop = threading.Event()
        # Grading cannot be stopped, or its running time would tell of the hidden data.
        self._stop = None if action["command"] == "submit" else stop
        try:
            return await in_thread(play)
        except RunInterruptedError:
            self.app.tell("Stopped. No step was taken.")
            return None
        finally:
            self.action_stop()  # If the screen is closing, the run would outlast it.
            self._stop = None

    def _offer_names(self) -> None:
        if self.prompt:
            space = self.session.workspace
            learn = partial(self.prompt.learn_names, space.code, {**space.data, **space.outputs})
            self.spawn(partial(in_thread, learn), "names")

    def _take_look(self, action: Action) -> None:
        async def work() -> None:
            if step := await self._step_until_stopped(dict(action)):
                self.panes.output_log.looks.add(step.number)

        self.act("", work)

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
        stop_keys = self.app.keymap.keys("stop")[:1] if self._stop and doing else []
        ways_out = (
            Text(f"{keys.key_label(key, short=True)} stops", styles.special) for key in stop_keys
        )
        self.status.update(busy, *ways_out, *session_facts(self.session, styles))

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
