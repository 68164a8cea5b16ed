"""The dataset card. It names no folder, so that it can be published with the data."""

import re
from collections import Counter

from curator_tui import __version__
from curator_tui.display import counted, visible
from curator_tui.export.options import DESCRIPTIONS, Format
from curator_tui.export.summary import Summary

_MOST_TASKS_LISTED = 30
_BACKTICKS = re.compile("`+")


def dataset_card(summary: Summary) -> str:
    options = summary.options
    unit = "file" if options.format is Format.ATIF else "row"
    files = [
        f"- {split}: {_code(path.name)}, {counted(count, unit)}"
        for split, (path, count) in zip(
            ("Train", "Validation"), summary.files.items(), strict=False
        )
    ]
    if options.validation:
        files.append(f"- Split by {options.split_by}")
    sections = [
        "# Episodes of repairing data-curation pipelines",
        f"Exported by curator-tui {__version__} in the format `{options.format}`:"
        f" {DESCRIPTIONS[options.format]}.",
        "\n".join(files),
        "## Contents",
        "\n".join(f"- {line}" for line in summary.kept()),
        f"Episodes by task: {_tally(summary.tasks)}.",
        f"Episodes by the last actor: {_tally(summary.actors)}.",
        "No prompt or target holds hidden data or a grader's feedback. Episodes of a study are"
        " here only with their player's consent to training. Players' notes are"
        f" {'included as reasoning' if options.notes else 'not included'}.",
    ]
    if warnings := [f"- {warning}" for warning in summary.warnings()]:
        sections += ["## Before you train", "\n".join(warnings)]
    return "\n\n".join(sections) + "\n"


def _tally(counts: Counter[str]) -> str:
    listed = [f"{_code(name)} {count:,}" for name, count in counts.most_common(_MOST_TASKS_LISTED)]
    others = len(counts) - len(listed)
    return ", ".join(listed) + (f" and {others:,} more" if others else "")


def _code(text: str) -> str:
    """A Markdown code span that the text cannot break out of."""
    longest = max(map(len, _BACKTICKS.findall(text)), default=0)
    fence, pad = "`" * (longest + 1), " " if longest else ""
    return f"{fence}{pad}{visible(text)}{pad}{fence}"
