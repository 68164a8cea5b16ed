"""Build a report: its figures, methods, answers, notes and exclusions, before formatting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from curator_tui.report import diagnosis, figures
from curator_tui.report.episodes import EpisodeResult, Found, Names
from curator_tui.report.methods import cautions, label, methods
from curator_tui.report.selection import Reason, Selection, grouped, select
from curator_tui.study.definition import Study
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
    counted, names = selection.counted, Names(selection.counted)
    participants = _participants(found.participants, counted)
    study = study or _only_study(participants, counted)
    compared = list(figures.comparisons(counted, names))
    groups = figures.repairs_by_group(counted, names)
    return Report(
        title=study.name if study else "Solve rates",
        label=label({names.kind(one) for one in counted}),
        methods=methods(selection, names, study, participants, len(found.damaged)),
        cautions=list(cautions(selection, names, compared)),
        overall=list(figures.overall_rows(counted, names)),
        comparisons=compared,
        tasks=figures.task_rows(counted, names, names.group),
        players=figures.task_rows(counted, names, names.player),
        answers=list(_answers(participants, counted, names)),
        notes=[
            PlayerNote(names.player(e), names.task(e), text) for e in counted for text in e.notes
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
