"""A whole set's results, under the names that automata gives them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from curator_tui.kinds.eval_sets.scoring import Scorecard


def metrics_of(cards: Sequence[Scorecard]) -> dict[str, Any]:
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
