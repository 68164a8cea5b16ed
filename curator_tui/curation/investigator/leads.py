"""The faults that are left, in an order in which each repair shows, with what is known of each."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from random import Random

from curator_tui.core.task import Code
from curator_tui.curation.investigator.evidence import (
    ABOUT_TWINS,
    Question,
    Scene,
    Tables,
    Witness,
    choose_question,
    fields_by_interest,
    find_witnesses,
    read_tables,
)
from curator_tui.curation.investigator.notebook import closest_rule
from curator_tui.curation.task import CurationInstance, FaultWords
from curator_tui.data.content import Content
from curator_tui.data.formats import readable
from curator_tui.data.shards import find_data
from curator_tui.sandbox.job import Sandbox

_LONGEST_LINE = 110
_MOST_MATCHES = 12
_SMALL_FILE_BYTES, _MOST_BYTES = 1_000, 1 << 20


@dataclass(frozen=True)
class _State:
    """Some version of the code, and what it writes."""

    code: Code
    succeeded: bool
    files: Mapping[str, Content]
    error: str

    @cached_property
    def tables(self) -> Tables:
        return read_tables(self.files)


class Leads:
    def __init__(
        self, instance: CurationInstance, code: Code, sandbox: Sandbox, rng: Random
    ) -> None:
        self.instance, self.rng, self._sandbox = instance, rng, sandbox
        layout, definition = instance.layout, instance.definition
        source = find_data(instance.data, layout.input)
        self.data = read_tables({**({layout.input: source} if source else {}), **instance.data})
        self.source = self.data.get(layout.input, ())
        self.right = self._state(definition.correct_code)
        self._now = self._next = self._state(code)
        # Code that somebody else has edited is taken to the fix in one go.
        self._is_untouched = code == instance.code
        self._left = rng.sample(instance.planted, len(instance.planted))
        if not self._is_untouched:
            self._left = self._left[: code != self.right.code]

    def __len__(self) -> int:
        return len(self._left)

    def __iter__(self) -> Iterator["Lead"]:
        while self._left:
            leads = map(self._lead, self._left)
            first = next(leads)
            lead = first if first.shows else next((one for one in leads if one.shows), first)
            self._left.sort(key=lambda name: name != lead.fault)
            self._next = lead.after
            yield lead

    def mark_repaired(self) -> None:
        self._now, self._left = self._next, self._left[1:]

    def is_healthy(self, path: str) -> bool:
        return self._now.code[path] == self.right.code.get(path)

    def paths_left(self) -> set[str]:
        return set(_changed_paths(self._now.code, self.right.code))

    def edits_left(self) -> int:
        code_with, right = self.instance.definition.code_with, self.right.code
        alone = sum(len(_changed_paths(code_with([name]), right)) for name in self._left)
        return max(alone, len(self.paths_left()))

    def _lead(self, fault: str) -> "Lead":
        others = [name for name in self._left if name != fault]
        after = self._state(self.instance.definition.code_with(others)) if others else self.right
        words = (
            self.instance.definition.words_on(fault)
            if self._is_untouched
            else FaultWords("", "", "")
        )
        return Lead(self, fault, words, self._now, after)

    def _state(self, code: Code) -> _State:
        run, layout = self.instance.run(code, self._sandbox), self.instance.layout
        main = find_data(run.files, layout.output)
        files = ({layout.output: main} if main else {}) | dict(run.files)
        return _State(code, run.succeeded, files, run.stderr.strip().rpartition("\n")[2])


@dataclass(frozen=True)
class Lead:
    """One fault, with the state before its repair and after."""

    leads: Leads
    fault: str
    words: FaultWords
    before: _State
    after: _State

    @property
    def code(self) -> Code:
        return self.after.code

    @property
    def crashes(self) -> bool:
        return not self.before.succeeded

    @property
    def shows(self) -> bool:
        if self.crashes:
            return self.after.succeeded or self.after.error != self.before.error
        return self.after.succeeded and self.after.files != self.before.files

    @cached_property
    def paths(self) -> list[str]:
        return _changed_paths(self.before.code, self.code)

    @cached_property
    def _hunks(self) -> list[tuple[list[str], list[str], list[str]]]:
        """The lines above each change, those that go and those that come. Imports come last."""
        hunks = []
        for path in self.paths:
            old, new = self.before.code.get(path, "").splitlines(), self.code[path].splitlines()
            for tag, i, i_end, j, j_end in SequenceMatcher(None, old, new, False).get_opcodes():
                if tag != "equal":
                    hunks.append((old[:i], old[i:i_end], new[j:j_end]))

        def rank(hunk: tuple[list[str], list[str], list[str]]) -> tuple[bool, bool]:
            lines = [line for line in hunk[1] + hunk[2] if line.strip()]
            return all(line.startswith(("import ", "from ")) for line in lines), not any(hunk[1])

        return sorted(hunks, key=rank)

    @property
    def added(self) -> str:
        return "\n".join(line for _, _, added in self._hunks for line in added)

    @property
    def line(self) -> str:
        """The line at fault, where the repair replaces just one."""
        gone = [line.strip() for line in self._hunks[0][1] if line.strip()] if self._hunks else []
        is_quotable = len(gone) == 1 and len(gone[0]) <= _LONGEST_LINE and "`" not in gone[0]
        return gone[0] if is_quotable else ""

    @cached_property
    def _block(self) -> list[str]:
        """The function or the statement that holds the first change, down to that change."""
        above, gone, added = self._hunks[0] if self._hunks else ([], [], [])
        lines = above + gone[:1]
        if not gone and not (added and added[0].startswith(" ")):
            return []
        starts = [n for n, line in enumerate(lines) if line[:1].isalpha() or line[:1] == "_"]
        return lines[starts[-1] :] + gone[1:] if starts else []

    @property
    def function(self) -> str:
        found = re.match(r"(?:def |class )?(\w+)", self._block[0]) if self._block else None
        return found[1] if found and found[1] not in ("import", "from", "if", "for", "with") else ""

    @cached_property
    def rule(self) -> str:
        words, objective = self.words, self.leads.instance.objective
        contract = words.rule or objective.partition("\n#")[2] or objective
        about = f"{words.subject} {words.hint}"
        return closest_rule(contract, about, is_its_own=bool(words.rule)) if words.subject else ""

    @property
    def step_number(self) -> str:
        """Where the rule is one of a numbered list."""
        texts = "\n".join([self.leads.instance.objective, *self.before.code.values()])
        found = re.search(rf"^(\d+)\. {re.escape(self.words.rule)}", texts, re.MULTILINE)
        return found[1] if found and self.words.rule else ""

    @cached_property
    def _context(self) -> str:
        return "\n".join([self.rule, self.words.rule, self.words.hint, *self._block, self.added])

    def question(self, chat: str) -> Question | None:
        leads, layout = self.leads, self.leads.instance.layout
        if self.crashes or not layout.key:
            return None
        states = (self.before, self.after, leads.right)
        found = find_witnesses(layout.key, leads.source, *(state.tables for state in states))
        tables = {layout.input: leads.source, **self.before.tables}
        scene = Scene(layout.key, layout.input, tables, self._context, chat.__contains__, leads.rng)
        return choose_question(found, scene) if found and layout.key in chat else None

    def field_of_interest(self, witness: Witness) -> str:
        row, key = witness.source or witness.now[0], self.leads.instance.layout.key
        ranked = fields_by_interest({f: v for f, v in row.items() if f != key}, self._context)
        return next(iter(witness.wrong_fields or ranked), "")

    def small_files_in_the_rule(self) -> list[str]:
        instance = self.leads.instance
        return [
            path
            for path, content in instance.data.items()
            if path != instance.layout.input
            and path in (self.words.rule or instance.objective)
            and content.size <= _SMALL_FILE_BYTES
        ]

    def related_files(self) -> dict[str, list[str]]:
        """The lines of the data files that the rule names, and then of the input."""
        instance, rule = self.leads.instance, self.words.rule or self._context
        paths = [path for path in instance.data if path in rule and path != instance.layout.input]
        if instance.layout.input in instance.data and (
            not self.words.rule or ABOUT_TWINS.search(rule)
        ):
            paths.append(instance.layout.input)
        texts = {path: readable(instance.data[path]).read(_MOST_BYTES) for path in paths}
        return {path: text.decode(errors="replace").split("\n") for path, text in texts.items()}

    def first_difference(self) -> tuple[str, int | None] | None:
        """An output that the repair changes, with the index of the first such row, if any."""
        for path, content in self.before.files.items():
            if content != self.after.files.get(path):
                pairs = enumerate(
                    zip(self.before.tables[path], self.after.tables.get(path, ()), strict=False)
                )
                return path, next((index for index, (old, new) in pairs if old != new), None)
        return None

    def search_term(self, chat: str) -> str:
        """A word of the rule that the faulty code holds too, and that few other lines do."""
        block, rule = "\n".join(self._block), self.words.rule or self.rule
        texts = [*self.before.code.values(), *map(str, self.leads.source[:3])]
        words = [
            w for w in dict.fromkeys(re.findall(r"[a-z_]{4,}", rule)) if w in block and w in chat
        ]
        counts = {word: sum(text.count(word) for text in texts) for word in words}
        named = [word for word in words if word in self.function or f"`{word}`" in rule]
        return min(
            (w for w in named if counts[w] <= _MOST_MATCHES), key=counts.__getitem__, default=""
        )


def _changed_paths(before: Code, after: Code) -> list[str]:
    return [path for path, text in after.items() if before.get(path) != text]
