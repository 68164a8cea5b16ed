import textwrap

import pytest

from curator_tui.base.errors import CuratorError
from curator_tui.code_eval.execution import find_tool
from curator_tui.code_eval.grading import grade
from curator_tui.code_eval.repairs import assemble
from curator_tui.sandbox import shared_sandbox


@pytest.fixture
def judge():
    """Grade a completion as `code-eval score` does, with time to spare for a busy machine."""

    def run(problem, completion, seconds=30, strict=False, one_process=False):
        if problem.language != "python":
            try:
                find_tool(problem.language)
            except CuratorError as error:
                pytest.skip(str(error))
        source = assemble(problem, completion, strict=strict).source
        return grade(
            shared_sandbox(trusted=True), problem, source, seconds, one_process=one_process
        )

    return run


@pytest.fixture
def body():
    return lambda code: textwrap.indent(textwrap.dedent(code).strip("\n"), "    ") + "\n"
