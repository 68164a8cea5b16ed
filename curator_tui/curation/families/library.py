"""A family's folder: `family.toml`, `family.py`, and a file for each stage and source quirk."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import Field, InstanceOf, StrictBool, model_validator

from curator_tui.base.errors import InputError
from curator_tui.core.schema import Strict
from curator_tui.curation.folder import Plugins, files_under, hash_folder
from curator_tui.curation.spec import Count, Words
from curator_tui.data import read_toml, refuse_newer_format, validated
from curator_tui.toolkit.stages import Fault

FORMAT = 1
SPEC_FILE = "family.toml"
QUIRK_SLOT = re.compile(r"^( +)# quirks\n", re.MULTILINE)

SizeName = Literal["small", "medium", "large"]
Edits = Mapping[str, str]
Options = Annotated[tuple[Any, ...], Field(min_length=1)]
Texts = Annotated[tuple[Words, ...], Field(min_length=1)]
_Model = TypeVar("_Model", bound=Strict)


class FamilySpec(Strict):
    """`family.toml`, which is all that a list of tasks reads."""

    format: Count = FORMAT
    title: Words
    version: Count = 1
    packages: tuple[str, ...] = ()
    steps: dict[SizeName, Count] = Field(min_length=1)
    """The sizes that the family comes in, each with its step budget."""


class Basics(Strict):
    """`family.py`: what all of a family's pipelines share."""

    phases: dict[str, str]
    """In the order in which they run, each with the docstring of its module."""
    projects: Texts
    """Names for the repository and its package."""
    inputs: Texts
    outputs: Texts
    sources: Texts
    tickets: Texts
    schema_text: Words = Field(alias="schema")
    field_names: tuple[str, ...] = ()
    variables: Annotated[tuple[dict[str, str], ...], Field(min_length=1)]
    """Ways to rename the usual variables. The first key of each is what stages pass along."""
    helpers: str
    """Imports and functions that any stage may use."""
    io: Texts | None = None
    """`read_rows` and `write_rows` in each style, where the data is not one JSON Lines file."""
    one_style: StrictBool = False
    """All stages of a pipeline take the same style, as when the styles are two libraries."""
    row: Callable[..., dict[str, Any]]
    input_files: Callable[..., Mapping[str, str | bytes]] | None = None


class Stage(Strict):
    """A file of `stages/`. A file of `quirks/` becomes one too, whose fault is its absence."""

    name: str
    file: str
    summary: Words
    phase: str = ""
    needs: tuple[str, ...] = ()
    held_out: StrictBool = False
    names: tuple[str, ...] = ()
    settings: dict[str, Options] = Field(default_factory=dict)
    contract: str = ""
    code: Annotated[tuple[Words, ...], Field(min_length=2)]
    oddities: Edits = Field(default_factory=dict)
    faults: Annotated[tuple[InstanceOf[Fault], ...], Field(min_length=1)]
    near_misses: dict[str, Edits] = Field(default_factory=dict)
    rows: Callable[..., Any]

    @property
    def is_quirk(self) -> bool:
        return self.file.startswith("quirks/")

    @model_validator(mode="after")
    def _check_edits(self) -> Self:
        changes = {f"fault {fault.name!r}": fault.edits for fault in self.faults}
        if len(changes) < len(self.faults):
            raise ValueError("two faults have the same name")
        changes |= {f"near miss {name!r}": edits for name, edits in self.near_misses.items()}
        for what, edits in (changes | {"ODDITIES": self.oddities}).items():
            for old in edits:
                if (most := max(code.count(old) for code in self.code)) != 1:
                    raise ValueError(f"{what}: {old!r} occurs {most} times; it must occur once")
        return self


class _Quirk(Strict):
    held_out: StrictBool = False
    settings: dict[str, Options] = Field(default_factory=dict)
    code: Texts
    symptom: Words
    hint: Words
    rows: Callable[..., Any]


class _Addition(Strict):
    """A file of `stages/` that adds faults, and rows that show them, to another stage."""

    extends: str
    faults: tuple[InstanceOf[Fault], ...]
    rows: Callable[..., Any] = Field(default=lambda draft: ())


