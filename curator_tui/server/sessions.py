"""Each client's place on the server, and the limits on how many there are and for how long."""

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


class Seat:
    """One episode at a time. Only the event loop's thread may use it."""

    def __init__(self, seats: "Seats", key: str | None, claimed: bool) -> None:
        self.key = key
        """What HTTP and MCP requests name it by. A socket's own seat has none."""
        self.claimed = claimed
        """False until a caller passes its id back; until then, callers with no id share it."""
        self.shared = False
        """A caller with no id has played here, so nobody can claim it any more."""
        self.connected = False
        self.last_used = time.monotonic()
        self.session: Session | None = None
        self._seats, self._turn = seats, asyncio.Lock()

    @property
    def done(self) -> bool:
        return self.session is not None and self.session.done

    @property
    def in_use(self) -> bool:
        return self.connected or self._turn.locked()

    def state(self) -> Json:
        self.last_used = time.monotonic()
        return (self.session.state if self.session else DataCuratorState()).model_dump()

    async def reset(self, request: ResetRequest) -> Json:
        """Start an episode, and return its first observation."""
        return await self._in_turn(lambda: self._start(request).observation.model_dump())

    async def play(self, move: Move, starting: ResetRequest | None = None) -> tuple[Step, Session]:
        """Play a step. With `starting`, a seat that has no episode gets that one first."""

        def work() -> tuple[Step, Session]:
            session = self.session or (starting and self._start(starting))
            if not session:
                raise CuratorError("No episode has started; send a reset first.")
            return session.play(move), session

        return await self._in_turn(work)

    def _start(self, request: ResetRequest) -> Session:
        settings = self._seats.settings
        session = Session.start(
            self._seats.catalog.by_id(request.task_id),
            request.seed,
            sandbox=shared_sandbox(allow_unconfined=settings.allow_unconfined),
            record_to=settings.out,
            player=_CLIENT,
            episode_id=request.episode_id,
        )
        if self.session:
            self.session.close()
        self.session = session
        return session

    async def _in_turn(self, work: Callable[[], _Result]) -> _Result:
        async with self._turn:
            try:
                return await asyncio.wrap_future(self._seats.threads.submit(work))
            except UnknownTaskError as error:
                raise ProtocolError("VALIDATION_ERROR", str(error).splitlines()[0]) from None
            except CuratorError as error:
                raise ProtocolError("EXECUTION_ERROR", without_host_details(str(error))) from None
            finally:
                self.last_used = time.monotonic()


class Seats:
    def __init__(self, settings: ServerSettings, catalog: Catalog) -> None:
        self.settings, self.catalog = settings, catalog
        # A thread for each seat, so that no client's run keeps another's step waiting.
        self.threads = ThreadPoolExecutor(2 * settings.max_connections)
        self._seats: list[Seat] = []

    def take(self, key: str | None = None, *, claimed: bool = True) -> Seat:
        self.release_idle()
        if len(self._seats) >= self.settings.max_connections:
            self.release(self._least_needed(replacing_shared=not claimed))
        self._seats.append(Seat(self, key, claimed))
        return self._seats[-1]

    def find(self, key: object) -> Seat | None:
        return next((seat for seat in self._seats if key and seat.key == key), None)

    def named(self, key: object) -> Seat:
        """The seat of a caller that passed an id back. From then on, it is that caller's alone."""
        seat = self.find(key)
        if seat is None:
            idle = f"{self.settings.idle_seconds:g}"
            advice = f"It never began, was closed, or was idle for over {idle} seconds."
            raise ProtocolError("SESSION_ERROR", f"There is no episode {key!r:.100}. {advice}")
        seat.claimed = seat.claimed or not seat.shared
        return seat

    def shared(self) -> Seat | None:
        """The seat of callers that pass no id: the latest that nobody has claimed."""
        return next((seat for seat in reversed(self._seats) if not seat.claimed), None)

    def release(self, seat: Seat) -> None:
        if seat in self._seats:
            self._seats.remove(seat)
        if seat.session:
            self.threads.submit(seat.session.close)  # It waits for a step that is under way.

    def release_idle(self) -> None:
        oldest = time.monotonic() - self.settings.idle_seconds
        for seat in [seat for seat in self._seats if seat.last_used < oldest and not seat.in_use]:
            self.release(seat)

    def close(self) -> None:
        for seat in list(self._seats):
            self.release(seat)
        self.threads.shutdown(wait=False)

    def _least_needed(self, replacing_shared: bool) -> Seat:
        """A finished episode, or else one that a later reset has replaced as the shared one."""
        free = [seat for seat in self._seats if not seat.in_use]
        kept = None if replacing_shared else self.shared()
        replaced = [seat for seat in free if not seat.claimed and seat is not kept]
        spare = [seat for seat in free if seat.done] + replaced
        if not spare:
            limit = self.settings.max_connections
            raise ProtocolError(
                "CAPACITY_REACHED", f"All {limit} seats are taken; try again later."
            )
        return spare[0]
