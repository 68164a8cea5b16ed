"""What all routes share: cookies, origin checks, templates and response headers."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

import jinja2
import segno
from aiohttp import web
from aiohttp.typedefs import Handler

from curator_tui.base.addresses import is_loopback
from curator_tui.base.errors import CuratorError
from curator_tui.core.catalog import Catalog
from curator_tui.study.seats import Visitor
from curator_tui.workshop.room import Room
from curator_tui.workshop.terminals import Terminals

_COOKIE_SECONDS = 30 * 24 * 3600
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("pages")),
    autoescape=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_HEADERS = {
    # The terminal writes its own style sheets. Nothing may come from another host.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Site:
    room: Room
    catalog: Catalog
    terminals: Terminals
    url: str
    """What the room types."""
    loopback_only: bool
    completion: str | None = None

    @property
    def join_url(self) -> str:
        """With the code in its path, since recruiting sites add a query of their own."""
        return f"{self.url}/join/{quote(self.room.keys.code, safe='')}"

    @cached_property
    def qr_code(self) -> str:
        """`join_url`, as SVG."""
        return segno.make_qr(self.join_url).svg_inline(omitsize=True, light="white")

    def visitor(self, request: web.Request) -> Visitor | None:
        return self.room.visitor_with(self.cookie(request, "visitor"))

    def is_host(self, request: web.Request) -> bool:
        return self.room.is_host_key(self.cookie(request, "host"))

    def cookie(self, request: web.Request, role: str) -> str:
        return request.cookies.get(self._cookie_name(role), "")

    def with_cookie(self, response: web.Response, role: str, value: str) -> web.Response:
        response.set_cookie(
            self._cookie_name(role),
            value,
            max_age=_COOKIE_SECONDS,
            httponly=True,
            samesite="Lax",
            secure=self.url.startswith("https:"),
        )
        return response

    def render(self, template: str, **values: object) -> str:
        address = self.url.removeprefix("http://")
        return _TEMPLATES.get_template(template).render(room=self.room, address=address, **values)

    def page(self, template: str, status: int = 200, **values: object) -> web.Response:
        body = self.render(template, **values).encode(errors="replace")
        headers = {"Cache-Control": "no-store"}
        return web.Response(
            body=body, status=status, headers=headers, content_type="text/html", charset="utf-8"
        )

    def notice(
        self, status: int, title: str, text: str, *, leads_back: bool = True
    ) -> web.Response:
        return self.page("notice.html", status, title=title, text=text, leads_back=leads_back)

    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if not self._is_own_origin(request):
            return self.notice(403, "Refused", "This request came from another site's page.")
        if not self._answers_to(request.host):
            return self.notice(403, "Unknown address", "The host can allow this name with --url.")
        try:
            return await handler(request)
        except web.HTTPNotFound:
            return self.notice(404, "No such page", "There is nothing at this address.")
        except CuratorError as error:
            self.terminals.warn(str(error))
            return self.notice(500, "That was not saved", "Please tell the host.")

    def _cookie_name(self, role: str) -> str:
        return f"curator-{self.room.keys.id}-{role}"

    def _is_own_origin(self, request: web.Request) -> bool:
        origin = request.headers.get("Origin")
        if origin is None or origin == self.url:
            return True
        return origin.partition("://")[2].lower() == request.host.lower()

    def _answers_to(self, host: str) -> bool:
        """A page can point its own domain at loopback, and would then count as the same origin."""
        is_named = host.lower() == self.url.partition("://")[2]
        return not self.loopback_only or is_named or is_loopback(f"//{host}")


def redirect(location: str) -> web.Response:
    return web.Response(status=303, headers={"Location": location})


async def form_of(request: web.Request) -> dict[str, str]:
    """A form that cannot be read has no fields."""
    try:
        form = await request.post()
    except (ValueError, LookupError):
        return {}
    return {name: value for name, value in form.items() if isinstance(value, str)}


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
