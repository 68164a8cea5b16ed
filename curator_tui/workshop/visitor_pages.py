"""The visitors' routes: the join form with its rate limit, the terminal page and its socket."""

import math
import secrets
import time
from collections.abc import Callable
from typing import NamedTuple

from aiohttp import web

from curator_tui.base.errors import InputError
from curator_tui.study.participant import suggested_pseudonym
from curator_tui.workshop.room import MAX_CODE, MAX_NAME, RoomFullError
from curator_tui.workshop.settings import AppConfig
from curator_tui.workshop.site import Site, form_of, redirect

_PRUNE_ABOVE = 10_000


class Allowance(NamedTuple):
    tries: int
    seconds_each: float
    """How long one try takes to come back."""


BROWSER = Allowance(5, 10)
ADDRESS = Allowance(60, 1)


class Throttle:
    """Limits guesses at the join code, in a room where everyone may share one address.

    Each browser has a small allowance of wrong tries, and each address a large one that refills
    quickly. A refused try costs nothing, so a person who keeps guessing uses up only their own.
    """

    def __init__(self, now: Callable[[], float] = time.monotonic) -> None:
        self._now = now
        self._whole_at: dict[tuple[str, ...], float] = {}
        """When each allowance will be whole again."""

    def wait(self, address: str, browser: str) -> float:
        """Seconds until this browser may try a code; 0 if it may now."""
        now = self._now()
        waits = (
            self._whole_at.get(key, now) - now - (allowance.tries - 1) * allowance.seconds_each
            for key, allowance in _allowances(address, browser)
        )
        return max(0, *waits)

    def count_wrong(self, address: str, browser: str) -> None:
        now = self._now()
        if len(self._whole_at) > _PRUNE_ABOVE:
            self._whole_at = {key: at for key, at in self._whole_at.items() if at > now}
        for key, allowance in _allowances(address, browser):
            self._whole_at[key] = max(now, self._whole_at.get(key, now)) + allowance.seconds_each


def _allowances(address: str, browser: str) -> list[tuple[tuple[str, ...], Allowance]]:
    return [((address,), ADDRESS), ((address, browser[:64]), BROWSER)]


class VisitorPages:
    def __init__(self, site: Site) -> None:
        self._site, self._throttle = site, Throttle()

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/", self._front),
            web.get("/join", self._front),
            web.post("/join", self._join),
            web.get("/ws", self._socket),
        ]

    async def _front(self, request: web.Request) -> web.Response:
        site = self._site
        if visitor := site.visitor(request):
            return site.page("terminal.html", name=visitor.name, is_replay=False, socket="/ws")
        response = self._form(200, name=suggested_pseudonym() if site.room.study else "")
        if not site.cookie(request, "browser"):
            site.with_cookie(response, "browser", secrets.token_urlsafe(12))
        return response

    async def _join(self, request: web.Request) -> web.Response:
        site, form = self._site, await form_of(request)
        if site.visitor(request):
            return redirect("/")
        code, name = form.get("code", ""), form.get("name", "")
        who = request.remote or "", site.cookie(request, "browser")
        if seconds := math.ceil(self._throttle.wait(*who)):
            problem = f"Too many wrong codes. Try again in {seconds} s."
            response = self._form(429, problem, code=code, name=name)
            response.headers["Retry-After"] = str(seconds)
            return response
        if not site.room.is_code(code):
            self._throttle.count_wrong(*who)
            return self._form(403, "That is not the code. The host has it.", name=name)
        try:
            return site.with_cookie(redirect("/"), "visitor", site.room.admit(name))
        except InputError as error:
            return self._form(400, str(error), code=code, name=name)
        except RoomFullError:
            advice = "Please share a screen with a neighbour, or ask the host for another seat."
            return site.notice(503, "Sorry, the room is full", f"Every seat is taken. {advice}")

    async def _socket(self, request: web.Request) -> web.StreamResponse:
        site = self._site
        if not (visitor := site.visitor(request)):
            return site.notice(403, "Join first", "This needs the workshop's code and a name.")
        folder = site.room.folder_of(visitor.seat)
        config = AppConfig(folder=folder, name=visitor.name, seat=visitor.seat)
        return await site.terminals.serve(request, config)

    def _form(self, status: int, problem: str = "", code: str = "", name: str = "") -> web.Response:
        limits = {"max_code": MAX_CODE, "max_name": MAX_NAME}
        return self._site.page("join.html", status, problem=problem, code=code, name=name, **limits)
