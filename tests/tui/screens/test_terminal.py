"""The real command in a real terminal."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from curator_tui.core.recording_files import read_recording
from curator_tui.curation import load_task
from curator_tui.toolkit import jsonl
from curator_tui.tui.review_queue import ReviewQueue
from tests.curation.importing.examples import SHOUTING, make_rows, write

pytestmark = pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")


class Terminal:
    def __init__(self, socket, folder):
        self._tmux, self._folder = ["tmux", "-u", "-f", os.devnull, "-S", socket], folder

    def tmux(self, *arguments, check=True):
        command = [*self._tmux, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=check).stdout

    def open(self, *arguments, shell="exec {}"):
        command = shlex.join([sys.executable, "-m", "curator_tui", *map(str, arguments)])
        self.tmux("new-window", "-c", self._folder, shell.format(command))
        return int(self.tmux("display", "-p", "#{pane_pid}"))

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, self.tmux("capture-pane", "-p")
            time.sleep(0.05)

    def kill(self, process):
        os.kill(process, signal.SIGKILL)
        self.until(lambda: self.tmux("display", "-p", "#{pane_dead}").strip() == "1")

    def shows(self, text):
        self.until(lambda: text in self.tmux("capture-pane", "-p", "-J", "-S", "-5"))


@pytest.fixture
def terminal(tmp_path, monkeypatch):
    editor = tmp_path / "editor.py"
    editor.write_text(
        "import sys, pathlib\n"
        "path = pathlib.Path(sys.argv[1])\n"
        "path.write_text(path.read_text().replace('.upper()', ''))\n"
    )
    monkeypatch.setenv("VISUAL", shlex.join([sys.executable, str(editor)]))
    with tempfile.TemporaryDirectory() as short:  # A socket's path has a low limit.
        terminal = Terminal(str(Path(short, "tmux")), str(tmp_path))
        terminal.tmux("new-session", "-d", "-x", "80", "-y", "25", "cat")
        terminal.tmux("set", "-g", "remain-on-exit", "on")
        yield terminal
        terminal.tmux("kill-server", check=False)


def is_unlocked(path):
    import fcntl

    with path.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


def test_a_kill_and_a_closed_terminal_lose_nothing(terminal, tmp_path, private_home, cli):
    process = terminal.open()
    terminal.shows("New here?")
    terminal.press("Enter")
    terminal.shows("1 read pipeline.py")
    terminal.press("C-r", "# before the kill", "Enter")
    terminal.shows("The run finished")
    drafts = private_home / "state" / "drafts"
    terminal.until(lambda: any("kill\\n" in path.read_text() for path in drafts.glob("[!.]*")))
    os.kill(process, signal.SIGKILL)
    (path,) = (tmp_path / "trajectories").iterdir()
    terminal.until(lambda: is_unlocked(path))

    terminal.open("play", "--resume", path)
    terminal.shows("# before the kill")
    terminal.press("# before the hang-up", "Enter")
    terminal.shows("# before the hang-up ")  # Until Enter is in, the next line follows at once.
    terminal.tmux("kill-window")
    terminal.until(lambda: is_unlocked(path))

    terminal.open("play", "--resume", path, shell="{}; echo exit status $?; exec cat")
    terminal.shows("● modified")
    terminal.press("F4")
    terminal.shows("edit pipeline.py")
    terminal.press("C-g")
    terminal.shows("Submit?")
    terminal.press("Enter")
    terminal.shows("Solved")
    terminal.press("C-q")
    terminal.shows("tutorial: score 1.00, recorded in")
    terminal.shows("exit status 0")

    recording = read_recording(path)
    commands = [step.command for step in recording.steps if step.command != "run_python"]
    assert commands == ["read_file", "execute_pipeline", "search_and_replace", "submit"]
    assert {"# before the kill", "# before the hang-up"} < {
        *recording.code_at()["pipeline.py"].splitlines()
    }
    cli("verify", path)


def test_marks_outlast_a_kill_and_a_disk_that_takes_no_more(terminal, tmp_path, cli):
    def verdicts():
        queue = ReviewQueue([tmp_path / "trajectories"], pytest.fail)
        return [item.marks.verdict for item in queue.items]

    cli("run", "tutorial", "--agent", "noop", "--seeds", "0-5")
    process = terminal.open("review", "trajectories")
    terminal.shows("1 of 6")
    terminal.press("a", "x")
    terminal.shows("3 of 6")
    terminal.press("a", "a")
    terminal.kill(process)
    kept = verdicts()
    assert kept[:2] == ["accepted", "rejected"] and kept[4:] == [None, None]

    terminal.open("review", "trajectories", shell="ulimit -f 0; exec {}")
    terminal.shows(f"{kept.index(None) + 1} of 6")
    terminal.press("p", "g", "lost", "Enter")
    terminal.shows("File too large")
    assert verdicts() == kept


def test_open_outlasts_a_kill_and_ends_in_a_task_and_a_training_row(terminal, tmp_path, cli):
    write(tmp_path, {"mine/pipeline.py": SHOUTING, "rows.jsonl": jsonl(make_rows())})
    script, arguments = tmp_path / "mine/pipeline.py", ("open", "mine", "--data", "rows.jsonl")
    process = terminal.open(*arguments)
    terminal.shows("58 altered")
    terminal.press("F4")
    terminal.shows("edit pipeline.py")
    terminal.press("C-r")
    terminal.shows(" 0 altered")
    terminal.kill(process)
    assert script.read_text() == SHOUTING

    terminal.open(*arguments)
    terminal.shows("dropped")
    for keys, answer in [
        (["C-g"], "enter writes"),
        (["Enter"], "into a task?"),
        (["y", "Enter"], "Its id"),
        (["Enter"], "What must the output be?"),
        (["Drop rows with no prompt.", "Enter"], "as a recording?"),
        (["y", "Enter"], "Recorded in"),
    ]:
        terminal.press(*keys)
        terminal.shows(answer)
    assert script.read_text() == SHOUTING.replace(".upper()", "")
    assert "pipeline.py" in load_task(tmp_path / "mine_bug").instance(0).code
    assert "Wrote 1 row" in cli("export", "trajectories", "-o", "sft.jsonl").stdout
