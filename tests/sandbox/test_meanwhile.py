import time

from curator_tui.data.content import Content
from curator_tui.sandbox import Job, Limits, shared_sandbox


def test_slow_work_of_the_callers_does_not_time_a_run_out():
    files = {"main.py": Content.of("print('x' * 2_000_000)")}
    job = Job(files, "main.py", limits=Limits(seconds=2), meanwhile=lambda: time.sleep(2.1))
    assert shared_sandbox(trusted=True).run(job).succeeded
