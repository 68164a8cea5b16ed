"""Write a plan's code out as a repository: one script, a few modules, or a package."""

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from string import Template

from curator_tui.core.formatting import format_python
from curator_tui.curation.families.library import defined_names
from curator_tui.curation.families.plan import Changes, Plan

ENTRY = "pipeline.py"
_PACKAGE_MODULES = ("config", "manifest", "report", "summary")
_BLACK_WIDTH = 88
_IMPORT = re.compile(r"^(?:from (\S+) )?import (.+)\n", re.MULTILINE)
_STATEMENT = re.compile(r"(?:^#.*\n)*^[^\s#].*\n(?:\n*^[ )\]}].*\n)*", re.MULTILINE)
_NAME = re.compile(r'(?s:""".*?""")|#.*|"(?:\\.|[^"\\\n])*"|\.\w+|f"|(\w+)')
_FORMATTED_NAME = re.compile(r"(?<=[{(])\w+")
_USUAL_IMPORTS = "import argparse\nimport hashlib\nimport json\nimport logging\nimport tomllib\n"
_USUAL_IMPORTS += "from collections import Counter\nfrom pathlib import Path\n"


def write_code(plan: Plan, changes: Changes, *, formatted: bool = True) -> dict[str, str]:
    """Unless `formatted`, a long line stays as its author wrote it."""
    codes = [_without_unused(code) for code in plan.stage_code(changes)]
    helpers = plan.renamed(plan.family.basics.helpers)
    shared = _without_unused(helpers, " ".join([*codes, plan.io]))
    write = {"script": _script, "modules": _modules, "package": _package}[plan.layout]
    files = write(plan, codes, shared)
    imports = _imports("\n".join([_USUAL_IMPORTS, helpers, plan.io, *plan.stage_code({})]))
    private = set(defined_names("".join(codes))).difference(plan.entries)
    for name, text in files.items():
        if name.endswith(".py") and name != ENTRY:
            module = name.removesuffix(".py").replace("/", ".")
            imports |= {n: (module, n) for n in defined_names(text) if n not in private}
    local = {name.split("/")[0].removesuffix(".py") for name in files}
    return {
        name: _module(text, imports, local, formatted) if name.endswith(".py") else text
        for name, text in files.items()
    }


def _script(plan: Plan, codes: Sequence[str], shared: str) -> dict[str, str]:
    parts = [_title(plan), _constants(plan), shared, *codes, _io(plan), _driver(plan)]
    return {ENTRY: "\n\n".join(parts)}


def _modules(plan: Plan, codes: Sequence[str], shared: str) -> dict[str, str]:
    phases = plan.family.basics.phases
    files = {ENTRY: "\n\n".join([_title(plan), _io(plan), _driver(plan)])}
    files["settings.py"] = f'"""Paths and thresholds."""\n\n{_constants(plan)}'
    if defined_names(shared):
        files["common.py"] = f'"""Helpers that the steps share."""\n\n{shared}'
    for step, code in zip(plan.steps, codes, strict=True):
        name = f"{step.stage.phase}.py"
        files[name] = files.get(name, f'"""{phases[step.stage.phase]}"""\n') + f"\n{code}"
    return files


def _package(plan: Plan, codes: Sequence[str], shared: str) -> dict[str, str]:
    name = plan.project
    files = {
        ENTRY: _template("main", plan),
        f"{name}/__init__.py": _title(plan),
        **{f"{name}/{module}.py": _template(module, plan) for module in _PACKAGE_MODULES},
        f"{name}/storage.py": f'"""Reading and writing the data."""\n{_io(plan)}',
    }
    if defined_names(shared):
        files[f"{name}/common.py"] = f'"""Helpers that the steps share."""\n\n{shared}'
    config = f'[paths]\ninput = "data/{plan.input}"\noutput = "{plan.output}"\n'
    for step, code in zip(plan.steps, codes, strict=True):
        stage, reading = step.stage, ""
        config += f"\n[{stage.name}]\n" * bool(stage.settings)
        for key in stage.settings:
            config += f"{key.lower()} = {_literal(plan.settings[key])}\n"
            reading += f'{key} = CONFIG["{stage.name}"]["{key.lower()}"]\n'
        files[f"{name}/{stage.name}.py"] = f'"""{stage.summary}"""\n\n{reading}\n{code}'
    return files | {"config.toml": config}


