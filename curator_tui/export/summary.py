"""What an export kept and left out, in words for the terminal, the dialog and the dataset card.

The card names no folder, so that it can be published with the data.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from curator_tui import __version__
from curator_tui.base.display import counted, visible
from curator_tui.core.recording import time_out_warning
from curator_tui.export.options import ExportOptions

CHARS_PER_TOKEN = 3
"""About right for code and JSON; no tokenizer is at hand."""
TRL_MAX_LENGTH = 1024
CARD_TITLE = "# Episodes of repairing data-curation pipelines"
_MOST_TASKS_LISTED = 30
_BACKTICKS = re.compile("`+")


@dataclass(frozen=True)
class Lengths:
    """In characters."""

    shortest: int
    median: int
    longest: int
    too_long: int
    """How many rows would probably be cut at TRL's default length."""


@dataclass
class Summary:
    options: ExportOptions
    recordings: int = 0
    rows: int = 0
    tasks: Counter[str] = field(default_factory=Counter)
    """The episodes that were kept, by task."""
    actors: Counter[str] = field(default_factory=Counter)
    episodes_left_out: Counter[str] = field(default_factory=Counter)
    rows_left_out: Counter[str] = field(default_factory=Counter)
    over_budget: int = 0
    with_mistakes: int = 0
    with_reasoning: int = 0
    with_notes: int = 0
    overlap: tuple[int, int] | None = None
    """The validation edits that also occur in training, and all of them."""
    doubtful_time_outs: int = 0
    control_tokens: Counter[str] = field(default_factory=Counter)
    """The rows that were kept, by the first such token in each."""
    lengths: Lengths | None = None
    files: dict[Path, int] = field(default_factory=dict)
    """The training file and then any validation file, with the rows of each."""
    card: Path | None = None

    def written(self) -> Iterator[str]:
        unit = "file" if self.options.row_format.archival else "row"
        for path, count in self.files.items():
            yield f"Wrote {counted(count, unit)} to {path}"
        if self.card:
            yield f"Wrote the dataset card to {self.card}"

    def kept(self) -> Iterator[str]:
        yield f"Kept {self.tasks.total():,} of {counted(self.recordings, 'recording')}."
        yield from self.left_out()
        if lengths := self.lengths:
            yield (
                f"Row lengths: {lengths.shortest:,} to {lengths.longest:,} characters, median"
                f" {lengths.median:,}. The longest is about"
                f" {lengths.longest // CHARS_PER_TOKEN:,} tokens."
            )
        yield f"{counted(self.over_budget, 'episode')} ran past an agent's step budget."
        if self.overlap:
            shared, edits = self.overlap
            yield f"{shared:,} of {counted(edits, 'validation edit')} also occur in training."
        if self.with_reasoning and not (self.options.reasoning or self.options.row_format.archival):
            episodes = counted(self.with_reasoning, "episode")
            yield f"A model's reasoning was left out of {episodes}; --reasoning keeps it."
        if self.with_notes and not self.options.notes:
            episodes = counted(self.with_notes, "episode")
            yield f"Notes were left out of {episodes}; --notes keeps them."

    def left_out(self) -> Iterator[str]:
        for unit, reasons in (("recording", self.episodes_left_out), ("row", self.rows_left_out)):
            for reason, count in reasons.most_common():
                yield f"Left out {counted(count, unit)}: {reason}."

    def warnings(self) -> Iterator[str]:
        if self.doubtful_time_outs:
            yield time_out_warning(self.doubtful_time_outs)
        if len(self.files) > 1 and not (
            self.options.as_dataset or self.options.row_format.archival
        ):
            yield (
                "`datasets` guesses splits from file names, and may read the validation file into"
                " training too. Name both in data_files, or export with --dataset DIR."
            )
        if self.control_tokens:
            yield (
                f"Control tokens such as {self.control_tokens.most_common(1)[0][0]} are in"
                f" {counted(self.control_tokens.total(), 'row')}. A tokenizer that has them reads"
                " them as turn breaks; --no-control-tokens leaves those rows out."
            )
        if self.with_mistakes and self.options.row_format.teaches_every_step:
            yield (
                "Refused actions, or steps from which a person took over, are in"
                f" {counted(self.with_mistakes, 'row')}, and a trainer would learn them too."
                " --format steps keeps them as context only."
            )
        if self.lengths and self.lengths.too_long and not self.options.row_format.archival:
            yield (
                f"TRL's default max_length of {TRL_MAX_LENGTH:,} tokens would cut the end off about"
                f" {counted(self.lengths.too_long, 'row')}; set max_length=None."
            )


def dataset_card(summary: Summary) -> str:
    options = summary.options
    unit = "file" if options.row_format.archival else "row"
    files = [
        f"- {split}: {_code(path.name)}, {counted(count, unit)}"
        for split, (path, count) in zip(
            ("Train", "Validation"), summary.files.items(), strict=False
        )
    ]
    if options.validation:
        files.append(f"- Split by {options.split_by}")
    if options.hold_out:
        files.append(f"- Held out: {', '.join(map(_code, options.hold_out))}")
    sections = [
        *([_hub_metadata(summary)] if options.as_dataset else []),
        CARD_TITLE,
        f"Exported by curator-tui {__version__} in the format `{options.format}`:"
        f" {options.row_format.description}.",
        "\n".join(files),
        "## Contents",
        "\n".join(f"- {line}" for line in summary.kept()),
        f"Episodes by task: {_tally(summary.tasks)}.",
        f"Episodes by the last actor: {_tally(summary.actors)}.",
        "No prompt or target holds hidden data or a grader's feedback. Episodes of a study are"
        " here only with their player's consent to training. Players' notes are"
        f" {'included as reasoning' if options.notes else 'not included'}."
        f" Models' reasoning is {'included' if options.reasoning else 'not included'}."
        " An actor of `script` is a program, whose notes come from templates.",
    ]
    if warnings := [f"- {warning}" for warning in summary.warnings()]:
        sections += ["## Before you train", "\n".join(warnings)]
    return "\n\n".join(sections) + "\n"


def _hub_metadata(summary: Summary) -> str:
    """The block from which `datasets` and the Hub take the splits."""
    splits = (f"  - split: {path.stem}\n    path: data/{path.name}\n" for path in summary.files)
    head = "task_categories:\n- text-generation\ntags:\n- curator-tui\n"
    return f"---\n{head}configs:\n- config_name: default\n  data_files:\n{''.join(splits)}---"


def _tally(counts: Counter[str]) -> str:
    listed = [f"{_code(name)} {count:,}" for name, count in counts.most_common(_MOST_TASKS_LISTED)]
    others = len(counts) - len(listed)
    return ", ".join(listed) + (f" and {others:,} more" if others else "")


def _code(text: str) -> str:
    """A Markdown code span that the text cannot break out of."""
    longest = max(map(len, _BACKTICKS.findall(text)), default=0)
    fence, pad = "`" * (longest + 1), " " if longest else ""
    return f"{fence}{pad}{visible(text)}{pad}{fence}"
