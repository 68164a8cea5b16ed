"""A browser's tab, driven as a visitor would drive it."""

import re
import time

from playwright.sync_api import expect

from benchmarks.room import PATIENCE_SECONDS, drawn_text


class Tab:
    """The terminal is a canvas, so its text is read from the frames that the page receives."""

    def __init__(self, context):
        self.page, self.text, self.urls, self.errors = context.new_page(), "", [], []
        self._frames = b""
        self.page.set_default_timeout(PATIENCE_SECONDS * 1000)
        self.page.on("request", lambda request: self.urls.append(request.url))
        self.page.on("websocket", self._listen)
        self.page.on("pageerror", self.errors.append)
        self.page.on("console", self._note_blocked)

    def _note_blocked(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)

    def _listen(self, socket):
        self.text, self._frames = "", b""
        self.urls.append(socket.url)
        socket.on("framereceived", self._draw)

    def _draw(self, frame):
        if isinstance(frame, bytes):
            self.text += drawn_text(frame)
            self._frames += frame

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := condition()):
            assert time.monotonic() < deadline, f"waited in vain: {' '.join(self.text.split())}"
            self.page.wait_for_timeout(100)
        return found

    def see(self, words):
        self.until(lambda: words in self.text)

    def says(self, words):
        """In the page itself, and not in the terminal."""
        expect(self.page.get_by_text(words)).to_be_visible()

    def press(self, *keys, until=""):
        expect(self.page.locator(".cover")).to_be_hidden()
        self.text = ""
        for key in keys:
            self.page.keyboard.press(key)
        self.see(until)

    def reload(self, until):
        with self.page.expect_websocket():
            self.page.reload()
        self.see(until)

    def drag_over(self, words):
        """Each piece of a frame begins by moving the cursor, which tells where the words are."""
        pieces = re.findall(rb"\x1b\[(\d+);(\d+)H(.*?)(?=\x1b\[\d+;\d+H|\Z)", self._frames, re.S)
        row, column, line = [piece for piece in pieces if words in drawn_text(piece[2])][-1]
        first = int(column) - 1 + drawn_text(line).index(words)
        box = self.page.locator(".xterm-screen").bounding_box()
        size = self.page.evaluate("link.size")
        width, height = box["width"] / int(size["width"]), box["height"] / int(size["height"])
        x, y = box["x"] + (first + 0.5) * width, box["y"] + (int(row) - 0.5) * height
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + len(words) * width, y, steps=3)
        self.page.mouse.up()

    def fill_in(self, url, code, name):
        self.page.goto(url)
        self.page.locator("#code").fill(code)
        self.page.locator("#name").fill(name)

    def join(self, url, code, name):
        self.fill_in(url, code, name)
        self.page.get_by_role("button", name="Join").click()

    def open_tutorial(self):
        self.see("model that shouts")
        self.press("Enter", until="read pipeline.py")

    def repair(self):
        keys = ["ArrowDown"] * 9 + ["End", "ArrowLeft"] + ["Backspace"] * len(".upper()")
        self.press(*keys, until=".strip(),")

    def submit(self, until="Your changes"):
        self.press("Control+g", until="Submit?")
        self.press("Enter", until=until)

    def consent(self):
        self.see("I agree")
        self.press("ArrowDown", "Enter", until="for this study only")
        self.press("ArrowDown", "Enter", until="Start task 1")

    def start_task(self):
        self.press("Enter", until="read pipeline.py")
