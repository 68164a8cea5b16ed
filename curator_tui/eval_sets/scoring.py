"""Score the actions that were taken against an entry, and say why each miss is one.

Each expected action is paired with at most one taken action, so that the total credit is highest.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from curator_tui.core.schema import Grade, Verdict
from curator_tui.eval_sets.comparing import ActionMatch, Comparer
from curator_tui.eval_sets.entry import Entry
from curator_tui.eval_sets.expected import CODE_WRITING, ExpectedAction
from curator_tui.eval_sets.transcripts import Taken
from curator_tui.sandbox.job import Sandbox

Weights = Sequence[Sequence[int]]
"""What each pair is worth. A pair that is worth 0 is never made."""
_MODE_WORDS = {"any_order": "in any order", "in_order": "in order", "exact": "as an exact sequence"}
_COMPARED_ACTIONS = 30

_Matches = list[ActionMatch | None]


def best_in_any_order(weights: Weights) -> dict[int, int]:
    """The column of each paired row, by the Hungarian method."""
    useful = [column for column, cells in enumerate(zip(*weights, strict=True)) if any(cells)]
    padding = [0] * max(0, len(weights) - len(useful))
    costs = [[-row[column] for column in useful] + padding for row in weights]
    owners = _cheapest_owners(costs, len(useful) + len(padding))
    return {
        row: useful[column]
        for column, row in enumerate(owners)
        if row is not None and costs[row][column]
    }


def best_in_order(weights: Weights) -> dict[int, int]:
    """The column of each paired row, where later rows get later columns."""
    rows, columns = len(weights), len(weights[0]) if weights else 0
    # best[r][c] is the most that rows from r on and columns from c on can be worth.
    best = [[0] * (columns + 1) for _ in range(rows + 1)]
    for row in reversed(range(rows)):
        here, below = best[row], best[row + 1]
        for column in reversed(range(columns)):
            paired = weights[row][column] + below[column + 1]
            here[column] = max(paired, below[column], here[column + 1])
    pairs, row, column = {}, 0, 0
    while row < rows and column < columns:
        weight = weights[row][column]
        if weight and best[row][column] == weight + best[row + 1][column + 1]:
            pairs[row] = column
            row, column = row + 1, column + 1
        elif best[row][column] == best[row][column + 1]:
            column += 1
        else:
            row += 1
    return pairs


def _cheapest_owners(costs: Weights, columns: int) -> list[int | None]:
    """Each column's row. Rows join one at a time, along the cheapest augmenting path."""
    owners: list[int | None] = [None] * columns
    prices = [0.0] * columns
    for new_row, own_costs in enumerate(costs):
        distance = [cost - price for cost, price in zip(own_costs, prices, strict=True)]
        came_from: list[int | None] = [None] * columns
        unvisited, visited = list(range(columns)), []
        while True:
            column = min(unvisited, key=lambda c: (distance[c], owners[c] is not None))
            if (row := owners[column]) is None:
                break
            unvisited.remove(column)
            visited.append(column)
            base = distance[column] - costs[row][column] + prices[column]
            for other in unvisited:
                if (through := base + costs[row][other] - prices[other]) < distance[other]:
                    distance[other], came_from[other] = through, column
        for other in visited:
            prices[other] += distance[other] - distance[column]
        while (previous := came_from[column]) is not None:
            owners[column], column = owners[previous], previous
        owners[column] = new_row
    return owners


@dataclass(frozen=True)
class Finding:
    """How one expected action fared."""

    expected: ExpectedAction
    credit: float
    detail: str


@dataclass(frozen=True)
class Scorecard:
    entry: Entry
    findings: list[Finding]
    extras: list[Taken]
    """What was taken and stands for no expected action."""
    slow_patterns: Sequence[str] = ()
    timed_out: bool = False

    @property
    def matched(self) -> int:
        return sum(finding.credit == 1 for finding in self.findings)

    @property
    def score(self) -> float:
        """The share of expected actions that was taken. In exact mode, extras add to the whole."""
        whole = len(self.findings)
        if self.entry.mode == "exact":
            whole = max(whole, len(self.extras) + sum(f.credit > 0 for f in self.findings))
        return sum(finding.credit for finding in self.findings) / whole if whole else 1.0

    @property
    def is_full_match(self) -> bool:
        return self.score == 1

    @property
    def is_partial_match(self) -> bool:
        return self.is_full_match or any(finding.credit for finding in self.findings)

    def verdicts(self) -> list[Verdict]:
        verdicts = [
            Verdict(name=f"{n}. {f.expected.describe()}", passed=f.credit == 1, detail=f.detail)
            for n, f in enumerate(self.findings, 1)
        ]
        if self.entry.mode == "exact":
            extras = (f"step {extra.step}, {extra.describe()}" for extra in self.extras[:5])
            detail = f"Also taken: {'; '.join(extras)}." if self.extras else ""
            verdicts.append(Verdict(name="no other action", passed=not self.extras, detail=detail))
        return verdicts

    def grade(self, remark: str = "") -> Grade:
        summary = (
            f"Took {self.matched} of {len(self.findings)} expected actions"
            f" {_MODE_WORDS[self.entry.mode]}, and {len(self.extras)} more. {remark}"
        )
        return Grade(
            score=self.score,
            summary=summary.strip(),
            verdicts=tuple(self.verdicts()),
            timed_out=self.timed_out,
        )


