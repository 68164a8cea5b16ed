"""A two-node cluster, in namespaces of its own: only loopback, and no process outlives it."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from curator_tui.base.paths import bundled

BIN = Path(sys.executable).parent
ADDRESS = "127.0.0.1:6390"
MORTAL_AGENT = """
import os
import signal

class Mortal:
    def __init__(self):
        with open({tally!r}, "ab", buffering=0) as tally:
            tally.write(b".")
            self.number = tally.tell()

    def act(self, observation):
        if self.number in (5, 6) and observation.steps_left == 14:
            os.kill(os.getpid(), signal.SIGKILL)
        return dict(command="execute_pipeline" if observation.steps_left > 13 else "submit")
"""

# No job ends until ten are in flight, which takes five cores. The cluster starts with two.
GROWING = """
import subprocess, sys, time
from pathlib import Path
from curator_tui.runner.pool import run_jobs

gate, address, *add_node = sys.argv[1:]

def jobs():
    for number in range(12):
        if number == 3:
            subprocess.Popen(add_node, stdout=subprocess.DEVNULL)
        if number == 9:
            Path(gate).touch()
        yield number

def work(number):
    deadline = time.monotonic() + 120
    while not Path(gate).exists():
        assert time.monotonic() < deadline, "the tenth job was never handed over"
        time.sleep(0.1)
    return number

print(sorted(run_jobs(work, jobs(), workers=1, ordered=False, ray_address=address)))
"""


class Cluster:
    def __init__(self, holder, callers_folder):
        self._holder, self.folder = holder, callers_folder

    def command(self, *words, private=False):
        """Run inside the cluster's network. Unless `private`, the caller's folder is hidden."""
        held = f"/proc/{self._holder}/ns"
        spaces = [f"--net={held}/net", f"--pid={held}/pid_for_children"]
        hide = "" if private else f"mount -t tmpfs none {self.folder} && cd / && "
        shell = ["unshare", "--mount-proc", "sh", "-c", f'{hide}exec "$@"', "sh"]
        return ["nsenter", *spaces, *shell, *map(str, words)]

    def run(self, *words, private=False):
        done = subprocess.run(
            self.command(*words, private=private), cwd=self.folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def curator(self, *arguments):
        return self.run(BIN / "curator-tui", *arguments, private=True)


@pytest.fixture(scope="module")
def cluster():
    if os.geteuid() != 0 or not shutil.which("ip"):
        pytest.skip("namespaces need root and iproute2")
    hold = ["sh", "-c", "ip link set lo up && echo ready && exec cat"]
    spaces = ["unshare", "--net", "--pid", "--fork", "--kill-child"]
    with (
        pytest.MonkeyPatch.context() as patch,
        tempfile.TemporaryDirectory() as callers_folder,
        tempfile.TemporaryDirectory(dir="/tmp") as scratch,  # Short, for Ray's socket names.
        subprocess.Popen([*spaces, *hold], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder,
    ):
        assert holder.stdout.readline() == b"ready\n"
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_TMPDIR", scratch)
        patch.setenv("RAY_AUTH_MODE", "token")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
        made = Cluster(holder.pid, Path(callers_folder))
        node = ["start", "--num-cpus=1", "--node-ip-address=127.0.0.1", "--disable-usage-stats"]
        node.append("--object-store-memory=200000000")
        for role in (
            ["--head", "--port=6390", "--include-dashboard=false"],
            ["--address", ADDRESS],
        ):
            start = made.command("env", f"TMPDIR={scratch}", BIN / "ray", *node, *role)
            subprocess.run(start, check=True, stdout=subprocess.DEVNULL)
        count = f"import ray; ray.init({ADDRESS!r}); print(len(ray.nodes()))"
        assert made.run(sys.executable, "-c", count).split()[-1] == "2"
        yield made


def results(printed):
    rows = map(json.loads, printed.splitlines())
    return sorted((r["task_id"], r["seed"], r["outcome"], r["score"], r["steps"]) for r in rows)


def test_a_users_own_task_gives_the_same_results_as_a_local_run(cluster):
    shutil.copytree(bundled("tasks") / "task_1_bias", cluster.folder / "mine" / "my_task")
    run = [
        "run",
        "my_task",
        "task_2_format",
        "--tasks=mine",
        "--agent=oracle",
        "--seeds=0-5",
        "--json",
    ]
    remote = results(cluster.curator(*run, "--ray", ADDRESS, "--out=remote"))
    assert remote == results(cluster.curator(*run, "--out=local")) and len(remote) == 12
    assert cluster.curator("verify", "remote", "--tasks=mine", "--strict").count("verified") == 12


def test_code_samples_get_the_same_verdicts_as_in_a_local_run(cluster):
    problems = bundled("tasks") / "data_cleaning.jsonl"
    rows = [json.loads(line) for line in problems.read_text().splitlines()]
    samples = [
        {"task_id": row["task_id"], "completion": completion}
        for row in rows
        for completion in (row["canonical_solution"], "    return None\n")
    ]
    (cluster.folder / "samples.jsonl").write_text("\n".join(map(json.dumps, samples)))
    shutil.copy(problems, cluster.folder / "problems.jsonl")
    score = ["code-eval", "score", "problems.jsonl", "samples.jsonl", "--json", "--results"]
    assert json.loads(cluster.curator(*score, "a.jsonl", "--ray", ADDRESS))["pass@1"] == 0.5
    cluster.curator(*score, "b.jsonl")
    assert (cluster.folder / "a.jsonl").read_text() == (cluster.folder / "b.jsonl").read_text()


def test_killing_workers_midway_loses_and_doubles_nothing(cluster, tmp_path):
    tally = tmp_path / "episodes-begun"
    (cluster.folder / "mortal.py").write_text(MORTAL_AGENT.format(tally=str(tally)))
    run = ["run", "task_1_bias", "--agent=python:mortal:Mortal", "--seeds=0-19", "--json"]
    printed = cluster.curator(*run, "--out=killed", "--ray", ADDRESS)
    assert tally.stat().st_size >= 22
    assert results(printed) == [("task_1_bias", seed, "submitted", 0, 3) for seed in range(20)]
    assert len(list((cluster.folder / "killed").iterdir())) == 20


def test_the_work_in_flight_grows_with_the_cluster(cluster, tmp_path):
    node = [BIN / "ray", "start", "--num-cpus=3", "--address", ADDRESS, "--disable-usage-stats"]
    node += ["--node-ip-address=127.0.0.1", "--object-store-memory=200000000"]
    printed = cluster.run(sys.executable, "-c", GROWING, tmp_path / "gate", ADDRESS, *node)
    assert printed.splitlines()[-1] == str(list(range(12)))
