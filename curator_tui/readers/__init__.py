"""Read users' files as people really save them. Every failure is an `InputError`."""

from curator_tui.readers.holding import Holding
from curator_tui.readers.json_files import parse_json, read_json, read_json_lines, read_records
from curator_tui.readers.tables import read_table
from curator_tui.readers.text import read_lines, read_text
from curator_tui.readers.toml_files import read_toml
from curator_tui.readers.validation import describe_invalid, refuse_newer_format, validated

__all__ = [
    "Holding",
    "describe_invalid",
    "parse_json",
    "read_json",
    "read_json_lines",
    "read_lines",
    "read_records",
    "read_table",
    "read_text",
    "read_toml",
    "refuse_newer_format",
    "validated",
]
