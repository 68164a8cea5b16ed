import asyncio
import errno
import threading
from dataclasses import dataclass, field

import pytest
from textual.command import CommandPalette

from curator_tui.core.catalog import Catalog
from curator_tui.core.recording import Budgets, Note, Pause, Tick
from curator_tui.core.schema import Grade, Layout, Verdict
from curator_tui.core.session import Session
from curator_tui.core.task import Solution, TaskInfo
from curator_tui.sandbox import shared_sandbox
from curator_tui.tui.app import CuratorApp
from curator_tui.tui.episode import play
from curator_tui.tui.episode.play import PlayScreen
from curator_tui.tui.episode.result import ResultScreen
from curator_tui.tui.policy import Policy
from tests.tui.screens.driving import SMALL, WIDE, playing, running

READ, EDIT, RUN = "read_file", "search_and_replace", "execute_pipeline"


@pytest.mark.parametrize("size", [SMALL, WIDE])
async def test_the_guided_tutorial_is_solved_by_keys_and_verifies(tmp_path, cli, size):
    async with playing(tmp_path / "out", size=size) as person:
        lessons = [["f3", "escape"], ["ctrl+r"], ["f6"], ["ctrl+j", "enter"], ["escape"]]
        for lesson, keys in enumerate(lessons, 1):
            await person.sees(f"Tutorial {lesson}/8")
            await person.press(*keys)
        await person.sees("Tutorial 6/8")
        assert person.recording.steps[-1].table.rows == [[10, 10]]
        await person.repair_tutorial()
        await person.press("ctrl+s")
        await person.sees("Tutorial 7/8")
        await person.press("ctrl+r")
        await person.sees("Tutorial 8/8")
        person.send("ctrl+g", "enter")
        await person.reaches(ResultScreen)
        await person.sees("score 1.00")
        await person.sees("✓ repaired  tidy rows")
        result = person.screen
        await person.until(lambda: result.fix.diffs)
        assert result.own.diffs == result.fix.diffs
        assert person.commands == [READ, RUN, EDIT, RUN, "submit"]
        assert {step.actor for step in person.recording.steps} == {"human"}
    cli("verify", "out")


async def test_the_buttons_save_run_and_submit(tmp_path):
    async with playing(tmp_path) as person:
        await person.type("# one\n")
        for button in ("#save", "#run", "#submit"):
            await person.click(button)
        await person.sees("Submit?")
        assert person.commands == [READ, EDIT, RUN]
        await person.click("Choose Button")
        await person.sees("✗ failed  tidy rows")


async def test_escape_ends_nothing_and_cancels_a_submit(tmp_path):
    async with playing(tmp_path) as person:
        screen = person.screen
        await person.press("ctrl+g", "escape", *["escape"] * 4, "ctrl+c")
        assert person.screen is screen and screen.focused is screen.panes.files
        assert person.commands == [READ] and not person.recording.end


async def test_a_refused_save_keeps_the_text_points_at_the_line_and_stops_the_run(tmp_path):
    async with playing(tmp_path) as person:
        await person.press("down", "down")
        await person.type("x = = 1\n")
        await person.press("pagedown", "ctrl+r")
        await person.sees("Not saved: line 3: SyntaxError")
        assert person.buffer.cursor_location[0] == 2 and "x = = 1" in person.buffer.code
        assert person.commands == [READ, EDIT]
        await person.press("ctrl+g", "enter")
        assert not person.recording.end


async def test_with_the_basic_commands_only_first_openings_searches_and_changed_saves_are_actions(
    tmp_path,
):
    async with playing(tmp_path, "task_1_bias", commands="basic") as person:
        await person.press("ctrl+s", "ctrl+o", "home", "enter", "ctrl+o", "down", "enter")
        await person.press("ctrl+o", "home", "enter", "f6", "1", "1", "/")
        await person.type("pain\n")
        await person.press("shift+f6")
        person.send(*"x=1", "enter", "ctrl+s", "ctrl+s")
        await person.settle()
        assert [list(step.action.values())[1:3] for step in person.recording.steps[:4]] == [
            ["pipeline.py"],
            ["filter_logic.py"],
            ["raw_dataset.jsonl"],
            ["raw_dataset.jsonl", "pain"],
        ]
        assert person.commands[4:] == [EDIT]


async def test_a_traceback_leads_to_the_code(tmp_path):
    async with playing(tmp_path) as person:
        person.buffer.put(person.buffer.code.replace('row["id"]', 'row["key"]'))
        await person.press("ctrl+r")
        await person.sees("KeyError")
        await person.press("pagedown", "f12")
        assert 'row["key"]' in person.buffer.document[person.buffer.cursor_location[0]]
        log = person.screen.panes.output_log
        index, line = next((i, o) for i, o in enumerate(log.options) if o.place)
        await person.press("f6", "f6", "pageup")
        log.highlighted = index
        await person.press("enter")
        assert person.buffer.has_focus
        assert person.buffer.cursor_location[0] + 1 == line.place.line


