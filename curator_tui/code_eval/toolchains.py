"""The programs that languages other than Python need."""

import shutil
from functools import cache
from pathlib import Path

from curator_tui.base.errors import CuratorError
from curator_tui.code_eval.problems import Language
from curator_tui.data.content import Content

TOOLS: dict[Language, tuple[str, ...]] = {
    "javascript": ("node", "nodejs"),
    "c++": ("g++", "clang++", "c++"),
    "c": ("gcc", "clang", "cc"),
}
SUFFIXES: dict[Language, str] = {"python": "py", "javascript": "js", "c++": "cpp", "c": "c"}
NAMES: dict[Language, str] = {
    "python": "Python",
    "javascript": "JavaScript",
    "c++": "C++",
    "c": "C",
}


def find_tool(language: Language) -> str:
    """The path of the language's compiler or interpreter."""
    for name in TOOLS[language]:
        if path := shutil.which(name):
            return str(Path(path).absolute())
    raise CuratorError(
        f"{NAMES[language]} problems need {TOOLS[language][0]}, which is not on the PATH. "
        "Install it and try again."
    )


@cache
def harness_file(name: str) -> Content:
    return Content((Path(__file__).parent / "harness" / name).read_bytes())
