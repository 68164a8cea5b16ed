"""The visitors' routes: joining by form or by link, the terminal and its socket, and the end."""

import math
import re
import secrets
import time
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote

from aiohttp import web

from curator_tui.base.errors import InputError
from curator_tui.study.participant import suggested_pseudonym
from curator_tui.study.seats import Visitor
from curator_tui.workshop.board import VisitorResults
from curator_tui.workshop.room import MAX_CODE, MAX_NAME, RemovedError, RoomFullError
from curator_tui.workshop.settings import AppConfig
from curator_tui.workshop.site import Site, form_of, redirect

_PRUNE_ABOVE = 10_000
# Not a placeholder that nobody filled in, such as {{%PROLIFIC_PID%}}, which everyone would share.
_LINK_ID = re.compile(r"(?!THEIR_ID$)[A-Za-z0-9][\w.@:=-]{0,127}", re.ASCII)
_OWN_LINK = "Please open the study by the link that you were given, just as it is."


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
        self._site, self._room, self._throttle = site, site.room, Throttle()

    def routes(self) -> list[web.RouteDef]:
        by_link = self._room.id_param is not None
        return [
            web.get("/", self._front),
            web.get("/join", self._front),
            web.get("/join/{code}", self._follow_link if by_link else self._front),
            web.post("/join", self._front if by_link else self._join),
            web.get("/ws", self._socket),
        ]

    async def _front(self, request: web.Request) -> web.Response:
        site, room = self._site, self._room
        visitor = room.holder_of(site.cookie(request, "visitor"))
        if visitor and (finished := self._completion_page(visitor)):
            return finished
        if visitor and not visitor.removed:
            return site.page("terminal.html", name=visitor.name, is_replay=False, socket="/ws")
        if visitor and room.study:
            return self._refusal(RemovedError())
        if room.id_param:
            return site.notice(403, "Open your link", _OWN_LINK, leads_back=False)
        name = suggested_pseudonym() if room.study else ""
        response = self._form(200, code=request.match_info.get("code", ""), name=name)
        if not site.cookie(request, "browser"):
            site.with_cookie(response, "browser", secrets.token_urlsafe(24))
        return response

    async def _join(self, request: web.Request) -> web.Response:
        site, form = self._site, await form_of(request)
        if site.visitor(request):
            return redirect("/")
        code, name = form.get("code", ""), form.get("name", "")
        if seconds := self._wait(request):
            problem = f"Too many wrong codes. Try again in {seconds} s."
            response = self._form(429, problem, code=code, name=name)
            response.headers["Retry-After"] = str(seconds)
            return response
        if not self._is_code(request, code):
            return self._form(403, "That is not the code. The host has it.", name=name)
        try:
            token = self._room.admit(name, self._token_of(request))
        except InputError as error:
            return self._form(400, str(error), code=code, name=name)
        except (RoomFullError, RemovedError) as error:
            return self._refusal(error)
        return site.with_cookie(redirect("/"), "visitor", token)

    async def _follow_link(self, request: web.Request) -> web.Response:
        """The id moves to a cookie, so that it does not stay in the address bar."""
        site, wanted = self._site, str(self._room.id_param)
        if seconds := self._wait(request):
            text = f"Too many wrong links were tried. Reload this page in {seconds} s."
            return site.notice(429, "Please wait", text, leads_back=False)
        if not self._is_code(request, request.match_info["code"]):
            return site.notice(403, "This link is not right", _OWN_LINK, leads_back=False)
        given = (value for name, value in request.query.items() if name.lower() == wanted.lower())
        ids = set(filter(_LINK_ID.fullmatch, map(str.strip, given)))
        if len(ids) != 1:
            text = f"It should end in ?{wanted}= and your id. {_OWN_LINK}"
            return site.notice(400, "This link does not say who you are", text, leads_back=False)
        try:
            return site.with_cookie(redirect("/"), "visitor", self._room.admit_by_link(*ids))
        except (RoomFullError, RemovedError) as error:
            return self._refusal(error)

    async def _socket(self, request: web.Request) -> web.StreamResponse:
        site = self._site
        if not (visitor := site.visitor(request)):
            return site.notice(403, "Join first", "This needs the workshop's code and a name.")
        folder = self._room.seat(visitor.seat).folder
        config = AppConfig(folder=folder, name=visitor.name, visitor=visitor.id, seat=visitor.seat)
        return await site.terminals.serve(request, config)

    def _token_of(self, request: web.Request) -> str | None:
        """The token that this browser has had, or else the one that it will always be given."""
        earlier, browser = (self._site.cookie(request, role) for role in ("visitor", "browser"))
        if self._room.holder_of(earlier):
            return earlier
        return self._room.token_for("browser", browser) if browser else None

    def _wait(self, request: web.Request) -> int:
        return math.ceil(self._throttle.wait(*self._guesser(request)))

    def _is_code(self, request: web.Request, code: str) -> bool:
        if not (is_right := self._room.is_code(code)):
            self._throttle.count_wrong(*self._guesser(request))
        return is_right

    def _guesser(self, request: web.Request) -> tuple[str, str]:
        """Someone who follows a link has no cookie yet, and must not share an allowance."""
        return request.remote or "", self._site.cookie(request, "browser") or secrets.token_hex()

    def _completion_page(self, visitor: Visitor) -> web.Response | None:
        if not (completion := self._site.completion):
            return None
        results = VisitorResults.of(self._room.seat(visitor.seat), visitor)
        if not results.has_finished:
            return None
        is_link, own_id = completion.lower().startswith(("https://", "http://")), results.link_id
        completion = completion.replace("{id}", quote(own_id or "") if is_link else own_id or "")
        values = {"completion": completion, "is_link": is_link, "name": visitor.name}
        return self._site.page("finished.html", 200, **values)

    def _refusal(self, error: RoomFullError | RemovedError) -> web.Response:
        notice = self._site.notice
        if isinstance(error, RemovedError):
            text = "Whoever runs the study can let you back in, where you left off."
            return notice(403, "You were removed from this study", text, leads_back=False)
        if self._room.study:
            text = "Every place is taken. Please tell whoever invited you."
            return notice(503, "Sorry, the study is full", text, leads_back=False)
        advice = "Please share a screen with a neighbour, or ask the host for another seat."
        return notice(503, "Sorry, the room is full", f"Every seat is taken. {advice}")

    def _form(self, status: int, problem: str = "", code: str = "", name: str = "") -> web.Response:
        limits = {"max_code": MAX_CODE, "max_name": MAX_NAME}
        return self._site.page("join.html", status, problem=problem, code=code, name=name, **limits)
