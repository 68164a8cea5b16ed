"""Read users' files as people really save them. Every failure is an `InputError`."""

from curator_tui.data.json_files import parse_json, read_json, read_json_lines, read_records
from curator_tui.data.rows import read_rows, read_table
from curator_tui.data.size_limits import SizeTally
from curator_tui.data.text import read_lines, read_text
from curator_tui.data.toml_files import read_toml
from curator_tui.data.validation import describe_invalid, refuse_newer_format, validated

__all__ = [
    "SizeTally",
    "describe_invalid",
    "parse_json",
    "read_json",
    "read_json_lines",
    "read_lines",
    "read_records",
    "read_rows",
    "read_table",
    "read_text",
    "read_toml",
    "refuse_newer_format",
    "validated",
]
