"""Data libraries run confined and unchanged, forked from a server that has imported them."""

import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

ROWS = "".join(f'{{"id": {n}, "at": "2024-03-31T0{n}:30:00Z"}}\n' for n in range(4))
PIPELINES = {
    ("pandas", "pyarrow"): """
        import pandas as pd
        frame = pd.read_json("in.jsonl", lines=True)
        frame["at"] = pd.to_datetime(frame["at"]).dt.tz_convert("Europe/Paris")
        frame.to_parquet("out.parquet")
        print(pd.read_parquet("out.parquet")["at"].dt.hour.tolist())
    """,
    ("polars",): """
        import polars as pl
        at = pl.col("at").str.to_datetime(time_zone="UTC").dt.convert_time_zone("Europe/Paris")
        pl.scan_ndjson("in.jsonl").with_columns(at).sink_parquet("out.parquet")
        print(pl.read_parquet("out.parquet")["at"].dt.hour().to_list())
    """,
    ("duckdb",): """
        import duckdb
        duckdb.sql("set TimeZone = 'Europe/Paris'")
        duckdb.sql('''copy (from read_json('in.jsonl', columns={id: int, "at": timestamptz}))
            to 'out.parquet' ''')
        found = duckdb.sql('''select hour("at") from 'out.parquet' order by id''').fetchall()
        print([hour for hour, in found])
    """,
}


@pytest.mark.parametrize("packages", PIPELINES, ids=lambda names: names[0])
def test_a_pipeline_gives_the_same_in_every_fork(confined, job, packages):
    pytest.importorskip(packages[0])
    files, limits = {"in.jsonl": ROWS}, {"memory_bytes": 256 << 20}
    pipeline = job(PIPELINES[packages], files, ("out.parquet",), packages=packages, **limits)
    for _ in range(5):
        result = confined.run(pipeline)
        assert (result.stdout, result.stderr) == ("[1, 3, 4, 5]\n", "")
        assert result.files["out.parquet"].read().startswith(b"PAR1")


def test_a_library_is_imported_before_the_run_and_no_run_changes_it_for_the_next(confined, job):
    script = """
        import sys
        print("numpy" in sys.modules)
        import numpy
        print(numpy.pi > 3, numpy.random.rand())
        numpy.pi = 0
    """
    first, second = (confined.run(job(script, packages=("numpy",))).stdout.split() for _ in "12")
    assert first[:2] == second[:2] == ["True", "True"]
    assert first[2] != second[2]


def test_a_workspace_module_comes_before_one_that_a_library_imported(confined, job):
    script = "import numpy, glob; print(glob.MINE, numpy.add(1, 1))"
    result = confined.run(job(script, {"glob.py": "MINE = 1"}, packages=("numpy",)))
    assert result.stdout == "1 2\n", result.stderr


def test_an_idle_server_is_let_go_and_started_again_when_needed(
    confined, job, monkeypatch, eventually
):
    from curator_tui.sandbox import confined as module

    monkeypatch.setattr(module, "IDLE_SECONDS", 0.3)
    script = job("import os; print(os.getppid())", packages=("numpy",))
    with closing(module.ConfinedSandbox()) as own:
        [main], first = own.server_pids, int(own.run(script).stdout)
        eventually(lambda: own.server_pids == [main])
        assert int(own.run(script).stdout) not in (main, first)


def test_memory_that_a_library_really_uses_is_limited(confined, job):
    script = "import numpy, time\nheld = numpy.ones(300 << 20, 'u1')\ntime.sleep(60)"
    result = confined.run(job(script, packages=("numpy",), memory_bytes=200 << 20))
    assert result.explanation == "The run ran out of memory (the limit is 200 MB)."
    assert confined.run(job("bytes(1 << 40)", packages=("numpy",))).ending == "out_of_memory"


@pytest.mark.parametrize("packages", [(), ("numpy",)])
def test_each_run_has_a_home_of_its_own_that_counts_against_its_limits(sandbox, job, packages):
    script = """
        import pathlib, shutil, tempfile
        (cache := pathlib.Path.home() / ".cache").mkdir()
        print(shutil.copy2("pipeline.py", cache), shutil.disk_usage(cache).free > 0)
        tempfile.mkstemp()
    """
    for _ in range(2):
        result = sandbox.run(job(script, collect=("*",), packages=packages))
        assert (result.stdout, [*result.files]) == ("~/.cache/pipeline.py True\n", ["pipeline.py"])
    script = "import os\nfor n in 'ab': open(os.path.expanduser('~/' + n), 'w').write('x' * 900)"
    assert sandbox.run(job(script, packages=packages, disk_bytes=1000)).ending == "too_many_files"


def test_thread_pools_and_locks_work(confined, job):
    script = """
        import multiprocessing, os, threading
        from concurrent.futures import ThreadPoolExecutor
        from multiprocessing.pool import ThreadPool
        with ThreadPool() as pool:
            print(pool.map(abs, [-1, -2]), os.cpu_count())
        lock, barrier = multiprocessing.Lock(), threading.Barrier(32)
        print(lock.acquire(), lock.acquire(timeout=0.01), lock.release(), lock.acquire(False))
        print(sum(ThreadPoolExecutor(32).map(lambda _: barrier.wait(), range(32))))
    """
    result = confined.run(job(script, memory_bytes=256 << 20))
    assert result.stdout == "[1, 2] 4\nTrue False None True\n496\n", result.stderr


def test_time_zones_that_come_with_python_can_be_read(confined, tmp_path):
    """conda's Python looks in its own folder first. `TZPATH` is set here as its build sets it."""
    (tmp_path / "zones").mkdir()
    (tmp_path / "zones" / "Home").write_bytes(Path("/usr/share/zoneinfo/Asia/Tokyo").read_bytes())
    script = f"""import zoneinfo, datetime; zoneinfo.reset_tzpath([{str(tmp_path / "zones")!r}])
print(datetime.datetime(2024, 1, 1, tzinfo=zoneinfo.ZoneInfo("Home")).utcoffset())"""
    engine = f"""
import sys, sysconfig
sysconfig.get_config_vars()["TZPATH"] = {str(tmp_path / "zones")!r}
from curator_tui.data.content import Content
from curator_tui.sandbox import Job, shared_sandbox
print(shared_sandbox().run(Job({{"p.py": Content.of(sys.argv[1])}}, "p.py")).stdout, end="")
"""
    done = subprocess.run([sys.executable, "-c", engine, script], capture_output=True, text=True)
    assert done.stdout == f"9:00:00{os.linesep}", done.stderr
