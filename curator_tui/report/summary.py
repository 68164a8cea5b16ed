"""Build a report: its figures, methods, answers, notes and exclusions, before formatting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from curator_tui.base.display import counted as count_of
from curator_tui.base.errors import InputError
from curator_tui.report import diagnosis, figures
from curator_tui.report.episodes import EpisodeResult, Found, Names
from curator_tui.report.methods import cautions, label, methods
from curator_tui.report.selection import Reason, Selection, grouped, select
from curator_tui.study.definition import HELP_QUESTION, Study
from curator_tui.study.participant import Participant


@dataclass(frozen=True)
class Exclusion:
    reason: Reason
    player: str
    task_id: str
    seed: int | None
    file: str
    detail: str


@dataclass(frozen=True)
class PlayerNote:
    """A note that a player wrote during an episode that counts."""

    player: str
    task_id: str
    text: str


@dataclass(frozen=True)
class Answer:
    question: str
    answer: str
    people: list[str]


@dataclass(frozen=True)
class Report:
    title: str
    label: str
    """A warning shown when no people took part, or when only scripts did."""
    methods: str
    cautions: list[str]
    overall: list[figures.Overall]
    comparisons: list[figures.HeadToHead]
    tasks: list[figures.TaskRow]
    """With people pooled."""
    players: list[figures.TaskRow]
    answers: list[Answer]
    notes: list[PlayerNote]
    exclusions: list[Exclusion]
    pass_at: list[diagnosis.PassAt]
    curves: list[diagnosis.Curve]
    spending: list[diagnosis.Spending]
    by_fault: list[diagnosis.Tally]
    by_class: list[diagnosis.Tally]
    habits: list[diagnosis.Tally]
    difficulty: list[diagnosis.TaskDifficulty]


def build_report(
    found: Found,
    study: Study | None = None,
    without: Sequence[str] = (),
    pass_at: Sequence[int] = (),
    prices: diagnosis.Prices | None = None,
) -> Report:
    """With a `study`, only its episodes count. `without` names players, or participants' ids."""
    selection = select(found.episodes, study, without)
    other_versions = list(_about_other_versions(study, found)) if study else []
    tags = {one.study.content_hash for one in found.episodes if one.study}
    if study and other_versions and study.content_hash not in tags:
        raise InputError(f"no episode was played under this file. {other_versions[0]}", "--study")
    counted, names = selection.counted, Names(selection.counted)
    participants = _participants(found.participants, counted)
    study = study or _only_study(participants, counted)
    compared = list(figures.comparisons(counted, names))
    groups = figures.repairs_by_group(counted, names)
    return Report(
        title=study.name if study else "Solve rates",
        label=label({names.kind(one) for one in counted}),
        methods=methods(selection, names, study, participants, len(found.damaged)),
        cautions=[
            *other_versions,
            *_about_help(participants),
            *cautions(selection, names, compared),
        ],
        overall=list(figures.overall_rows(counted, names)),
        comparisons=compared,
        tasks=figures.task_rows(counted, names, names.group),
        players=figures.task_rows(counted, names, names.player),
        answers=list(_answers(participants, counted, names)),
        notes=[
            PlayerNote(names.player(e), names.task(e), text)
            for e in counted
            if e.who.actor != "script"  # Those come from templates, and would bury the rest.
            for text in e.notes
        ],
        exclusions=_exclusions(found, selection, names),
        pass_at=list(diagnosis.pass_rates(selection.attempts, names, pass_at)),
        curves=list(diagnosis.curves(groups, names)),
        spending=list(diagnosis.spending(selection.attempts, names, prices or {})),
        by_fault=list(diagnosis.by_fault(counted, names)),
        by_class=list(diagnosis.by_class(counted, names)),
        habits=list(diagnosis.habits(groups)),
        difficulty=list(diagnosis.difficulties(counted, names)),
    )


def _about_other_versions(study: Study, found: Found) -> Iterator[str]:
    """Participants' files hold the whole study, so what was edited can be named."""
    held = {person.study.content_hash: person.study for person in found.participants}
    played = grouped(found.episodes, lambda one: one.study.content_hash if one.study else "")
    own_hash, is_played = study.content_hash, study.content_hash in played
    for content_hash, episodes in sorted(played.items(), key=lambda pair: -len(pair[1])):
        tag = episodes[0].study
        if not tag or content_hash == own_hash or (is_played and tag.name != study.name):
            continue
        keys = held[content_hash].differences(study) if content_hash in held else []
        yield (
            f"Left out: {count_of(len({one.id for one in episodes}), 'episode')} of “{tag.name}” "
            f"({content_hash[:8]}), from which the study file ({own_hash[:8]}) differs"
            f"{' in ' * bool(keys)}{', '.join(keys)}. If the file was edited after they were "
            "played, undo the edit, or report without --study."
        )


def _about_help(participants: Sequence[Participant]) -> Iterator[str]:
    if helped := [one for one in participants if one.answers.get(HELP_QUESTION) == "Yes"]:
        names = ", ".join(sorted(one.pseudonym for one in helped))
        flags = " ".join(f"--exclude {one.id}" for one in helped)
        yield f"Counted, though they said that they had help: {names}. To leave them out: {flags}"


def _participants(
    found: Sequence[Participant], counted: Sequence[EpisodeResult]
) -> list[Participant]:
    """The participants with an episode that counts, each from their file with most answers."""
    ids = {one.who.participant for one in counted}
    in_order = sorted(found, key=lambda person: len(person.answers))
    return list({person.id: person for person in in_order if person.id in ids}.values())


def _only_study(
    participants: Sequence[Participant], counted: Sequence[EpisodeResult]
) -> Study | None:
    """A study describes the report only if all that counts was played under it."""
    hashes = {one.study.content_hash if one.study else None for one in counted}
    study = participants[0].study if participants else None
    return study if study and hashes == {study.content_hash} else None


def _answers(
    participants: Sequence[Participant], counted: Sequence[EpisodeResult], names: Names
) -> Iterator[Answer]:
    by_id = grouped(counted, lambda one: one.who.participant)
    questions: dict[str, dict[str, list[str]]] = {}
    for person in participants:
        for question in person.study.questions:
            given = questions.setdefault(question.text, {one: [] for one in question.choices})
            answer = person.answers.get(question.id) or "(no answer)"
            given.setdefault(answer, []).append(names.player(by_id[person.id][0]))
    for text, given in questions.items():
        yield from (Answer(text, answer, sorted(who)) for answer, who in given.items() if who)


def _exclusions(found: Found, selection: Selection, names: Names) -> list[Exclusion]:
    listed = [Exclusion(Reason.DAMAGED, "", "", None, *damaged) for damaged in found.damaged]
    listed += (
        Exclusion(reason, names.player(one), names.task(one), one.seed, one.file, detail)
        for one, reason, detail in selection.excluded
    )
    rank = {reason: place for place, reason in enumerate(Reason)}
    return sorted(listed, key=lambda one: (rank[one.reason], one.player, one.task_id, one.file))
