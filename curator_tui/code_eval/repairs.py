"""Turn what a model wrote into a whole program.

A completion may be a bare body, a whole function or a chat reply, and may run on past its end.
"""

import ast
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from curator_tui.code_eval.problems import Problem
from curator_tui.code_eval.source import (
    blank,
    compiles,
    defines,
    definitions,
    names_in,
    outline,
    parse,
    prelude,
)

Repair = Literal["extracted", "reindented", "restated", "closed"]

MOST_READINGS = 20
"""How many blocks of a reply, or places to cut it, are tried."""

_FENCE = re.compile(
    r"(?:^([ \t]*)|(?<=[:.] ))(?:```+|~~~+) *([\w+#]*)[^\n`]*$|```+[ \t]*$"
    r"|^\[/?PYTHON\]$|^</?code>$",
    re.MULTILINE,
)
_NOT_CODE = {"bash", "sh", "shell", "console", "text", "txt", "plaintext", "output", "json"}
_PROSE = re.compile(r"^[A-Z][a-z']*[,!]? [^\n;{}=]*[.:!][ \t\r]*$", re.MULTILINE)
_JAVASCRIPT_VARIABLE = re.compile(r"^(?:export )?(?:const|let|var) +([\w$]+) *=", re.MULTILINE)
_EXPORT = re.compile(
    r"^export (?:(?:default )?(?=(?:const|let|var|class|async|function)\b)|default .*|\{.*\}.*)",
    re.MULTILINE,
)
_IMPORT = re.compile(r"""^import (?:\* as )?([\w$]+|\{[\w$, ]+\}) from (['"].+?['"])""", re.M)
_FUTURE = re.compile(r"^from __future__ import .*\n", re.MULTILINE)
_CODE_START = re.compile(r"^(?:def |class |import |from \S+ import |@|[ \t]+\S)", re.MULTILINE)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
MAX_COMPLETION_CHARACTERS = 1 << 20
_KEPT_AFTER_THE_FUNCTION = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_UNINDENTED_LINE = re.compile(r"^(?=\S)", re.MULTILINE)
_END_OF_A_BLOCK = re.compile(r"^\};?[ \t]*(?:\n|\Z)", re.MULTILINE)
_DEMONSTRATION = re.compile(r"^(?:(?:int|void) main\s*\(|console\.|module\.|```)", re.MULTILINE)


@dataclass(frozen=True)
class Program:
    source: str
    repairs: tuple[Repair, ...] = ()


def code_blocks(reply: str) -> list[str]:
    """What a chat reply has in fences, less its reasoning. The last fence may be left open."""
    reply = reply.replace("\r\n", "\n").rpartition("</think>")[2]
    fences = list(_FENCE.finditer(reply))
    blocks = []
    if len(fences) % 2 and not fences[0][2] and reply[: fences[0].start()].startswith((" ", "\t")):
        blocks.append(reply[: fences.pop(0).start()])  # The prompt opened this one.
    remaining = iter(fences)
    for opening in remaining:
        indent = opening[1] or ""
        # As in Markdown, a fence that is indented further, say in a docstring, closes nothing.
        ends = (fence.start() for fence in remaining if len(fence[1] or "") < len(indent) + 4)
        block = reply[opening.end() + 1 : next(ends, None)]
        if (opening[2] or "").lower() not in _NOT_CODE:
            blocks.append(re.sub(rf"(?m)^{indent}", "", block))
    return [block for block in blocks if block.strip()][-MOST_READINGS:]


def with_helpers(main: str, others: Sequence[str], defined: Callable[[str], set[str]]) -> str:
    """Only the blocks that define what it needs join it: the rest are often tests or examples."""
    names = {block: defined(block) for block in others}
    needed, known, chosen = set(re.findall(r"[\w$]+", main)), defined(main), set[str]()
    while block := next((b for b in reversed(others) if names[b] & (needed - known)), None):
        chosen.add(block)
        needed.update(re.findall(r"[\w$]+", block))
        known |= names[block]
    return "\n".join([*(block for block in dict.fromkeys(others) if block in chosen), main])


