"""The routes of the leaderboard, and of the controls that need the host's key."""

import time

from aiohttp import web
from aiohttp.typedefs import Handler

from curator_tui.study.seats import Visitor
from curator_tui.tui.history import Entry
from curator_tui.workshop.board import VisitorResults, make_board
from curator_tui.workshop.settings import AppConfig
from curator_tui.workshop.site import Site, form_of, redirect
from curator_tui.workshop.terminals import CloseCode

_FRESH_SECONDS = 1


class HostPages:
    def __init__(self, site: Site) -> None:
        self._site, self._room = site, site.room
        self._made_board: tuple[float, str] | None = None

    def routes(self) -> list[web.RouteDef]:
        routes = [
            web.get("/board", self._board),
            web.get("/host", self._sign_in),
            web.post("/host/remove", self._for_host(self._remove)),
        ]
        if self._room.study:  # Its solutions stay locked, and nobody's work is shown.
            return [*routes, web.post("/host/readmit", self._for_host(self._readmit))]
        return [
            *routes,
            web.post("/host/solutions", self._for_host(self._solutions)),
            web.get("/host/replay/{seat}/{file}", self._for_host(self._replay)),
            web.get("/host/replay/{seat}/{file}/ws", self._for_host(self._replay_socket)),
        ]

    def _for_host(self, handler: Handler) -> Handler:
        async def checked(request: web.Request) -> web.StreamResponse:
            if self._site.is_host(request):
                return await handler(request)
            advice = "Open the host's link, which `curator-tui workshop` printed when it started."
            return self._site.notice(403, "For the host only", advice)

        return checked

    async def _sign_in(self, request: web.Request) -> web.StreamResponse:
        """The key moves to a cookie, so that it is not in the address bar on the projector."""
        if self._room.is_host_key(key := request.query.get("key", "")):
            return self._site.with_cookie(redirect("/host"), "host", key)
        return await self._for_host(self._controls)(request)

    async def _controls(self, request: web.Request) -> web.Response:
        room = self._room
        results = self._results(room.everyone if room.study else room.visitors)
        return self._site.page("host.html", results=results, join_url=self._site.join_url)

    async def _board(self, request: web.Request) -> web.Response:
        site, is_host = self._site, self._site.is_host(request)
        if not (is_host or site.visitor(request)):
            advice = "Join the workshop to see the board. For the projector, open the host's link."
            return site.notice(403, "Join first", advice)
        qr_code = site.qr_code if is_host and not self._room.id_param else None
        return site.page("board.html", live=self._live_board(), qr_code=qr_code)

    def _live_board(self) -> str:
        """Made at most once a second, however many are watching."""
        if not self._made_board or time.monotonic() - self._made_board[0] > _FRESH_SECONDS:
            results, site = self._results(self._room.visitors), self._site
            if self._room.study:
                text = site.render("board_study.html", results=results)
            else:
                text = site.render("board_ranking.html", board=make_board(results, site.catalog))
            self._made_board = time.monotonic(), text
        return self._made_board[1]

    async def _solutions(self, request: web.Request) -> web.Response:
        self._room.allow_solutions((await form_of(request)).get("allow") == "yes")
        self._made_board = None
        return redirect("/host")

    async def _remove(self, request: web.Request) -> web.Response:
        if visitor := await self._chosen(request):
            self._room.set_removed(visitor, True)
            self._site.terminals.end(visitor.seat, CloseCode.REMOVED)
        return redirect("/host")

    async def _readmit(self, request: web.Request) -> web.Response:
        if visitor := await self._chosen(request):
            self._room.set_removed(visitor, False)
        return redirect("/host")

    async def _chosen(self, request: web.Request) -> Visitor | None:
        seat, self._made_board = (await form_of(request)).get("seat"), None
        return next((one for one in self._room.everyone if str(one.seat) == seat), None)

    async def _replay(self, request: web.Request) -> web.Response:
        name, socket = self._episode(request).player, f"{request.rel_url.raw_path}/ws"
        return self._site.page("terminal.html", name=name, is_replay=True, socket=socket)

    async def _replay_socket(self, request: web.Request) -> web.StreamResponse:
        config = AppConfig(folder=self._room.folder / "host", replay=self._episode(request).path)
        return await self._site.terminals.serve(request, config)

    def _episode(self, request: web.Request) -> Entry:
        """Looked up among those that are listed, so that no path is made from a request."""
        wanted = request.match_info["seat"], request.match_info["file"]
        for one in self._results(self._room.visitors):
            for entry in one.episodes:
                if (str(one.visitor.seat), entry.path.stem) == wanted:
                    return entry
        raise web.HTTPNotFound

    def _results(self, visitors: list[Visitor]) -> list[VisitorResults]:
        seat, is_online = self._room.seat, self._site.terminals.is_online
        return [VisitorResults.of(seat(one.seat), one, is_online(one.seat)) for one in visitors]
