"""Jobs that start processes: they work, they stay confined, and limits cover the whole tree."""

import os
import signal
import subprocess
import sys
import sysconfig
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest

from curator_tui.base.errors import SandboxError
from curator_tui.base.paths import bundled
from curator_tui.data.content import Content
from curator_tui.sandbox import Limits
from curator_tui.sandbox.canaries import try_canaries

MB = 1 << 20
POOL = """
import multiprocessing, sys
def double(n): return 2 * n
if __name__ == "__main__":
    context = multiprocessing.get_context(sys.argv[1])
    with context.Pool(2) as pool, context.Manager() as manager:
        print(manager.list(pool.map(double, range(3))))
"""


def workers(count, work):
    return f"""
import os, time
for number in range({count}):
    if not os.fork():
        os.setsid()
        {work}
        time.sleep(60)
time.sleep(60)
"""


def running_with(mark):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found += [path] * (mark.encode() in path.read_bytes())
    return found


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_pools_and_managers_work(bubblewrap, job, method):
    result = bubblewrap.run(job(POOL, processes=True, arguments=(method,)))
    assert (result.stdout, result.stderr) == ("[0, 2, 4]\n", "")


@pytest.mark.parametrize("runner", ["bubblewrap", "portable"])
def test_a_shell_line_has_the_systems_tools_and_the_jobs_packages(request, job, runner):
    files = {"in.txt": "b\na\n", "run.sh": "#!/bin/sh\npython3 pipeline.py | sort > out/all"}
    script = "import rich; print(open('in.txt').read(), end='')"
    line = job(script, files, ("out/",), packages=("rich",), folders=("out",))
    result = request.getfixturevalue(runner).run(
        line.with_command("./run.sh && python -c 'import black'")
    )
    assert result.files == {"out/all": Content(b"a\nb\n")}
    assert result.stderr.endswith("No module named 'black'\n")


def test_the_canaries_are_stopped(bubblewrap, portable):
    assert set(try_canaries(bubblewrap.run, processes=True).values()) == {True}
    assert set(try_canaries(portable.run, processes=True).values()) == {False}


@pytest.mark.parametrize("watch", [False, True])
def test_only_its_own_folders_can_be_changed_and_no_task_can_be_seen(bubblewrap, job, watch):
    hidden = [str(bundled("tasks")), __file__, str(Path.home() / ".bashrc")]
    fixed = ["/", "/dev", "/usr/bin", sysconfig.get_path("stdlib"), sysconfig.get_path("purelib")]
    script = f"""
        import os, rich
        print([path for path in {hidden} if os.path.exists(path)])
        for folder in [*{fixed}, *rich.__path__, ".", "/tmp", "/dev/shm", os.environ["HOME"]]:
            print(int(os.access(folder, os.W_OK)), end="")
    """
    result = bubblewrap.run(job(script, packages=("rich",), processes=True, watch=watch))
    assert result.stdout == "[]\n0000001111", result.stderr


@pytest.mark.parametrize(
    ("script", "limits", "ending", "words"),
    [
        (workers(3, "while True: pass"), {"seconds": 0.6}, "timed_out", "0.6 seconds"),
        (workers(3, "pass"), {"seconds": 0.4}, "timed_out", "0.4 seconds"),
        (workers(12, "pass"), {"processes": 8}, "out_of_memory", "over 8 processes"),
        (workers(4, "x = b'x' * (40 << 20)"), {"memory_bytes": 120 * MB}, "out_of_memory", "120"),
        (
            workers(3, "open(f'/dev/shm/{number}', 'wb').write(bytes(1 << 19))"),
            {"disk_bytes": MB},
            "too_many_files",
            "wrote too much",
        ),
        (workers(2, "while True: print('x' * 999)"), {}, "too_much_output", "4 MB"),
        ("import os; os.abort()", {}, "crashed", "SIGABRT"),
    ],
    ids=["loops", "sleep", "number", "memory", "shared memory", "output", "crash"],
)
def test_limits_cover_the_whole_tree(bubblewrap, job, script, limits, ending, words):
    result = bubblewrap.run(job(script, processes=True, limits=Limits(**limits)))
    assert result.ending == ending, result
    assert words in result.explanation


def test_children_that_have_ended_still_count_against_the_time(bubblewrap, job):
    script = """
        import os, time
        for _ in range(20):
            if not os.fork():
                while time.process_time() < 0.1: pass
                os._exit(0)
            os.wait()
    """
    assert bubblewrap.run(job(script, processes=True, seconds=0.6)).ending == "timed_out"


