"""Print an eval set, and how it was played."""

from collections.abc import Sequence
from textwrap import indent
from typing import Any

from curator_tui.batch.eval_sets import Evaluation
from curator_tui.cli.output import print_json, print_table, say, warn
from curator_tui.errors import CuratorError
from curator_tui.kinds.eval_sets.entry import Entry
from curator_tui.kinds.eval_sets.metrics import metrics_of
from curator_tui.kinds.eval_sets.patterns import PATTERN_SECONDS

_MOST_FREQUENT = 5


def show_entries(entries: Sequence[Entry]) -> None:
    for entry in entries:
        facts = [entry.mode.replace("_", " "), entry.task_id or "no workspace"]
        facts += [] if entry.seed is None else [f"seed {entry.seed}"]
        say(f"{entry.id} ({', '.join(facts)})")
        say(indent(entry.instructions.strip(), "  | ", lambda _: True))
        if entry.tools:
            say(f"  Tools: {', '.join(tool['function']['name'] for tool in entry.tools)}")
        for number, expected in enumerate(entry.expected_actions, 1):
            say(f"  {number}. {expected.describe()}")
        say("")
    say(f"{len(entries)} {'entry' if len(entries) == 1 else 'entries'}")


def show_evaluations(
    entries: Sequence[Entry], evaluations: Sequence[Evaluation], as_json: bool
) -> bool:
    """True if every entry was scored and matched in full. Raises if a pattern had to be stopped."""
    position = {entry.id: index for index, entry in enumerate(entries)}
    evaluations = sorted(evaluations, key=lambda one: position[one.card.entry.id])
    cards = [evaluation.card for evaluation in evaluations]
    scored = {card.entry.id for card in cards}
    unscored = [entry.id for entry in entries if entry.id not in scored]
    metrics = metrics_of(cards)
    if as_json:
        results = [_as_json(evaluation) for evaluation in evaluations]
        print_json({**metrics, "unscored": unscored, "results": results}, indent=2)
    elif evaluations:
        for evaluation in evaluations:
            _print_evaluation(evaluation)
        _print_metrics(metrics)
    if unscored:
        count = f"{len(unscored)} of {len(entries)}"
        warn(f"the figures leave out entries with no episode ({count}): {', '.join(unscored):.300}")
    for card in cards:
        for pattern in card.slow_patterns:
            raise CuratorError(
                f"{card.entry.id}: the pattern {pattern!r:.200} was stopped after "
                f"{PATTERN_SECONDS:g} seconds and counted as a miss. Simplify it."
            )
    return not unscored and all(card.is_full_match for card in cards)


def _as_json(evaluation: Evaluation) -> dict[str, Any]:
    card = evaluation.card
    return {
        "id": card.entry.id,
        "source": evaluation.source,
        "score": card.score,
        "full_match": card.is_full_match,
        "partial_match": card.is_partial_match,
        "actions": [vars(finding) for finding in card.findings],
        "extra_actions": [extra.describe() for extra in card.extras],
    }


def _print_evaluation(evaluation: Evaluation) -> None:
    card = evaluation.card
    standing = "full" if card.is_full_match else "partial" if card.is_partial_match else "none"
    say(f"{card.score:.2f} {standing:<7} {card.entry.id}  {evaluation.source}")
    for verdict in card.verdicts():
        if not verdict.passed:
            say(f"     missed  {verdict.name}\n             {verdict.detail}")


def _print_metrics(metrics: dict[str, Any]) -> None:
    say("")
    figures = {name: value for name, value in metrics.items() if not isinstance(value, dict)}
    rows = ([name, f"{v:.3f}" if isinstance(v, float) else v] for name, v in figures.items())
    print_table(["Metric", ">Value"], rows)
    for name, counts in metrics.items():
        if name not in figures:
            say(f"\n{name}" if counts else f"\n{name}: none")
            for action, count in list(counts.items())[:_MOST_FREQUENT]:
                say(f"{count:>6}  {action}")
            if len(counts) > _MOST_FREQUENT:
                say(f"        and {len(counts) - _MOST_FREQUENT} more; --json has them all")
