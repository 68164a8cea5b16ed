"""The names, parameters, flags and routes of release 1 are all still there. More may be added."""

import json

from websockets.sync.client import connect

from curator_tui import AgentEvalSetLoader
from tests.release.observe import (
    RELEASE,
    command_flags,
    mcp_tools,
    python_surface,
    request,
    serving,
    stored,
)

SURFACE = stored("surface.json")


def assert_takes_the_same_calls(now, then, name):
    # A parameter that gains a default, and takes None for it, still takes every earlier call.
    required = {parameter["name"]: parameter for parameter in then if "default" not in parameter}
    now = [
        old if (old := required.get(new["name"])) and old["kind"] == new["kind"] else new
        for new in now
    ]
    positional = [parameter for parameter in then if parameter["kind"] != "KEYWORD_ONLY"]
    assert now[: len(positional)] == positional, name
    by_name = {parameter["name"]: parameter for parameter in now}
    for parameter in then:
        assert by_name.pop(parameter["name"], None) == parameter, name
    for added in by_name.values():
        assert "default" in added or added["kind"].startswith("VAR_"), name


def test_public_names_keep_their_parameters_and_fields():
    surface = python_surface()
    assert set(SURFACE["python"]) - set(surface) == set()
    for name, then in SURFACE["python"].items():
        if then["is"] == surface[name]["is"] == "function":
            assert_takes_the_same_calls(surface[name]["parameters"], then["parameters"], name)
        else:
            assert surface[name] == then, name
    for name in set(surface) - set(SURFACE["python"]):
        if surface[name]["is"] == "field" and name.rpartition(".")[0] in SURFACE["python"]:
            assert "default" in surface[name], f"{name} is new, and required"


def test_a_loaded_eval_set_keeps_its_attributes():
    loader = AgentEvalSetLoader(filepath=RELEASE / "tasks" / "workspace.json")
    [task], [actions] = loader.tasks, loader.tasks_expected_actions
    assert (task.id, task.task_id, task.mode) == ("release_workspace", "tutorial", "in_order")
    assert task.instructions == "Read the pipeline, then run it."
    assert actions[0]["command"] == actions[0].command == "read_file"
    assert not loader.ignored_keys


def test_commands_keep_their_flags():
    flags = command_flags()
    assert set(SURFACE["commands"]) - set(flags) == set()
    for command, then in SURFACE["commands"].items():
        assert set(then) - set(flags[command]) == set(), command


def test_the_server_keeps_its_routes_and_tools(tmp_path):
    with serving(tmp_path, "serve", "--allow-unconfined") as url:
        for route in SURFACE["server"]["routes"]:
            body = {"action": {"command": "list_directory"}} if route.endswith("/step") else None
            assert request(url, route, body)[0] == 200, route
        tools = mcp_tools(url)
        for name, then in SURFACE["server"]["mcp_tools"].items():
            assert set(then["parameters"]) <= set(tools[name]["parameters"]), name
            assert set(tools[name]["required"]) <= set(then["required"]), name
        for path in SURFACE["server"]["sockets"]:
            with connect(url.replace("http", "ws") + path, proxy=None, open_timeout=120) as socket:
                socket.send(json.dumps({"type": "reset"}))
                assert json.loads(socket.recv(120))["type"] == "observation"


def test_the_workshop_keeps_its_routes(tmp_path):
    """Someone who has not joined is refused by most of them, but never told "not found"."""
    with serving(tmp_path, "workshop") as url:
        assert request(url, "GET /no-such-route")[0] == 404
        statuses = {route: request(url, route)[0] for route in SURFACE["workshop"]}
    assert statuses == SURFACE["workshop"]
