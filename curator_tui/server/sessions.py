"""The clients' sessions, in a pool that limits their number and their idle time."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from curator_tui.base.display import without_host_details
from curator_tui.base.errors import CuratorError, UnknownTaskError
from curator_tui.core.catalog import Catalog
from curator_tui.core.moves import Move
from curator_tui.core.recording import Player, Step
from curator_tui.core.schema import DataCuratorState
from curator_tui.core.session import Session
from curator_tui.sandbox import shared_sandbox
from curator_tui.server.protocol import Json, ProtocolError, ResetRequest, ServerSettings

_Result = TypeVar("_Result")

_CLIENT = Player(name="network", actor="model")


class Slot:
    """One client's slot in the pool, which holds one session. Use it only on the event loop."""

    def __init__(self, pool: "SessionPool", key: str | None, claimed: bool) -> None:
        self.key = key
        """The id by which HTTP and MCP requests name it. A socket's own slot has none."""
        self.claimed = claimed
        """False until a caller passes its id back; until then, callers with no id share it."""
        self.shared = False
        """A caller with no id has played here, so nobody can claim it any more."""
        self.connected = False
        self.last_used = time.monotonic()
        self.session: Session | None = None
        self.player = _CLIENT
        self.pool, self._lock = pool, asyncio.Lock()

    @property
    def done(self) -> bool:
        return self.session is not None and self.session.done

    @property
    def in_use(self) -> bool:
        return self.connected or self._lock.locked()

    def state(self) -> Json:
        self.last_used = time.monotonic()
        return (self.session.state if self.session else DataCuratorState()).model_dump()

    async def reset(self, request: ResetRequest, *, again: bool = True) -> Json:
        """Start an episode and return its observation. Without `again`, one that is here stays."""

        def work() -> Json:
            session = self._start(request) if again or not self.session else self.session
            return session.observation.model_dump()

        return await self._run_locked(work)

    async def play(self, move: Move, starting: ResetRequest | None = None) -> tuple[Step, Session]:
        """Play a step. With `starting`, a slot that has no episode gets that one first."""

        def work() -> tuple[Step, Session]:
            session = self.session or (starting and self._start(starting))
            if not session:
                raise CuratorError("No episode has started; send a reset first.")
            return session.play(move), session

        return await self._run_locked(work)

    def _start(self, request: ResetRequest) -> Session:
        settings = self.pool.settings
        session = Session.start(
            self.pool.catalog.by_id(request.task_id),
            request.seed,
            sandbox=shared_sandbox(allow_unconfined=settings.allow_unconfined),
            record_to=settings.out,
            player=self.player,
            episode_id=request.episode_id,
            commands=settings.commands,
        )
        if self.session:
            self.session.close()
        self.session = session
        return session

    async def _run_locked(self, work: Callable[[], _Result]) -> _Result:
        async with self._lock:
            try:
                return await asyncio.wrap_future(self.pool.threads.submit(work))
            except UnknownTaskError as error:
                raise ProtocolError("VALIDATION_ERROR", error.brief) from None
            except CuratorError as error:
                raise ProtocolError("EXECUTION_ERROR", without_host_details(str(error))) from None
            finally:
                self.last_used = time.monotonic()


class SessionPool:
    """The slots of all clients: sockets, MCP sessions and HTTP episodes."""

    def __init__(self, settings: ServerSettings, catalog: Catalog) -> None:
        self.settings, self.catalog = settings, catalog
        # A thread for each slot, so that no client's run keeps another's step waiting.
        self.threads = ThreadPoolExecutor(2 * settings.max_connections)
        self._slots: list[Slot] = []

    def __contains__(self, slot: Slot) -> bool:
        return slot in self._slots

    def take(self, key: str | None = None, *, claimed: bool = True) -> Slot:
        self.release_idle()
        if len(self._slots) >= self.settings.max_connections:
            self.release(self._least_needed(replacing_shared=not claimed))
        self._slots.append(Slot(self, key, claimed))
        return self._slots[-1]

    def find(self, key: object) -> Slot | None:
        return next((slot for slot in self._slots if key and slot.key == key), None)

    def named(self, key: object) -> Slot:
        """The slot of a caller that passed an id back. From then on, it is that caller's alone."""
        slot = self.find(key)
        if slot is None:
            idle = f"{self.settings.idle_seconds:g}"
            advice = f"It never began, was closed, or was idle for over {idle} seconds."
            raise ProtocolError("SESSION_ERROR", f"There is no episode {key!r:.100}. {advice}")
        slot.claimed = slot.claimed or not slot.shared
        return slot

    def shared(self) -> Slot | None:
        """The slot of callers that pass no id: the latest that nobody has claimed."""
        return next((slot for slot in reversed(self._slots) if not slot.claimed), None)

    def release(self, slot: Slot) -> None:
        if slot in self._slots:
            self._slots.remove(slot)
        if slot.session:
            self.threads.submit(slot.session.close)  # It waits for a step that is under way.

    def release_idle(self) -> None:
        oldest = time.monotonic() - self.settings.idle_seconds
        for slot in [slot for slot in self._slots if slot.last_used < oldest and not slot.in_use]:
            self.release(slot)

    def close(self) -> None:
        for slot in list(self._slots):
            self.release(slot)
        self.threads.shutdown(wait=False)

    def _least_needed(self, replacing_shared: bool) -> Slot:
        """A finished episode, or else one that a later reset has replaced as the shared one."""
        free = [slot for slot in self._slots if not slot.in_use]
        kept = None if replacing_shared else self.shared()
        replaced = [slot for slot in free if not slot.claimed and slot is not kept]
        spare = [slot for slot in free if slot.done] + replaced
        if not spare:
            limit = self.settings.max_connections
            raise ProtocolError(
                "CAPACITY_REACHED", f"All {limit} seats are taken; try again later."
            )
        return spare[0]
