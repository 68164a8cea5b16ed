"""The text of `--agent`, made into a way to make agents."""

import hashlib
from functools import partial
from pathlib import Path

from curator_tui.agents.agent import AgentSpec
from curator_tui.agents.imported import find_class, make_imported, own_modules
from curator_tui.agents.model import model_agent
from curator_tui.agents.model_settings import ModelOptions
from curator_tui.agents.oracle import Oracle
from curator_tui.agents.scripted import Scripted, read_script
from curator_tui.base.errors import InputError
from curator_tui.base.paths import expand_home
from curator_tui.core.recording import Player
from curator_tui.eval_sets.loader import is_eval_set
from curator_tui.eval_sets.walkthrough import play_entry, read_entries

SPEC_FORMS = "oracle, noop, script:FILE, openai[:MODEL] or python:module:Class"


def load_agent(spec: str, model_options: ModelOptions | None = None) -> AgentSpec:
    kind, _, argument = spec.partition(":")
    if spec == "oracle":
        return AgentSpec(Player(name=spec, actor="script"), Oracle)
    if spec == "noop":
        return AgentSpec(Player(name=spec, actor="script"), partial(Scripted, ()))
    if kind == "script" and argument:
        return _script(expand_home(argument))
    if kind == "openai":
        return model_agent(argument, model_options or ModelOptions())
    if kind == "python":
        find_class(argument)
        return AgentSpec(
            Player(name=spec, actor="script"),
            partial(make_imported, argument),
            trusted=False,
            resumable=False,
            own_modules=own_modules(argument),
        )
    raise InputError(f"{spec!r} is not an agent; use {SPEC_FORMS}", "--agent")


def _script(path: Path) -> AgentSpec:
    entries = read_entries(path) if is_eval_set(path) else None
    actions = [entry.as_record() for entry in entries] if entries else read_script(path)
    # The hash tells two scripts of one name apart; the folder would give the host away.
    settings = {"sha256": hashlib.sha256(ascii(actions).encode()).hexdigest()}
    player = Player(name=f"script:{path.name}", actor="script", settings=settings)
    return AgentSpec(
        player, partial(play_entry, entries) if entries else partial(Scripted, actions)
    )
