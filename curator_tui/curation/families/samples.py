"""Make a plan's visible or hidden data, and run versions of its pipeline on it."""

import json
import pickle
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from types import CodeType
from typing import Any

from curator_tui.base.errors import CuratorError
from curator_tui.curation.families.library import Stage
from curator_tui.curation.families.plan import Changes, Plan, Size
from curator_tui.toolkit.cases import Case, Dataset, arrange
from curator_tui.toolkit.files import csv_text, jsonl
from curator_tui.toolkit.rng import Rng
from curator_tui.toolkit.stages import ID_LENGTH, Draft

ORDINARY = "ordinary rows"
_HIDDEN_ORDINARY_ROWS = 12


class StageError(Exception):
    """A stage's code raised. That is the author's error only where the code is the correct one."""

    def __init__(self, file: str, error: Exception) -> None:
        super().__init__(f"the code raises {type(error).__name__}: {error}")
        self.file = file


class Sample:
    """One part of the data, laid out in a folder while the composer tries faults on it."""

    def __init__(self, plan: Plan, size: Size, rng: Rng, folder: Path, *, hidden: bool) -> None:
        self.plan, self._folder = plan, folder
        self._inputs: list[tuple[str, bytes]] = []
        """The correct code of each step, and the rows that go into it."""
        draft = Draft(rng, plan.settings, plan.family.basics.row)
        self._cases = arrange(rng, self._make_cases(draft, size, hidden), id_field=None)
        with plan.family.plugins.blamed("family"):
            self.files = self._make_files(draft)
        for name, data in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        try:
            self.right_output = self.run(plan, {})
        except StageError as error:
            raise plan.family.error(error.file, str(error)) from None

    def dataset(self) -> Dataset:
        """The kept rows in the order of the output, then the dropped ones."""
        given = {case.row["id"]: case for case in self._cases}
        kept = []
        for row in json.loads(b"[%s]" % b",".join(self.right_output.splitlines())):
            # A row that is cut into several gives each an id that begins with its own.
            if not (case := given.get(str(row.get("id"))[:ID_LENGTH])):
                raise self.plan.family.error("family", "an output row lacks its input row's id")
            kept.append(Case(case.name, case.row, row))
        present = {case.row["id"] for case in kept}
        return Dataset([*kept, *(c for n, c in given.items() if n not in present)], self.files)

    def run(self, plan: Plan, changes: Changes) -> bytes:
        """Run in this process: a family's code is trusted, as a generator is."""
        data, output = self._folder / "data", self._folder / "output"
        scope: dict[str, Any] = {"DATA_DIR": data, "json": json, **plan.settings}
        codes, file = plan.stage_code(changes), "family"
        # The steps before the first one that differs give what they gave in the first run.
        known = self._inputs if plan is self.plan else []
        start = next((n for n, (code, _) in enumerate(known) if code != codes[n]), 0)
        is_first = not known
        try:
            exec(_compiled(plan.renamed(plan.family.basics.helpers + plan.io)), scope)
            read, write = (scope[plan.names[name]] for name in ("read_rows", "write_rows"))
            rows = read(data / plan.input) if is_first else pickle.loads(known[start][1])
            steps = list(zip(plan.steps, codes, plan.entries, strict=True))
            for step, code, entry in steps[start:]:
                file = step.stage.file
                if is_first:
                    known.append((code, pickle.dumps(rows)))
                exec(_compiled(code), scope)
                rows = scope[entry](rows)
            write(rows, output)
        except Exception as error:
            if isinstance(error, OSError) and not isinstance(error, FileNotFoundError):
                raise
            raise StageError(file, error) from None
        return output.read_bytes()

    def _make_cases(self, draft: Draft, size: Size, hidden: bool) -> list[list[Case]]:
        plan, usual = self.plan, _HIDDEN_ORDINARY_ROWS if hidden else size.ordinary_rows
        draft.sources = plan.sources
        groups = [group for step in plan.steps for group in self._cases_of(step.stage, draft)]
        with plan.family.plugins.blamed("family"):
            rows = [draft.row() for _ in range(draft.rng.between(usual, usual * 4 // 3))]
        groups += ([Case(ORDINARY, self._renamed(row))] for row in rows)
        average = sum(map(len, groups)) // len(plan.sources)
        for stage in (step.stage for step in plan.quirks):
            draft.sources = [plan.odd_sources[stage.name]]
            # It is as large as the other sources, or a count by source would give it away.
            wanted = len(groups) + max(draft.rng.between(average * 2 // 3, average * 5 // 4), 6)
            while len(groups) < wanted and (more := self._cases_of(stage, draft)):
                groups += more
            del groups[wanted:]
        return groups

    def _cases_of(self, stage: Stage, draft: Draft) -> list[list[Case]]:
        with self.plan.family.plugins.blamed(stage.file):
            groups = [item if isinstance(item, list) else [item] for item in stage.rows(draft)]
        return [[Case(class_name(stage.name), self._renamed(row)) for row in g] for g in groups]

    def _make_files(self, draft: Draft) -> dict[str, bytes]:
        plan, rows = self.plan, [case.row for case in self._cases]
        split = plan.family.basics.input_files
        files = dict(split(plan.input, rows) if split else {plan.input: jsonl(rows)})
        code = "".join(step.code for step in (*plan.steps, *plan.quirks))
        for name, items in draft.side.items():
            if f'"{name}"' in code:
                files[name] = _side_file(name, self._renamed(items))
        return {f"data/{n}": d if isinstance(d, bytes) else d.encode() for n, d in files.items()}

    def _renamed(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._renamed(item) for item in value]
        if not isinstance(value, dict):
            return value
        fields = self.plan.fields
        return {fields.get(key, key): self._renamed(item) for key, item in value.items()}


def class_name(stage: str) -> str:
    return stage.replace("_", " ")


def _side_file(name: str, items: list[Any]) -> str:
    if name.endswith(".csv"):
        return csv_text(items)
    return jsonl(items) if name.endswith(".jsonl") else "".join(f"{item}\n" for item in items)


@lru_cache(maxsize=256)
def _compiled(code: str) -> CodeType:
    return compile(code, "<stage>", "exec", dont_inherit=True)


@contextmanager
def samples(plan: Plan, size: Size, seed: int, stream: str) -> Iterator[Mapping[bool, Sample]]:
    """The two parts, by whether they are hidden."""
    try:
        with TemporaryDirectory(prefix="curator-compose-") as name:
            yield {
                hidden: Sample(
                    plan, size, Rng(seed, f"{stream}/{part}"), Path(name, part), hidden=hidden
                )
                for hidden, part in ((False, "visible"), (True, "hidden"))
            }
    except OSError as error:
        raise CuratorError(f"cannot compose in the temporary folder: {error.strerror}") from None
