"""What a seed draws: stages, their styles and settings, names, and the layout."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from string import Template
from typing import Any

from curator_tui.base.errors import InputError
from curator_tui.core.schema import Difficulty
from curator_tui.curation.families.library import (
    QUIRK_SLOT,
    Edits,
    Family,
    SizeName,
    Stage,
    entry_of,
)
from curator_tui.toolkit.rng import Rng
from curator_tui.toolkit.stages import Fault

Changes = Mapping[str, Edits]
"""The edits to make, by the name of the stage."""

_VOWEL_SOUND = re.compile(r"[aeio]|u[pt]|http")

JSON_LINES_IO = (
    """
def read_rows(path):
    with open(path, encoding="utf-8") as file:
        return [json.loads(line) for line in file]

def write_rows(rows, path):
    with open(path, "w", encoding="utf-8") as file:
        for row in rows:
            file.write(json.dumps(row, ensure_ascii=False) + "\\n")
""",
    """
def read_rows(path):
    rows = []
    with path.open(encoding="utf-8") as lines:
        for line in lines:
            if line.strip():
                rows.append(json.loads(line))
    return rows

def write_rows(rows, path):
    lines = [json.dumps(row, ensure_ascii=False) + "\\n" for row in rows]
    path.write_text("".join(lines), encoding="utf-8")
""",
)


@dataclass(frozen=True)
class Size:
    difficulty: Difficulty
    stages: tuple[int, int]
    lines: tuple[int, int]
    faults: tuple[int, int]
    quirks: tuple[int, int]
    """How many sources deviate. Those that are not planted as faults are already handled."""
    planted_quirks: tuple[int, int]
    layouts: tuple[str, ...]
    sources: int
    ordinary_rows: int
    """At least so many in the visible data, besides the rows that each stage brings."""

    def holds(self, files: Mapping[str, str]) -> bool:
        lines = sum(text.count("\n") for name, text in files.items() if name.endswith(".py"))
        return self.lines[0] <= lines <= self.lines[1]


SIZES: dict[SizeName, Size] = {
    "small": Size("easy", (2, 4), (40, 150), (1, 1), (0, 0), (0, 0), ("script", "modules"), 3, 10),
    "medium": Size(
        "medium", (5, 8), (150, 400), (2, 3), (0, 1), (0, 1), ("script", "modules"), 5, 40
    ),
    "large": Size("hard", (11, 16), (500, 2000), (4, 6), (2, 3), (1, 2), ("package",), 9, 120),
}


@dataclass(frozen=True)
class Step:
    """A stage in the style that was drawn, with any harmless oddities already in its code."""

    stage: Stage
    style: int
    code: str

    def fitting(self, edits: Edits) -> Edits:
        """Those that belong to this style; none, if an oddity stands in the way of one."""
        own = {old: new for old, new in edits.items() if old in self.stage.code[self.style]}
        return own if all(old in self.code for old in own) else {}

    def faults(self, *, held_out: bool) -> list[Fault]:
        wanted = (f for f in self.stage.faults if (f.held_out or self.stage.held_out) == held_out)
        return [fault for fault in wanted if self.fitting(fault.edits)]

    def edited(self, changes: Changes) -> str:
        code = self.code
        for old, new in changes.get(self.stage.name, {}).items():
            code = code.replace(old, new)
        return code


@dataclass(frozen=True)
class Plan:
    family: Family
    steps: tuple[Step, ...]
    quirks: tuple[Step, ...]
    odd_sources: Mapping[str, str]
    """The source that has each quirk."""
    sources: tuple[str, ...]
    """Those that have none."""
    settings: Mapping[str, Any]
    names: Mapping[str, str]
    """New names for functions and variables."""
    fields: Mapping[str, str]
    variable: str
    """What the stages pass along, before it is renamed."""
    io: str
    layout: str
    driver: int
    project: str
    input: str
    output: str

    def stage_code(self, changes: Changes) -> list[str]:
        """The code of each step with these changes, under the names that were drawn."""
        handlers = "".join(
            self.filled(quirk.edited(changes).lstrip("\n"), quirk.stage) for quirk in self.quirks
        )
        return [
            self.renamed(QUIRK_SLOT.sub(lambda s: textwrap.indent(handlers, s[1]), code))
            for code in (step.edited(changes) for step in self.steps)
        ]

    @property
    def entries(self) -> list[str]:
        return [self.renamed(entry_of(step.code)) for step in self.steps]

    @property
    def packages(self) -> tuple[str, ...]:
        """The family's, less those that only another style imports."""
        styles = "".join(self.family.basics.io or ())
        names = self.family.spec.packages
        return tuple(n for n in names if f"import {n}" in self.io or f"import {n}" not in styles)

    def filled(self, text: str, stage: Stage) -> str:
        """With each `$SETTING`, and a quirk's `$SOURCE`, filled in."""
        values = {name: _in_words(self.settings[name]) for name in stage.settings}
        return Template(text).safe_substitute(values, SOURCE=self.odd_sources.get(stage.name))

    def renamed(self, code: str) -> str:
        return self._name_pattern.sub(self._new_name, code)

    def prose(self, text: str, stage: Stage | None = None) -> str:
        """Text for the player, in which only the names between backticks are renamed."""
        known = {**self.names, **self.fields}
        text = self.filled(text, stage) if stage else text

        def rename(found: re.Match[str]) -> str:
            initial, name = found[1], known.get(found[2], found[2])
            article = f"{initial}{'n' * bool(_VOWEL_SOUND.match(name))} " if initial else ""
            return f"{article}`{name}`" if found[2] in known else found[0]

        return re.sub(r"(?:\b([Aa])n? )?`(\w+)`", rename, text.strip())

    @cached_property
    def _name_pattern(self) -> re.Pattern[str]:
        fields, names = ("|".join(group) or "(?!)" for group in (self.fields, self.names))
        # Docstrings are prose, and logging's `%(message)s` is not our variable.
        kept = r'''(?s:""".*?""")|%\(\w+'''
        return re.compile(rf"""{kept}|(["'])({fields})\1|(?<![\w."'\\])({names})\b""")

    def _new_name(self, found: re.Match[str]) -> str:
        quote, field, name = found.groups()
        return quote + self.fields[field] + quote if field else self.names.get(name, found[0])


