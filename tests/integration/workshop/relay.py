"""A relay on loopback that makes a link as bad as a test wants it."""

import asyncio
import threading
from contextlib import suppress


class Relay:
    """Passes TCP to a port of this machine. `url` is its own address."""

    def __init__(self, port):
        self.delay = 0
        """Seconds that each answer is held back."""
        self._port, self._dead, self._sockets = port, set(), set()
        self._loop, self._up = asyncio.new_event_loop(), asyncio.Event()
        self._up.set()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        starting = asyncio.start_server(self._pass_on, "127.0.0.1", 0)
        self._server = asyncio.run_coroutine_threadsafe(starting, self._loop).result()
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def stall(self):
        """Everything waits, and arrives after `restore`."""
        self._call(self._up.clear)

    def drop(self):
        """As `stall`, but open WebSockets never carry anything again, and neither end is told."""
        self._call(lambda: (self._up.clear(), self._dead.update(self._sockets)))

    def restore(self):
        self._call(self._up.set)

    def close(self):
        async def stop():
            self._server.close()
            for task in asyncio.all_tasks() - {asyncio.current_task()}:
                task.cancel()
            await asyncio.sleep(0.05)

        asyncio.run_coroutine_threadsafe(stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _call(self, function):
        async def call():
            function()

        asyncio.run_coroutine_threadsafe(call(), self._loop).result()

    async def _pass_on(self, reader, writer):
        link = object()
        with suppress(OSError, asyncio.CancelledError):
            answers, requests = await asyncio.open_connection("127.0.0.1", self._port)
            await asyncio.gather(
                self._copy(link, reader, requests, is_answer=False),
                self._copy(link, answers, writer, is_answer=True),
            )
        writer.close()

    async def _copy(self, link, reader, writer, is_answer):
        with suppress(OSError):
            while data := await reader.read(1 << 20):
                if data.startswith(b"HTTP/1.1 101"):
                    self._sockets.add(link)
                await asyncio.sleep(self.delay * is_answer)
                await self._up.wait()
                if link not in self._dead:
                    writer.write(data)
        await self._up.wait()
        if link not in self._dead:
            writer.close()
