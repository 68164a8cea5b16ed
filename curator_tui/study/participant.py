"""A participant's record: `participant.json`, and the first line of the file they send."""

import re
import secrets
import unicodedata
from datetime import UTC, datetime
from typing import Any, Literal, Self

from pydantic import Field

from curator_tui.base.errors import InputError, Source
from curator_tui.core.schema import Strict
from curator_tui.data import refuse_newer_format, validated
from curator_tui.study.definition import Question, Study

_FORMAT = 1
_MAX_PSEUDONYM = 40

# Persian, Sinhala and emoji need the joiners. Keyboards add the marks of direction unasked.
_JOINERS = re.compile("[\u200c\u200d]")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u061c]")
# These draw nothing, though Unicode calls most of them printable.
_UNSEEN = re.compile("[\u034f\u115f\u1160\u200c\u200d\u2800\u3164\ufe00-\ufe0f\uffa0]")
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


def checked_name(text: str, noun: str = "pseudonym", longest: int = _MAX_PSEUDONYM) -> str:
    name = unicodedata.normalize("NFC", " ".join(_DIRECTION_MARKS.sub("", text).split()))
    is_readable = without_unseen(name).strip() and _JOINERS.sub("", name).isprintable()
    if not is_readable or len(name) > longest:
        raise InputError(f"A {noun} has 1 to {longest} characters, all of them visible.")
    return name


def without_unseen(name: str) -> str:
    """For telling whether two names look alike, and for a terminal, which joins no letters."""
    return _UNSEEN.sub("", name)


def suggested_pseudonym() -> str:
    return f"{secrets.choice(_COLOURS)}-{secrets.choice(_BIRDS)}-{100 + secrets.randbelow(900)}"
