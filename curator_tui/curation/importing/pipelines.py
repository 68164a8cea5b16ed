"""From two versions of a pipeline and its data to runs that can be compared and graded."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import product
from typing import Any

from curator_tui.base.errors import InputError
from curator_tui.curation.importing.cases import Outcome, first_unreadable, rows_of, same_output
from curator_tui.curation.importing.guessing import Tree, as_data_sets, likely_outputs, sources_of
from curator_tui.curation.importing.inputs import Data, Record
from curator_tui.curation.importing.sources import Request, Sources, read_sources
from curator_tui.curation.importing.watching import Watched, Watcher, failure, with_values
from curator_tui.curation.outputs import is_document, is_table
from curator_tui.curation.spec import Files, Spec
from curator_tui.data.shards import find_data
from curator_tui.data.values import leaves
from curator_tui.sandbox import RunResult, Sandbox

_USUAL_TOLERANCE = 1e-9
"""pandas writes floats to ten places, and a solution that keeps more is right too."""
_MAX_OUTPUTS = 200
_USES_CLOCK = re.compile(r"^\s*(?:import|from) .*\b(?:date)?time\b|\.(?:now|today)\(", re.MULTILINE)
_OUTSIDE = re.compile(r" (/|\.\./|~/)\w")
_SCRATCH = re.compile(r"(^|[/_.-])(te?mp|cache|interim|intermediate|scratch)[/_.-]")
_FLOAT = re.compile(r"-?\d+\.\d+")


class NoFaultError(InputError):
    """With its input in this form, the fix fails or does no better. Another form may do."""


@dataclass(frozen=True)
class Pipelines:
    spec: Spec
    sources: Sources
    data: Data
    side_data: Tree
    sandbox: Sandbox
    notes: Sequence[str] = ()
    """What the author should know of how it was worked out."""

    def files(self, records: Sequence[Record]) -> Tree:
        return {**self.side_data, **self.data.files(self.spec.files.input, records)}

    def run(self, records: Sequence[Record], *, collect_all: bool = False) -> Outcome:
        files = self.files(records)
        broken, fixed = (
            self.sandbox.run(self.spec.job(code, files, collect_all=collect_all))
            for code in (self.sources.broken, self.sources.fixed)
        )
        return Outcome(self.spec, records, broken, fixed)


def prepare(request: Request, data: Data, sandbox: Sandbox) -> tuple[Pipelines, Outcome]:
    """Run on all the rows, and refuse a fix that fails, varies or changes nothing."""
    errors = []
    for form in data.forms("\n".join(sources_of(request.fixed.tree).values())):
        try:
            return _prepare(request, form, sandbox)
        except NoFaultError as error:
            errors.append(error)
    raise errors[0]


def _prepare(request: Request, data: Data, sandbox: Sandbox) -> tuple[Pipelines, Outcome]:
    usage, fixed_place = request.usage, request.fixed.place
    watcher = Watcher(request.fixed, usage, sandbox, lambda name: data.files(name, data.records))
    first = watcher.find()
    _refuse_failure(request, first)
    broken = replace(watcher, version=request.broken).watch(first.spec)
    if first.spec.files.entry not in request.broken.tree:
        cause = f"holds no {first.spec.files.entry}; name the script to run with --entry"
        raise InputError(cause, request.broken.place)

    written = {*first.written, *broken.written}
    needed = first.needed | broken.needed | watcher.included | {first.spec.files.entry}
    sources = read_sources(request.broken, request.fixed, needed - written)
    if sources.broken == sources.fixed:
        cause = "the fix changes nothing: once formatted, the files that run are as before it"
        raise InputError(cause, fixed_place)
    side_data = sources.side_files | dict(watcher.others)
    if _USES_CLOCK.search("\n".join(sources.fixed.values())):
        time.sleep(1)  # So that a time stamp in the output differs.
    for spec in _least_rights_first(first, broken):
        pipelines = Pipelines(spec, sources, data, side_data, sandbox)
        whole = pipelines.run(data.records, collect_all=True)
        if whole.fixed.succeeded and whole.broken.succeeded >= broken.result.succeeded:
            break
    if not whole.fixed.succeeded:
        cause = f"the fix fails with only the files that it opened:\n{failure(whole.fixed)}"
        raise InputError(f"{cause}\nName any other file that it needs with --include.", fixed_place)

    given = {*sources.fixed, *pipelines.files(data.records[:1])} - written
    for spec, notes in _ways_to_grade(request, first, whole, given):
        if (outcome := replace(whole, spec=spec)).shows_fault:
            if stale := sorted(written & {*request.broken.tree, *request.fixed.tree}):
                notes.append(f"Left out, as left over from a run: {', '.join(stale[:10])}")
            return replace(pipelines, spec=spec, notes=notes), outcome
    outputs = ", ".join(outcome.expected)
    cause = f"the fix changes nothing: both pipelines write the same {outputs} for these rows"
    raise NoFaultError("\n".join([cause, *notes]), data.path)


def _least_rights_first(fixed: Watched, broken: Watched) -> Iterator[Spec]:
    """A library may load a package or start a process that the pipeline can do without."""
    most = fixed.spec_for(broken)
    # pandas runs without pyarrow, but treats text differently.
    imported = {*fixed.activity.imported, *broken.activity.imported, "pyarrow"}
    fewest = tuple(name for name in most.packages if name in imported)
    needs_shell = fixed.spec.job({}, {}).processes
    for processes, packages in dict.fromkeys(product((needs_shell, True), (fewest, most.packages))):
        yield with_values(most, "run", processes=processes).model_copy(
            update={"packages": packages}
        )


def _refuse_failure(request: Request, first: Watched) -> None:
    name, place = first.spec.files.input, request.fixed.place
    advice = f"The data is given to it as {name}; --input sets another name."
    if first.result.refusal and _OUTSIDE.search(first.result.refusal):
        advice = "Make that path relative to the pipeline's folder, or pass it in with --run."
    if first.result.succeeded and not first.read_its_input:
        raise InputError(f"the fixed pipeline never opens its data. {advice}", place)
    if not first.result.succeeded:
        cause = f"the fixed pipeline fails:\n{failure(first.result)}"
        raise NoFaultError(cause if first.read_its_input else f"{cause}\n{advice}", place)


def _ways_to_grade(
    request: Request, first: Watched, whole: Outcome, given: set[str]
) -> Iterator[tuple[Spec, list[str]]]:
    """The most lenient first. A fault in rounding or sharding shows only under the others."""
    names = _chosen_outputs(request, first)
    groupings = dict.fromkeys([tuple(as_data_sets(names, given)), tuple(names[:_MAX_OUTPUTS])])
    has_floats = any(_has_floats(first.result, name) for name in next(iter(groupings)))
    tolerances = [_USUAL_TOLERANCE, 0] if has_floats else [0]
    tolerances = tolerances if request.tolerance is None else [request.tolerance]
    for number, (outputs, tolerance) in enumerate(product(groupings, tolerances)):
        spec = with_values(whole.spec, "rows", tolerance=tolerance)
        try:
            yield _with_outputs(request, spec, outputs, first.result, whole)
        except InputError:
            if number == 0:
                raise


def _chosen_outputs(request: Request, first: Watched) -> list[str]:
    if not request.usage.outputs:
        if names := likely_outputs(first.written):
            return names
        advice = "name its output with --output"
        if first.result.stdout and not first.written:
            advice = "if it prints its rows, end --run with `> {output}`"
        raise InputError(f"the fix writes no new file; {advice}", request.fixed.place)
    names = []
    for pattern in request.usage.outputs:
        folder = f"{pattern.rstrip('/')}/"
        inside = [name.removeprefix(folder) for name in first.written if name.startswith(folder)]
        found = [name for name in first.written if name == pattern or fnmatchcase(name, pattern)]
        if not (found := found or [folder + name for name in likely_outputs(inside)]):
            wrote = ", ".join(first.written[:5]) or "no new file"
            raise InputError(f"the fix writes no {pattern}; it writes {wrote}", request.fixed.place)
        names += found
    return list(dict.fromkeys(names))


def _has_floats(result: RunResult, name: str) -> bool:
    in_cells = is_table(name, find_data(result.files, name))
    values: Iterator[Any] = leaves(rows_of(result, name))
    return any(isinstance(v, float) or (in_cells and _FLOAT.fullmatch(str(v))) for v in values)


def _with_todays_date(request: Request, names: Sequence[str], whole: Outcome) -> set[str]:
    """Outputs on which two runs agree today, but which nobody could match tomorrow."""
    code = "\n".join(sources_of(request.fixed.tree).values())
    days = "|".join(
        time.strftime("%Y[-_/]?%m[-_/]?%d", day()) for day in (time.gmtime, time.localtime)
    )
    today = re.compile(rf"(?<!\d)({days})").search
    if not _USES_CLOCK.search(code) or today(code) or any(today(one.text) for one in whole.records):
        return set()
    return {name for name in names if today(f"{name} {rows_of(whole.fixed, name)[:10]}")}


def _with_outputs(
    request: Request, spec: Spec, names: Sequence[str], first: RunResult, whole: Outcome
) -> tuple[Spec, list[str]]:
    """Grade the outputs that two runs of the fix agree on."""
    place, second, notes = request.fixed.place, whole.fixed, []
    if len(names) > _MAX_OUTPUTS:
        raise InputError(f"the fix writes over {_MAX_OUTPUTS} files; choose with --output", place)
    any_order = with_values(spec, "rows", ordered=False)
    dated = _with_todays_date(request, names, whole)
    shuffled = [n for n in names if n in dated or not same_output(spec, n, first, second)]
    varying = [n for n in shuffled if n in dated or not same_output(any_order, n, first, second)]
    if varying and (request.usage.outputs or len(varying) == len(names)):
        cause = f"the fix is not deterministic: {varying[0]} differs from one run or day to another"
        raise InputError(f"{cause}; seed its random numbers and leave the time out", place)
    if varying:
        notes.append(
            f"Not graded, as the fix writes them differently each time: {', '.join(varying)}"
        )
    if shuffled != varying:
        spec = any_order
        notes.append("Rows may come in any order, as the fix's own order changes from run to run.")
    rows = {name: rows_of(second, name) for name in names if name not in varying}
    for name, own in rows.items():
        if bad := first_unreadable(own):
            raise InputError(f"the fix writes an unreadable row to {name}: {bad.text}", place)
    if not (filled := [name for name, own in rows.items() if own]):
        raise InputError(f"the fix writes no rows to {', '.join(rows)}", place)
    # The main output is the one that players see beside the input, so it should hold rows.
    tables = [name for name in filled if not is_document(name, rows[name])] or filled
    final = [name for name in tables if not _SCRATCH.search(name)] or tables
    largest = max(final, key=lambda name: (name == Files().output, len(rows[name])))
    main = tables[0] if request.usage.outputs else largest
    others = tuple(name for name in rows if name != main)
    return with_values(spec, "files", output=main, other_outputs=others), notes
