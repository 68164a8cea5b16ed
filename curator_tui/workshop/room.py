"""A workshop's keys and visitors, stored in its folder so that a restart loses nothing.

workshop.json               the join code and the host's key
solutions-open              there while the host allows solutions
visitors/007/visitor.json   a name, and a digest of the cookie that stands for it
visitors/007/recordings/    their episodes (in a study: study/)
visitors/007/state/         their unsaved text and their theme
"""

import hashlib
import hmac
import json
import secrets
import unicodedata
from pathlib import Path
from typing import Literal

from curator_tui.base.atomic_write import atomic_write
from curator_tui.base.errors import CuratorError, InputError
from curator_tui.core.recording_files import check_writable
from curator_tui.core.schema import Strict
from curator_tui.data import read_json, validated
from curator_tui.study.folders import lock_folder, writing_to
from curator_tui.workshop.settings import WorkshopSettings, study_folder

MAX_NAME = 30
MAX_CODE = 64

# No vowels, so no words; no two characters that look alike from the back of a room.
_CODE_ALPHABET = "CDFHJKMNPRTVWXY34679"
_CODE_LENGTH = 6
_VISITOR_FILE = "visitor.json"


class RoomFullError(CuratorError):
    """Every seat is taken."""


class Keys(Strict):
    format: Literal[1]
    id: str
    """Names the cookies, since a browser sends them to every port of a machine."""
    code: str
    host_key: str
    study_hash: str | None


class Visitor(Strict):
    format: Literal[1]
    seat: int
    name: str
    token_digest: str
    removed: bool = False


class Room:
    """The state of one workshop. Its folder is locked until `close`."""

    def __init__(self, settings: WorkshopSettings) -> None:
        self.folder, self.seats = settings.out.absolute(), settings.seats
        self.study = settings.study
        self.solutions_flag = self.folder / "solutions-open"
        code = None if settings.code is None else _checked_code(settings.code)
        check_writable(self.folder)
        cause = "another workshop is running in this folder; stop it, or choose another --out"
        self._lock = lock_folder(self.folder, InputError(cause, self.folder))
        try:
            self.keys = self._open_keys(code)
            files = self.folder.glob(f"visitors/*/{_VISITOR_FILE}")
            found = (validated(Visitor, read_json(path), path) for path in files)
            self._everyone = {one.seat: one for one in sorted(found, key=lambda one: one.seat)}
        except BaseException:
            self.close()
            raise

    @property
    def visitors(self) -> list[Visitor]:
        """Without those whom `study withdraw` has deleted since the workshop started."""
        seated = (visitor for visitor in self._everyone.values() if not visitor.removed)
        return [visitor for visitor in seated if _is_seat(self.folder_of(visitor.seat))]

    @property
    def solutions_open(self) -> bool:
        return self.study is None and self.solutions_flag.exists()

    def folder_of(self, seat: int) -> Path:
        return self.folder / "visitors" / f"{seat:03}"

    def is_code(self, typed: str) -> bool:
        return _same(_plain_code(typed), _plain_code(self.keys.code))

    def is_host_key(self, offered: str) -> bool:
        return _same(offered, self.keys.host_key)

    def visitor_with(self, token: str) -> Visitor | None:
        digest = _digest(token)
        return next((one for one in self.visitors if one.token_digest == digest), None)

    def admit(self, typed_name: str) -> str:
        """Seat a new visitor, and return the token for their cookie."""
        if len(self.visitors) >= self.seats:
            raise RoomFullError
        name, token = _checked_name(typed_name), secrets.token_urlsafe(32)
        if any(_folded(name) == _folded(other.name) for other in self.visitors):
            raise InputError("Somebody here has that name already. Add a letter or a number.")
        seat = max(self._everyone, default=0) + 1
        while self.folder_of(seat).exists():  # Never reuse a former visitor's folder.
            seat += 1
        self._save(Visitor(format=1, seat=seat, name=name, token_digest=_digest(token)))
        return token

    def remove(self, visitor: Visitor) -> None:
        """Free the seat and the name. Their recordings stay."""
        self._save(visitor.model_copy(update={"removed": True}))

    def allow_solutions(self, allowed: bool) -> None:
        with writing_to(self.folder):
            if allowed:
                self.solutions_flag.touch()
            else:
                self.solutions_flag.unlink(missing_ok=True)

    def close(self) -> None:
        self._lock.close()

    def _open_keys(self, code: str | None) -> Keys:
        path = self.folder / "workshop.json"
        study_hash = self.study.content_hash if self.study else None
        keys = validated(Keys, read_json(path), path) if path.exists() else _new_keys(study_hash)
        if keys.study_hash != study_hash and any(self.folder.glob("visitors/*")):
            held = "a study" if keys.study_hash else "a workshop without a study"
            held = "another study" if keys.study_hash and study_hash else held
            raise InputError(f"holds {held}; start it as before, or choose another --out", path)
        keys = keys.model_copy(update={"code": code or keys.code, "study_hash": study_hash})
        with writing_to(self.folder):
            atomic_write(path, _encoded(keys), mode=0o600)
        return keys

    def _save(self, visitor: Visitor) -> None:
        folder = self.folder_of(visitor.seat)
        with writing_to(self.folder):
            folder.mkdir(parents=True, exist_ok=True)
            atomic_write(folder / _VISITOR_FILE, _encoded(visitor))
        self._everyone[visitor.seat] = visitor


def seat_around(progress: Path) -> Path | None:
    """The visitor's folder, if this participant's progress was made in a workshop."""
    seat = progress.resolve().parent
    return seat if _is_seat(seat) and study_folder(seat) == progress.resolve() else None


def _is_seat(folder: Path) -> bool:
    return (folder / _VISITOR_FILE).is_file()


def _checked_name(typed: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise InputError(f"A name has 1 to {MAX_NAME} characters, all of them visible.")
    return name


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
    return unicodedata.normalize("NFKC", text).casefold()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _same(offered: str, secret: str) -> bool:
    """In constant time. Comparing digests hides the length too."""
    return hmac.compare_digest(_digest(offered), _digest(secret))


def _encoded(record: Strict) -> bytes:
    return json.dumps(record.model_dump(), indent=2).encode("ascii") + b"\n"
