"""A real workshop on loopback, and visitors who speak to it as a browser does. Tests use it too."""

import asyncio
import re
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path
from typing import Self

import aiohttp

PATIENCE_SECONDS = 180
CTRL_G, CTRL_P, CTRL_Q, CTRL_R, CTRL_S = (chr(ord(key) - 64) for key in "GPQRS")
ENTER, END, LEFT, DOWN, BACKSPACE = "\r", "\x1b[F", "\x1b[D", "\x1b[B", "\x7f"
REPAIR_TUTORIAL = DOWN * 9 + END + LEFT + BACKSPACE * len(".upper()")
"""The keys that mend the tutorial, from its first line."""

_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


class Host:
    """`curator-tui workshop`, running until `stop`. A `checkout` is another version's code."""

    def __init__(
        self, out: Path, *options: object, port: int = 0, checkout: Path | None = None
    ) -> None:
        command = [sys.executable, "-m", "curator_tui", "workshop", "--out", out, "--port", port]
        self.out, self.log = out, out.with_name(f"{out.name}.log")
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*map(str, command), *map(str, options)],
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                cwd=checkout,
            )
        assert self.process.stdout
        self._printed = self.process.stdout
        lines = [self._printed.readline().partition(":")[2].strip() for _ in range(3)]
        self.url, self.code, self.host_url = lines
        if not self.host_url:
            raise RuntimeError(f"The workshop did not start: {self.log.read_text()}")
        self.port = int(self.url.rpartition(":")[2])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> int:
        self.process.terminate()
        with closing(self._printed):
            return self.process.wait(PATIENCE_SECONDS)

    def descendants(self) -> list[int]:
        return descendants(self.process.pid)

    def fork_server(self) -> int:
        commands = {pid: Path(f"/proc/{pid}/cmdline") for pid in children(self.process.pid)}
        return next(
            pid for pid, command in commands.items() if "fork_server" in command.read_text()
        )

    def apps(self) -> list[int]:
        return children(self.fork_server())


class Guest:
    """A cookie jar and a socket. `text` is all that was drawn since the last keys."""

    def __init__(self, url: str, jar: aiohttp.CookieJar | None = None) -> None:
        self.url, self.text = url, ""
        self.jar = aiohttp.CookieJar(unsafe=True) if jar is None else jar
        self.http = aiohttp.ClientSession(url, cookie_jar=self.jar)
        self._drawn = asyncio.Event()
        self._reading: asyncio.Task[None] | None = None

    async def get(self, path: str) -> tuple[int, str]:
        async with self.http.get(path.removeprefix(self.url)) as response:
            return response.status, await response.text()

    async def post(self, path: str, **form: str) -> tuple[int, str]:
        async with self.http.post(path, data=form) as response:
            return response.status, await response.text()

    async def join(self, code: str, name: str) -> tuple[int, str]:
        await self.get("/")
        return await self.post("/join", code=code, name=name)

    async def connect(self, path: str = "/ws") -> None:
        self.text = ""
        self.socket = await self.http.ws_connect(f"{path}?width=140&height=40")
        self._reading = asyncio.create_task(self._read(self.socket))
        await self.socket.send_json(["focus"])

    async def press(self, keys: str, until: str = "") -> float:
        """Returns the seconds until those words were drawn."""
        self.text, started = "", time.perf_counter()
        await self.socket.send_json(["stdin", keys])
        await self.see(until)
        return time.perf_counter() - started

    async def see(self, words: str) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                while words not in self.text and not self.socket.closed:
                    self._drawn.clear()
                    await self._drawn.wait()
        if words not in self.text:
            raise AssertionError(f"{words!r} was not drawn: {' '.join(self.text.split())[-3000:]}")

    async def open_tutorial(self) -> None:
        await self.see("model that shouts")
        await self.press(ENTER, until="read pipeline.py")

    async def submit(self) -> None:
        await self.press(CTRL_G, until="Submit?")
        await self.press(ENTER, until="Your changes")

    async def close_code(self) -> int | None:
        """Wait until the host closes the socket, and return its code."""
        assert self._reading
        await asyncio.wait_for(self._reading, PATIENCE_SECONDS)
        return self.socket.close_code

    async def aclose(self) -> None:
        if self._reading:
            await self.socket.close()
            await self._reading
        await self.http.close()

    async def _read(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        async for message in socket:
            if message.type == aiohttp.WSMsgType.BINARY:
                self.text += drawn_text(message.data)
                self._drawn.set()
        self._drawn.set()


def drawn_text(frame: bytes) -> str:
    return _ESCAPES.sub("", frame.decode(errors="replace"))


def children(pid: int) -> list[int]:
    return process_tree()[pid]


def descendants(pid: int, tree: dict[int, list[int]] | None = None) -> list[int]:
    tree = tree or process_tree()
    return [each for child in tree[pid] for each in (child, *descendants(child, tree))]


def process_tree() -> dict[int, list[int]]:
    """The children of each process."""
    tree = defaultdict(list)
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            parent = int(status.read_text().rpartition(")")[2].split()[1])
            tree[parent].append(int(status.parent.name))
    return tree