def score_entry(entry: Entry, taken: Sequence[Taken], sandbox: Sandbox) -> Scorecard:
    comparer = Comparer(sandbox)
    table = _compare_all(entry, taken, comparer)
    if comparer.patterns.settle():
        table = _compare_all(entry, taken, comparer)
    # Among pairings of equal credit, the one with more whole matches is worth a little more.
    scale = 2 * (len(table) + 1)
    credits = [[cell.credit if cell else 0 for cell in row] for row in table]
    weights = [[int(credit * scale) + (credit == 1) for credit in row] for row in credits]
    pairs = (best_in_any_order if entry.mode == "any_order" else best_in_order)(weights)
    owners = {column: row for row, column in pairs.items()}
    findings = [
        _finding(expected, table[row], pairs.get(row), taken, owners)
        for row, expected in enumerate(entry.expected_actions)
    ]
    slow = comparer.patterns.too_slow
    timed_out = bool(slow) or any(value.timed_out for value in comparer.values.values())
    return Scorecard(entry, findings, _extras(entry, taken, owners), slow, timed_out)


def expects_code(entry: Entry) -> bool:
    return any(expected.kind == CODE_WRITING for expected in entry.expected_actions)


def _compare_all(entry: Entry, taken: Sequence[Taken], comparer: Comparer) -> list[_Matches]:
    return [[comparer.compare(wanted, one) for one in taken] for wanted in entry.expected_actions]


def _extras(entry: Entry, taken: Sequence[Taken], owners: dict[int, int]) -> list[Taken]:
    counted = ("call", "code") if expects_code(entry) else ("call",)
    extras = [one for n, one in enumerate(taken) if n not in owners and one.kind in counted]
    # Submitting is how an episode ends, so it is not held against an entry that leaves it out.
    return (
        extras[:-1]
        if extras and extras[-1] is taken[-1] and extras[-1].name == "submit"
        else extras
    )


def _finding(
    expected: ExpectedAction,
    row: _Matches,
    paired: int | None,
    taken: Sequence[Taken],
    owners: dict[int, int],
) -> Finding:
    cells = {column: cell for column, cell in enumerate(row) if cell}
    # An action of another name that has its own place says nothing about this miss.
    candidates = {n: cell for n, cell in cells.items() if cell.related or n not in owners}
    if paired is None and not candidates:
        return Finding(expected, 0, "Not taken, and nothing like it was.")
    column = _closest(expected, candidates, taken, owners) if paired is None else paired
    cell, action = cells[column], f"step {taken[column].step}, {taken[column].describe()}"
    if paired is not None and cell.credit == 1:
        return Finding(expected, 1, f"Taken at {action}.")
    if paired is not None or not cell.credit:
        reason = "; ".join(cell.differences)
    elif column in owners:
        reason = f"it already counts for expected action {owners[column] + 1}"
    else:
        reason = "it is out of order"
    return Finding(
        expected, 0 if paired is None else cell.credit, f"Closest is {action}: {reason}."
    )


def _closest(
    expected: ExpectedAction,
    cells: dict[int, ActionMatch],
    taken: Sequence[Taken],
    owners: dict[int, int],
) -> int:
    """The same command before another, a free one before a used one, then the most alike."""
    distances = {
        column: (not cell.related, column in owners, len(cell.differences))
        for column, cell in cells.items()
    }
    least = min(distances.values())
    tied = [column for column in cells if distances[column] == least][:_COMPARED_ACTIONS]
    wanted = expected.describe()
    return max(tied, key=lambda n: SequenceMatcher(None, wanted, taken[n].describe()).quick_ratio())


def metrics_of(cards: Sequence[Scorecard]) -> dict[str, Any]:
    """A whole set's results, under the names that automata gives them."""
    findings = [finding for card in cards for finding in card.findings]
    successful = [finding.expected.describe() for finding in findings if finding.credit == 1]
    failed = [finding.expected.describe() for finding in findings if finding.credit < 1]
    extras = [extra.describe() for card in cards for extra in card.extras]
    full = sum(card.is_full_match for card in cards)
    partial = sum(card.is_partial_match for card in cards)
    return {
        "total_evaluations": len(cards),
        "total_actions": len(findings),
        "total_successful_actions": len(successful),
        "total_full_matches": full,
        "total_partial_matches": partial,
        "total_extra_actions": len(extras),
        "full_match_rate": _rate(full, len(cards)),
        "partial_match_rate": _rate(partial, len(cards)),
        "action_success_rate": _rate(len(successful), len(findings)),
        "mean_score": _rate(sum(card.score for card in cards), len(cards)),
        "extra_action_frequency": _frequency(extras),
        "successful_actions_frequency": _frequency(successful),
        "failed_actions_frequency": _frequency(failed),
    }


def _rate(part: float, whole: int) -> float:
    return part / whole if whole else 0.0


def _frequency(actions: Iterable[str]) -> dict[str, int]:
    return dict(Counter(actions).most_common())