def brace_program(problem: Problem, completion: str) -> Program:
    target, language = outline(problem), problem.language

    def names(code: str) -> set[str]:
        is_javascript = language == "javascript"
        variables = _JAVASCRIPT_VARIABLE.findall(blank(code, language)) if is_javascript else ()
        return {*variables, *(each.name for each in definitions(code, language))}

    def is_helper(block: str) -> bool:
        return target.name not in re.findall(r"[\w$]+", blank(block, language))

    code = completion
    repairs: tuple[Repair, ...] = ()
    if blocks := code_blocks(completion) or _between_prose(completion, language):
        whole = next((b for b in reversed(blocks) if target.name in names(b)), None)
        code = with_helpers(whole, [*filter(is_helper, blocks)], names) if whole else blocks[0]
        repairs = ("extracted",)
    start = "" if target.name in names(code) else problem.prompt
    for each in definitions(start + code, language):
        if each.is_open and each.start > len(start) and each.name != target.name:
            code, repairs = code[: each.start - len(start)], ("extracted",)  # A cut-off sequel.
    blanked = blank(code, language)
    is_balanced = blanked.count("{") == blanked.count("}")
    if target.name in names(code) and (is_balanced or repairs):
        prelude = target.prelude
        if language == "javascript":
            code = _IMPORT.sub(r"const \1 = require(\2)", _EXPORT.sub("", code))
        if names(prelude) & names(code):
            kept = re.findall(r"(?m)^(?:#include|using ).*", blank(prelude, language))
            prelude = "\n".join(kept)
        return Program(f"{prelude}\n{code}", (*repairs, "restated"))
    if is_balanced and any(each.is_open for each in definitions(problem.prompt, language)):
        return Program(f"{problem.prompt}{code}\n}}\n", (*repairs, "closed"))
    return Program(problem.prompt + code, repairs)


def _between_prose(reply: str, language: str) -> list[str]:
    """The code of a reply that has sentences but no fences. Nothing, if it has no sentences."""
    edges = [at for sentence in _PROSE.finditer(blank(reply, language)) for at in sentence.span()]
    parts = (reply[a:b] for a, b in zip([0, *edges[1::2]], [*edges[::2], None], strict=True))
    return [part for part in parts if part.strip()][:MOST_READINGS] if edges else []


def python_programs(problem: Problem, completion: str) -> Iterator[Program]:
    """Readings of the completion, from the most literal on."""
    yield from _fitted(problem, completion, ())
    for code in _extracts(completion, problem.entry_point):
        yield from _fitted(
            problem, _without_demonstration(code, problem.entry_point), ("extracted",)
        )


def _fitted(problem: Problem, code: str, repairs: tuple[Repair, ...]) -> Iterator[Program]:
    prompt, name = problem.prompt, problem.entry_point
    if name in code and not defines(code, name) and defines(flush := textwrap.dedent(code), name):
        yield Program(f"{prompt}\n{flush}", (*repairs, "reindented"))
    yield Program(prompt + code, repairs)
    if defines(code, name):
        start = "".join(_FUTURE.findall(code)) + prelude(prompt, name)
        yield Program(f"{start}\n{_FUTURE.sub('', code)}", (*repairs, "restated"))
    indent = _body_indent(prompt)
    spaced = re.sub(r"(?m)^[ \t]+", lambda found: found[0].expandtabs(4), code)
    body, rest = re.match(r"(?s)(.*?)(\n(?:def |class |if __name__).*)?\Z", spaced).groups("")  # type: ignore[union-attr]
    for mended in (
        indent + spaced.lstrip(),
        textwrap.indent(textwrap.dedent(body), indent) + rest,
        textwrap.indent(textwrap.dedent(spaced), indent),
    ):
        yield Program(prompt.rstrip() + "\n" + mended, (*repairs, "reindented"))


def _body_indent(prompt: str) -> str:
    indents = re.findall(r"(?m)^def .*:[ \t]*\n\s*?^([ \t]+)\S", prompt)
    return str(indents[-1]) if indents else "    "


def _extracts(reply: str, name: str) -> Iterator[str]:
    blocks = code_blocks(reply)
    whole = [block for block in blocks if defines(block, name, indent=" *")]
    helpers = [b for b in blocks if b not in whole and _is_helper(b, name)]
    for block in reversed(whole):
        yield with_helpers(textwrap.dedent(block), helpers, _defined_names)
    if not whole:
        yield from (block for block in blocks if not _only_defines(parse(block)))
    # No fences: prose may come before the code, and prose or a cut-off sequel after it.
    reply = reply.rpartition("</think>")[2]
    if not blocks and (start := _CODE_START.search(reply)):
        code = reply[start.start() :]
        cuts = [found.start() for found in re.finditer(r"\n(?=[^\s)\]}])", code)]
        yield from (code[:end] + "\n" for end in [len(code), *reversed(cuts[:MOST_READINGS])])


