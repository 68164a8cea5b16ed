import json
import shutil
import signal
import time
from contextlib import suppress
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from benchmarks.room import PATIENCE_SECONDS, descendants
from curator_tui.base.paths import bundled

LIST, RUN, SUBMIT = ({"command": name} for name in ("list_directory", "execute_pipeline", "submit"))
LOOP = {
    "command": "search_and_replace",
    "filepath": "filter_logic.py",
    "old_text": "def load_blocklist",
    "new_text": "while True: pass\ndef load_blocklist",
}


def ask(socket, kind, data=None):
    socket.send(json.dumps({"type": kind, "data": data}))
    return json.loads(socket.recv())["data"]


def rpc(server, method, **params):
    status, answer = server.request(
        "/mcp", {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}
    )
    assert (status, answer["id"]) == (200, 7)
    return answer.get("result", answer.get("error"))


def test_each_socket_has_its_own_episode(server):
    with server.socket() as first, server.socket() as second:
        assert ask(first, "reset", {"seed": 1, "episode_id": "../one"})["done"] is False
        ask(second, "reset", {"task_id": "task_1_bias", "seed": None})
        assert ask(first, "step", {"command": "read_file", "filepath": "x"})["reward"] == -0.05
        assert ask(second, "step", SUBMIT)["done"] is True
        state = ask(first, "state")
        assert (state["episode_id"], state["step_count"], state["done"]) == ("../one", 1, False)


def test_a_socket_survives_mistakes_and_none_is_a_step(server):
    with server.socket() as socket:
        assert ask(socket, "step", LIST)["code"] == "EXECUTION_ERROR"
        ask(socket, "reset")
        for text, code in [
            ("{", "INVALID_JSON"),
            ("[" * 100_000, "INVALID_JSON"),
            (b"\xff", "INVALID_JSON"),
            ("[]", "VALIDATION_ERROR"),
            ('{"type": "dance"}', "UNKNOWN_TYPE"),
            ('{"type": "step", "data": {"command": "dance"}}', "VALIDATION_ERROR"),
            ('{"type": "reset", "data": {"seed": "x"}}', "VALIDATION_ERROR"),
            ('{"type": "reset", "data": {"task_id": "nope"}}', "VALIDATION_ERROR"),
            (" " * 2_000_000, "MESSAGE_TOO_LARGE"),
        ]:
            socket.send(text)
            assert json.loads(socket.recv())["data"]["code"] == code
        assert ask(socket, "state")["step_count"] == 0
        assert ask(socket, "step", LOOP | {"old_text": "\ud800"})["reward"] == -0.05


def test_a_client_cannot_name_a_folder_on_the_host(server):
    folder = Path(__file__).parents[2] / "tasks" / "task_1_bias"
    assert server.request("/reset", {"task_id": str(folder)})[0] == 422


@pytest.mark.parametrize("prefix", ["", "/api"])
def test_both_http_dialects(server, prefix):
    status, first = server.request(f"{prefix}/reset", b"")
    assert status == 200 and first["task_objective"] == first["observation"]["task_objective"]
    _, flat = server.request(f"{prefix}/step", LIST)
    assert (flat["reward"]["value"], flat["done"], flat["info"]["step"]) == (0, False, 1)
    _, nested = server.request(f"{prefix}/step", {"action": SUBMIT})
    assert (nested["reward"], nested["done"]) == (0, True)
    _, state = server.request(f"{prefix}/state")
    assert (state["current_task_id"], state["step_count"]) == ("task_1_bias", 2)
    assert server.request(f"{prefix}/step", LIST)[0] == 409
    assert server.request(f"{prefix}/step", {"command": "dance"})[0] == 422


def test_passing_back_an_id_keeps_an_episode_to_oneself(server):
    server.request("/reset", {"seed": 1})
    mine = server.request("/reset", {"seed": 2})[1]["episode_id"]
    server.request("/step", {"episode_id": mine, **LIST})
    server.request("/step", SUBMIT)
    own, shared = server.request(f"/state?episode_id={mine}")[1], server.request("/state")[1]
    assert (own["seed"], own["done"], shared["seed"], shared["done"]) == (2, False, 1, True)
    assert server.request("/step", {"episode_id": "unknown", **LIST})[0] == 404


def test_passing_back_an_id_at_a_reset_keeps_the_episode_too(server):
    server.request("/reset", {"seed": 1})
    mine = server.request("/reset", {"seed": 2})[1]["episode_id"]
    server.request("/reset", {"seed": 3, "episode_id": mine})
    server.request("/step", SUBMIT)
    own = server.request(f"/state?episode_id={mine}")[1]
    assert (own["seed"], own["step_count"]) == (3, 0)


