"""The investigator's route: run, question the data, find the code, edit, and check again."""

import json
import re
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from random import Random
from typing import Any

from curator_tui.agents.agent import SUBMIT, Agent, AgentSpec, Briefing, Choice, Noted, plain_script
from curator_tui.agents.oracle import Oracle
from curator_tui.base.errors import FatalAgentError
from curator_tui.core.actions import BASIC, DataCuratorAction
from curator_tui.core.moves import edit_between
from curator_tui.core.python_step.script import table_name
from curator_tui.core.recording import Step
from curator_tui.core.schema import DataCuratorObservation
from curator_tui.curation.investigator.evidence import (
    Row,
    Witness,
    find_related,
    name_in_sql,
)
from curator_tui.curation.investigator.leads import Lead, Leads
from curator_tui.curation.investigator.notebook import Notebook, observations
from curator_tui.curation.task import CurationInstance

_Steps = Generator[Choice, None, None]
_SNIPPET_CHARS = 60
_HEAD_CHARS = 700
_LITERAL = re.compile(r"""["']([\w][\w ./-]+)["']""")


def investigator_agent(argument: str, options: object) -> AgentSpec:
    return replace(plain_script("investigator", argument, _make), resumable=False)


def _make(briefing: Briefing) -> Agent:
    if not isinstance(briefing.instance, CurationInstance):
        return Oracle(briefing)  # There is no data to question.
    if briefing.recording.start.commands == BASIC.name:
        raise FatalAgentError("The investigator needs run_python, which --commands basic lacks.")
    return Investigator(briefing.instance, briefing)


