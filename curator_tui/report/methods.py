"""A report's methods paragraph and its cautions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from curator_tui.base.display import counted as _count
from curator_tui.core.catalog import grades_steps
from curator_tui.core.recording import time_out_warning
from curator_tui.report.episodes import EpisodeResult, Names
from curator_tui.report.figures import HeadToHead
from curator_tui.report.intervals import REPLICATES
from curator_tui.report.selection import Reason, Selection, grouped
from curator_tui.study.definition import Study
from curator_tui.study.participant import Participant

_MOST_LISTED = 6

_SCORING = (
    "An episode is solved when it scores 1, and only each player's first attempt at a task and "
    "seed counts. Give-ups count as unsolved; at the end of a budget, the code is graded as it "
    "stands. Each task's interval is Wilson's, at 95%. An overall rate is the mean of the tasks' "
    f"rates. Its intervals are Wilson's at an effective sample size, taken from {REPLICATES:,} "
    "bootstrap replicates that resample people (these tasks) or people and tasks (similar tasks), "
    "and widened by Student's t."
)
_COMPARING = (
    "People and agents are compared on only the tasks and seeds that both played, with each "
    "person's result set beside the agent's on the same instance."
)


def label(kinds: set[str]) -> str:
    if kinds == {"script"}:
        return "Scripted runs only. These are not results of people or of models."
    if kinds and "human" not in kinds:
        return "No people took part: this is no human baseline."
    return ""


def methods(
    selection: Selection,
    names: Names,
    study: Study | None,
    participants: Sequence[Participant],
    damaged: int,
) -> str:
    counted = selection.counted
    if not counted:
        return ""
    people = [one for one in counted if one.is_person]
    agents = [one for one in counted if not one.is_person]
    days = sorted({one.started.date().isoformat() for one in counted})
    when = f"on {days[0]}" if len(days) == 1 else f"from {days[0]} to {days[-1]}"
    under = f", under the study “{study.name}” ({study.content_hash[:8]})" if study else ""
    sentences = [
        f"The figures rest on {_count(len(counted), 'episode')} of "
        f"{_count(len(names.tasks), 'task')} ({_listed(names.tasks.values())}), played {when} in "
        f"curator-tui {_listed(one.app_version for one in counted)}{under}."
    ]
    if people:
        sentences += _about_people(people, study, participants)
    if agents:
        players = _listed(
            _described(own[0], names) for own in grouped(agents, names.player).values()
        )
        sentences.append(f"The agents were {players}, with {_limits(agents)}.")
    sentences += [_SCORING, *[_COMPARING] * bool(people and agents), _about_checks(counted)]
    if reasons := Counter([why for _, why, _ in selection.excluded] + [Reason.DAMAGED] * damaged):
        counts = ", ".join(f"{count:,} {reason}" for reason, count in reasons.most_common())
        sentences.append(f"Episodes left out: {counts}.")
    return " ".join(sentences)


def cautions(selection: Selection, names: Names, compared: Sequence[HeadToHead]) -> Iterator[str]:
    counted = selection.counted
    if changed := [task.task_id for task, name in names.tasks.items() if name != task.task_id]:
        yield (
            f"Several versions of {_listed(changed)} were played. Each has its own rows, and an "
            "overall figure takes only the one that its players played last."
        )
    if shared := [who.name for who, name in names.players.items() if name != who.name]:
        yield f"Different players or settings go by the name {_listed(shared)}, and are kept apart."
    if len({one.who.commands for one in counted}) > 1:
        yield "Episodes with different sets of commands are kept apart, and are never compared."
    cells = grouped(counted, lambda one: (names.group(one), one.task))
    if mixed := [group for (group, _), own in cells.items() if len({e.budgets for e in own}) > 1]:
        yield f"The budgets of {_listed(mixed)} differ between episodes of one task."
    if apart := [one.agent for one in compared if not one.same_study]:
        yield f"People and {_listed(apart)} did not play under one study, so budgets may differ."
    repairs = grouped((one for one in counted if not grades_steps(one.kind)), names.group)
    if len({frozenset(one.task for one in own) for own in repairs.values()}) > 1:
        yield "The overall rows cover different tasks, so do not compare one with another."
    if any(grades_steps(one.kind) for one in counted):
        yield "Eval sets score steps, not repairs, so they are in no overall figure."
    if in_folders := sum(one.setting == "folder" for one in counted):
        yield (
            f"Graded from a folder: {_count(in_folders, 'episode')}. That work was done with other "
            "tools and no step budget, and its steps are only the files that changed."
        )
    yield from _about_doubtful_episodes(selection)


def _about_doubtful_episodes(selection: Selection) -> Iterator[str]:
    counted = selection.counted
    left = sum(one.is_person and why is Reason.UNFINISHED for one, why, _ in selection.excluded)
    if left:
        yield (
            f"People left {_count(left, 'episode')} unfinished, and so uncounted. If they stopped "
            "because they were stuck, their rates are too high."
        )
    if abandoned := sum(one.outcome is None for one in counted):
        yield f"Counted as unsolved: {_count(abandoned, 'first attempt')} left for a fresh start."
    if helped := sum(one.solved and one.hints > 0 for one in counted):
        yield f"Solved after a hint: {_count(helped, 'episode')}."
    if timed_out := sum(one.has_doubtful_time_out for one in counted):
        yield time_out_warning(timed_out)
    doubts = [one.check.detail for one in counted if one.check and one.check.status != "verified"]
    if doubts:
        yield f"Counted, but not verifiable: {_count(len(doubts), 'episode')} ({_listed(doubts)})."


def _about_people(
    people: Sequence[EpisodeResult], study: Study | None, participants: Sequence[Participant]
) -> Iterator[str]:
    count = len({one.who for one in people})
    who = "One person" if count == 1 else f"{count:,} people"
    hints = _listed("allowed" if one.budgets.hints else "withheld" for one in people)
    yield f"{who} played, with {_limits(people)}; hints were {hints}."
    if study:
        practice = (
            f", were offered unscored practice ({study.practice.id})" if study.practice else ""
        )
        ways = ("seat number" if one.seat_given else "lot" for one in participants)
        given = f", given out by {_listed(ways)}" if participants else ""
        yield (
            f"They gave consent{practice} and met each task once, in an order from a balanced "
            f"Latin square{given}. No solution was shown."
        )
    yield (
        "People had an editor and a preview of the data, where an agent has only the text of each "
        "observation. Time is active time, without pauses."
    )


def _about_checks(counted: Sequence[EpisodeResult]) -> str:
    if not any(one.check for one in counted):
        return "Scores are as recorded, and were not replayed."
    verified = sum(one.check is not None and one.check.status == "verified" for one in counted)
    return f"Replaying the recorded actions confirmed {verified:,} of the {len(counted):,} scores."


def _described(episode: EpisodeResult, names: Names) -> str:
    kind, settings = names.kind(episode), episode.who.settings
    shown = settings[1:-1].replace('"', "") if kind == "model" else ""
    return f"{names.player(episode)} (a {kind}{'; ' * bool(shown)}{shown})"


def _limits(episodes: Sequence[EpisodeResult]) -> str:
    budgets = {one.budgets for one in episodes}
    steps = _range([one.steps for one in budgets], "steps", "step")
    minutes = _range([one.seconds and one.seconds / 60 for one in budgets], "minutes", "time")
    return f"{steps} and {minutes} for each task"


def _range(limits: Sequence[float | None], unit: str, what: str) -> str:
    known = sorted({limit for limit in limits if limit})
    if not known:
        return f"no {what} limit"
    span = f"{known[0]:g}" if len(known) == 1 else f"{known[0]:g} to {known[-1]:g}"
    return f"{span} {unit}{' (or no limit)' * (None in limits)}"


def _listed(words: Iterable[str]) -> str:
    *first, last = distinct = sorted(set(words))
    if len(distinct) > _MOST_LISTED:
        first, last = distinct[: _MOST_LISTED - 1], f"{len(distinct) - _MOST_LISTED + 1:,} more"
    return f"{', '.join(first)} and {last}" if first else last
