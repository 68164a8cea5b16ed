"""From a model's completion to a whole program."""

import ast
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from curator_tui.kinds.code_eval import python_source
from curator_tui.kinds.code_eval.outline import blank, definitions, outline
from curator_tui.kinds.code_eval.problems import Problem
from curator_tui.kinds.code_eval.python_source import compiles, defines

Repair = Literal["extracted", "reindented", "restated", "closed"]

MAX_COMPLETION_CHARACTERS = 1 << 20
_MAX_CUTS = 20
_FENCE = re.compile(
    r"(?:^([ \t]*)|(?<=[:.] ))(?:```+|~~~+) *([\w+#]*)[^\n`]*$|```+[ \t]*$"
    r"|^\[/?PYTHON\]$|^</?code>$",
    re.MULTILINE,
)
_NOT_CODE = {"bash", "sh", "shell", "console", "text", "txt", "plaintext", "output", "json"}
_FUTURE = re.compile(r"^from __future__ import .*\n", re.MULTILINE)
_CODE_START = re.compile(r"^(?:def |class |import |from \S+ import |@|[ \t]+\S)", re.MULTILINE)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


@dataclass(frozen=True)
class Program:
    source: str
    repairs: tuple[Repair, ...] = ()


def assemble(problem: Problem, completion: str, *, strict: bool = False) -> Program:
    """The prompt and the completion, mended only where they would not run as they are."""
    as_given = Program(problem.prompt + completion)
    if strict or len(completion) > MAX_COMPLETION_CHARACTERS:
        return as_given
    if problem.language != "python":
        return _with_braces(problem, completion)
    return next((p for p in _python_programs(problem, completion) if compiles(p.source)), as_given)


def code_blocks(reply: str) -> list[str]:
    """What a chat reply has in fences, less its reasoning. The last fence may be left open."""
    reply = reply.replace("\r\n", "\n").rpartition("</think>")[2]
    fences = list(_FENCE.finditer(reply))
    blocks = []
    if len(fences) % 2 and not fences[0][2] and reply[: fences[0].start()].startswith((" ", "\t")):
        blocks.append(reply[: fences.pop(0).start()])  # The prompt opened this one.
    for index in range(0, len(fences), 2):
        opening = fences[index]
        end = fences[index + 1].start() if index + 1 < len(fences) else len(reply)
        if (opening[2] or "").lower() not in _NOT_CODE:
            block = reply[opening.end() + 1 : end]
            blocks.append(re.sub(rf"(?m)^{opening[1] or ''}", "", block))
    return [block for block in blocks if block.strip()]


def _python_programs(problem: Problem, completion: str) -> Iterator[Program]:
    """Readings of the completion, from the most literal on."""
    yield from _fitted(problem, completion, ())
    for code in _python_extracts(completion, problem.entry_point):
        yield from _fitted(
            problem, _without_demonstration(code, problem.entry_point), ("extracted",)
        )


def _fitted(problem: Problem, code: str, repairs: tuple[Repair, ...]) -> Iterator[Program]:
    prompt, name = problem.prompt, problem.entry_point
    if name in code and not defines(code, name) and defines(flush := textwrap.dedent(code), name):
        yield Program(f"{prompt}\n{flush}", (*repairs, "reindented"))
    yield Program(prompt + code, repairs)
    if defines(code, name):
        start = "".join(_FUTURE.findall(code)) + python_source.prelude(prompt, name)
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


def _python_extracts(reply: str, name: str) -> Iterator[str]:
    blocks = code_blocks(reply)[-_MAX_CUTS:]
    whole = [block for block in blocks if defines(block, name, indent=" *")]
    helpers = [b for b in blocks if b not in whole and _only_defines(python_source.parse(b))]
    for block in reversed(whole):
        yield "\n".join([*helpers, textwrap.dedent(block)])
    if not whole:
        yield from (block for block in blocks if block not in helpers)
    # No fences: prose may come before the code, and prose or a cut-off sequel after it.
    reply = reply.rpartition("</think>")[2]
    if not blocks and (start := _CODE_START.search(reply)):
        code = reply[start.start() :]
        cuts = [found.start() for found in re.finditer(r"\n(?=[^\s)\]}])", code)]
        yield from (code[:end] + "\n" for end in [len(code), *reversed(cuts[:_MAX_CUTS])])


def _only_defines(statements: list[ast.stmt]) -> bool:
    return bool(statements) and all(isinstance(each, _DEFINITIONS) for each in statements)


def _without_demonstration(code: str, name: str) -> str:
    """Chat replies often end by trying their function out, and that part may not run."""
    statements = python_source.parse(code)
    last = max((n for n, each in enumerate(statements) if _only_defines([each])), default=None)
    for statement in statements[last + 1 :] if last is not None and defines(code, name) else ():
        calls = (node.func for node in ast.walk(statement) if isinstance(node, ast.Call))
        if any(isinstance(call, ast.Name) and call.id in (name, "input") for call in calls):
            return "\n".join(code.split("\n")[: statement.lineno - 1]) + "\n"
    return code


def _with_braces(problem: Problem, completion: str) -> Program:
    target, language = outline(problem), problem.language

    def names(code: str) -> set[str]:
        return {each.name for each in definitions(code, language)}

    code = completion
    repairs: tuple[Repair, ...] = ()
    if blocks := code_blocks(completion):
        code = next((b for b in reversed(blocks) if target.name in names(b)), blocks[0])
        repairs = ("extracted",)
    blanked = blank(code)
    is_balanced = blanked.count("{") == blanked.count("}")
    if target.name in names(code) and (is_balanced or repairs):
        prelude = target.prelude
        if names(prelude) & names(code):
            prelude = "\n".join(re.findall(r"(?m)^(?:#include|using ).*", blank(prelude)))
        code = re.sub(r"(?m)^export (?:default )?(?=const|function)", "", code)
        return Program(f"{prelude}\n{code}", (*repairs, "restated"))
    if is_balanced and any(each.is_open for each in definitions(problem.prompt, language)):
        return Program(f"{problem.prompt}{code}\n}}\n", (*repairs, "closed"))
    return Program(problem.prompt + code, repairs)
