"""The user's two versions of a pipeline."""

import ast
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from curator_tui.authoring.importing.records import Record, own_separator, render_input
from curator_tui.authoring.importing.request import Request
from curator_tui.engine.edits import MAX_FILE_BYTES
from curator_tui.engine.formatting import check_syntax, format_python
from curator_tui.errors import InputError
from curator_tui.kinds.curation.folder import files_under
from curator_tui.kinds.curation.spec import Files
from curator_tui.paths import require_existing
from curator_tui.readers import read_text, validated

_MAX_FILES = 200
_MAX_SIDE_FILE_BYTES = 64 << 20


@dataclass(frozen=True)
class Sources:
    broken: dict[str, str]
    fixed: dict[str, str]
    """Formatted Python, and any other text file that the fix changes."""
    side_files: dict[str, bytes]
    """The remaining files, which become data."""
    entry: str
    input: str
    packages: tuple[str, ...]
    separator: str | None
    """Of a table that the code reads, where it is not the one that its extension implies."""

    def input_of(self, records: Sequence[Record]) -> bytes:
        return render_input(self.input, records, self.separator)


def read_sources(request: Request) -> Sources:
    folders = [_files_of(folder, request) for folder in (request.broken, request.fixed)]
    broken, fixed = (
        {name: _read_python(path) for name, path in files.items() if name.endswith(".py")}
        for files in folders
    )
    entry = _find_entry(request, broken, fixed)
    input_name = request.input or _find_input(request.data, fixed)
    output = request.output or Files().output
    validated(Files, {"entry": entry, "input": input_name, "output": output}, "the options")
    side_files = {}
    for name in sorted({*folders[0], *folders[1]} - {*broken, *fixed, input_name, output}):
        if name not in folders[0] and PurePosixPath(name).name not in "".join(fixed.values()):
            continue  # Such as notes on the fix, which would give it away.
        versions = [_read_side_file(files[name]) for files in folders if name in files]
        if versions[0] == versions[-1]:
            side_files[name] = versions[0]
        else:
            broken[name], fixed[name] = (read_text(files[name]) for files in folders)
    # Players cannot delete a file, so one that the fix no longer needs is simply left.
    fixed |= {name: text for name, text in broken.items() if not fixed.get(name, "").strip()}
    if broken == fixed:
        cause = f"the fix changes nothing: once formatted, its code is that of {request.broken}"
        raise InputError(cause, request.fixed)
    separator = own_separator(request.data, "".join(fixed.values()))
    return Sources(
        broken, fixed, side_files, entry, input_name, _packages(broken, fixed), separator
    )


def _files_of(folder: Path, request: Request) -> dict[str, Path]:
    require_existing(folder, "folder")
    if folder.is_file() and folder.suffix == ".py":
        return {request.entry or Files().entry: folder}
    if not folder.is_dir():
        raise InputError("is neither a folder nor a .py file", folder)
    data = request.data.resolve()
    files = {name: path for name, path in files_under(folder).items() if path.resolve() != data}
    if len(files) > _MAX_FILES:
        cause = (
            f"holds over {_MAX_FILES} files; copy just the pipeline's into a folder of their own"
        )
        raise InputError(cause, folder)
    return files


def _read_python(path: Path) -> str:
    text = read_text(path, MAX_FILE_BYTES)
    try:
        check_syntax(text)
    except SyntaxError as error:
        raise InputError(f"not valid Python: {error.msg}", path, error.lineno) from None
    return format_python(text)


def _read_side_file(path: Path) -> bytes:
    try:
        if not path.is_file() or path.stat().st_size > _MAX_SIDE_FILE_BYTES:
            raise InputError(f"is not a file of at most {_MAX_SIDE_FILE_BYTES >> 20} MB", path)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from None


def _find_entry(request: Request, broken: dict[str, str], fixed: dict[str, str]) -> str:
    entry = request.entry or (next(iter(broken)) if len(broken) == 1 else Files().entry)
    for folder, code in ((request.broken, broken), (request.fixed, fixed)):
        if entry not in code:
            raise InputError(f"holds no {entry}; name the script to run with --entry", folder)
    return entry


def _find_input(data: Path, code: dict[str, str]) -> str:
    """The usual name, unless the code mentions only the data file's own."""
    text, usual = "".join(code.values()), Files().input
    own = data.name.removesuffix(".gz")
    return own if own in text and usual not in text else usual


def _packages(*versions: dict[str, str]) -> tuple[str, ...]:
    imported, local = set[str](), set[str]()
    for name, text in (item for code in versions for item in code.items()):
        local |= {*PurePosixPath(name.removesuffix(".py")).parts}
        for node in ast.walk(ast.parse(text if name.endswith(".py") else "")):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                imported.add(node.module.partition(".")[0])
    # An import that is not installed may be optional. If it is not, the first run says so.
    return tuple(
        sorted(filter(find_spec, imported - local - sys.stdlib_module_names - {"__main__"}))
    )
