"""The files that a player sees. They are values in memory, so no path can lead to the host's."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from fnmatch import fnmatchcase

from curator_tui.core.rewards import FAULT, SLIP, RefusalError, invalid_action
from curator_tui.core.schema import Layout
from curator_tui.core.task import Code
from curator_tui.data.content import Content
from curator_tui.data.shards import find_data

_MAX_PATH_BYTES = 200
_MAX_CODE_FILES = 64

_ABSOLUTE = re.compile(r"/|~|[A-Za-z]:")
_PORTABLE_NAME = re.compile(r"[\w.\-]+(?: [\w.\-]+)*")


@dataclass(frozen=True)
class Workspace:
    layout: Layout
    code: Code
    data: Mapping[str, Content]
    outputs: Mapping[str, Content] = field(default_factory=dict)
    """What the latest run wrote."""

    def paths(self) -> list[str]:
        return sorted({*self.code, *self.data, *self.outputs})

    def content(self, path: str) -> Content:
        if path in self.code:
            return Content.of(self.code[path])
        if found := self.outputs.get(path) or self.data.get(path):
            return found
        raise self.missing(path)

    def data_or_content(self, path: str) -> Content:
        """As `content`, but a folder of data gives its shards."""
        return find_data({**self.data, **self.outputs}, f"{path}/") or self.content(path)

    def is_editable(self, path: str) -> bool:
        return path in self.code and path not in self.layout.locked

    def _is_output(self, path: str) -> bool:
        patterns = (self.layout.output, *self.layout.other_outputs)
        return any(fnmatchcase(path, name + "*" * name.endswith("/")) for name in patterns)

    def missing(self, path: str) -> RefusalError:
        if path == self.layout.output:
            help_text = "execute_pipeline writes it."
        elif similar := get_close_matches(path, self.paths(), n=1):
            help_text = f"Did you mean {similar[0]}?"
        else:
            help_text = "list_directory shows the files."
        return RefusalError(SLIP, "missing file", f"There is no file {path!r}. {help_text}")

    def check_writable(self, path: str) -> None:
        """Refuse the data, the output and locked code."""
        if path in self.layout.locked:
            raise RefusalError(FAULT, "read-only file", f"{path} is read-only in this task.")
        if path in self.data or (self._is_output(path) and not path.endswith(".py")):
            advice = f"{path} is data and cannot be edited. Change the code that handles it."
            raise RefusalError(FAULT, "edited data", advice)

    def check_creatable(self, path: str) -> None:
        """Refuse a new file that some file system could not hold beside the others."""
        if not path.endswith(".py"):
            raise invalid_action("only .py files can be created.")
        if not all(_PORTABLE_NAME.fullmatch(part) for part in path.split("/")):
            raise invalid_action("a file's name may hold letters, digits, spaces and . - _ only.")
        if len(self.code) >= _MAX_CODE_FILES:
            raise invalid_action(f"a workspace holds at most {_MAX_CODE_FILES} code files.")
        new = f"{path.casefold()}/"
        for other in (*self.paths(), self.layout.output):
            old = f"{other.casefold()}/"
            if new.startswith(old) or old.startswith(new):
                raise invalid_action(f"{path} would clash with {other}.")


def workspace_path(filepath: str | None) -> str:
    """The plain form of a path that a player gave."""
    if not filepath:
        raise invalid_action("filepath is required.")
    path = posixpath.normpath(filepath.replace("\\", "/"))
    if _ABSOLUTE.match(path) or path.split("/")[0] == "..":
        advice = "That path is outside the workspace. Use a relative path, as list_directory shows."
        raise RefusalError(FAULT, "path outside the workspace", advice)
    if not path.isprintable() or len(path.encode()) > _MAX_PATH_BYTES:
        raise invalid_action(f"filepath must be printable and at most {_MAX_PATH_BYTES} bytes.")
    return path
