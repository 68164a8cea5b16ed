"""A Harbor environment that needs no container engine. Harbor's own Python imports this file.

It follows a task's Dockerfile: `COPY` and `WORKDIR` as written, and each `RUN pip install` into a
virtual environment that stands for the image's Python. Commands run under bubblewrap, with the
host's system folders in place of the base image, so `apt-get` is passed over.
"""

import asyncio
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harbor.environments.base import BaseEnvironment, ExecResult

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc")


class Bubblewrap(BaseEnvironment):
    def __init__(self, *arguments, python, images, **options):
        super().__init__(*arguments, **options)
        self.python, self.images, self.workdir = Path(python).resolve(), Path(images), "/"

    @staticmethod
    def type():
        return "bubblewrap"

    def _validate_definition(self):
        (self.environment_dir / "Dockerfile").stat()

    async def start(self, force_build):
        self.images.mkdir(exist_ok=True)
        self.root = Path(tempfile.mkdtemp(dir=self.images.parent))
        for name in ("tmp", "logs/agent", "logs/verifier", "logs/artifacts"):
            (self.root / name).mkdir(parents=True)
        installs = []
        for line in (self.environment_dir / "Dockerfile").read_text().splitlines():
            match shlex.split(line):
                case ["FROM", _] | ["RUN", "apt-get", *_]:
                    pass
                case ["WORKDIR", folder]:
                    self.workdir = folder
                case ["COPY", source, target]:
                    name = source if target.endswith("/") else ""
                    _copy(self.environment_dir / source, self._on_host(target + name))
                case ["RUN", "pip", "install", *words]:
                    installs.append(words)
                case _:
                    raise NotImplementedError(line)
        self.venv = self.images / hashlib.sha256(repr(installs).encode()).hexdigest()[:12]
        if not self.venv.exists():
            subprocess.run([self.python, "-m", "venv", "--without-pip", self.venv], check=True)
            pip = [sys.executable, "-m", "pip", "--python", self.venv / "bin/python", "install"]
            for words in installs:
                words = [self._on_host(word) if word[0] == "/" else word for word in words]
                subprocess.run([*pip, "--quiet", *words], check=True)

    async def stop(self, delete):
        shutil.rmtree(self.root)

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        shared = [*filter(os.path.exists, SYSTEM), self.python.parents[1], self.venv]
        process = await asyncio.create_subprocess_exec(
            shutil.which("bwrap"),
            *("--unshare-all", "--die-with-parent", "--bind", self.root, "/"),
            *(word for folder in shared for word in ("--ro-bind", folder, folder)),
            *("--proc", "/proc", "--dev", "/dev", "--chdir", cwd or self.workdir),
            *("bash", "-c", command),
            env={"PATH": f"{self.venv}/bin:/usr/bin:/bin", "HOME": "/tmp", **(env or {})},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        out, err = await asyncio.wait_for(process.communicate(), timeout_sec)
        return ExecResult(stdout=out.decode(), stderr=err.decode(), return_code=process.returncode)

    async def upload_file(self, source_path, target_path):
        _copy(Path(source_path), self._on_host(target_path))

    async def upload_dir(self, source_dir, target_dir):
        _copy(Path(source_dir), self._on_host(target_dir))

    async def download_file(self, source_path, target_path):
        _copy(self._on_host(source_path), Path(target_path))

    async def download_dir(self, source_dir, target_dir):
        _copy(self._on_host(source_dir), Path(target_dir))

    def _on_host(self, path):
        return self.root / str(path).lstrip("/")


def _copy(source, target):
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)