class Investigator:
    def __init__(self, instance: CurationInstance, briefing: Briefing) -> None:
        assert briefing.sandbox
        start = briefing.recording.start
        self._instance, self._recording = instance, briefing.recording
        self._layout, self._key = instance.layout, instance.layout.key or ""
        self._rng = Random(f"{start.task_id} {start.seed} {start.labels.attempt}")
        self._notes = Notebook(briefing.recording, self._rng)
        self._leads = Leads(instance, briefing.recording.code_at(), briefing.sandbox, self._rng)
        self._read: set[str] = set()
        self._unchecked: Witness | None = None
        """A repaired row that there was no step to look at again. The next question does."""
        self._route = self._investigate()

    def act(self, observation: DataCuratorObservation) -> Choice:
        return next(self._route, SUBMIT)

    def _investigate(self) -> _Steps:
        yield from self._get_bearings()
        for number, lead in enumerate(self._leads):
            witness = yield from self._find_a_row(lead, is_first=not number)
            yield from self._find_the_code(lead)
            yield from self._look_at_what_it_needs(lead, witness)
            yield from self._repair(lead)
            yield from self._check(lead, witness)
        if self._unchecked and self._can_afford(0):
            yield from self._ask("")
        self._say(
            "I have found nothing else that breaks the contract, so I will submit.",
            "That accounts for everything that I saw go wrong. Submitting.",
            "The faults that I found are repaired, so this is ready to be graded.",
        )
        yield self._do("submit")

    def _get_bearings(self) -> _Steps:
        say, code = self._say, self._recording.code_at()
        for path in (
            path for path in code if path.endswith(".md") and path in self._instance.objective
        ):
            say(f"The contract is in `{path}`, so I will read that first.")
            yield from self._reading(path)
        if self._can_afford(5) and self._rng.random() < 0.3:
            say(f"I will start with `{self._layout.entry}`, to see how the pipeline is laid out.")
            yield from self._reading(self._layout.entry)
        say(
            "I will run the pipeline as it stands, to see what it does to the data.",
            "Before I change anything, I want to see the problem in a run.",
            "First a run of the untouched code, so that there is an output to examine.",
        )
        yield self._do("execute_pipeline")
        self._report_run()
        if self._can_afford(0.5) and self._leads.source:
            source = self._layout.input
            say("What does a row of the input look like?", "I need the shape of the input rows.")
            query = f"select * from {name_in_sql(table_name(source))} limit 2"
            yield self._python(self._rng.choice([f"rows({_quoted(source)})[0]", _sql(query)]))

    def _find_a_row(self, lead: Lead, is_first: bool) -> Generator[Choice, None, Witness | None]:
        say = self._say
        question = lead.question(self._notes.chat)
        if lead.crashes or not self._can_afford(-1):
            return None
        if question and is_first and self._can_afford(5) and self._rng.random() < 0.35:
            yield from self._guess_wrongly()
        if (
            not say(lead.words.symptom and f"The report says: “{lead.words.symptom}”")
            and not is_first
        ):
            say("There may be more wrong than that.", "Now for the rest of the contract.")
        if question is None:
            yield from self._look_at_the_output(lead)
            return None
        say(f"I will look at {question.purpose}.", f"Let me list {question.purpose}.")
        yield from self._ask(_sql(question.query))
        witness = question.witness
        if self._can_afford(0.5):
            name = f"`{witness.key}`"
            say(f"Row {name} needs a closer look.", f"I will follow {name} through the pipeline.")
            paths = [self._layout.input] * bool(witness.source) + [witness.file] * bool(witness.now)
            yield from self._ask(self._following(witness, paths))
        elif not witness.shows_in_a_table:
            self._say("These rows are too long to judge from a table, so I will go to the code.")
            self._say(lead.rule and f"The rule to check there is this one: “{lead.rule}”")
            return None
        yield from self._look_around(witness, lead)
        self._describe(witness, lead)
        return witness

    def _look_around(self, witness: Witness, lead: Lead) -> _Steps:
        """Whether a row is right often depends on another row, or on a list."""
        for path in lead.small_files_in_the_rule():
            if path not in self._read and self._can_afford(1):
                self._say(f"That depends on `{path}`.", f"To judge it I need `{path}`.")
                self._read.add(path)
                yield self._do("read_file", filepath=path)
        related = self._can_afford(1) and find_related(
            witness, self._layout.input, lead.related_files()
        )
        if (
            related
            and related.path not in self._read
            and self._say(f"Does anything else in the data hold “{related.text}”?")
        ):
            yield self._do("read_file", filepath=related.path, contains=related.text)
            other = "another row of " * (related.path == self._layout.input)
            self._say(f"It is in {other}`{related.path}` too.")

    def _guess_wrongly(self) -> _Steps:
        keys = [str(row.get(self._key)) for row in self._leads.source]
        table, key = name_in_sql(table_name(self._layout.input)), name_in_sql(self._key)
        if len(set(keys)) == len(keys) and self._say(
            f"A repeated `{self._key}` could confuse any step, so I will rule that out first."
        ):
            yield self._python(_sql(f"select count(*), count(distinct {key}) from {table}"))
            self._say(f"All {len(keys)} are different, so that is not it.")

    def _look_at_the_output(self, lead: Lead) -> _Steps:
        """For a fault that shows in no row with a key."""
        if place := lead.first_difference():
            path, index = place
            self._say(f"I will hold what `{path}` has against the contract.")
            head = f'print(open({_quoted(path)}, errors="replace").read()[:{_HEAD_CHARS}])'
            yield from self._ask(head if index is None else f"rows({_quoted(path)})[{index}]")
        self._say(lead.rule and f"The rule to check in the code is this one: “{lead.rule}”")

    def _describe(self, witness: Witness, lead: Lead) -> None:
        self._notes.say_first(*observations(witness, lead.field_of_interest(witness)))
        if lead.rule:
            self._say(f"The contract says: “{lead.rule}”", f"The rule for this is: “{lead.rule}”")
        elif step := lead.step_number:
            self._say(f"That goes against step {step}.", f"Step {step} is the one that covers it.")

    def _find_the_code(self, lead: Lead) -> _Steps:
        say, code = self._say, self._recording.code_at()
        unread = [path for path in lead.paths if path in code and path not in self._read]
        healthy = [
            p
            for p in code
            if p.endswith(".py")
            and code[p].strip()
            and p not in self._read
            and self._leads.is_healthy(p)
        ]
        if (
            unread
            and len(code) > 2
            and self._can_afford(2)
            and (term := lead.search_term(self._notes.chat))
        ):
            say(f"Which code deals with `{term}`?", f"I will search the code for `{term}`.")
            yield self._do("read_file", contains=term)
        elif unread and healthy and self._can_afford(3) and self._rng.random() < 0.4:
            path = (
                self._layout.entry if self._layout.entry in healthy else self._rng.choice(healthy)
            )
            say(f"The cause may be in `{path}`.", f"I will try `{path}` first.")
            yield from self._reading(path)
            say(f"Nothing in `{path}` is at fault.", f"`{path}` does what it should.")
        for path in unread:
            say(f"Next I will read `{path}`.", f"The code for this should be in `{path}`.")
            yield from self._reading(path)

    def _look_at_what_it_needs(self, lead: Lead, witness: Witness | None) -> _Steps:
        """An edit may use no name from a file that has not been seen."""
        code = self._recording.code_at()
        for path, text in code.items():
            names = set(re.findall(r"^(?:def |class )?(\w+)(?=\(| = |:)", text, re.MULTILINE))
            used = names.intersection(re.findall(r"\w+", lead.added))
            if any(name not in self._notes.chat for name in used):
                self._say(f"I also need to know what `{path}` offers.")
                yield from self._reading(path)
        literals = dict.fromkeys(_LITERAL.findall(lead.added))
        for path, rows in self._leads.data.items():
            for literal in literals:
                if literal not in self._notes.chat and (
                    code_text := self._showing(path, rows, literal)
                ):
                    self._say(f"The repair depends on what `{path}` holds, so I will look there.")
                    yield from self._ask(code_text)
        if witness and witness.source and self._can_afford(0.5):
            yield from self._compare_groups(witness.source, list(literals))

    def _compare_groups(self, row: Row, literals: Sequence[str]) -> _Steps:
        """A repair for one source's rows alone needs a look at how that source differs."""
        named = [field for field in row if field in literals and field in self._notes.chat]
        group = next((field for field in named if row[field] in literals), None)
        columns = [name_in_sql(field) for field in named if field != group][:2]
        if not (
            group
            and columns
            and self._say(f"Do the rows whose `{group}` is `{row[group]}` differ from the others?")
        ):
            return
        by, table = name_in_sql(group), name_in_sql(table_name(self._layout.input))
        if any(isinstance(row[field], list | dict) for field in named):
            test = f"row[{_quoted(group)}] == {_quoted(row[group])}"
            yield from self._ask(
                f"[row for row in rows({_quoted(self._layout.input)}) if {test}][:4]"
            )
            return
        ends = ", ".join(
            f"substr({end}({one}), 1, 30)" for one in columns for end in ("min", "max")
        )
        cells = ", ".join(f"substr({one}, 1, 30)" for one in columns)
        own = f"select {cells} from {table} where {by} = '{row[group]}' order by {columns[0]}"
        yield from self._ask(f"{_sql(f'select {by}, {ends} from {table} group by 1')}\n{_sql(own)}")

    def _showing(self, path: str, rows: Sequence[Row], literal: str) -> str | None:
        """Python that shows this text of a data file, without naming it."""
        content = self._instance.data.get(path)
        if (
            content
            and literal in content.read(_HEAD_CHARS).decode(errors="replace")
            and b"\0" not in content.read(_HEAD_CHARS)
        ):
            return f'print(open({_quoted(path)}, errors="replace").read()[:{_HEAD_CHARS}])'
        for index, row in enumerate(rows):
            if repr(literal) in repr(row):
                field = next(
                    (name for name in row if row[name] == literal and name in self._notes.chat),
                    None,
                )
                if field and len({str(other.get(field)) for other in rows}) <= 30:
                    table = name_in_sql(table_name(path))
                    return _sql(f"select {name_in_sql(field)}, count(*) from {table} group by 1")
                return f"rows({_quoted(path)})[{index}]"
        return None

    def _repair(self, lead: Lead) -> _Steps:
        place = f"`{lead.function}`" if lead.function else f"`{lead.paths[0]}`"
        line = f"`{lead.line}`" if lead.line else ""
        at_line = [f"The cause is in {place}, at {line}.", f"In {place}, {line} explains it."]
        self._notes.say_first(self._rng.choice(at_line) * bool(line), f"The cause is in {place}.")
        for hint in lead.words.hint.split("\n"):
            self._say(hint)
        for path in lead.paths:
            before = self._recording.code_at().get(path)
            versions = list(_in_hunks(before or "", lead.code[path], path))
            for text in versions if self._can_afford(len(versions) - 1) else versions[-1:]:
                if edit := edit_between(path, self._recording.code_at().get(path), text):
                    yield Noted(
                        self._notes.take() or f"The same repair needs another change in `{path}`.",
                        edit,
                    )
        self._leads.mark_repaired()

    def _check(self, lead: Lead, witness: Witness | None) -> _Steps:
        if not self._can_afford(-1):
            return
        self._say(
            "Now I will run it again.",
            "A new run will show what the edit did.",
            "Let me run the repaired code.",
        )
        yield self._do("execute_pipeline")
        self._report_run(was_failing=lead.crashes)
        self._unchecked = witness
        if witness and self._can_afford(1):
            yield from self._ask("")

    def _ask(self, code: str) -> _Steps:
        """Run this, and before it any check that is still owed."""
        owed, self._unchecked = self._unchecked, None
        if owed:
            name = f"`{owed.key}`"
            self._say(f"I will {'also ' * bool(code)}check row {name} again.")
            code = f"{self._checking(owed)}\n{code}".strip()
        yield self._python(code)
        if owed and owed.is_cured:
            state = {"missing": "is in the output now", "extra": "is gone from the output"}
            self._say(f"Row {name} {state.get(owed.kind, 'is right now')}.")
        elif owed:
            self._say(
                f"Row {name} has changed, but it is not right yet, so another fault touches it."
            )

    def _checking(self, witness: Witness) -> str:
        """Only what was wrong is shown again, which keeps the chat short."""
        rows = f"rows({_quoted(witness.file)})"
        test = f"row.get({_quoted(self._key)}) == {_quoted(witness.key)}"
        if witness.kind != "altered":
            return f'print("Rows with that key:", sum({test} for row in {rows}))'
        fields = [field for field in witness.wrong_fields if field in self._notes.chat]
        shown = f"row.get({_quoted(fields[0])})" if len(fields) == 1 else "row"
        return f"print([{shown} for row in {rows} if {test}])"

    def _following(self, witness: Witness, paths: Sequence[str]) -> str:
        test = f"row.get({_quoted(self._key)}) == {_quoted(witness.key)}"
        lines = (f"print([row for row in rows({_quoted(path)}) if {test}])" for path in paths)
        return "\n".join(lines)

    def _report_run(self, was_failing: bool = False) -> None:
        step = self._last
        assert step.run
        if step.observation.last_command_status == "Error":
            errors = re.findall(
                r"^[\w.]+(?:Error|Exception)\b", step.observation.terminal_output, re.MULTILINE
            )
            named = (f"The run fails with `{error}`." for error in errors[-1:])
            self._notes.say_first(*named, "The run fails.")
        elif was_failing:
            self._say("The run finishes now.")
        elif sum(taken.run is not None for taken in self._recording.steps) == 1:
            rows_in, rows_out = len(self._leads.source), step.run.output_rows
            self._say(
                f"It runs, and writes {rows_out:,} rows from {rows_in:,}.",
                f"The run finishes: {rows_in:,} rows go in and {rows_out:,} come out.",
            )

    def _reading(self, path: str) -> _Steps:
        """The whole file, a page at a time."""
        self._read.add(path)
        lines, shown = self._recording.code_at()[path].count("\n"), 0
        while True:
            yield self._do("read_file", filepath=path, start_line=shown + 1 if shown else None)
            shown += self._last.observation.terminal_output.count("\n")
            if shown >= lines or self._last.refused:
                return
            self._say("The file goes on, so I will read the rest.")

    def _steps_beyond_the_edits(self) -> int:
        """What the budget leaves once every file is read and edited, and the code submitted."""
        left = (self._recording.start.budgets.steps or 10**6) - len(self._recording.steps)
        return left - self._leads.edits_left() - len(self._leads.paths_left() - self._read) - 1

    def _can_afford(self, steps: float) -> bool:
        """Whether each fault left can have so many steps beyond a question and a run."""
        return self._steps_beyond_the_edits() > (2 + steps) * len(self._leads)

    @property
    def _last(self) -> Step:
        return self._recording.steps[-1]

    def _say(self, *wordings: str) -> bool:
        return self._notes.say(*wordings)

    def _python(self, code: str) -> Choice:
        return self._do("run_python", code=code)

    def _do(self, command: str, **fields: Any) -> Choice:
        action, note = DataCuratorAction(command=command, **fields), self._notes.take()
        return Noted(note, action) if note else action


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _sql(query: str) -> str:
    return f"sql({_quoted(query)})"


def _in_hunks(before: str, after: str, path: str) -> Iterator[str]:
    """The file after each group of nearby changes in turn, so that no edit spans a whole file."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    for *_, (_, _, old_end, _, new_end) in list(
        SequenceMatcher(None, old, new, False).get_grouped_opcodes(8)
    )[:-1]:
        text = "".join(new[:new_end] + old[old_end:])
        try:
            compile(text if path.endswith(".py") else "", path, "exec", dont_inherit=True)
        except SyntaxError:
            continue
        yield text
    yield after
