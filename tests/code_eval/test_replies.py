import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator_tui.code_eval.problems import Problem
from curator_tui.code_eval.repairs import assemble

PROBLEM = Problem("p", 'BASE = 1\n\n\ndef f(x):\n    """Add BASE to what is above 0."""\n', "f")
WHOLE = "def f(x):\n    if x > 0:\n        return x + BASE\n    return x\n"
BODY = WHOLE.partition("\n")[2]
EXTRACTED, REINDENTED = ("extracted",), ("reindented",)


@pytest.mark.parametrize(
    ("completion", "repairs"),
    [
        (BODY, ()),
        (WHOLE, ()),
        (BODY.replace("\n", "\r\n"), ()),
        ("    '''\n```python\ndef f(x): pass\n```\n'''\n" + BODY, ()),
        (BODY.lstrip(), REINDENTED),
        (BODY[3:], REINDENTED),
        (BODY.replace("    ", "\t"), REINDENTED),
        (BODY.replace("    ", "  "), REINDENTED),
        ("if x > 0:\n    return x + BASE\nreturn x", REINDENTED),
        ("return g(x)\n\ndef g(x):\n    return x + (x > 0)", REINDENTED),
        ("def g():\n    return x > 0\nreturn x + g()", REINDENTED),
        ("    " + WHOLE.replace("\n", "\n    "), REINDENTED),
        ("from __future__ import annotations\n" + WHOLE, ("restated",)),
        (f"Here:\n```python\n{WHOLE}```\nDone.", EXTRACTED),
        (f"Here: ```python\n{WHOLE}```", EXTRACTED),
        (f"```\r\n{WHOLE}```\r\n", EXTRACTED),
        (f"~~~py\n{WHOLE}~~~", EXTRACTED),
        (f"```python\n{WHOLE}", EXTRACTED),
        (f"```python\n{WHOLE.rstrip()}```", EXTRACTED),
        (f"```python\n{BODY}```", EXTRACTED),
        (f"{BODY}```\nThat is all.", EXTRACTED),
        (f"[PYTHON]\n{WHOLE}[/PYTHON]", EXTRACTED),
        ("1. Write:\n   ```python\n   " + WHOLE.replace("\n", "\n   ") + "```", EXTRACTED),
        (
            f"```bash\npip install x\n```\n```python\n{WHOLE}```\n```python\nf(input())\n```",
            EXTRACTED,
        ),
        (f"```python\ndef f(x): return 0\n```\nOr rather:\n```python\n{WHOLE}```", EXTRACTED),
        (f"<think>```python\ndef f(x): return 0\n</think>\n```python\n{WHOLE}```", EXTRACTED),
        (f"```python\n{WHOLE}\nassert f(1) == 99\n```", EXTRACTED),
        ("```\ndef g(x): return x > 0\n```\nThen\n```\ndef f(x): return x + g(x)\n```", EXTRACTED),
        (
            f"```\n{WHOLE}```\n```\nfrom mine import f\nimport absent\ndef test(): f(1)\n```",
            EXTRACTED,
        ),
        (
            "```\nZERO = 0\n```\n```\ndef g(x): return x > ZERO\n```\n"
            "```\ndef f(x): return x + g(x)\n```",
            EXTRACTED,
        ),
        ("```\nfrom math import *\n```\n```\ndef f(x): return x + ceil(x > 0)\n```", EXTRACTED),
        (f"```python\n{WHOLE}def main():\n    f(input())\nmain()\n```", EXTRACTED),
        (f"```python\nimport unittest\n{WHOLE}unittest.main()\n```", EXTRACTED),
        (
            f"```python\ndef f(x):\n    '''\n    ```\n    f(1)\n    ```\n    '''\n{BODY}```",
            EXTRACTED,
        ),
        (f"Here is the code:\n\n{WHOLE}\nIt runs in constant time.", EXTRACTED),
        (f"{WHOLE}```\nThis calls `f(1)` once.", EXTRACTED),
        (f"{WHOLE}```\n\nTry it:\n```python\nf(1)\n```", EXTRACTED),
        (f"{BODY.rstrip()}<|endoftext|>", EXTRACTED),
        (f"{WHOLE.rstrip()}</s>", EXTRACTED),
        (f"{BODY.rstrip()}<|im_end|>\ndef f(x): return 0", EXTRACTED),
        (f"    '<|endoftext|>'\n{BODY}", ()),
        (f"{WHOLE}\nn = int(input())\nprint(f(n))\n", EXTRACTED),
        (f"{BODY}\nassert f(1) == 99\n", EXTRACTED),
        (f"{BODY}\n\ndef next_one(y):\n    return (y +", EXTRACTED),
    ],
)
def test_each_way_of_answering_gives_the_same_function(completion, repairs):
    program, names = assemble(PROBLEM, completion), {}
    exec(program.source, names)
    assert (names["f"](1), names["f"](-1), program.repairs) == (2, -1, repairs)


@given(
    st.lists(st.sampled_from([*"{}()\"'`\n\t\0", "```", "    ", "def f(x):", "int f(", "\ud800"]))
)
def test_any_text_can_be_assembled_and_strict_changes_none(parts):
    completion = "".join(parts)
    for problem in (PROBLEM, Problem("c", "int f(int x){\n", "f", language="c")):
        assert "f" in assemble(problem, completion).source
        strict = assemble(problem, completion, strict=True)
        assert (strict.source, strict.repairs) == (problem.prompt + completion, ())
