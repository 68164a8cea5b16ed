import gzip
import json
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from types import SimpleNamespace

from curator_tui.base.paths import bundled
from curator_tui.tui.app import PickerApp
from curator_tui.tui.episode.play import PlayScreen
from curator_tui.tui.episode.replay import ReplayScreen, WatchScreen
from curator_tui.tui.episode.result import ResultScreen
from curator_tui.tui.history import read_history, standings
from curator_tui.tui.picker import listing, tasks
from curator_tui.tui.picker.episodes import EpisodeBrowser
from curator_tui.tui.picker.tasks import TaskPicker
from curator_tui.tui.policy import Policy
from tests.tui.screens.driving import SMALL, Person, record_agent, running

HUMAN = {"name": "human", "actor": "human", "settings": {}}


def relabelled(recording, score=1.0, **changes):
    start, *middle, end = map(json.loads, recording.path.read_text().splitlines())
    events = [start | {"player": HUMAN} | changes, *middle, end | {"score": score}]
    return "".join(json.dumps(event) + "\n" for event in events)


async def test_a_new_player_is_offered_the_tutorial_and_comes_back_to_their_result(tmp_path):
    async with running(PickerApp(out=tmp_path), SMALL) as person:
        await person.sees("New here?")
        await person.sees("should only tidy")
        await person.press("enter")
        await person.reaches(PlayScreen)
        await person.repair_tutorial()
        await person.press("ctrl+g", "enter")
        await person.reaches(ResultScreen)
        await person.press("enter")
        await person.sees("✓ solved")
        assert "New here?" not in person.view()


async def test_filter_choose_a_seed_leave_and_resume(tmp_path):
    async with running(PickerApp(out=tmp_path)) as person:
        await person.sees("New here?")
        await person.click("OptionList", offset=(3, 2))
        assert person.screen.rows.current.difficulty == "easy"
        await person.press("s")
        await person.type("x\n")
        await person.sees("Type a whole number")
        await person.press("ctrl+u", "7", "enter")
        await person.sees("seed 7")
        await person.press("/")
        await person.type("zzz\n")
        await person.sees("Nothing matches")
        person.send("escape", "/", *"HARD task_3", "enter")
        await person.reaches(PlayScreen)
        first = person.recording
        assert (first.start.task_id, first.start.seed) == ("task_3_pii", 7)
        await person.command("Leave")
        await person.sees("… started")
        await person.press("enter", "enter")
        await person.reaches(PlayScreen)
        assert person.recording.path == first.path


async def test_the_users_own_tasks_come_first(tmp_path):
    shutil.copytree(bundled("tasks") / "task_3_pii", tmp_path / "mine")
    async with running(PickerApp(out=tmp_path, task_paths=[tmp_path / "mine"])) as person:
        await person.sees("task_1_bias")
        first = [row.id for row in person.screen.rows.matches[:5]]
        assert first == ["mine", "tutorial", "task_1_bias", "task_2_format", "task_3_pii"]


async def test_an_agent_is_watched_from_the_picker_unless_the_policy_forbids_it(tmp_path):
    async with running(PickerApp(out=tmp_path)) as person:
        await person.sees("task_1_bias")
        await person.press("w", "enter")
        await person.reaches(WatchScreen)
    async with running(PickerApp(out=tmp_path, policy=Policy(host_access=False))) as person:
        await person.sees("task_1_bias")
        await person.press("w")
        assert isinstance(person.screen, TaskPicker) and "Watch" not in person.view()


async def test_the_browser_builds_only_the_rows_reached_and_opens_a_replay(tmp_path):
    recording = record_agent(tmp_path, "noop")
    for seed in range(1, 600):
        (tmp_path / f"{seed}.jsonl").write_text(relabelled(recording, seed=seed))
    async with running(PickerApp(out=tmp_path)) as person:
        await person.press("e")
        await person.reaches(EpisodeBrowser)
        assert len(person.screen.rows.matches) == 600
        rows = person.screen.query_one("OptionList")
        assert rows.option_count == 200
        await person.press("end")
        await person.until(lambda: rows.option_count == 400)
        await person.press("/")
        await person.type("seed=599\n")
        await person.reaches(ReplayScreen)
        assert person.screen.recording.start.seed == 599
        await person.press("q")
        await person.reaches(EpisodeBrowser)
        await person.press("escape", "escape")
        await person.reaches(TaskPicker)


