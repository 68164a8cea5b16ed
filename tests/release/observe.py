"""Looks at the package as a user does: through its command line, its servers and its public names.

Nothing here may import an internal module, so that these tests hold however the package is laid
out.
"""

import gzip
import hashlib
import inspect
import json
import os
import re
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel

import curator_tui
import curator_tui.toolkit

RELEASE = Path(__file__).parent.parent / "fixtures" / "release_1"
COMMAND = [sys.executable, "-m", "curator_tui"]
_SPECIAL_METHODS = {"__init__", "__enter__", "__exit__", "__len__", "__getitem__", "__iter__"}
_SHOW_HELPS = """
import runpy, sys
for command in sys.argv[1:]:
    sys.argv = ["curator-tui", *command.split(), "--help"]
    try:
        runpy.run_module("curator_tui", run_name="__main__")
    except SystemExit as ending:
        assert not ending.code, command
    print(end=chr(0), flush=True)
"""


def text_of(path):
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode()


def stored(name):
    return json.loads(text_of(RELEASE / name))


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def exported_rows(output):
    """The rows of an export, or the documents of an ATIF folder."""
    if output.is_dir():
        return [json.loads(text_of(file)) for file in sorted(output.glob("episode-*.json"))]
    return json_lines(text_of(output))


def task_at_seed_0(environment, folder, task_id):
    """A task's content hash, and a digest of each part of what it shows a player."""
    before = set(folder.glob("*.jsonl"))
    environment.reset(task_id, 0)
    [recording] = set(folder.glob("*.jsonl")) - before
    start = json_lines(text_of(recording))[0]
    parts = {key: start.get(key) for key in ("code", "data", "layout", "tools")}
    parts["objective"] = start["observation"]["task_objective"]
    digests = {
        key: hashlib.sha256(json.dumps(part, sort_keys=True).encode()).hexdigest()[:16]
        for key, part in parts.items()
    }
    return {"content_hash": start["task"]["content_hash"], **digests}


def python_surface():
    """Each public name, method and field, by its dotted name."""
    surface = {}
    for module in (curator_tui, curator_tui.toolkit):
        for name in module.__all__:
            value, dotted = getattr(module, name), f"{module.__name__}.{name}"
            if inspect.isclass(value):
                surface[dotted] = {"is": "class"}
                surface |= {f"{dotted}.{member}": about for member, about in _members(value)}
            else:
                surface[dotted] = _function(value)
    return surface


def _members(cls):
    fields = cls.model_fields if issubclass(cls, BaseModel) else {}
    for name, field in fields.items():
        default = {} if field.is_required() else {"default": _default_of(field)}
        yield name, {"is": "field", **default}
    own = [base for base in cls.__mro__ if base.__module__.startswith("curator_tui")]
    names = {name for base in own for name in (*vars(base), *inspect.get_annotations(base))}
    for name in sorted(names - set(fields) - set(vars(BaseModel) if fields else ()) - {"Config"}):
        if name.startswith("_") and name not in _SPECIAL_METHODS:
            continue
        value = getattr(cls, name, None)
        is_method = inspect.isfunction(value) or inspect.ismethod(value)
        yield name, _function(value) if is_method else {"is": "attribute"}


def _default_of(field):
    return repr(field.get_default(call_default_factory=True))


def _function(function):
    parameters = []
    for parameter in inspect.signature(function).parameters.values():
        about = {"name": parameter.name, "kind": parameter.kind.name}
        if parameter.default is not parameter.empty:
            about["default"] = re.sub(" at 0x[0-9a-fA-F]+", "", repr(parameter.default))
        parameters.append(about)
    return {"is": "function", "parameters": parameters}


def command_flags():
    """The flags that `--help` lists for each command and subcommand."""
    flags, waiting = {}, [[]]
    while waiting:
        helps, waiting = zip(waiting, _helps(waiting), strict=True), []
        for words, text in helps:
            options, _, commands = text.partition("\nCommands:\n")
            heads = re.findall(r"^  (-[\w-]+(?:(?:, | / )-[\w-]+)*)", options, re.M)
            names = re.findall(r"-[\w-]+", " ".join(heads))
            flags[" ".join(("curator-tui", *words))] = sorted(names)
            waiting += [[*words, name] for name in re.findall(r"^  (\S+)", commands, re.M)]
    return flags


def _helps(commands):
    """One process shows them all, since starting it takes most of the time."""
    arguments = [sys.executable, "-c", _SHOW_HELPS, *map(" ".join, commands)]
    return subprocess.check_output(arguments, encoding="utf-8").split("\0")[:-1]


@contextmanager
def serving(folder, *arguments):
    """Start `serve` or `workshop` on loopback, and give its address."""
    with subprocess.Popen(
        [*COMMAND, *arguments, "--host=127.0.0.1", "--port=0"],
        cwd=folder,
        env=os.environ | {"PYTHONUNBUFFERED": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ) as process:
        try:
            said = ""
            while not (address := re.search(r"http://127\.0\.0\.1:\d+", said)):
                line = process.stdout.readline()
                assert line, said
                said += line
            yield address.group()
        finally:
            process.terminate()
            process.communicate()


def request(url, route, body=None):
    """The status and the body of the answer to a route such as `POST /reset`."""
    method, path = route.split()
    data = json.dumps(body or {}).encode() if method == "POST" else None
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        response = direct.open(urllib.request.Request(url + path, data, method=method), timeout=120)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, response.read()


def mcp_tools(url):
    """Each tool's parameters, and those that it requires."""
    _, body = request(url, "POST /mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
    return {
        tool["name"]: {
            "parameters": list(tool["inputSchema"].get("properties", ())),
            "required": tool["inputSchema"].get("required", []),
        }
        for tool in json.loads(body)["result"]["tools"]
    }
