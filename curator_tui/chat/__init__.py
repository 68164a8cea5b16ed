"""The one rendering of an episode as chat. A live model and every export see the same text."""

from curator_tui.chat.messages import Chat, Message, Style, Turn, encodable, for_the_wire, render
from curator_tui.chat.tools import TOOL_SCHEMAS
from curator_tui.chat.wording import observation_text

__all__ = [
    "TOOL_SCHEMAS",
    "Chat",
    "Message",
    "Style",
    "Turn",
    "encodable",
    "for_the_wire",
    "observation_text",
    "render",
]
