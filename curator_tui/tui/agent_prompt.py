"""Ask which agent should play."""

from curator_tui.agents.agent import AgentSpec
from curator_tui.agents.specs import SPEC_FORMS
from curator_tui.tui.dialogs import Prompt
from curator_tui.tui.playground import Playground


def agent_prompt(playground: Playground) -> Prompt[AgentSpec]:
    offered = playground.agent_spec or "oracle"
    return Prompt("Agent", f"Which agent? {SPEC_FORMS}.", playground.load_agent, offered)