def _io(plan: Plan) -> str:
    return _IMPORT.sub("", plan.renamed(plan.io))


def _title(plan: Plan) -> str:
    return f'"""{plan.project}: makes {plan.output} from data/{plan.input}."""\n'


def _constants(plan: Plan) -> str:
    paths = f'DATA_DIR = Path("data")\nINPUT = DATA_DIR / "{plan.input}"\n'
    keys = [key for step in plan.steps for key in step.stage.settings]
    settings = "".join(f"{key} = {_literal(plan.settings[key])}\n" for key in keys)
    return f'{paths}OUTPUT = Path("{plan.output}")\n\n{settings}'


def _literal(value: object) -> str:
    """A number, a text or a list of them, which Python and TOML both write as JSON does."""
    return json.dumps(value, ensure_ascii=False)


def _driver(plan: Plan) -> str:
    return _template(("calls", "loop", "logged")[plan.driver], plan)


def _template(name: str, plan: Plan) -> str:
    rows = plan.variable
    values = {
        "rows": rows,
        "project": plan.project,
        "calls": "\n".join(f"    {rows} = {entry}({rows})" for entry in plan.entries),
        "steps": "\n".join(f"    {entry}," for entry in plan.entries),
    }
    return plan.renamed(_read_template(name).substitute(values))


@lru_cache
def _read_template(name: str) -> Template:
    return Template((Path(__file__).parent / "templates" / f"{name}.py.in").read_text("utf-8"))


@lru_cache(maxsize=2048)
def _names_in(code: str) -> frozenset[str]:
    """The names that code uses or defines, leaving out comments, strings and attributes."""
    inside_f_strings = _FORMATTED_NAME.findall("".join(re.findall(r'\bf"(.*)"', code)))
    return frozenset(_NAME.findall(re.sub(r'\bf"', '"', code)) + inside_f_strings)


def _without_unused(code: str, user: str = "") -> str:
    """Drop what neither `user` nor the last function needs: it would mark a faulty stage."""
    code = _IMPORT.sub("", code)
    statements = _STATEMENT.findall(code)
    needed = set(_names_in(user or statements[-1]))
    for statement in reversed(statements):
        if needed.intersection(defined_names(statement)):
            needed |= _names_in(statement)
        else:
            code = code.replace(statement, "")
    return code


def _imports(code: str) -> dict[str, tuple[str, str]]:
    """For each name, the module that it is taken from, if any, and what follows `import`."""
    found = _IMPORT.findall(code)
    clauses = [(module, item.strip()) for module, items in found for item in items.split(",")]
    return {item.split()[-1].split(".")[0]: (module, item) for module, item in clauses}


def _module(
    text: str, imports: Mapping[str, tuple[str, str]], local: set[str], formatted: bool
) -> str:
    """A docstring and statements, with the imports that they need, spaced as black does it."""
    title, *statements = found = list(_STATEMENT.finditer(text))
    used = _names_in(text).difference(defined_names(text))
    lines = _import_lines((imports[name] for name in used if name in imports), local)
    pieces = [(title[0], True), *lines]
    for before, statement in zip(found, statements, strict=False):
        pieces.append((statement[0], statement.start() > before.end()))
    written, was_function = "", False
    for piece, is_apart in pieces:
        is_function = bool(re.search("^def ", piece, re.MULTILINE))
        written += "\n" * (2 if is_function or was_function else is_apart and bool(written))
        is_long = formatted and max(map(len, piece.split("\n"))) > _BLACK_WIDTH
        written += _formatted(piece) if is_long else piece
        was_function = is_function
    return written


# Black takes longer than all the rest of composing, so it only sees what it must wrap.
_formatted = lru_cache(maxsize=1024)(format_python)


def _import_lines(clauses: Iterable[tuple[str, str]], local: set[str]) -> list[tuple[str, bool]]:
    """In isort's order, each with whether it opens a group."""
    merged: dict[tuple[int, bool, str], list[str]] = {}
    for module, item in clauses:
        top = (module or item).split()[0].split(".")[0]
        group = 2 if top in local else int(top not in sys.stdlib_module_names)
        merged.setdefault((group, bool(module), module or item), []).append(item)
    lines, last = [], None
    for (group, is_from, module), items in sorted(merged.items()):
        start = f"from {module} " * is_from
        lines.append((f"{start}import {', '.join(sorted(items))}\n", group != last))
        last = group
    return lines