def test_memory_that_workers_share_counts_once(bubblewrap, job):
    script = "x = b'x' * (60 << 20)" + workers(5, "pass")
    result = bubblewrap.run(job(script, processes=True, seconds=0.7, memory_bytes=150 * MB))
    assert result.ending == "timed_out"


@pytest.mark.parametrize("ending", ["exited", "closed"])
def test_no_child_outlives_its_run(bubblewrap, job, ending):
    mark = f"60.{uuid.uuid4().int}"
    script = f"""
        import subprocess
        subprocess.Popen(["sleep", "{mark}"], start_new_session=True)
        input("!")
    """
    with closing(bubblewrap.converse(job(script, processes=True))) as run:
        assert run.receive() == b"!"
        assert running_with(mark)
        if ending == "exited":
            run.send(b"\n")
            assert run.finish().succeeded
            assert not running_with(mark)
    assert not running_with(mark)


@pytest.mark.parametrize("moment", ["starting", "running"])
def test_no_process_or_folder_outlives_a_killed_engine(
    bubblewrap, tmp_path, eventually, descendants, is_running, moment
):
    """To be sure of the earlier moment, a stand-in holds bubblewrap back before it starts."""
    (temporary := tmp_path / "temporary").mkdir()
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho\nsleep 60\n")
    (tmp_path / "bwrap").chmod(0o755)
    engine = f"""
import os
from curator_tui.data.content import Content
from curator_tui.sandbox import Job, shared_sandbox, why_no_processes
assert not why_no_processes()
if {moment == "starting"}:
    os.environ["PATH"] = {str(tmp_path)!r}
job = Job({{"p.py": Content.of({workers(3, "print()")!r})}}, "p.py", processes=True)
print(shared_sandbox().converse(job).receive(), flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen([sys.executable, "-c", engine], env=environment, **pipes) as process:
        assert process.stdout.readline().startswith(b"b'\\n")
        started = descendants(process.pid)
        assert len(started) >= 4
        process.kill()
    eventually(lambda: not any(map(is_running, started)) and not any(temporary.iterdir()))


def test_a_run_whose_bubblewrap_is_killed_is_run_again(bubblewrap, job, eventually, descendants):
    script = "import os; os.system('exec sleep 60'); print('done')"

    def named(name):
        for pid in descendants(os.getpid()):
            with suppress(OSError):
                if Path(f"/proc/{pid}/comm").read_text().strip() == name:
                    return pid
        return None

    with ThreadPoolExecutor() as pool:
        result = pool.submit(bubblewrap.run, job(script, processes=True))
        first = eventually(lambda: named("sleep"))
        os.kill(named("bwrap"), signal.SIGKILL)
        os.kill(eventually(lambda: (pid := named("sleep")) != first and pid), signal.SIGKILL)
    assert (result.result().succeeded, result.result().stdout) == (True, "done\n")


def test_a_run_that_kills_its_own_group_has_crashed(bubblewrap, job):
    result = bubblewrap.run(job("import os; os.kill(0, 9)", processes=True))
    assert (result.ending, result.exit_code) == ("crashed", -9)


def test_links_left_by_a_run_lead_nowhere(bubblewrap, job, tmp_path):
    (tmp_path / "canary").write_text("secret")
    script = f"""
        import os
        os.symlink({str(tmp_path / "canary")!r}, "a"); os.symlink({str(tmp_path)!r}, "b")
        os.mkfifo("c")
    """
    result = bubblewrap.run(job(script, collect=("a", "b/", "c"), processes=True))
    assert (result.succeeded, result.files) == (True, {})
    assert (tmp_path / "canary").read_text() == "secret"


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        (None, "bubblewrap is not installed"),
        ("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1", "uid map"),
    ],
)
def test_without_a_working_bubblewrap_nothing_runs_and_the_error_says_what_to_do(
    confined, job, tmp_path, monkeypatch, program, cause
):
    if program:
        (tmp_path / "bwrap").write_text(program)
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", os.fspath(tmp_path))
    with closing(type(confined)()) as own:
        with pytest.raises(SandboxError, match=f"{cause}.*apt install bubblewrap"):
            own.run(job("", processes=True))
        watched = own.run(job("import rich, os; os.fork()", watch=True))
    assert (watched.activity.processes, watched.activity.imported) == (True, ("rich",))
    assert not watched.succeeded
