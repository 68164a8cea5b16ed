"""Turn what a model wrote into a whole program.

A completion may be a bare body, a whole function or a chat reply, and may run on past its end.
"""

import ast
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from curator_tui.code_eval.problems import Problem, outline
from curator_tui.code_eval.source import (
    blank,
    compiles,
    defines,
    definitions,
    names_in,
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
_END_TOKEN = r"<[|\uff5c][\w\u2581]+[|\uff5c]>|</s>|<(?:eos|EOT|end_of_turn|file_sep)>"
_QUOTED = r"""(?s:\"{3}.*?\"{3}|'{3}.*?'{3})|(["'`])(?:\\.|(?!\1)[^\\\n])*\1"""
_ENDS_IN_CODE = re.compile(r"\A\n*[ \t]+\S|^(?:def|class) |[;}]\s*\Z", re.MULTILINE)
_STATEMENT = re.compile(r"^(?!def |class |async |import |from |if __name__)\w", re.MULTILINE)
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
    if fences and not fences[0][2] and (len(fences) % 2 or fences[1][2]):
        before = reply[: fences[0].start()]
        if _ENDS_IN_CODE.search(before) and not before.rstrip().endswith(":"):
            blocks.append(before)  # The prompt opened this one.
            del fences[0]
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

    code = _before_end_token(completion, "//") or completion
    if blocks := code_blocks(code) or _between_prose(code, language):
        whole = next((b for b in reversed(blocks) if target.name in names(b)), None)
        code = with_helpers(whole, [*filter(is_helper, blocks)], names) if whole else blocks[0]
    start = "" if target.name in names(code) else problem.prompt
    for each in definitions(start + code, language):
        if each.is_open and each.start > len(start) and each.name != target.name:
            code = code[: each.start - len(start)]  # A cut-off sequel.
    code = code[
        : _javascript_demonstration(code, target.name) if language == "javascript" else None
    ]
    repairs: tuple[Repair, ...] = () if code == completion else ("extracted",)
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
        return Program(
            f"{problem.prompt}{code}\n}}\n", repairs if problem.closing else (*repairs, "closed")
        )
    return Program(problem.prompt + code, repairs)


def _javascript_demonstration(code: str, name: str) -> int | None:
    """Where the calls that try the function out begin, if no definition follows them."""
    blanked, call = blank(code, "javascript"), rf"{re.escape(name)}\("
    starts = rf"(?m)^(?:console\.|assert\b|{call}|(?:const|let|var) [\w$]+ = {call})"
    for found in islice(re.finditer(starts, blanked), MOST_READINGS):
        before, rest = blanked[: found.start()], blanked[found.start() :]
        is_outside = "}" in before and before.count("{") <= before.count("}")
        if (
            is_outside
            and rest.count("{") == rest.count("}")
            and not definitions(rest, "javascript")
        ):
            return found.start()
    return None


def _before_end_token(text: str, comment: str) -> str:
    """What precedes a model's end token, unless that is quoted. Empty if there is no such token."""
    if not re.search(_END_TOKEN, text):
        return ""
    pattern = rf"{_QUOTED}|{comment}.*|(?P<token>{_END_TOKEN})"
    tokens = (found for found in re.finditer(pattern, text) if found["token"])
    return next(filter(str.strip, (text[: token.start()] for token in tokens)), "")


def _between_prose(reply: str, language: str) -> list[str]:
    """The code of a reply that has sentences but no fences. Nothing, if it has no sentences."""
    edges = [at for sentence in _PROSE.finditer(blank(reply, language)) for at in sentence.span()]
    parts = (reply[a:b] for a, b in zip([0, *edges[1::2]], [*edges[::2], None], strict=True))
    return [part for part in parts if part.strip()][:MOST_READINGS] if edges else []


def python_programs(problem: Problem, completion: str) -> Iterator[Program]:
    """Readings of the completion, from the most literal on."""
    name = problem.entry_point
    if (bare := _without_demonstration(problem.prompt, completion, name)) != completion:
        yield Program(problem.prompt + bare, ("extracted",))
    yield from _fitted(problem, completion, ())
    ended = _before_end_token(completion, "#")
    for reply in filter(None, (ended, completion)):
        for code in [reply, *_extracts(reply, name)]:
            start = "" if defines(code, name) else problem.prompt
            yield from _fitted(problem, _without_demonstration(start, code, name), ("extracted",))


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
    whole = [block for block in blocks if defines(block, name, at_any_depth=True)]
    helpers = [b for b in blocks if b not in whole and _is_helper(b, name)]
    for block in reversed(whole):
        yield with_helpers(textwrap.dedent(block), helpers, _defined_names)
    bodies = [] if whole else [block for block in blocks if not _only_defines(parse(block))]
    # Outside fences, prose may come before the code, and prose or a cut-off sequel after it.
    reply = reply.rpartition("</think>")[2]
    start = _CODE_START.search(reply)
    if start and (not blocks or defines(reply, name) or not reply[: start.start()].strip()):
        code = reply[start.start() :]
        cuts = [found.start() for found in re.finditer(r"\n(?=[^\s)\]}])", code)]
        unfenced = [code[:end] + "\n" for end in [len(code), *reversed(cuts[:MOST_READINGS])]]
        bodies = [*unfenced, *bodies]
    yield from bodies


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


def _without_demonstration(start: str, code: str, name: str) -> str:
    """Replies often end by trying their function out, and that part may not run.

    `start` precedes the code in its program. What the functions need is kept wherever it stands.
    """
    first = _STATEMENT.search(code)
    if not first or "(" not in code[first.start() :] or not (statements := parse(start + code)):
        return code
    functions = [each for each in statements if isinstance(each, _KEPT_AFTER_THE_FUNCTION)]
    needed = {name}.union(*(names_in([each]) - _assigned(each) for each in functions))
    triers = {name, "input", "unittest.main"}
    triers |= {function.name for function in functions if triers & names_in([function])}
    lines, skipped = code.split("\n"), start.count("\n")
    dropped: set[int] = set()
    for statement in statements:
        is_own = statement.lineno > skipped and not statement.col_offset
        is_spare = is_own and not _only_defines([statement]) and not _assigned(statement) & needed
        if is_spare and (dropped or _tries_out(statement, triers)):
            dropped.update(range(statement.lineno, (statement.end_lineno or 0) + 1))
    return "\n".join(line for n, line in enumerate(lines, skipped + 1) if n not in dropped)


def _assigned(statement: ast.stmt) -> set[str]:
    """The names that it binds or stores into."""
    parts = [*ast.walk(statement)]
    stores = (part for part in parts if isinstance(getattr(part, "ctx", None), ast.Store))
    if not isinstance(statement, _KEPT_AFTER_THE_FUNCTION):
        return names_in(stores)
    local = {part.id for part in stores if isinstance(part, ast.Name)}
    local |= {part.arg for part in parts if isinstance(part, ast.arg)}
    return local.difference(*(part.names for part in parts if isinstance(part, ast.Global)))


def _tries_out(statement: ast.stmt, triers: set[str]) -> bool:
    if isinstance(statement, ast.If) and "__name__" in names_in([statement.test]):
        return False  # It does not run anyway.
    calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
    checked = [call.args[0] for call in calls if _dotted(call.func) == "check" and call.args]
    return any(_dotted(each) in triers for each in [*checked, *(call.func for call in calls)])


def _dotted(node: ast.expr) -> str:
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(ast.Name(module), name):
            return f"{module}.{name}"
    return ""


def assemble(problem: Problem, completion: str, *, strict: bool = False) -> Program:
    """The prompt and the completion, mended only where they would not run as they are."""
    as_given = Program(problem.prompt + completion + problem.closing)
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
