"""A participant's record: `participant.json`, and the first line of the file they send."""

import secrets
from datetime import UTC, datetime
from typing import Any, Literal, Self

from pydantic import Field

from curator_tui.base.errors import InputError, Source
from curator_tui.core.schema import Strict
from curator_tui.data import refuse_newer_format, validated
from curator_tui.study.definition import Question, Study

_FORMAT = 1
_MAX_PSEUDONYM = 40

_RANDOM_SEATS = 10**9
_COLOURS = ("amber", "azure", "coral", "ivory", "jade", "lilac", "ochre", "olive", "ruby", "slate")
_BIRDS = ("crane", "egret", "finch", "heron", "ibis", "lark", "owl", "raven", "swift", "wren")


class Participant(Strict):
    type: Literal["participant"] = "participant"
    format: Literal[1] = 1
    id: str = Field(pattern="^[0-9a-f]{12}$")
    """Random, so that two people who choose one pseudonym stay two people."""
    pseudonym: str
    consented_at: str
    training_consent: bool
    seat: int = Field(ge=1)
    """Decides the order of the tasks, and their seeds."""
    seat_given: bool
    """A host handed the seat out. Otherwise it was drawn at random."""
    answers: dict[str, str] = Field(default_factory=dict)
    """By question id. One that was passed over is empty."""
    begun: tuple[str, ...] = ()
    """The tasks that were shown, so that losing a recording gives no second attempt."""
    study: Study

    @classmethod
    def new(cls, study: Study, pseudonym: str, training_consent: bool, seat: int | None) -> Self:
        return cls(
            id=secrets.token_hex(6),
            pseudonym=pseudonym,
            consented_at=datetime.now(UTC).isoformat(timespec="seconds"),
            training_consent=training_consent,
            seat=seat or 1 + secrets.randbelow(_RANDOM_SEATS),
            seat_given=seat is not None,
            study=study,
        )

    def unanswered(self, when: Literal["before", "after"]) -> list[Question]:
        return [q for q in self.study.questions if q.when == when and q.id not in self.answers]


def as_participant(fields: Any, source: Source) -> Participant:
    refuse_newer_format(fields, _FORMAT, source)
    return validated(Participant, fields, source)


def checked_pseudonym(text: str) -> str:
    name = " ".join(text.split())
    if not (0 < len(name) <= _MAX_PSEUDONYM and name.isprintable()):
        raise InputError(f"A pseudonym has 1 to {_MAX_PSEUDONYM} characters, all of them visible.")
    return name


def suggested_pseudonym() -> str:
    return f"{secrets.choice(_COLOURS)}-{secrets.choice(_BIRDS)}-{100 + secrets.randbelow(900)}"
