"""Write a report as JSON, CSV or Markdown, escaping whatever a player wrote."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from pathlib import Path

from curator_tui.base.display import visible
from curator_tui.base.errors import InputError, require_extra
from curator_tui.report.figures import TaskRow
from curator_tui.report.intervals import Estimate
from curator_tui.report.selection import Reason
from curator_tui.report.summary import Report
from curator_tui.report.tables import Table, tables

_FORMAT = 1
_FILES_LISTED = 2
_BRIEF_KEYS = ("player", "task_id", "episodes", "solved", "solve_rate", "ci_low", "ci_high")

# A spreadsheet set to another separator starts a new cell after a semicolon.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[=+\-@＝＋－＠])""")
_MARKDOWN = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.I)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def brief_rows(report: Report, pass_at: Sequence[int] = ()) -> Iterator[dict[str, object]]:
    """What `--json` prints. A pass@k is null where no seed had k attempts."""
    passes = {(one.player, one.task_id, one.k): one for one in report.pass_at}
    for row in sorted(report.players, key=lambda row: (row.player, row.task_id)):
        brief = {key: getattr(row, key) for key in _BRIEF_KEYS}
        for k in pass_at:
            found = passes.get((row.player, row.task_id, k))
            brief[f"pass@{k}"] = found and found.value
            brief[f"pass@{k}_ci"] = found and [found.ci_low, found.ci_high]
        yield brief


def writer_for(path: Path) -> Callable[[Report], str]:
    """Raises at once if the file's format is unknown, or needs what is not installed."""
    suffix = path.suffix.lower()
    if suffix in (".html", ".htm"):
        require_extra("report", "jinja2", "matplotlib")
        from curator_tui.report.page import as_html

        return as_html
    writers = {".json": as_json, ".csv": as_csv, ".md": as_markdown, ".markdown": as_markdown}
    if suffix not in writers:
        raise InputError("must end in .html, .md, .csv or .json", path)
    return writers[suffix]


def as_json(report: Report) -> str:
    return json.dumps({"format": _FORMAT, **vars(report)}, indent=2, default=_plain) + "\n"


def as_csv(report: Report) -> str:
    """A row for each player and task."""
    notes, errors = defaultdict(list), defaultdict[tuple[str, str], int](int)
    for note in report.notes:
        notes[note.player, note.task_id].append(note.text)
    for one in report.exclusions:
        errors[one.player, one.task_id] += one.reason is Reason.ERROR
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*(field.name for field in fields(TaskRow)), "errors", "notes"])
    for row in report.players:
        key = (row.player, row.task_id)
        writer.writerow(map(_cell, [*vars(row).values(), errors[key], " | ".join(notes[key])]))
    return text.getvalue()


def as_markdown(report: Report) -> str:
    parts = [f"# {_escaped(report.title)}", f"**{report.label}**" if report.label else ""]
    parts.append("\n".join(f"- {_escaped(caution)}" for caution in report.cautions))
    for table in tables(report):
        parts += [f"## {table.title}", table.about, "\n".join(_markdown_lines(table))]
    parts += ["## Methods", _escaped(report.methods)] if report.methods else []
    return "\n\n".join(filter(None, parts)) + "\n"


def _plain(value: object) -> dict[str, object]:
    if isinstance(value, Estimate):
        similar = value.similar_tasks
        return {
            "value": value.value,
            "these_tasks": value.these_tasks._asdict(),
            "similar_tasks": similar._asdict() if similar else None,
        }
    return vars(value)


def _cell(value: object) -> object:
    return _FORMULA.sub(r"\1'", visible(value)) if isinstance(value, str) else value


def _markdown_lines(table: Table) -> Iterator[str]:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    headers, rows = table.headers, table.rows
    if table.files:
        headers = [*headers, "Recordings"]
        rows = [[*row, _first_few(own)] for row, own in zip(rows, table.files, strict=True)]
    yield line(header.removeprefix(">") for header in headers)
    yield line("---:" if header.startswith(">") else "---" for header in headers)
    yield from (line(map(_escaped, row)) for row in rows)


def _first_few(files: Sequence[str]) -> str:
    more = len(files) - _FILES_LISTED
    return ", ".join(files[:_FILES_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def _escaped(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", visible(text)).translate(_ENTITIES)
