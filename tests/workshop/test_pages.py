import os
import socket
import subprocess
import sys

import aiohttp
import pytest

from curator_tui.workshop.visitor_pages import BROWSER


async def test_joining(open_workshop, guest):
    host = open_workshop("--seats", 2, "--code", "owl-42")
    first, prankster, late = [await guest(host) for _ in range(3)]
    assert (await first.get("/board"))[0] == 403
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        await first.connect()

    await prankster.get("/")
    tries = [await prankster.post("/join", code="no", name="x") for _ in range(BROWSER.tries + 9)]
    assert [status for status, _ in tries[: BROWSER.tries]] == [403] * BROWSER.tries
    assert sum(status == 429 and "Try again in" in page for status, page in tries) >= 5

    status, page = await first.join("OWL 42", '"><script>x</script>')
    assert status == 200 and "textual-terminal" in page
    assert (await late.join("owl42", '"><SCRIPT>x</script>'))[0] == 400
    await guest(host, "second")
    status, full = await late.join("owl42", "third")
    assert status == 503 and "Sorry, the room is full" in full
    assert (await first.get("/"))[0] == 200

    boss = await guest(host)
    pages = [page, (await boss.get(host.host_url))[1], (await boss.get("/board"))[1]]
    assert all("&#34;&gt;&lt;script&gt;x" in one and "<script>x" not in one for one in pages)
    assert "owl-42" in pages[2] and "owl-42" not in (await first.get("/board"))[1]

    await boss.post("/host/remove", seat="1")
    assert "Join the workshop" in (await first.get("/"))[1]
    assert (await late.join("owl42", "third"))[0] == 200


async def test_what_is_refused(open_workshop, guest):
    host = open_workshop()
    visitor, stranger = await guest(host, "owl"), await guest(host)
    for origin in ("http://elsewhere.example", "null", f"http://127.0.0.1:{host.port + 1}"):
        form = {"code": host.code, "name": "lark"}
        async with stranger.http.post("/join", data=form, headers={"Origin": origin}) as response:
            assert response.status == 403
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await visitor.http.ws_connect("/ws", origin=origin)
    async with visitor.http.get("/", headers={"Host": "elsewhere.example"}) as response:
        assert response.status == 403

    for path in ("/host", "/host?key=", f"/host?key={host.code}", "/host/replay/1/x/ws"):
        assert (await visitor.get(path))[0] == 403
    assert (await visitor.post("/host/solutions", allow="yes"))[0] == 403
    assert (await visitor.post("/host/remove", seat="1"))[0] == 403
    assert not (host.out / "solutions-open").exists()

    form_type = {"Content-Type": "application/x-www-form-urlencoded"}
    for body, status in ((b"code=\xff\xfe", 403), (b"x" * 100_000, 413)):
        async with stranger.http.post("/join", data=body, headers=form_type) as response:
            assert response.status == status
    await stranger.get(host.host_url)
    assert (await stranger.get("/host/replay/1/..%2F..%2Fworkshop"))[0] == 404


def test_it_refuses_to_start_where_code_cannot_be_confined(cli, tmp_path):
    portable = os.environ | {"CURATOR_SANDBOX": "portable", "CURATOR_ALLOW_UNCONFINED": "1"}
    done = cli("workshop", "--port", 0, expect=1, env=portable)
    assert "cannot be confined" in done.stderr and not (tmp_path / "workshop").exists()


def test_a_port_in_use_is_named(cli, confinement):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = cli("workshop", "--port", port, expect=2)
    assert f"cannot listen on 127.0.0.1:{port}: Address already in use" in done.stderr


def test_the_server_itself_does_not_load_textual():
    check = "import sys, curator_tui.workshop.server; sys.exit('textual' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
