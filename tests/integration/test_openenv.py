"""The stock `openenv` package judges the server."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

import pytest

from curator_tui.core.catalog import Catalog
from tests.server.conftest import Server

os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("server"))
    yield running
    running.stop()


def validate(*arguments, folder):
    command = [Path(sys.executable).with_name("openenv"), "validate", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_static_validator_passes_at_the_root():
    validate("--level", "static", folder=ROOT)


def test_the_runtime_validator_passes(server, tmp_path):
    validate("--url", server.url, folder=tmp_path)


async def test_the_generic_client_plays_32_isolated_episodes_at_once(server):
    from openenv.core import GenericEnvClient

    task, everyone = Catalog().find("task_1_bias"), asyncio.Barrier(32)

    async def play(seed):
        instance = task.instance(seed)
        broken = instance.code["filter_logic.py"]
        text = instance.solution().stages[-1]["filter_logic.py"] if seed % 2 else broken
        edit = {
            "filepath": "filter_logic.py",
            "old_text": broken,
            "new_text": f"{text}print({seed})",
        }
        async with GenericEnvClient(base_url=server.url) as env:
            await env.reset(task_id="task_1_bias", seed=seed, episode_id=f"episode-{seed}")
            await env.step({"command": "search_and_replace", **edit})
            await everyone.wait()
            run = await env.step({"command": "execute_pipeline"})
            last, state = await env.step({"command": "submit"}), await env.state()
        printed = run.observation["terminal_output"].split("\n")[0]
        return printed, last.reward, last.done, state["episode_id"], state["step_count"]

    results = await asyncio.gather(*map(play, range(32)))
    assert results == [(str(n), n % 2, True, f"episode-{n}", 3) for n in range(32)]


@pytest.mark.parametrize("over_http", [False, True])
async def test_the_tool_client_lists_and_calls_the_commands(server, over_http):
    from openenv.core.mcp_client import MCPToolClient

    client = MCPToolClient(base_url=server.url)
    client.use_production_mode = over_http
    async with client as env:
        await env.reset(seed=5)
        assert len(await env.list_tools()) == 6
        result = await env.call_tool("read_file", filepath="blocklist.txt")
    blocklist = Catalog().find("task_1_bias").instance(5).data["blocklist.txt"].read().decode()
    assert result["observation"]["terminal_output"] == blocklist
