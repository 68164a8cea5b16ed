"""Run a C or C++ program against its test.

The completion and the test are compiled apart, so no macro, operator or `main` of the one reaches
the other. They meet in one function, which `harness/driver.c` looks up at run time. With
`--one-process` they are one source file, as in the published harnesses.
"""

import contextlib
import os
import re
import signal
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from curator_tui.base.errors import SandboxError
from curator_tui.code_eval.execution import (
    SUFFIXES,
    Execution,
    ExecutionResult,
    MissingHeaderError,
    Reason,
    find_tool,
    from_ending,
    from_trials,
    harness_file,
    unusable,
)
from curator_tui.code_eval.problems import Language, Outline, outline
from curator_tui.data.content import Content
from curator_tui.sandbox import Job, Limits, RunResult, Sandbox, core_slot

_COMPILING = Limits(seconds=60, memory_bytes=2 << 30)
_STANDARDS = {"c++": "-std=gnu++17", "c": "-std=gnu11"}
_SECRET_BYTES, _TEST_FAILED = 16, 72
_LINKAGE = '#ifdef __cplusplus\n#define CURATOR_C extern "C"\n#else\n#define CURATOR_C\n#endif\n'
_IMPORT = """{prelude}
{linkage}
CURATOR_C void *curator_entry_address(void);
{signature};
{header} {{ return ((__typeof__(&curator_signature))curator_entry_address())({arguments}); }}
"""
_INLINE = "#define main curator_demonstration\n#line 1\n{source}\n#undef main\n#undef NDEBUG\n"
_TEST = """{program}
{linkage}
CURATOR_C void curator_note(int);
CURATOR_C int curator_run(int (*)(int, char **));
#line 1 "test"
{test}
#ifdef __cplusplus
static int curator_status = curator_run((int (*)(int, char **))main);
#else
__attribute__((constructor)) static void curator_start(void) {{
    curator_run((int (*)(int, char **))main);
}}
#endif
"""
_EXPORT = """
#line 1 "the call of {name}"
{linkage}
CURATOR_C __attribute__((visibility("default"))) {header} {{ return {name}({arguments}); }}
"""


def execute_compiled(sandbox: Sandbox, execution: Execution, source: str) -> ExecutionResult:
    language, target = execution.problem.language, outline(execution.problem)
    if execution.one_process:
        return _execute_together(sandbox, execution, source)
    if not target.header:
        return unusable(f"neither the prompt nor the solution declares {target.name}")
    test = _build_test(sandbox, language, _test_source(execution, _imported(target)))
    if missing := re.search(r"fatal error: '?([^':\s]+)(?:: No such file|' file not)", test.stderr):
        problem = execution.problem
        cause = f"problem {problem.task_id} needs the header {missing[1]}, which is not installed"
        raise MissingHeaderError(cause, problem.place or None)
    if not test.succeeded:
        return unusable(_first_error(test))
    name = f"solution.{SUFFIXES[language]}"
    header, arguments = _renamed(target, "curator_entry"), _arguments(target)
    export = _EXPORT.format(linkage=_LINKAGE, header=header, name=target.name, arguments=arguments)
    files = {name: Content((source + "\n" + export).encode(errors="replace"))}
    built = _compile(sandbox, language, files, "-shared", "-fPIC", "-fvisibility=hidden")
    if not built.succeeded:
        return _not_built(built)
    return _run(sandbox, execution, {"test": test.files["out"], "solution.so": built.files["out"]})


def _execute_together(sandbox: Sandbox, execution: Execution, source: str) -> ExecutionResult:
    whole = _test_source(execution, _INLINE.format(source=source))
    built = _build_test.__wrapped__(sandbox, execution.problem.language, whole, "-DONE_PROGRAM")
    if not built.succeeded:
        return replace(_not_built(built), unusable=True)  # Either of the two may be at fault.
    return _run(sandbox, execution, {"test": built.files["out"]})


def _not_built(built: RunResult) -> ExecutionResult:
    reason: Reason = "time-out" if built.ending == "timed_out" else "syntax error"
    return ExecutionResult(reason, _first_error(built), printed=built.stderr)


