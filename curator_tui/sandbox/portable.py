"""A plain subprocess with time and output limits, for machines without confinement."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from curator_tui.sandbox import folders
from curator_tui.sandbox.job import Ending, Job, RunResult

_SHOWN_BYTES = 8000


class PortableSandbox:
    confined = False

    def run(self, job: Job) -> RunResult:
        with tempfile.TemporaryDirectory(prefix="curator-") as name:
            home = Path(name).resolve()
            folder, streams = home / "workspace", (home / "stdout", home / "stderr")
            folder.mkdir()
            folders.fill(folder, job.files)
            started = time.monotonic()
            with streams[0].open("wb") as stdout, streams[1].open("wb") as stderr:
                process = subprocess.Popen(
                    [sys.executable, "-suB" if job.packages else "-sSuB", job.script],
                    cwd=folder,
                    env={"PYTHONHASHSEED": "0", "PYTHONUTF8": "1"},
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stderr,
                )
            ending: Ending = "exited"
            explanation = ""
            while process.poll() is None:
                time.sleep(0.003)
                if time.monotonic() - started > job.limits.seconds:
                    ending = "timed_out"
                    explanation = f"The run was stopped after {job.limits.seconds:g} seconds."
                elif sum(path.stat().st_size for path in streams) > job.limits.printed_bytes:
                    ending, explanation = "too_much_output", "The run printed too much."
                if explanation:
                    process.kill()
                    process.wait()
            out, err = (_shown(path, folder) for path in streams)
            seconds = time.monotonic() - started
            files = folders.collect(folder, job.collect)
            return RunResult(ending, process.returncode, out, err, seconds, files, explanation)

    def close(self) -> None:
        pass


def _shown(path: Path, folder: Path) -> str:
    data = path.read_bytes()
    if len(data) > _SHOWN_BYTES:
        data = data[: _SHOWN_BYTES // 2] + b"\n...\n" + data[-_SHOWN_BYTES // 2 :]
    text = data.decode(errors="replace").replace(f"{folder}{os.sep}", "")
    return text.replace(sys.base_prefix, "<python>")
