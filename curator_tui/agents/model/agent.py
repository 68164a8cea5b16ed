"""A model as a player. It keeps no state, so it can join or resume an episode at any step."""

import zlib
from functools import partial
from typing import Any

from curator_tui.agents.agent import AgentSpec, Briefing
from curator_tui.agents.model.endpoint import Endpoint
from curator_tui.agents.model.replies import read_reply
from curator_tui.agents.model.settings import ModelOptions
from curator_tui.chat import Style, for_the_wire, render
from curator_tui.schema import DataCuratorObservation, Reply
from curator_tui.trajectory.events import Player


class _ModelAgent:
    def __init__(self, endpoint: Endpoint, briefing: Briefing) -> None:
        self._endpoint, self._recording = endpoint, briefing.recording

    def act(self, observation: DataCuratorObservation) -> Reply:
        has_own_tools = self._recording.start.tools is not None
        tool_calls = has_own_tools or self._endpoint.options.tool_calls
        chat = render(self._recording, Style.TOOL_CALLS if tool_calls else Style.JSON)
        settings: dict[str, Any] = {"seed": self._seed()}
        if chat.tools:
            settings["tools"] = chat.tools
        if not tool_calls:
            settings["response_format"] = {"type": "json_object"}
        completion = self._endpoint.complete(for_the_wire(chat.prompt()), **settings)
        return read_reply(completion, tool_calls=tool_calls, may_answer=has_own_tools)

    def _seed(self) -> int:
        """A batch can be repeated where the provider honours seeds, yet its attempts differ."""
        start = self._recording.start
        moment = f"{start.seed} {start.labels.attempt} {len(self._recording.steps)}"
        return zlib.crc32(moment.encode()) >> 1


def model_agent(model: str, options: ModelOptions) -> AgentSpec:
    endpoint = Endpoint.open(model, options)
    settings = {
        "model": endpoint.name,
        "tool_calls": options.tool_calls,
        "temperature": options.temperature,
        "max_tokens": options.max_tokens,
    }
    player = Player(name=f"openai:{endpoint.name}", actor="model", settings=settings)
    return AgentSpec(player, partial(_ModelAgent, endpoint), trusted=False, waits_on_network=True)