async def test_typing_goes_on_during_a_run_and_what_is_asked_for_waits_its_turn(tmp_path):
    async with playing(tmp_path) as person:
        session, release = person.screen.session, threading.Event()
        step = session.step
        session.step = lambda action: release.wait(300) and step(action)
        person.send("ctrl+r", *"a=1", "enter", "ctrl+s", *"b=")
        with person.holding_up_a_thread():
            await person.sees("running…")
            await person.sees('b="""Tidy')
        release.set()
        await person.settle()
        assert person.commands == [READ, RUN, EDIT]
        assert person.recording.code_at()["pipeline.py"].startswith("a = 1\n")
        assert person.buffer.code.startswith("a=1\nb=") and person.buffer.modified


async def test_markup_and_escape_sequences_are_drawn_as_text(tmp_path):
    async with playing(tmp_path) as person:
        person.buffer.put('print("[/x] [REDACTED] \x1bc\x1b[31m")\n')
        await person.press("ctrl+r", "f2")
        await person.type("[/y] why\n")
        await person.sees("Note: [/y] why")
        assert person.view().count("[/x] [REDACTED] ␛c␛[31m") == 2
        assert "\x1b" not in person.view()


async def test_a_full_disk_is_reported_and_the_save_can_be_tried_again(tmp_path):
    class Full:
        def __getattr__(self, name):
            return getattr(file, name)

        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    async with playing(tmp_path) as person:
        writer = person.screen.session._writer
        file, writer._file = writer._file, Full()
        await person.repair_tutorial()
        await person.press("ctrl+r")
        assert "No space left" in person.messages()
        assert person.buffer.modified and person.commands == [READ]
        writer._file = file
        await person.press("ctrl+r")
        assert person.commands == [READ, EDIT, RUN]


async def test_hints_notes_pauses_and_giving_up_are_recorded(tmp_path):
    async with playing(tmp_path) as person:
        session = person.screen.session
        await person.press("f7", "escape", "f7", "enter")
        await person.sees("1. Run the pipeline")
        await person.press("escape", "f2")
        await person.type("a hunch\n")
        await person.until(lambda: any(isinstance(e, Note) for e in session.recording.events))
        await person.press("f8")
        stopped_at = session.seconds
        await asyncio.sleep(0.02)
        assert session.seconds == stopped_at
        assert "Paused" in person.view() and "tidy" not in person.view()
        await person.press("f8")
        await person.command("Give up")
        await person.press("enter")
        await person.sees("gave up")
        recording = person.recording
    assert len(recording.hints) == 1 and recording.end.outcome == "gave_up"
    assert [e.text for e in recording.events if isinstance(e, Note)] == ["a hunch"]
    assert [e.paused for e in recording.events if isinstance(e, Pause)] == [True, False]


async def test_a_pause_during_a_run_is_recorded_although_the_player_quits(tmp_path):
    async with playing(tmp_path) as person:
        recording = person.screen.session.recording
        with person.holding_up_a_thread():
            person.send("ctrl+j", *"while True: pass", "enter")
            await person.sees("^c stops")
            person.send("f8")
            await person.sees("Paused")
            await person.app.action_quit()
    assert [e.paused for e in recording.events if isinstance(e, Pause)] == [True]


async def test_help_the_palette_zoom_and_a_resize(tmp_path):
    async with playing(tmp_path) as person:
        await person.type("# kept\n")
        await person.press("f1")
        await person.sees("Save every file, then run the code")
        await person.press("f1", "f10")
        await person.until(lambda: "1 Input" not in person.view())
        await person.press("f6")
        await person.until(lambda: "1 Input" in person.view() and "def tidy" not in person.view())
        await person.press("escape")
        for size in ((20, 5), SMALL):
            await person.resize(size)
        await person.sees("# kept")
        await person.press("ctrl+p")
        await person.reaches(CommandPalette)
        await person.type("Diff")
        await person.until(lambda: all(w.node is not person.screen for w in person.app.workers))
        assert "Compare the code with the starting code" in person.view()
        assert "Check, format" not in person.view()
        await person.press("enter")
        await person.sees("+ # kept")


async def test_play_again_takes_the_next_seed(tmp_path):
    async with playing(tmp_path) as person:
        await person.press("ctrl+g", "enter")
        await person.reaches(ResultScreen)
        await person.press("a")
        await person.reaches(PlayScreen)
        assert person.recording.start.seed == 1


