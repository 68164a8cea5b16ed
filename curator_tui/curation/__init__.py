"""Curation tasks: a folder with correct code, the faults to plant in it, and a data generator."""

from curator_tui.curation.task import CurationTask, load_task

__all__ = ["CurationTask", "load_task"]
