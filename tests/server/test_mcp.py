"""Both transports, through the official SDK's client."""

import asyncio
import os
import sys

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from curator_tui.core.actions import NEWEST
from curator_tui.core.catalog import Catalog
from curator_tui.core.recording_files import read_recordings


def stdio(folder, *flags):
    arguments = ["-m", "curator_tui", "mcp", "--allow-unconfined", *flags]
    return StdioServerParameters(
        command=sys.executable, args=arguments, cwd=folder, env=dict(os.environ)
    )


def client(where, name, **options):
    return Client(where, client_info=Implementation(name=name, version="1"), **options)


async def call(connected, name, **arguments):
    result = await connected.call_tool(name, arguments)
    return "\n".join(part.text for part in result.content), result.is_error


async def solve(connected, task_id, seed):
    instance = Catalog().find(task_id).instance(seed)
    opening, _ = await call(connected, "start_task", task_id=task_id, seed=seed)
    assert instance.objective in opening
    for path, text in instance.solution().stages[-1].items():
        if text != instance.code[path]:
            edit = {"filepath": path, "old_text": instance.code[path], "new_text": text}
            await call(connected, "search_and_replace", **edit)
    assert "42" in (await call(connected, "run_python", code="6 * 7"))[0]
    assert "Score: 1.00" in (await call(connected, "submit"))[0]


def played(folder):
    recordings = read_recordings([folder / "trajectories"], pytest.fail)
    return sorted((r.start.player.name, r.start.task_id, r.end and r.end.score) for r in recordings)


@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_two_clients_choose_and_play_their_own_episodes(serve, tmp_path, transport):
    where = stdio(tmp_path) if transport == "stdio" else serve("--out=trajectories").url + "/mcp"

    async def play(name, task_id, mode):
        async with client(where, name, mode=mode) as connected:
            tools = {tool.name for tool in (await connected.list_tools()).tools}
            assert tools == {*NEWEST.actions, "list_tasks", "start_task"}
            assert task_id in (await call(connected, "list_tasks"))[0]
            text, failed = await call(connected, "start_task", task_id="task_1_bais")
            assert failed
            assert "task_1_bias" in text
            await solve(connected, task_id, 3)
            text, failed = await call(connected, "list_directory")
            assert failed
            assert "start_task" in text
            await solve(connected, "tutorial", 0)

    await asyncio.gather(play("one", "task_1_bias", "auto"), play("two", "task_3_pii", "legacy"))
    assert played(tmp_path) == [
        ("mcp:one", "task_1_bias", 1),
        ("mcp:one", "tutorial", 1),
        ("mcp:two", "task_3_pii", 1),
        ("mcp:two", "tutorial", 1),
    ]


async def test_an_assigned_instance_gets_one_attempt(tmp_path):
    async with client(stdio(tmp_path, "--task=task_3_pii", "--seed=5"), "one") as connected:
        assert (await call(connected, "list_tasks"))[0].count("\n") == 0
        assert (await call(connected, "start_task", task_id="tutorial"))[1]
        first, _ = await call(connected, "list_directory")
        assert Catalog().find("task_3_pii").instance(5).objective in first
        assert "Invalid action" in (await call(connected, "read_file", start_line="top"))[0]
        await solve(connected, "task_3_pii", 5)
        assert await call(connected, "start_task") == (
            "You have one attempt, at task_3_pii at seed 5.",
            True,
        )
    assert played(tmp_path) == [("mcp:one", "task_3_pii", 1)]


async def test_a_client_that_chooses_nothing_gets_the_default_task_to_itself(server):
    for name in ("one", "two"):
        async with client(f"{server.url}/mcp", name) as connected:
            assert "Contract" in (await call(connected, "list_directory"))[0]
            assert "Score" in (await call(connected, "submit"))[0]
    assert server.request("/mcp", {"method": "ping"}, **{"Mcp-Session-Id": "gone"})[0] == 404


def test_an_invalid_action_can_be_a_penalised_step(serve):
    server = serve("--penalize-invalid", "--commands=basic")
    assert "changes" not in server.request("/reset", {})[1]["observation"]
    for action in ({"command": "Let me think."}, {"command": "run_python", "code": "1"}):
        status, answer = server.request("/step", {"action": action})
        assert (status, answer["reward"]) == (200, -0.1)
    assert "code" not in server.request("/schema")[1]["action"]["properties"]