def _only_defines(statements: list[ast.stmt]) -> bool:
    return bool(statements) and all(isinstance(each, _DEFINITIONS) for each in statements)


def _is_helper(block: str, name: str) -> bool:
    statements = parse(block)
    rest = [each for each in statements if not isinstance(each, _DEFINITIONS)]
    sets_constants = all(isinstance(each, ast.Assign | ast.AnnAssign) for each in rest)
    return sets_constants and not {name, "input"} & (names_in(rest) | _defined_names(block))


def _defined_names(code: str) -> set[str]:
    """What its top level defines. An `import *` counts as `def`, which every function needs."""
    names: set[str] = set()
    for statement in parse(code):
        match statement:
            case ast.Import(aliases) | ast.ImportFrom(names=aliases):
                given = (alias.asname or alias.name.partition(".")[0] for alias in aliases)
                names.update(name.replace("*", "def") for name in given)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                names.add(name)
            case ast.Assign(targets):
                names |= names_in(targets)
            case ast.AnnAssign(target):
                names |= names_in([target])
    return names


def _without_demonstration(code: str, name: str) -> str:
    """Chat replies often end by trying their function out, and that part may not run."""
    statements = parse(code)
    last = max((n for n, each in enumerate(statements) if _only_defines([each])), default=None)
    if last is None or not defines(code, name):
        return code
    triers = {name, "input"}
    functions = [each for each in statements if isinstance(each, ast.FunctionDef)]
    triers |= {function.name for function in functions if triers & names_in([function])}
    for statement in statements[last + 1 :]:
        called = (node.func for node in ast.walk(statement) if isinstance(node, ast.Call))
        if any(_dotted(function) in {*triers, "unittest.main"} for function in called):
            return "\n".join(code.split("\n")[: statement.lineno - 1]) + "\n"
    return code


def _dotted(node: ast.expr) -> str:
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(ast.Name(module), name):
            return f"{module}.{name}"
    return ""


def assemble(problem: Problem, completion: str, *, strict: bool = False) -> Program:
    """The prompt and the completion, mended only where they would not run as they are."""
    as_given = Program(problem.prompt + completion)
    if strict or len(completion) > MAX_COMPLETION_CHARACTERS:
        return as_given
    if problem.language != "python":
        return brace_program(problem, completion)
    return next((p for p in python_programs(problem, completion) if compiles(p.source)), as_given)


def without_run_on(problem: Problem, text: str) -> str:
    """A model that continues a file goes on past the function. Keep its helpers only."""
    if problem.language == "python":
        return _python(problem, text)
    ends = list(_END_OF_A_BLOCK.finditer(_DEMONSTRATION.split(text, maxsplit=1)[0]))
    return text[: ends[-1].end()] if ends else text


def _python(problem: Problem, text: str) -> str:
    # The token limit may have struck anywhere, so look for the longest part that is whole.
    cuts = [*(line.start() for line in _UNINDENTED_LINE.finditer(text)), len(text)]
    for cut in filter(None, reversed(cuts)):
        if statements := parse(problem.prompt + text[:cut]):
            prompt_lines = problem.prompt.count("\n")
            added = (node for node in statements if node.lineno > prompt_lines + 1)
            used = names_in(
                node for node in statements if isinstance(node, _KEPT_AFTER_THE_FUNCTION)
            )
            stray = next((n for n in added if _is_stray(n, problem.entry_point, used)), None)
            if stray is None:
                return text[:cut]
            first = min(node.lineno for node in [stray, *getattr(stray, "decorator_list", ())])
            return "".join(f"{line}\n" for line in text.split("\n")[: first - 1 - prompt_lines])
    return text


def _is_stray(node: ast.stmt, entry_point: str, used: set[str]) -> bool:
    """Whether it tries the function out or replaces it, rather than helping it."""
    if isinstance(node, _KEPT_AFTER_THE_FUNCTION):
        return node.name == entry_point
    if isinstance(node, ast.Assign | ast.AnnAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        runs_code = any(isinstance(part, ast.Call) for part in ast.walk(node))
        is_idle = runs_code and used.isdisjoint(names_in(targets))
        return is_idle or bool(names_in([node]) & {entry_point, "input"})
    return not isinstance(node, ast.Import | ast.ImportFrom)
