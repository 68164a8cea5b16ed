"""Real Chromium, and a real workshop that it reaches through a relay on loopback."""

import shutil
from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.room import PATIENCE_SECONDS, Host
from curator_tui.core.catalog import Catalog
from curator_tui.study.template import study_text
from tests.integration.workshop.relay import Relay
from tests.integration.workshop.tab import Tab
from tests.ports import reserved_port

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    # Not `localhost`, which browsers trust more than the address that a room would use.
    "--host-resolver-rules=MAP workshop.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "this test needs `chromium` on PATH"
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        yield (browser := playwright.chromium.launch(executable_path=chromium, args=OFFLINE))
        browser.close()


@pytest.fixture
def new_tab(browser):
    """In a browser of its own, unless it is `beside` another tab. No script may fail."""
    contexts, tabs = [], []

    def make(beside=None, **options):
        if not beside:
            options = {"viewport": {"width": 1280, "height": 720}} | options
            contexts.append(browser.new_context(**options))
        tabs.append(Tab(beside.page.context if beside else contexts[-1]))
        return tabs[-1]

    yield make
    for context in contexts:
        context.close()
    assert [error for tab in tabs for error in tab.errors] == []


@pytest.fixture
def port():
    """The workshop's, which stays the same when it is started again."""
    with reserved_port() as reserved:
        yield reserved


@pytest.fixture
def relay(port):
    with closing(Relay(port)) as opened:
        yield opened


@pytest.fixture
def open_workshop(tmp_path, port):
    """Start the real command. Neither it nor an app may report a failure."""
    with ExitStack() as hosts:
        yield lambda *options: hosts.enter_context(Host(tmp_path / "room", *options, port=port))
    assert "Traceback" not in (tmp_path / "room.log").read_text()
    assert [log.read_text() for log in tmp_path.rglob("errors.log") if log.read_text()] == []


@pytest.fixture
def write_study(tmp_path):
    """The tutorial as its only task, and only the question that comes after it."""

    def write(minutes=15):
        text = study_text("Trial", [Catalog().find("tutorial")], [0], None, minutes, ".")
        head, *_, last = text.split("[[questions]]")
        (file := tmp_path / "study.toml").write_text(f"{head}[[questions]]{last}")
        return file

    return write