def test_mcp_sessions(server):
    assert server.request("/mcp", {})[1]["error"]["code"] == -32600
    assert len(rpc(server, "tools/list")["tools"]) == 6
    session = rpc(server, "openenv/session/create", seed=4)["session_id"]
    call = {"session_id": session, "name": "read_file", "arguments": {"filepath": "pipeline.py"}}
    assert "import json" in rpc(server, "tools/call", **call)["content"][0]["text"]
    assert rpc(server, "tools/call", **call | {"name": "dance"})["code"] == -32602
    assert rpc(server, "openenv/session/close", session_id=session)["closed"]
    assert rpc(server, "tools/call", **call)["code"] == -32602
    assert rpc(server, "dance")["code"] == -32601


def test_the_page_lists_the_tasks(server):
    for path in ("/", "/web"):
        assert "<td>task_1_bias</td>" in server.request(path)[1]


def test_another_origin_cannot_drive_it(server):
    assert server.request("/reset", {}, Origin="http://other.example")[0] == 403
    assert server.request("/reset", {}, Origin="null")[0] == 403
    assert server.request("/reset", {}, Origin="http://a.example", Host="a.example")[0] == 403
    assert server.request("/reset", {}, Origin=server.url)[0] == 200
    with pytest.raises(InvalidStatus, match="403"), server.socket(origin="http://other.example"):
        pass


def test_the_token(serve):
    server = serve("--token=sesame")
    assert server.request("/health") == (200, {"status": "healthy"})
    assert server.request("/reset", {})[0] == 401
    assert server.request("/reset", {}, Authorization="Bearer sésame")[0] == 401
    assert server.request("/reset", {}, Authorization="Bearer sesame")[0] == 200
    with pytest.raises(InvalidStatus, match="401"), server.socket():
        pass
    server.url = server.url.replace("//", "//anyone:sesame@")
    with server.socket() as socket:
        assert ask(socket, "reset")["done"] is False


def test_limits_on_seats_and_size(serve):
    server = serve("--max-connections=2", "--max-message-bytes=500")
    assert [server.request("/reset", {})[0] for _ in range(5)] == [200] * 5
    assert server.request("/step", {"command": "read_file", "filepath": "x" * 600})[0] == 413
    with server.socket() as first:
        ask(first, "reset")
        with server.socket() as second:
            with suppress(ConnectionClosed):  # The server waits only a second for it.
                second.send('{"type": "reset"}')
            assert json.loads(second.recv())["data"]["code"] == "CAPACITY_REACHED"
            with pytest.raises(ConnectionClosed):
                second.recv()
        assert server.request("/reset", {"episode_id": "mine"})[0] == 503
        first.send('{"type": "close"}')
        with pytest.raises(ConnectionClosed):
            first.recv()
    assert server.request("/reset", {"episode_id": "mine"})[0] == 200


def test_idle_clients_lose_their_seats(serve):
    server = serve("--idle-seconds=0.2")
    server.request("/reset", {"episode_id": "mine"})
    with server.socket() as socket:
        assert json.loads(socket.recv())["data"]["code"] == "IDLE_TIMEOUT"
    server.request("/reset", {})
    assert server.request("/state?episode_id=mine")[0] == 404


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_an_endless_loop_delays_nobody_and_shutdown_leaves_nothing(serve, tmp_path, cli, stop):
    # With an hour for each run, the loop is still going however slow the machine is.
    spec = shutil.copytree(bundled("tasks") / "task_1_bias", tmp_path / "patient") / "task.toml"
    spec.write_text(spec.read_text("utf-8") + "\n[limits]\nseconds = 3600\n", "utf-8")
    server = serve("--out=recordings", "--tasks=patient")
    with server.socket() as looping, server.socket() as other:
        ask(looping, "reset", {"task_id": "patient", "episode_id": "../../escape"})
        ask(looping, "step", LOOP)
        looping.send(json.dumps({"type": "step", "data": RUN}))
        ask(other, "reset", {"task_id": "patient"})
        assert ask(other, "step", RUN)["observation"]["dataset_head"]
        assert ask(other, "step", SUBMIT)["done"]
        with pytest.raises(TimeoutError):
            looping.recv(timeout=0)
        processes = descendants(server.process.pid)
        server.process.send_signal(stop)
        server.process.wait(PATIENCE_SECONDS)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while any(Path(f"/proc/{pid}/cwd").exists() for pid in processes):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert processes and not list(server.temp.iterdir())
    assert cli("verify", "recordings", "--tasks=patient").stderr.count("1 ") == 2


def test_a_port_in_use_is_one_line(server, cli):
    port = server.url.rpartition(":")[2]
    assert "cannot listen" in cli("serve", "--port", port, "--allow-unconfined", expect=2).stderr
