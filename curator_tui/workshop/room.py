"""A workshop's keys and visitors, stored in its folder so that a restart loses nothing.

workshop.json     the join code and the host's key
solutions-open    there while the host allows solutions
visitors/, ids/   the seats, as `study.seats` describes them
"""

import hashlib
import hmac
import secrets
import time
import unicodedata
from collections.abc import Collection
from typing import Literal

from curator_tui.base.errors import CuratorError, InputError
from curator_tui.core.recording_files import check_writable
from curator_tui.core.schema import Strict
from curator_tui.data import read_json, validated
from curator_tui.study.folders import lock_folder, writing_to
from curator_tui.study.participant import checked_name, suggested_pseudonym, without_unseen
from curator_tui.study.seats import IDS, KEYS_FILE, Seat, Visitor, write_record
from curator_tui.workshop.settings import LINGER_SECONDS, WorkshopSettings

MAX_NAME = 30
MAX_CODE = 64

# No vowels, so no words; no two characters that look alike from the back of a room.
_CODE_ALPHABET = "CDFHJKMNPRTVWXY34679"
_CODE_LENGTH = 6


class RoomFullError(CuratorError):
    """Every seat is taken."""


class RemovedError(CuratorError):
    """The host removed this participant, who would count twice if they joined again."""


class Keys(Strict):
    format: Literal[1]
    id: str
    """Names the cookies, since a browser sends them to every port of a machine."""
    code: str
    host_key: str
    study_hash: str | None


