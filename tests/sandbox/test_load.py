"""A run ends the same way on a busy machine as on an idle one."""

import json
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from curator_tui.core.catalog import Catalog
from curator_tui.core.task import Attempt
from curator_tui.data.content import Content
from curator_tui.runner.pool import run_jobs
from curator_tui.sandbox import (
    Job,
    RunInterruptedError,
    RunStarvedError,
    core_count,
    core_slot,
    interrupt_on,
    runs,
    shared_sandbox,
)

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, time is by the clock")

COMPUTE = "import time\nend = time.process_time() + {}\nwhile time.process_time() < end: pass\n"
SPAN = "import time; began = time.time(); time.sleep(0.2); print([began, time.time()])"


@pytest.fixture
def starved(sandbox, job):
    """Start a script that shares its core with five endless loops."""
    core = {min(os.sched_getaffinity(0))}

    def start(script, seconds=60):
        run = sandbox.converse(job(f"import os\nprint(os.getpid(), end='')\ninput()\n{script}"))
        stack.enter_context(closing(run))
        pid = int(run.receive())
        os.sched_setaffinity(pid, core)
        run.allow(seconds)
        run.send(b"\n")
        return run

    def start_behind_loops(script, seconds):
        for _ in range(5):
            start("while True: pass")
        return start(script, seconds=seconds)

    with ExitStack() as stack:
        yield start_behind_loops


def test_waiting_for_a_processor_is_not_counted(starved):
    result = starved(COMPUTE.format(0.15), seconds=0.3).finish()
    assert result.succeeded
    assert result.seconds > 0.3


@pytest.mark.parametrize("script", ["while True: pass", "import time; time.sleep(60)"])
def test_a_loop_or_a_sleep_still_times_out_on_a_busy_machine(starved, script):
    assert starved(script, seconds=0.1).finish().ending == "timed_out"


def test_a_run_that_the_machine_starves_is_our_error(starved, monkeypatch):
    run = starved("while True: pass", seconds=5)
    monkeypatch.setattr(runs, "_PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr(runs, "_PATIENCE_FACTOR", 0)
    with pytest.raises(RunStarvedError, match="too busy"):
        run.finish()


def test_short_sleeps_add_up_even_between_messages(sandbox, job):
    script = "import time\nwhile True: print(end='.'); time.sleep(0.01)"
    with closing(sandbox.converse(job(script, seconds=0.3))) as run:
        while run.receive():
            pass
        assert run.finish().ending == "timed_out"


def test_waiting_for_the_caller_is_not_counted(sandbox, job):
    with closing(sandbox.converse(job("while True: print(input(), end='')"))) as run:
        run.send(b"0\n")
        assert run.receive() == b"0"
        run.allow(0.15)
        for _ in range(4):
            time.sleep(0.1)
            run.send(b"1\n")
            assert run.receive() == b"1"


def span_of_a_run(_):
    result = shared_sandbox(trusted=True).run(Job({"p.py": Content.of(SPAN)}, "p.py"))
    return json.loads(result.stdout)


@pytest.mark.parametrize("threads", [True, False])
def test_no_more_runs_go_at_once_than_there_are_cores(threads):
    """As a server's clients do in threads, and a batch's workers in processes."""
    if (workers := core_count() + 2) > 10:
        pytest.skip("it would take too many workers to outnumber these cores")
    spans = list(run_jobs(span_of_a_run, range(3 * workers), workers=workers, threads=threads))
    most = max(sum(began <= moment < ended for began, ended in spans) for moment, _ in spans)
    assert most <= core_count()


def test_a_thread_that_holds_a_core_does_not_wait_for_another(sandbox, job):
    everyone = threading.Barrier(core_count())

    def nested(_):
        with core_slot():
            everyone.wait()
            return sandbox.run(job("")).succeeded

    with ThreadPoolExecutor(core_count()) as pool:
        assert all(pool.map(nested, range(core_count())))


def test_another_thread_can_stop_a_run(sandbox, job, eventually, is_running):
    stop = threading.Event()
    script = job("import os; print(os.getpid(), end='')\nwhile True: pass")
    with interrupt_on(stop), closing(sandbox.converse(script)) as run:
        pid = int(run.receive())
        threading.Thread(target=stop.set).start()
        with pytest.raises(RunInterruptedError):
            run.finish()
        with pytest.raises(RunInterruptedError):
            sandbox.run(script)
    eventually(lambda: not is_running(pid))
    assert sandbox.run(job("")).succeeded


@pytest.mark.sweep
def test_32_right_solutions_submitted_at_once_all_score_1(confined):
    instance = Catalog().find("near_dedup_scale").instance(0)
    solution = instance.solution().stages[-1]
    _ = instance.hidden

    class Unlimited:
        """Half of them do not even wait for a core, as if another program had started them."""

        run = staticmethod(confined.run_now)

    def score(number):
        sandbox = Unlimited() if number % 2 else confined
        return instance.grade(Attempt(code=solution), sandbox).score

    with ThreadPoolExecutor(32) as pool:
        assert list(pool.map(score, range(32))) == [1] * 32
