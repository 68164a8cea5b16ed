"""Make a whole program of a JavaScript, C++ or C completion."""

import re

from curator_tui.kinds.code_eval.outline import blank, definitions, outline
from curator_tui.kinds.code_eval.problems import Problem
from curator_tui.kinds.code_eval.reply_parts import (
    MOST_READINGS,
    Program,
    Repair,
    code_blocks,
    with_helpers,
)

_PROSE = re.compile(r"^[A-Z][a-z']*[,!]? [^\n;{}=]*[.:!][ \t\r]*$", re.MULTILINE)
_JAVASCRIPT_VARIABLE = re.compile(r"^(?:export )?(?:const|let|var) +([\w$]+) *=", re.MULTILINE)
_EXPORT = re.compile(
    r"^export (?:(?:default )?(?=(?:const|let|var|class|async|function)\b)|default .*|\{.*\}.*)",
    re.MULTILINE,
)
_IMPORT = re.compile(r"""^import (?:\* as )?([\w$]+|\{[\w$, ]+\}) from (['"].+?['"])""", re.M)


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
