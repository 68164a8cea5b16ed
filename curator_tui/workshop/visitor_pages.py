"""Joining, and a visitor's terminal."""

import math
import secrets

from aiohttp import web

from curator_tui.errors import InputError
from curator_tui.study.participant import suggested_pseudonym
from curator_tui.workshop.room import MAX_CODE, MAX_NAME, RoomFullError
from curator_tui.workshop.settings import Ticket
from curator_tui.workshop.site import Site, form_of, redirect
from curator_tui.workshop.throttle import Throttle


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
        ticket = Ticket(folder=folder, name=visitor.name, seat=visitor.seat)
        return await site.terminals.serve(request, ticket)

    def _form(self, status: int, problem: str = "", code: str = "", name: str = "") -> web.Response:
        limits = {"max_code": MAX_CODE, "max_name": MAX_NAME}
        return self._site.page("join.html", status, problem=problem, code=code, name=name, **limits)
