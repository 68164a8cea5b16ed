"""Where an export goes. A file appears whole or not at all, and never replaces a recording."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from curator_tui.errors import InputError
from curator_tui.readers import read_json_lines
from curator_tui.whole_files import replacing

_EPISODE_FILE = re.compile(r"episode-\d{6,}\.json")


@dataclass(frozen=True)
class Destination:
    train: Path
    is_folder: bool

    @property
    def validation(self) -> Path:
        return self._beside("validation" + ("" if self.is_folder else self.train.suffix))

    @property
    def card(self) -> Path:
        return self._beside("card.md")

    @property
    def is_stream(self) -> bool:
        """A pipe or a device, such as `/dev/stdout`, beside which nothing belongs."""
        path = self.train
        is_special = path.exists() and not (path.is_file() or path.is_dir())
        return is_special or path == Path("/dev/stdout")  # Even when it leads to a file.

    def check(self, has_validation: bool) -> None:
        if self.is_stream and has_validation:
            raise InputError("is not a file, so no validation file can go beside it", self.train)
        if self.is_folder and self.train.is_file():
            raise InputError("is a file, but the atif format writes a folder", self.train)
        if not self.is_folder and self.train.is_dir():
            raise InputError("is a folder; name a file, such as train.jsonl", self.train)
        if not self.is_folder and self.train.suffix.lower() in {".gz", ".parquet", ".csv", ".zip"}:
            raise InputError("an export is plain JSON Lines; end its name in .jsonl", self.train)
        for path in (self.train, self.validation):
            if _is_recording(path):
                raise InputError("is a recording, which an export would destroy", path)

    def write(self, path: Path, lines: Iterable[str]) -> int:
        """Returns how many rows were written."""
        return _write_documents(path, lines) if self.is_folder else write_lines(path, lines)

    def _beside(self, ending: str) -> Path:
        # A folder such as `.` has no name of its own.
        named = self.train if self.train.name not in {"", ".."} else self.train.resolve()
        return named.parent / f"{named.name if self.is_folder else named.stem}.{ending}"


def write_lines(path: Path, lines: Iterable[str]) -> int:
    path.parent.mkdir(parents=True, exist_ok=True)
    count = 0
    with replacing(path) as file:
        for line in lines:
            file.write(f"{line}\n".encode())
            count += 1
    return count


def _write_documents(folder: Path, documents: Iterable[str]) -> int:
    count = 0
    for count, document in enumerate(documents, 1):
        write_lines(folder / f"episode-{count:06}.json", [document])
    # What is left of a longer export would pass for part of this one.
    for path in folder.iterdir():
        if _EPISODE_FILE.fullmatch(path.name) and int(path.stem.partition("-")[2]) > count:
            path.unlink()
    return count


def _is_recording(path: Path) -> bool:
    if path.is_file():
        with suppress(InputError):
            for _, first in read_json_lines(path):
                return isinstance(first, dict) and first.get("type") == "start"
    return False