class Family:
    """Reading `family.toml` runs none of the family's code. The rest is read on first use."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.plugins = folder, Plugins(folder)
        values = read_toml(folder / SPEC_FILE)
        refuse_newer_format(values, FORMAT, folder / SPEC_FILE)
        self.spec = validated(FamilySpec, values, folder / SPEC_FILE)

    @cached_property
    def content_hash(self) -> str:
        return hash_folder(self.folder)

    @cached_property
    def basics(self) -> Basics:
        return self._read(Basics, "family")

    @cached_property
    def files(self) -> list[str]:
        """Its stages and quirks, as `stages/NAME` and `quirks/NAME`."""
        found = (re.fullmatch(r"((stages|quirks)/\w+)\.py", n) for n in files_under(self.folder))
        return [match[1] for match in found if match]

    @cached_property
    def stages(self) -> dict[str, Stage]:
        """The stages and the quirks, by name."""
        additions = [file for file in self.files if hasattr(self.plugins.module(file), "EXTENDS")]
        stages: dict[str, Stage] = {}
        for stage in (self._read_stage(file) for file in self.files if file not in additions):
            if stages.setdefault(stage.name, stage) is not stage:
                raise self.error(stage.file, f"has the name of {stages[stage.name].file}.py")
        for file in additions:
            addition = self._read(_Addition, file)
            if addition.extends not in stages:
                raise self.error(file, f"EXTENDS: there is no stage {addition.extends!r}")
            stages[addition.extends] = self._extended(stages[addition.extends], addition, file)
        self._check_fit(stages)
        self._check_needs(stages)
        return stages

    def stage_of(self, file: str) -> Stage:
        return self.stages[getattr(self.plugins.module(file), "EXTENDS", Path(file).name)]

    def error(self, file: str, cause: str) -> InputError:
        return InputError(cause, self.folder / f"{file}.py")

    def _read(self, model: type[_Model], file: str, /, **given: object) -> _Model:
        """A model from a module's capitalised names and functions."""
        values = vars(self.plugins.module(file))
        found = {n.lower(): value for n, value in values.items() if n.isupper() and n[0] != "_"}
        found |= {name: values[name] for name in model.model_fields if callable(values.get(name))}
        return validated(model, found | given, self.folder / f"{file}.py")

    def _read_stage(self, file: str) -> Stage:
        summary = self.plugins.module(file).__doc__
        if not summary:
            raise self.error(file, "needs a docstring: one sentence for the result screen")
        about = {"name": Path(file).name, "file": file, "summary": summary.strip()}
        if file.startswith("stages/"):
            return self._read(Stage, file, **about)
        quirk = dict(self._read(_Quirk, file))
        absent = dict.fromkeys(quirk["code"], "")
        fault = Fault("not handled", quirk.pop("symptom"), quirk.pop("hint"), absent)
        return validated(Stage, quirk | about | {"faults": [fault]}, self.folder / f"{file}.py")

    def _extended(self, stage: Stage, addition: _Addition, file: str) -> Stage:
        more = {
            "faults": stage.faults + addition.faults,
            "rows": lambda draft: [*stage.rows(draft), *addition.rows(draft)],
        }
        return validated(Stage, dict(stage) | more, self.folder / f"{file}.py")

    def _check_fit(self, stages: Mapping[str, Stage]) -> None:
        """Any stages may meet in one file, so no two of them may define the same name."""
        phases = list(self.basics.phases)
        owners = dict.fromkeys(defined_names(self.basics.helpers), "family")
        has_slot = any(QUIRK_SLOT.search(stage.code[0]) for stage in stages.values())
        for stage in stages.values():
            if stage.is_quirk and not has_slot:
                raise self.error(stage.file, "no stage has a `# quirks` line to take its code")
            if not stage.is_quirk and stage.phase not in phases:
                raise self.error(stage.file, f"PHASE must be one of: {', '.join(phases)}")
            if not stage.is_quirk and not all(map(entry_of, stage.code)):
                raise self.error(stage.file, "each CODE must end with the stage's function")
            own = [] if stage.is_quirk else defined_names("\n".join(stage.code))
            names = [*own, *" ".join(stage.names).split()]
            for name in (*names, *stage.settings):
                if owners.setdefault(name, stage.file) != stage.file:
                    raise self.error(stage.file, f"{owners[name]}.py has the name {name} too")

    def _check_needs(self, stages: Mapping[str, Stage]) -> None:
        phases = list(self.basics.phases)
        for stage in stages.values():
            for name in stage.needs:
                other = stages.get(name)
                if not other or other.is_quirk:
                    raise self.error(stage.file, f"NEEDS: there is no stage {name!r}")
                if phases.index(other.phase) >= phases.index(stage.phase):
                    raise self.error(stage.file, f"NEEDS: {name} must be in an earlier phase")
                if other.held_out > stage.held_out:
                    raise self.error(stage.file, f"NEEDS: {name} is held out, and this is not")


def defined_names(code: str) -> list[str]:
    """The functions and constants at the top level."""
    return [a or b for a, b in re.findall(r"^def (\w+)|^(\w+) = ", code, re.MULTILINE)]


def entry_of(code: str) -> str:
    """The last function, which is the one that the pipeline calls."""
    return "".join(re.findall(r"^def (\w+)", code, re.MULTILINE)[-1:])
