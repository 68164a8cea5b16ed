"""Mutation testing: a small change to the correct code that still scores 1 is a gap in the data."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from curator_tui.curation import CurationTask
from curator_tui.curation.authoring.check_runner import loaded_task
from curator_tui.curation.task import CurationInstance
from curator_tui.runner.pool import run_jobs
from curator_tui.sandbox import Conversation, Job, RunResult, Sandbox, shared_sandbox

_COMPARISONS: dict[type[ast.cmpop], tuple[type[ast.cmpop], ...]] = {
    ast.Lt: (ast.LtE, ast.GtE),
    ast.LtE: (ast.Lt, ast.Gt),
    ast.Gt: (ast.GtE, ast.LtE),
    ast.GtE: (ast.Gt, ast.Lt),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_ARITHMETIC: dict[type[ast.operator], type[ast.operator]] = {ast.Add: ast.Sub, ast.Sub: ast.Add}
_OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}
_TIDYING_METHODS = {"strip", "lstrip", "rstrip", "lower", "upper", "casefold", "replace"}
_DROPPABLE = (ast.Expr, ast.Assign, ast.AugAssign, ast.If, ast.Continue, ast.Break, ast.Delete)
_SHOWN_CHARS = 70


@dataclass(frozen=True)
class Mutant:
    file: str
    line: int
    change: str
    text: str
    """The whole file after the change."""


def mutants_of(file: str, text: str) -> Iterator[Mutant]:
    tree = ast.parse(text)
    for holder, key, node in sorted(_sites(tree), key=lambda site: site[2].lineno):
        for replacement in _replacements(node):
            holder[key] = replacement
            changed = ast.unparse(tree)
            holder[key] = node
            after = "(dropped)" if isinstance(replacement, ast.Pass) else _shown(replacement)
            yield Mutant(file, node.lineno, f"{_shown(node)}  ->  {after}", changed)


def _sites(parent: ast.AST) -> Iterator[tuple[Any, Any, ast.expr | ast.stmt]]:
    """Each node with the list or dictionary that holds it, and its place there."""
    for name, value in ast.iter_fields(parent):
        holder = value if isinstance(value, list) else vars(parent)
        for key, node in enumerate(value) if isinstance(value, list) else [(name, value)]:
            if isinstance(node, ast.AST) and not _is_beside_the_point(node):
                if isinstance(node, ast.expr | ast.stmt):
                    yield holder, key, node
                yield from _sites(node)


def _is_beside_the_point(node: ast.AST) -> bool:
    """Docstrings, progress messages and JSON's layout are never graded."""
    match node:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"), keywords=[])):
            return True
        case ast.keyword("ensure_ascii" | "indent" | "sort_keys" | "exist_ok" | "parents"):
            return True
    return False


def _replacements(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Compare():
            yield from _flipped(node)
        case ast.BoolOp(operator, values):
            yield ast.BoolOp(ast.Or() if isinstance(operator, ast.And) else ast.And(), values)
        case ast.UnaryOp(ast.Not(), operand):
            yield operand
        case ast.BinOp(left, operator, right) if type(operator) in _ARITHMETIC:
            yield ast.BinOp(left, _ARITHMETIC[type(operator)](), right)
        case ast.Constant(int(number)):
            yield ast.Constant(not number if isinstance(number, bool) else number + 1)
        case ast.Call(ast.Name(name), arguments, keywords) if name in _OPPOSITES:
            yield ast.Call(ast.Name(_OPPOSITES[name]), arguments, keywords)
        case ast.Call(ast.Attribute(owner, method)) if method in _TIDYING_METHODS:
            yield owner
        case _ if isinstance(node, _DROPPABLE):
            yield ast.Pass()


def _flipped(node: ast.Compare) -> Iterator[ast.Compare]:
    for index, operator in enumerate(node.ops):
        for other in _COMPARISONS[type(operator)]:
            operators = [*node.ops[:index], other(), *node.ops[index + 1 :]]
            yield ast.Compare(node.left, operators, node.comparators)


def _shown(node: ast.AST) -> str:
    text = ast.unparse(node).partition("\n")[0]
    return text if len(text) <= _SHOWN_CHARS else f"{text[:_SHOWN_CHARS]}…"


def list_mutants(task: CurationTask) -> list[Mutant]:
    return [
        mutant
        for name, text in task.definition.correct_code.items()
        if name.endswith(".py") and name not in task.spec.files.locked
        for mutant in mutants_of(name, text)
    ]


def try_mutants(
    task: CurationTask, mutants: Sequence[Mutant], seeds: Sequence[int], workers: int = 1
) -> Iterator[bool]:
    """For each mutant in turn, whether it scores 1 on every seed."""
    reference = task.instance(seeds[0]).judge(
        task.definition.correct_code, shared_sandbox(trusted=True)
    )
    seconds = 1 + 5 * max(result.seconds for result in reference.trial.runner.results)
    survives = partial(_survives, task.folder, task.content_hash, tuple(seeds), seconds)
    return run_jobs(survives, mutants, workers=min(workers, len(mutants)))


def _survives(
    folder: Path, content_hash: str, seeds: Sequence[int], seconds: float, mutant: Mutant
) -> bool:
    task = loaded_task(folder, content_hash)
    code = {**task.definition.correct_code, mutant.file: mutant.text}
    sandbox = _Hurried(shared_sandbox(trusted=True), seconds)
    return not any(_instance(task, seed).judge(code, sandbox).failed for seed in seeds)


@dataclass(frozen=True)
class _Hurried:
    """A sandbox with a shorter time limit, since many mutants loop for ever."""

    sandbox: Sandbox
    seconds: float

    @property
    def confined(self) -> bool:
        return self.sandbox.confined

    def run(self, job: Job) -> RunResult:
        seconds = min(job.limits.seconds, self.seconds)
        limits = replace(job.limits, seconds=seconds)
        return self.sandbox.run(replace(job, limits=limits))

    def converse(self, job: Job) -> Conversation:
        return self.sandbox.converse(job)

    def close(self) -> None:
        pass


@lru_cache(maxsize=20)
def _instance(task: CurationTask, seed: int) -> CurationInstance:
    return task.instance(seed)