def test_best_results_count_only_a_persons_own_attempts(tmp_path):
    recording = record_agent(tmp_path)
    others = [
        {"labels": {"attempt": 1, "debug": True, "study": None}},
        {"parent": {"episode_id": "x", "step": 1}},
        {"player": HUMAN | {"name": "heron"}},
    ]
    for number, changes in enumerate(others):
        (tmp_path / f"{number}.jsonl").write_text(relabelled(recording, **changes))
    for score in (0.5, 0.25):
        (tmp_path / f"{score}.jsonl").write_text(relabelled(recording, score))
    history = read_history(tmp_path)
    standing = standings(history, "human")["tutorial"]
    assert (len(history), standing.attempts, standing.best) == (6, 2, 0.5)


def test_history_reads_recordings_however_they_were_saved_and_skips_the_rest(tmp_path):
    text = relabelled(record_agent(tmp_path / "source"))
    folder = tmp_path / "out" / "nested"
    folder.mkdir(parents=True)
    files = {
        "bom.jsonl": text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        "wide.JSONL": text.encode("utf-16"),
        "packed.jsonl.gz": gzip.compress(text.encode()),
        "torn.jsonl": text[:-20].encode(),
        "empty.jsonl": b"",
        "data.jsonl": b'{"id": 1, "observation": {}}\n{"id": 2}\n',
        "noise.jsonl": bytes(range(256)),
    }
    for name, data in files.items():
        (folder / name).write_bytes(data)
    found = {entry.path.stem: entry.outcome for entry in read_history(folder.parent)}
    assert found == dict.fromkeys(["bom", "wide", "packed.jsonl"], "submitted") | {"torn": None}


def test_the_first_frame_waits_for_nothing_slow():
    program = """
import sys
import curator_tui.cli.picker
from curator_tui.tui.app import PickerApp

class FirstFrame(PickerApp):
    async def tour(self):
        self.exit(set(sys.modules))

loaded = FirstFrame().run(headless=True)
slow = {"typer", "pydantic", "pygments", "black", "curator_tui.core.catalog"}
print(*sorted(loaded & {*slow, "textual.widgets._text_area", "textual.app"}))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == ["textual.app"], done.stderr


async def test_tasks_are_grouped_and_a_family_starts_at_the_seats_seed_or_a_new_one(tmp_path):
    app = PickerApp(out=tmp_path, policy=Policy(family_seed=41))
    tutorial, other = app.catalog.find("tutorial"), app.catalog.find("task_1_bias")

    def member(name, split):
        info = replace(other.info, id=name, family="web_corpus", split=split)
        return SimpleNamespace(info=info, content_hash="0", instance=other.instance)

    habit = app.catalog.find("habit_look_first")
    app.catalog.tasks = [member("web_test", "test"), tutorial, member("web", "train"), habit]
    async with running(app) as person:
        await person.sees("Eval set tasks")
        rows = ["Start here", " tutorial", "Web corpus family", " web ", " web_test", "Eval set"]
        lines = [line[2:] for line in person.view().splitlines()[5:11]]
        assert all(map(str.startswith, lines, rows)), person.view()
        await person.press("down")
        await person.sees("web · curation · seed 41")
        await person.press("n")
        await person.reaches(PlayScreen)
        assert person.recording.start.task_id == "web" and person.recording.start.seed >= 1000


async def test_the_last_runs_rows_are_listed_while_the_catalog_loads(tmp_path, monkeypatch):
    real, release = listing.task_rows, threading.Event()
    app = PickerApp(out=tmp_path)
    listing.remember_rows((), [listing.TaskRow("gone", "", "", "", ""), real(app.catalog)[0]])
    assert not listing.remembered_rows([tmp_path])
    monkeypatch.setattr(tasks, "task_rows", lambda catalog: release.wait(300) and real(catalog))
    async with app.run_test(size=SMALL) as pilot:
        person = Person(app, pilot)
        with person.holding_up_a_thread():
            await person.sees("gone")
            await person.press("down", "enter")
        release.set()
        await person.reaches(PlayScreen)
        assert person.recording.start.task_id == "tutorial"
    app.sessions[0].close()
    assert listing.remembered_rows(()) == real(app.catalog)
