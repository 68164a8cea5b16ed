import subprocess
import textwrap
import time
from contextlib import suppress
from pathlib import Path

import pytest

from curator_tui.data.content import Content
from curator_tui.sandbox import Job, Limits, shared_sandbox, why_no_processes, why_unconfined
from curator_tui.sandbox.portable import PortableSandbox


@pytest.fixture
def confined():
    if obstacle := why_unconfined():
        pytest.skip(obstacle)
    return shared_sandbox()


@pytest.fixture
def bubblewrap(confined):
    """The confined sandbox, where it can also confine processes."""
    if obstacle := why_no_processes():
        bare = "bwrap --unshare-all --unshare-user --ro-bind / / --proc /proc true"
        assert subprocess.run(bare, shell=True, capture_output=True).returncode, obstacle
        pytest.skip(obstacle)
    return confined


@pytest.fixture(scope="session")
def portable():
    sandbox = PortableSandbox()
    yield sandbox
    sandbox.close()


@pytest.fixture(params=["confined", "portable"])
def sandbox(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def job():
    """Make a job from a script. Other keywords are fields of the job, or else of its limits."""

    def make(script, inputs=None, collect=(), **options):
        texts = {"pipeline.py": textwrap.dedent(script), **(inputs or {})}
        contents = {k: Content.of(v) if isinstance(v, str) else v for k, v in texts.items()}
        fields = options.keys() & Job.__annotations__.keys() - {"files"}
        own = {name: options.pop(name) for name in fields}
        limits = own.pop("limits", None) or Limits(**{"seconds": 60, **options})
        return Job(contents, "pipeline.py", collect, limits, **own)

    return make


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 30
        while not (value := condition()):
            assert time.monotonic() < deadline, "the condition never held"
            time.sleep(0.01)
        return value

    return wait


@pytest.fixture
def descendants():
    def find(pid):
        children = []
        with suppress(OSError):  # It has just ended.
            for file in Path(f"/proc/{pid}/task").glob("*/children"):
                children += map(int, file.read_text().split())
        return children + [each for child in children for each in find(child)]

    return find


@pytest.fixture
def is_running():
    def check(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
        except OSError:
            return False

    return check