class Room:
    """The state of one workshop. Its folder is locked until `close`."""

    def __init__(self, settings: WorkshopSettings) -> None:
        self.folder, self.seats = settings.out.absolute(), settings.seats
        self.study, self.id_param = settings.study, settings.id_param
        self.solutions_flag = self.folder / "solutions-open"
        code = None if settings.code is None else _checked_code(settings.code)
        check_writable(self.folder)
        cause = "another workshop is running in this folder; stop it, or choose another --out"
        self._lock = lock_folder(self.folder, InputError(cause, self.folder))
        try:
            self.keys = self._open_keys(code)
            found = (seat.read_visitor() for seat in Seat.all_in(self.folder))
            self._known = {visitor.seat: visitor for visitor in found}
        except BaseException:
            self.close()
            raise

    @property
    def everyone(self) -> list[Visitor]:
        """With those who were removed, but not those whom `study withdraw` has deleted."""
        return [self._known[number] for number in sorted(self._known) if self.seat(number).is_taken]

    @property
    def visitors(self) -> list[Visitor]:
        return [visitor for visitor in self.everyone if not visitor.removed]

    @property
    def solutions_open(self) -> bool:
        return self.study is None and self.solutions_flag.exists()

    def seat(self, number: int) -> Seat:
        return Seat.numbered(self.folder, number)

    def is_code(self, typed: str) -> bool:
        return _same(_plain_code(typed), _plain_code(self.keys.code))

    def is_host_key(self, offered: str) -> bool:
        return _same(offered, self.keys.host_key)

    def token_for(self, kind: Literal["browser", "link"], value: str) -> str:
        """Always the same, so that a request that is made twice takes one seat."""
        message = f"{kind} {value}".encode(errors="replace")
        return hmac.new(self.keys.host_key.encode(), message, "sha256").hexdigest()

    def holder_of(self, token: str) -> Visitor | None:
        """Whether or not they were removed."""
        digest = _digest(token)
        holders = (one for one in self._known.values() if one.token_digest == digest)
        return next((one for one in holders if self.seat(one.seat).is_taken), None)

    def visitor_with(self, token: str) -> Visitor | None:
        visitor = self.holder_of(token)
        return visitor if visitor and not visitor.removed else None

    def admit(self, typed_name: str | None, token: str | None = None) -> str:
        """Seat a visitor, and return the token for their cookie. Without a name, one is drawn.

        A token that has had a seat gets that same seat.
        """
        token = token or secrets.token_urlsafe(32)
        before = self.holder_of(token)
        if before and not before.removed:
            return token
        if before and self.study:
            raise RemovedError
        if len(self.visitors) >= self.seats:
            raise RoomFullError
        name, number = self._new_name(typed_name), before.seat if before else self._free_seat()
        self._save(Visitor(format=1, seat=number, name=name, token_digest=_digest(token)))
        return token

    def admit_by_link(self, link_id: str) -> str:
        token = self.admit(None, self.token_for("link", link_id))
        if visitor := self.holder_of(token):
            self.seat(visitor.seat).write_link_id(link_id)
        return token

    def set_removed(self, visitor: Visitor, removed: bool) -> None:
        """Someone who is removed takes up no seat. Their recordings stay."""
        self._save(visitor.model_copy(update={"removed": removed}))

    def forget_without_consent(self, number: int) -> bool:
        """Delete all that is stored about a seat, if its app has ended before any consent."""
        seat = self.seat(number)
        if not self.study or seat.study.exists():
            return False
        seat.erase()
        self._known.pop(number, None)
        return True

    def tidy(self, busy: Collection[int]) -> None:
        """Free the seats of those who withdrew, or who joined a study and never opened it."""
        for number in self._known.keys() - busy:
            try:
                joined_at = self.seat(number).visitor_file.stat().st_mtime
            except FileNotFoundError:
                del self._known[number]
            else:
                if time.time() - joined_at > LINGER_SECONDS:
                    self.forget_without_consent(number)

    def allow_solutions(self, allowed: bool) -> None:
        with writing_to(self.folder):
            if allowed:
                self.solutions_flag.touch()
            else:
                self.solutions_flag.unlink(missing_ok=True)

    def close(self) -> None:
        self._lock.close()

    def _new_name(self, typed: str | None) -> str:
        """A study never hands a pseudonym on, since people withdraw by it."""
        taken = {_folded(one.name) for one in (self.everyone if self.study else self.visitors)}
        if typed is None:
            return next(name for name in iter(suggested_pseudonym, None) if name not in taken)
        name = checked_name(typed, "name", MAX_NAME)
        if _folded(name) in taken:
            raise InputError("Somebody here has that name already. Add a letter or a number.")
        return name

    def _free_seat(self) -> int:
        """The lowest, so that a study's order that nobody played goes to the next to come."""
        number = 1
        while number in self._known or self.seat(number).folder.exists():
            number += 1
        return number

    def _open_keys(self, code: str | None) -> Keys:
        path = self.folder / KEYS_FILE
        study_hash = self.study.content_hash if self.study else None
        keys = validated(Keys, read_json(path), path) if path.exists() else _new_keys(study_hash)
        if keys.study_hash != study_hash and any(self.folder.glob("visitors/*")):
            held = "a study" if keys.study_hash else "a workshop without a study"
            if keys.study_hash and study_hash:
                held = "another study, or this one before it was edited"
            raise InputError(f"holds {held}; start it as before, or choose another --out", path)
        if not self.id_param and any(self.folder.glob(f"{IDS}/*")):
            cause = "its participants came by link; start it with --id-param, as before"
            raise InputError(cause, self.folder)
        keys = keys.model_copy(update={"code": code or keys.code, "study_hash": study_hash})
        write_record(path, keys)
        return keys

    def _save(self, visitor: Visitor) -> None:
        self.seat(visitor.seat).write_visitor(visitor)
        self._known[visitor.seat] = visitor


def _checked_code(code: str) -> str:
    if not (_plain_code(code) and len(code) <= MAX_CODE and code.isprintable()):
        raise InputError(f"must have 1 to {MAX_CODE} visible characters", "--code")
    return code.strip()


def _new_keys(study_hash: str | None) -> Keys:
    code = "".join(secrets.choice(_CODE_ALPHABET) for _ in range(_CODE_LENGTH))
    host_key, name = secrets.token_urlsafe(24), secrets.token_hex(4)
    return Keys(format=1, id=name, code=code, host_key=host_key, study_hash=study_hash)


def _plain_code(code: str) -> str:
    """Case, spaces and hyphens do not count."""
    return "".join(_folded(code).replace("-", " ").split())


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", without_unseen(text)).casefold()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _same(offered: str, secret: str) -> bool:
    """In constant time. Comparing digests hides the length too."""
    return hmac.compare_digest(_digest(offered), _digest(secret))
