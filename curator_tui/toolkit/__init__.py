"""What a task's `generate.py` and `grade.py` import. `docs/toolkit.md` is the reference.

Recordings are replayed from their seeds, so what a function here returns for a seed never changes.
"""

from curator_tui.toolkit.cases import Case, Dataset, Trial, arrange, at_scale, dropped, kept
from curator_tui.toolkit.files import csv_text, jsonl, whole_file
from curator_tui.toolkit.rng import Rng
from curator_tui.toolkit.stages import Draft, Fault
from curator_tui.toolkit.text import (
    awkward,
    chat,
    code_exchange,
    document,
    exchange,
    exchanges,
    fill,
    foreign_exchange,
    paragraph,
    sentence,
)

__all__ = [
    "Case",
    "Dataset",
    "Draft",
    "Fault",
    "Rng",
    "Trial",
    "arrange",
    "at_scale",
    "awkward",
    "chat",
    "code_exchange",
    "csv_text",
    "document",
    "dropped",
    "exchange",
    "exchanges",
    "fill",
    "foreign_exchange",
    "jsonl",
    "kept",
    "paragraph",
    "sentence",
    "whole_file",
]
