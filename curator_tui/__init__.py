"""A playground where people, scripts and models repair broken data-curation pipelines.

The names in `__all__` are the public interface. They load on first use, so importing the package
costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from curator_tui.base.errors import CuratorError
    from curator_tui.code_eval.dataset import InContextLearningCodeEvalDataset
    from curator_tui.core.actions import DataCuratorAction
    from curator_tui.core.environment import CuratorTools, DataCuratorEnvironment
    from curator_tui.core.schema import (
        Call,
        DataCuratorObservation,
        DataCuratorReward,
        DataCuratorState,
        Reply,
    )
    from curator_tui.eval_sets.loader import AgentEvalSetLoader
    from curator_tui.eval_sets.templates import format_values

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
    "AgentEvalSetLoader": "eval_sets.loader",
    "Call": "core.schema",
    "CuratorError": "base.errors",
    "CuratorTools": "core.environment",
    "DataCuratorAction": "core.actions",
    "DataCuratorEnvironment": "core.environment",
    "DataCuratorObservation": "core.schema",
    "DataCuratorReward": "core.schema",
    "DataCuratorState": "core.schema",
    "InContextLearningCodeEvalDataset": "code_eval.dataset",
    "Reply": "core.schema",
    "format_values": "eval_sets.templates",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
