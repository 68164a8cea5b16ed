import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from curator_tui.base.errors import SandboxError
from curator_tui.sandbox import shared_sandbox
from curator_tui.sandbox.inside.cleanup import remove_tree

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these look at /proc")

ENGINE = """
import sys
from curator_tui.data.content import Content
from curator_tui.sandbox import Job, shared_sandbox
sandbox = shared_sandbox(trusted=True)
script = "open('\\xe9', 'wb').write(bytes(5 << 20)); print(open('\\xfc').read(), __file__)"
result = sandbox.run(Job({"p.py": Content.of(script), "\\xfc": Content(b"ok")}, "p.py", ("\\xe9",)))
assert result.stdout == "ok p.py\\n" and result.files["\\xe9"].size == 5 << 20, result
endless = sandbox.converse(Job({"p.py": Content(b"print(end='!')\\nwhile 1: pass")}, "p.py"))
endless.receive()
print(sandbox.confined, flush=True)
sys.stdin.read()
"""


@pytest.fixture
def own(confined):
    from curator_tui.sandbox.confined import ConfinedSandbox

    sandbox = ConfinedSandbox()
    yield sandbox
    sandbox.close()


@pytest.mark.parametrize("runner", ["confined", "portable"])
@pytest.mark.parametrize("killed", [True, False])
def test_nothing_outlives_the_engine(
    confined, tmp_path, eventually, descendants, is_running, runner, killed
):
    (temporary := tmp_path / "tëmp földer").mkdir()
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with subprocess.Popen(
        [sys.executable, "-c", ENGINE],
        env={**os.environ, **ascii_only, "TMPDIR": str(temporary), "CURATOR_SANDBOX": runner},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as engine:
        assert engine.stdout.readline() == f"{runner == 'confined'}\n"
        processes = descendants(engine.pid)
        assert len(processes) >= 2
        assert any(temporary.iterdir())
        if killed:
            engine.kill()
    eventually(lambda: not any(map(is_running, processes)) and not any(temporary.iterdir()))


def test_a_server_that_died_between_runs_is_restarted(own, job):
    for _ in range(3):
        assert own.run(job("print(1)")).stdout == "1\n"
        os.kill(own.server_pids[0], signal.SIGKILL)


def test_a_run_whose_server_dies_is_run_again(own, job, eventually):
    root = Path(os.fsdecode(own._root))
    first_server = own.server_pids[0]

    def kill_once_started():
        eventually(lambda: list(root.glob("*/started")))
        os.kill(first_server, signal.SIGKILL)

    killer = threading.Thread(target=kill_once_started)
    killer.start()
    script = f"""
        import os, time
        if os.getppid() == {first_server}:
            open("started", "w").close()
            time.sleep(60)
        print("again")
    """
    result = own.run(job(script))
    killer.join()
    assert (result.succeeded, result.stdout) == (True, "again\n")
    assert not list(root.glob("*/started"))


def test_killed_spares_are_not_blamed_on_the_next_run(
    own, job, eventually, descendants, is_running
):
    own.run(job(""))
    spares = eventually(lambda: len(pids := descendants(own.server_pids[0])) == 2 and pids)
    for pid in filter(is_running, spares):
        os.kill(pid, signal.SIGKILL)
    eventually(lambda: not any(map(is_running, spares)))
    assert own.run(job("print(1)")).stdout == "1\n"


def test_runs_that_outpace_the_spares_each_get_their_own_result(own, job):
    with ThreadPoolExecutor(8) as pool:
        results = pool.map(lambda number: own.run(job(f"print({number})")), range(64))
    assert [int(result.stdout) for result in results] == list(range(64))


def test_a_tidied_temporary_folder_is_made_again(own, job):
    own.run(job(""))
    shutil.rmtree(own._root, ignore_errors=True)
    assert own.run(job("open('x', 'w')")).succeeded


def test_runs_leave_no_folder_process_or_descriptor(own, job, eventually):
    own.run(job(""))
    before = len(list(Path("/proc/self/fd").iterdir()))
    for _ in range(20):
        own.run(job("import os; os.mkdir('locked', 0); open('f', 'w')"))
    assert len(list(Path("/proc/self/fd").iterdir())) <= before
    eventually(lambda: len(list(Path(os.fsdecode(own._root)).iterdir())) == 4)
    own.close()
    with pytest.raises(SandboxError, match="closed"):
        own.run(job(""))


def test_a_very_deep_folder_is_removed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(1100):
        Path("deep").mkdir()
        os.chdir("deep")
    Path("locked").mkdir(0)
    os.chdir(tmp_path)
    remove_tree(os.fsencode(tmp_path / "deep"))
    assert not any(tmp_path.iterdir())


def test_unconfined_runs_need_trust_or_consent(confined, monkeypatch):
    assert shared_sandbox() is confined
    monkeypatch.setenv("CURATOR_SANDBOX", "portable")
    with pytest.raises(SandboxError, match="--allow-unconfined"):
        shared_sandbox()
    assert not shared_sandbox(trusted=True).confined
    assert not shared_sandbox(allow_unconfined=True).confined
    monkeypatch.setenv("CURATOR_ALLOW_UNCONFINED", "1")
    assert not shared_sandbox().confined


def test_a_machine_without_libseccomp_falls_back(tmp_path):
    (tmp_path / "pyseccomp.py").write_text("raise RuntimeError('Unable to find libseccomp')")
    code = "from curator_tui.sandbox import *; print(why_unconfined(), shared_sandbox(trusted=1))"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.startswith("Unable to find libseccomp"), done.stderr
    assert "PortableSandbox" in done.stdout
