"""A playground where people, scripts and models repair broken data-curation pipelines.

The names in `__all__` are the public interface. They load on first use, so importing the package
costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from curator_tui.errors import CuratorError
    from curator_tui.kinds.code_eval.dataset import InContextLearningCodeEvalDataset
    from curator_tui.kinds.eval_sets.loader import AgentEvalSetLoader
    from curator_tui.kinds.eval_sets.templates import format_values
    from curator_tui.play.environment import DataCuratorEnvironment
    from curator_tui.play.tools import CuratorTools
    from curator_tui.schema import (
        Call,
        DataCuratorAction,
        DataCuratorObservation,
        DataCuratorReward,
        DataCuratorState,
        Reply,
    )

__version__ = "0.1.0"

__all__ = [
    "AgentEvalSetLoader",
    "Call",
    "CuratorError",
    "CuratorTools",
    "DataCuratorAction",
    "DataCuratorEnvironment",
    "DataCuratorObservation",
    "DataCuratorReward",
    "DataCuratorState",
    "InContextLearningCodeEvalDataset",
    "Reply",
    "format_values",
]

_HOMES = {
    "AgentEvalSetLoader": "kinds.eval_sets.loader",
    "Call": "schema",
    "CuratorError": "errors",
    "CuratorTools": "play.tools",
    "DataCuratorAction": "schema",
    "DataCuratorEnvironment": "play.environment",
    "DataCuratorObservation": "schema",
    "DataCuratorReward": "schema",
    "DataCuratorState": "schema",
    "InContextLearningCodeEvalDataset": "kinds.code_eval.dataset",
    "Reply": "schema",
    "format_values": "kinds.eval_sets.templates",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
