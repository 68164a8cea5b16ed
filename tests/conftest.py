import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
PUBLIC_DATA = Path(os.environ.get("CURATOR_TEST_DATA") or ROOT.parent / "shared/data").absolute()


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test sees the settings or the keys of whoever runs it."""
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("CURATOR_", "OPENAI_")) or name in {
            "API_BASE_URL",
            "HF_TOKEN",
            "MODEL_NAME",
            "NO_COLOR",
        }:
            monkeypatch.delenv(name)
    monkeypatch.setenv("CURATOR_HOME", str(home))
    return home


@pytest.fixture(scope="session")
def shared():
    """The folder of outside test cases beside the checkout, where there is one."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the outside test cases are not here")
    return folder


@pytest.fixture(scope="session")
def public_file():
    """Find a public data file, or skip the test. CONTRIBUTING.md says where to get them."""

    def find(name):
        if not (PUBLIC_DATA / name).is_file():
            pytest.skip(f"{name} is not in CURATOR_TEST_DATA ({PUBLIC_DATA})")
        return PUBLIC_DATA / name

    return find


@pytest.fixture
def cli(tmp_path):
    """Run the real command in `tmp_path`. No failure may show a traceback."""

    def run(*arguments, expect=0, **options):
        done = subprocess.run(
            [sys.executable, "-m", "curator_tui", *map(str, arguments)],
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
            **options,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == expect, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def start(tmp_path):
    """Start a recorded session: a person's on `task_1_bias`, unless told otherwise."""
    from curator_tui.core.catalog import Catalog
    from curator_tui.core.session import Session
    from curator_tui.sandbox import shared_sandbox

    sessions = []

    def start_session(task_id="task_1_bias", seed=0, **options):
        options.setdefault("record_to", tmp_path / "trajectories")
        sandbox = shared_sandbox(trusted=True)
        sessions.append(Session.start(Catalog().find(task_id), seed, sandbox=sandbox, **options))
        return sessions[-1]

    yield start_session
    for session in sessions:
        session.close()
