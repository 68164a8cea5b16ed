"""Which episodes count: each player's first attempt at a task and seed."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

from curator_tui.base.errors import InputError
from curator_tui.report.episodes import EpisodeResult
from curator_tui.study.definition import Study
from curator_tui.study.progress import RECORDINGS

_GLANCE_SECONDS = 30
"""A task that a person closed untouched in less than this time was opened by mistake."""

_Key = TypeVar("_Key", bound=Hashable)


class Reason(StrEnum):
    """Why an episode is left out. A report lists them in this order, the most serious first."""

    DAMAGED = "damaged"
    CONFLICT = "copies disagree"
    DIFFERS = "differs on replay"
    ERROR = "error"
    UNFINISHED = "unfinished"
    OTHER_STUDY = "not in this study"
    ASKED = "excluded by name"
    DEBUG = "debug"
    OWN_PIPELINE = "own pipeline"
    PRACTICE = "practice"
    TAKEN_OVER = "taken over"
    LATER = "later attempt"
    DUPLICATE = "duplicate"


@dataclass
class Selection:
    counted: list[EpisodeResult] = field(default_factory=list)
    """In the order of play. One with no outcome was abandoned."""
    excluded: list[tuple[EpisodeResult, Reason, str]] = field(default_factory=list)

    @property
    def attempts(self) -> list[EpisodeResult]:
        """Those that count, and the later attempts that one player took to their end."""
        later = (one for one, reason, _ in self.excluded if reason is Reason.LATER)
        return [*self.counted, *(one for one in later if one.outcome and not one.was_handed_over)]

    def exclude(self, episode: EpisodeResult, reason: Reason, detail: str = "") -> None:
        self.excluded.append((episode, reason, detail))


def grouped(
    episodes: Iterable[EpisodeResult], key: Callable[[EpisodeResult], _Key]
) -> dict[_Key, list[EpisodeResult]]:
    groups = defaultdict(list)
    for episode in episodes:
        groups[key(episode)].append(episode)
    return dict(groups)


def select(
    episodes: Sequence[EpisodeResult], study: Study | None = None, without: Collection[str] = ()
) -> Selection:
    known = {name for one in episodes for name in (one.who.name, one.who.participant) if name}
    if unknown := set(without) - known:
        raise InputError(f"no player has the name or id {min(unknown)!r}", "--exclude")
    without = {*without, *(one.who.participant for one in episodes if one.who.name in without)} - {
        ""
    }
    selection, attempts = Selection(), []
    study_hash = study.content_hash if study else None
    in_order = sorted(episodes, key=lambda one: (one.started, one.attempt, one.file))
    in_order = _with_one_name_each(in_order)
    # A server's clients choose their own ids, so an id alone does not make a copy.
    for copies in grouped(in_order, lambda e: (e.id, e.started, e.who, e.task, e.seed)).values():
        episode = _best_copy([one for one in copies if not _is_packed(one, copies)], selection)
        if episode.who.name in without or episode.who.participant in without:
            selection.exclude(episode, Reason.ASKED)
        elif reason := _why_no_attempt(episode, study_hash):
            selection.exclude(episode, reason, episode.summary)
        else:
            attempts.append(episode)
    for tries in grouped(attempts, lambda one: (one.who, one.task, one.seed)).values():
        _take_first(tries, selection)
    return selection


def _with_one_name_each(episodes: list[EpisodeResult]) -> list[EpisodeResult]:
    """A visitor who was removed may have come back under another name. The last is used."""
    latest = {one.who.participant: one.who.name for one in episodes}
    return [
        replace(one, who=one.who._replace(name=latest[person]))
        if (person := one.who.participant)
        else one
        for one in episodes
    ]


def _is_packed(copy: EpisodeResult, copies: list[EpisodeResult]) -> bool:
    """A participant's folder holds each episode twice: as recorded, and in the file to send."""
    return bool(copy.who.participant) and any(
        Path(other.file).parent == Path(copy.file).parent / RECORDINGS
        and not _contradicts(copy, other)
        for other in copies
    )


def _contradicts(copy: EpisodeResult, other: EpisodeResult) -> bool:
    return copy.outcome is not None and (copy.outcome, copy.score) != (other.outcome, other.score)


def _best_copy(copies: list[EpisodeResult], selection: Selection) -> EpisodeResult:
    """The most complete one. Of two that ended differently, the lower score is believed."""
    best = min(
        copies, key=lambda one: (one.outcome is None, _differs(one), one.score, -one.seconds)
    )
    for copy in copies:
        if copy is best:
            continue
        if _contradicts(copy, best):
            detail = f"it claims {copy.score:g}, and {best.file} has {best.score:g}"
            selection.exclude(copy, Reason.CONFLICT, detail)
        else:
            selection.exclude(copy, Reason.DUPLICATE, f"of {best.file}")
    return best


def _why_no_attempt(episode: EpisodeResult, study_hash: str | None) -> Reason | None:
    """A reason to leave the episode out that does not use up the player's first attempt."""
    tag = episode.study
    if study_hash and not (tag and tag.content_hash == study_hash):
        return Reason.OTHER_STUDY
    if episode.is_debug:
        return Reason.DEBUG
    if episode.setting == "open":
        return Reason.OWN_PIPELINE
    if tag and tag.practice:
        return Reason.PRACTICE
    if episode.is_branch:
        return Reason.TAKEN_OVER
    return Reason.ERROR if episode.outcome == "error" and not _differs(episode) else None


def _take_first(tries: list[EpisodeResult], selection: Selection) -> None:
    used_up = False
    for episode in tries:
        is_whole = episode.outcome is not None and not episode.was_handed_over
        if episode.check and _differs(episode):
            selection.exclude(episode, Reason.DIFFERS, episode.check.detail)
        elif used_up:
            selection.exclude(episode, Reason.LATER)
        elif is_whole:
            selection.counted.append(episode)
        elif episode is not tries[-1] and _was_tried_by_a_person(episode):
            # Leaving it out would let anyone start again until it went well.
            selection.counted.append(replace(episode, outcome=None, score=0.0))
        else:
            reason = Reason.TAKEN_OVER if episode.was_handed_over else Reason.UNFINISHED
            selection.exclude(episode, reason)
            continue
        used_up = True


def _was_tried_by_a_person(episode: EpisodeResult) -> bool:
    """An agent does not choose to be interrupted, and starts again knowing nothing."""
    return episode.is_person and (episode.was_worked_on or episode.seconds >= _GLANCE_SECONDS)


def _differs(episode: EpisodeResult) -> bool:
    return episode.check is not None and episode.check.status == "differs"