async def test_a_policy_withholds_the_host_hints_and_solutions(tmp_path):
    unlocked = []
    policy = Policy(
        host_access=False,
        solutions_unlocked=lambda: bool(unlocked),
        player_name="heron",
        hints=False,
        branching=False,
    )
    async with playing(tmp_path, policy=policy) as person:
        screen = person.screen
        offered = {command.title for command in person.app.get_system_commands(screen)}
        assert "Run" in offered
        assert not offered & {"Screenshot", "External editor", "Hand to an agent", "Hint"}
        await person.press("f4", "f7", "ctrl+b")
        assert person.screen is screen and not person.messages()
        await person.press("ctrl+g", "enter")
        await person.sees("The reference fix is locked")
        await person.press("a", "r")
        assert "upper" not in person.view() and isinstance(person.screen, ResultScreen)
        unlocked.append(True)
        await person.sees("upper")
        assert person.recording.start.player.name == "heron"


async def test_a_host_gets_control_back_when_its_session_runs_out_of_time(tmp_path, monkeypatch):
    monkeypatch.setattr(play, "_TICK_SECONDS", 100)
    task, budgets = Catalog().find("tutorial"), Budgets(seconds=600)
    sandbox = shared_sandbox(trusted=True)
    session = Session.start(task, 0, sandbox=sandbox, record_to=tmp_path, budgets=budgets)
    returned = asyncio.Event()

    class Study(CuratorApp):
        async def tour(self):
            await self.push_screen_wait(PlayScreen(session))
            returned.set()

    async with running(Study(policy=Policy(branching=False))) as person:
        await person.reaches(PlayScreen)
        await person.repair_tutorial()
        await person.press("ctrl+s")
        session._clock._banked += 300
        await person.until(lambda: any(isinstance(e, Tick) for e in person.recording.events))
        assert " left" in person.screen.status.text
        await person.press("f3")
        session._clock._banked += 300
        await person.sees("out of time")
        await person.press("enter")
        await person.until(returned.is_set)
    assert (session.recording.end.outcome, session.recording.end.score) == ("out_of_time", 1)


@dataclass
class OtherKind:
    """A task with no data, no Python and a locked entry."""

    code: dict
    info = TaskInfo("other/[b]", "code_eval", "[/x] Add", "easy")
    content_hash = "0"
    objective = "Keep <think> &amp; \\[x] and __init__."
    hints = ()
    tools = None
    layout = Layout(entry="check.js", locked=("check.js",))
    data: dict = field(default_factory=dict)

    def instance(self, seed):
        return self

    def grade(self, attempt, sandbox):
        return Grade(score=0, summary="[/s]", verdicts=(Verdict(name="[/v]", passed=False),))

    def solution(self):
        return Solution()


async def test_a_task_of_another_kind_uses_the_same_screen(tmp_path):
    task = OtherKind({"check.js": "check()\n", "src/add.js": "function add() {}\n"})
    async with playing(tmp_path, task) as person:
        await person.sees("Keep <think> &amp; \\[x] and __init__.")
        assert person.buffer.path == "src/add.js" and person.buffer.get_line(0).spans
        await person.press("ctrl+underscore", "ctrl+s", "ctrl+o", "home", "enter", "x")
        await person.sees("check.js (read-only)")
        assert person.buffer.code == "check()\n"
        assert person.recording.code_at()["src/add.js"] == "// function add() {}\n"
        await person.press("ctrl+g", "enter")
        await person.sees("✗ failed  [/v]")


async def test_a_task_with_no_files_can_be_walked_and_submitted(tmp_path):
    async with playing(tmp_path, OtherKind({})) as person:
        await person.press("enter", "ctrl+f", "ctrl+l", "ctrl+s", "f10", "escape", "ctrl+t", "f6")
        await person.press("escape", "f4", "ctrl+g", "enter")
        await person.reaches(ResultScreen)


async def test_reverting_the_only_file_which_was_never_saved_leaves_nothing_open(tmp_path):
    async with playing(tmp_path, OtherKind({})) as person:
        await person.press("ctrl+n")
        await person.type("extra\n")
        await person.command("Revert")
        await person.press("ctrl+s", "f6", "f6", "f6")
        assert "extra.py" not in person.view() and person.commands == []


async def test_an_eval_set_is_graded_on_none_but_the_players_own_steps(tmp_path):
    async with playing(tmp_path, "habit_look_first") as person:
        assert person.commands == []
        await person.command("List the files")
        await person.press("end", "enter")
        assert [step.action.get("filepath") for step in person.recording.steps] == [
            None,
            "raw_dataset.jsonl",
        ]