def _run(sandbox: Sandbox, execution: Execution, files: Mapping[str, Content]) -> ExecutionResult:
    secret, count = os.urandom(_SECRET_BYTES), len(execution.pairs or ())
    job = Job(files, "test", limits=Limits(seconds=execution.seconds), profile="program")
    with core_slot(), contextlib.closing(sandbox.converse(job)) as conversation:
        conversation.send(bytes([execution.show_prints]) + secret)
        said = b""
        while data := conversation.receive():
            said = (said + data)[: count + _SECRET_BYTES + 1]
        run = conversation.finish()
    notes = said[:count]
    if said == notes + secret:
        trials: list[tuple[Reason, str]]
        trials = [("passed" if note == ord("+") else "wrong answer", "") for note in notes]
        return replace(from_trials(execution, trials), printed=run.stderr)
    failed = re.search(r"\btest:\d+:.*Assertion .(.*). failed", run.stderr)
    if (failed and run.exit_code == -signal.SIGABRT) or run.exit_code == _TEST_FAILED:
        return ExecutionResult("wrong answer", f"at `assert({failed[1]:.200})`" if failed else "")
    return from_ending(run, execution.seconds)


def _compile(
    sandbox: Sandbox, language: Language, files: Mapping[str, Content], *options: str
) -> RunResult:
    # Unoptimised, as published scores are: some accepted solutions rely on it.
    arguments = (_STANDARDS[language], "-w", "-pipe", *options, *files, "-o", "out", "-lm", "-ldl")
    arguments += ("-lcrypto",) * any(b"<openssl/" in file.read() for file in files.values())
    job = Job(files, find_tool(language), ("out",), _COMPILING, (), arguments, "compiler")
    return sandbox.run(job)


@lru_cache(maxsize=256)
def _build_test(sandbox: Sandbox, language: Language, source: str, *options: str) -> RunResult:
    suffix = SUFFIXES[language]
    driver = {f"driver.{suffix}": harness_file("driver.c")}
    test = Content(source.encode(errors="replace"))
    built = _compile(sandbox, language, {f"test.{suffix}": test, **driver}, *options)
    if not built.succeeded and not (alone := _compile(sandbox, language, driver, "-c")).succeeded:
        raise SandboxError(f"{find_tool(language)} does not work here: {_first_error(alone)}")
    return built


def _first_error(run: RunResult) -> str:
    lines = run.stderr.splitlines()
    errors = (line for line in lines if re.search(r"error|undefined", line))
    return (run.explanation or next(errors, lines[-1] if lines else "it did not compile"))[:300]


def _test_source(execution: Execution, program: str) -> str:
    problem = execution.problem
    test = execution.test.replace("}", "", 1) if problem.closing else execution.test
    test = test or _pairs_test(execution, outline(problem))
    return _TEST.format(program=program, linkage=_LINKAGE, test=test)


def _imported(target: Outline) -> str:
    """What stands in for the program in a test that is compiled apart."""
    return _IMPORT.format(
        prelude=target.prelude,
        linkage=_LINKAGE,
        signature=_renamed(target, "curator_signature"),
        header=target.header,
        arguments=_arguments(target),
    )


def _pairs_test(execution: Execution, target: Outline) -> str:
    returns = re.split(rf"\b{target.name}\s*\(", _renamed(target, target.name))[0].strip()
    if re.fullmatch(r"(?:long )?(?:float|double)", returns):
        same = "__builtin_fabs(got - wanted) <= 1e-4 * (1 + __builtin_fabs(wanted))"
    elif re.fullmatch(r"(?:const )?char ?\*", returns):
        same = "got && !__builtin_strcmp(got, wanted)"
    else:
        same = "got == wanted"
    checks = (
        f"{{ {returns} got = {target.name}({given}); {returns} wanted = {wanted};"
        f" curator_note({same}); }}\n"
        for given, wanted in execution.pairs or ()
    )
    return f"int main() {{\n{''.join(checks)}}}\n"


def _renamed(target: Outline, name: str) -> str:
    header = re.sub(r"\b(?:static|inline|constexpr)\b", "", target.header)
    return re.sub(rf"\b{target.name}(?=\s*\()", name, header, count=1)


def _arguments(target: Outline) -> str:
    """The names of the function's parameters, as a call lists them."""
    parameters = re.split(rf"\b{target.name}\s*\(", target.header)[1].rpartition(")")[0]
    parameters = re.sub(r"\(\s*[*&]\s*(\w+)\s*\)", r" \1", parameters)  # Pointers to functions.
    while (
        flat := re.sub(r"<[^<>]*>|\([^()]*\)|\[[^][]*\]|\{[^{}]*\}", " ", parameters)
    ) != parameters:
        parameters = flat
    words = (re.findall(r"\w+", part.partition("=")[0]) for part in parameters.split(","))
    return ", ".join(each[-1] for each in words if len(each) > 1)
