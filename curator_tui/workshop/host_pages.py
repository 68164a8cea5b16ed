"""The routes of the leaderboard, and of the controls that need the host's key."""

import time

from aiohttp import web
from aiohttp.typedefs import Handler

from curator_tui.tui.picker.history import Entry
from curator_tui.workshop.board import VisitorResults, make_board, read_results, tasks_done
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
            return routes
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
        return self._site.page("host.html", standings=self._standings(), tasks_done=tasks_done)

    async def _board(self, request: web.Request) -> web.Response:
        site, is_host = self._site, self._site.is_host(request)
        if not (is_host or site.visitor(request)):
            advice = "Join the workshop to see the board. For the projector, open the host's link."
            return site.notice(403, "Join first", advice)
        return site.page("board.html", live=self._live_board(), shows_code=is_host)

    def _live_board(self) -> str:
        """Made at most once a second, however many are watching."""
        if not self._made_board or time.monotonic() - self._made_board[0] > _FRESH_SECONDS:
            standings, site = self._standings(), self._site
            if self._room.study:
                done = [tasks_done(standing, self._room) for standing in standings]
                text = site.render("board_study.html", standings=standings, done=done)
            else:
                text = site.render("board_ranking.html", board=make_board(standings, site.catalog))
            self._made_board = time.monotonic(), text
        return self._made_board[1]

    async def _solutions(self, request: web.Request) -> web.Response:
        self._room.allow_solutions((await form_of(request)).get("allow") == "yes")
        self._made_board = None
        return redirect("/host")

    async def _remove(self, request: web.Request) -> web.Response:
        seat = (await form_of(request)).get("seat")
        for visitor in self._room.visitors:
            if str(visitor.seat) == seat:
                self._room.remove(visitor)
                self._site.terminals.dismiss(visitor.seat, CloseCode.REMOVED)
        self._made_board = None
        return redirect("/host")

    async def _replay(self, request: web.Request) -> web.Response:
        name, socket = self._episode(request).player, f"{request.rel_url.raw_path}/ws"
        return self._site.page("terminal.html", name=name, is_replay=True, socket=socket)

    async def _replay_socket(self, request: web.Request) -> web.StreamResponse:
        config = AppConfig(folder=self._room.folder / "host", replay=self._episode(request).path)
        return await self._site.terminals.serve(request, config)

    def _episode(self, request: web.Request) -> Entry:
        """Looked up among those that are listed, so that no path is made from a request."""
        wanted = request.match_info["seat"], request.match_info["file"]
        for standing in self._standings():
            for entry in standing.episodes:
                if (str(standing.visitor.seat), entry.path.stem) == wanted:
                    return entry
        raise web.HTTPNotFound

    def _standings(self) -> list[VisitorResults]:
        return read_results(self._room, self._site.terminals.is_online)
