"""The text of `--agent`, which is a registered name and perhaps `:ARGUMENT`."""

from curator_tui.agents.agent import AgentSpec
from curator_tui.agents.model_settings import ModelOptions
from curator_tui.base.errors import InputError
from curator_tui.core import registry

# How help spells the arguments of the built-in agents. It can show no other package's.
_USAGE = {"script": "script:FILE", "openai": "openai[:MODEL]", "python": "python:module:Class"}
*_FORMS, _LAST = (_USAGE.get(name, name) for name in registry.names("agents"))

SPEC_FORMS = f"{', '.join(_FORMS)} or {_LAST}"


def load_agent(spec: str, model_options: ModelOptions | None = None) -> AgentSpec:
    name, _, argument = spec.partition(":")
    if name not in registry.names("agents"):
        raise InputError(f"{spec!r} is not an agent; use {SPEC_FORMS}", "--agent")
    agent: AgentSpec = registry.load("agents", name)(argument, model_options or ModelOptions())
    return agent
