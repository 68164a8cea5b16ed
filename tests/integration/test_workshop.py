"""A workshop in real Chromium."""

import shutil
import time
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.room import PATIENCE_SECONDS, Host, drawn_text
from curator_tui.core.recording_files import read_recordings
from tests.ports import reserved_port

# Not `localhost`, which browsers trust more than the address that a room would use.
ROOM_NAME = "workshop.test"
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    f"--host-resolver-rules=MAP {ROOM_NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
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
def port():
    """For a workshop that stops, and starts again at the same address."""
    with reserved_port() as reserved:
        yield reserved


class Tab:
    """The terminal is a canvas, so its text is read from the frames that the page receives."""

    def __init__(self, context):
        self.page, self.text, self.urls, self.errors = context.new_page(), "", [], []
        self.page.set_default_timeout(PATIENCE_SECONDS * 1000)
        self.page.on("request", lambda request: self.urls.append(request.url))
        self.page.on("websocket", self._listen)
        self.page.on("pageerror", self.errors.append)
        self.page.on("console", self._note_blocked)

    def _note_blocked(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)

    def _listen(self, socket):
        self.text = ""
        self.urls.append(socket.url)
        socket.on("framereceived", self._draw)

    def _draw(self, frame):
        self.text += drawn_text(frame) if isinstance(frame, bytes) else ""

    def see(self, words):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while words not in self.text:
            assert time.monotonic() < deadline, f"{words!r} was not drawn: {self.text[-2000:]}"
            self.page.wait_for_timeout(100)

    def press(self, *keys, until):
        expect(self.page.locator(".cover")).to_be_hidden()
        self.text = ""
        for key in keys:
            self.page.keyboard.press(key)
        self.see(until)

    def join(self, url, code, name):
        self.page.goto(url)
        self.page.get_by_label("Join code").fill(code)
        self.page.get_by_label("Your name").fill(name)
        self.page.get_by_role("button", name="Join").click()
        self.see("model that shouts")
        self.press("Enter", until="read pipeline.py")

    def repair(self):
        keys = ["ArrowDown"] * 9 + ["End", "ArrowLeft"] + ["Backspace"] * len(".upper()")
        self.press(*keys, until=".strip(),")


@pytest.fixture
def new_tab(browser):
    contexts = []

    def make(beside=None):
        if beside:
            return Tab(beside.page.context)
        contexts.append(browser.new_context(viewport={"width": 1280, "height": 720}))
        return Tab(contexts[-1])

    yield make
    for context in contexts:
        context.close()


def test_two_visitors_solve_a_task_across_a_reload_and_appear_on_the_board(new_tab, tmp_path):
    names = ["amber-wren", "<img src=x> 李"]
    with Host(tmp_path / "room") as host:
        projector, *visitors = tabs = [new_tab() for _ in range(3)]
        projector.page.goto(host.host_url)
        assert "key" not in projector.page.url
        projector.page.goto(f"{host.url}/board")
        expect(projector.page.get_by_text("Nobody has joined yet")).to_be_visible()

        for visitor, name in zip(visitors, names, strict=True):
            visitor.join(host.url, host.code.lower(), name)
        for visitor in visitors:
            visitor.press("F5", until="Read 12 rows")
            visitor.repair()
            visitor.page.reload()
            visitor.see("Your unsaved text is back")
            visitor.press("Control+g", until="Submit?")
            visitor.press("Enter", until="Solved: score 1.00")
            visitor.see("The reference fix is locked")

        expect(projector.page.locator("td.name")).to_have_text(names)
        expect(projector.page.locator("td.points")).to_have_text(["1", "1"])
        expect(projector.page.locator(".task")).to_contain_text("2 of 2 solved")

        projector.page.goto(f"{host.url}/host")
        visitors[0].text = ""
        projector.page.get_by_role("button", name="Allow solutions").click()
        visitors[0].see('row["completion"].strip()')
        projector.page.locator(".episode").last.click()
        projector.see("step 0 of 4")
        projector.press("End", until="score 1.00")

    asked = {urlsplit(url).netloc for tab in tabs for url in tab.urls if url[:5] != "data:"}
    assert asked == {urlsplit(host.url).netloc}
    assert any(url.endswith(".ttf") for url in visitors[0].urls)
    assert [tab.errors for tab in tabs] == [[], [], []]
    assert [one.end.score for one in read_recordings([host.out], print)] == [1, 1]


def test_a_page_finds_its_way_back_and_yields_to_a_newer_tab(new_tab, tmp_path, port):
    with Host(tmp_path / "room", port=port) as host:
        pass
    url = f"http://{ROOM_NAME}:{port}"
    tab = new_tab()
    with Host(host.out, "--url", url, port=host.port):
        tab.join(url, host.code, "owl")
        tab.press(*"#kept", until="#kept")
    expect(tab.page.get_by_text("Reconnecting")).to_be_visible()

    tab.text = ""
    with Host(host.out, "--url", url, port=host.port):
        tab.see("Your unsaved text is back")
        tab.see("#kept")

        assert not tab.page.evaluate("isSecureContext")
        tab.page.evaluate("addEventListener('copy', () => document.title = 'copied', true)")
        tab.press("Shift+ArrowRight", "Control+c", until="")
        expect(tab.page).to_have_title("copied")

        newer = new_tab(beside=tab)
        newer.page.goto(url)
        newer.see("#kept")
        expect(tab.page.get_by_text("Open in another tab")).to_be_visible()
        tab.page.get_by_text("Go on here instead").click()
        expect(newer.page.get_by_text("Open in another tab")).to_be_visible()
    assert tab.errors == [] and len(list(read_recordings([host.out], print))) == 1