def _in_words(value: object) -> str:
    return ", ".join(f"`{item}`" for item in value) if isinstance(value, list) else str(value)


def draw_stages(family: Family, size: Size, rng: Rng, *, test: bool) -> list[Stage]:
    """Stages with all that they need, and quirks. A test task gets one of each that is held out."""
    pool = rng.shuffled(stage for stage in family.stages.values() if test or not stage.held_out)
    stages, quirks = ([stage for stage in pool if stage.is_quirk == q] for q in (False, True))
    for group in (stages, quirks):
        first = next((stage for stage in group if stage.held_out), None)
        group.sort(key=lambda stage: stage is not first)
    chosen = with_needs(family, quirks[: rng.between(*size.quirks)])
    wanted = rng.between(*size.stages)
    for stage in stages:
        more = with_needs(family, [*chosen, stage])
        if sum(not one.is_quirk for one in more) <= wanted:
            chosen = more
    if sum(not one.is_quirk for one in chosen) < size.stages[0]:
        raise InputError(f"has too few stages for a pipeline of {size.stages[0]}", family.folder)
    return chosen


def with_needs(family: Family, stages: Sequence[Stage]) -> list[Stage]:
    found = {stage.name: stage for stage in stages}
    if any(stage.is_quirk for stage in stages):
        found |= {s.name: s for s in family.stages.values() if QUIRK_SLOT.search(s.code[0])}
    needed = [family.stages[name] for stage in found.values() for name in stage.needs]
    return list((found | {s.name: s for s in needed and with_needs(family, needed)}).values())


def draw_plan(
    family: Family, stages: Sequence[Stage], size: Size, rng: Rng, style: int | None = None
) -> Plan:
    basics, phases = family.basics, list(family.basics.phases)
    io = basics.io or JSON_LINES_IO
    io_style = rng.between(0, len(io) - 1) if style is None else style % len(io)

    def draw_step(stage: Stage) -> Step:
        is_given = basics.one_style or style is not None
        own = io_style if is_given else rng.between(0, len(stage.code) - 1)
        code = stage.code[own]
        for old, new in stage.oddities.items():
            code = code.replace(old, new) if rng.chance(0.3) else code
        return Step(stage, own, code)

    def draw_names(options: Sequence[str]) -> dict[str, str]:
        return {names[0]: rng.pick(names) for names in map(str.split, options)}

    steps = [draw_step(stage) for stage in rng.shuffled(stages)]
    quirks = tuple(step for step in steps if step.stage.is_quirk)
    steps = [step for step in steps if not step.stage.is_quirk]
    sources = rng.sample(basics.sources, min(size.sources, len(basics.sources)))
    variables = rng.pick(basics.variables)
    names = [options for stage in stages for options in stage.names]
    return Plan(
        family=family,
        steps=tuple(sorted(steps, key=lambda step: phases.index(step.stage.phase))),
        quirks=quirks,
        odd_sources={quirk.stage.name: sources[n] for n, quirk in enumerate(quirks)},
        sources=tuple(sources[len(quirks) :]),
        settings={n: rng.pick(o) for s in family.stages.values() for n, o in s.settings.items()},
        names=variables | draw_names([*names, *_IO_NAMES]),
        fields=draw_names(basics.field_names),
        variable=next(iter(variables)),
        io=io[io_style],
        layout=rng.pick(size.layouts),
        driver=rng.between(0, 2),
        project=rng.pick(basics.projects),
        input=rng.pick(basics.inputs),
        output=rng.pick(basics.outputs),
    )


_IO_NAMES = ("read_rows read_input load_input load_raw", "write_rows write_jsonl write_output save")
