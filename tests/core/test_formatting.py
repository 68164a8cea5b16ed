import random

import black

from curator_tui.base.paths import bundled
from curator_tui.core.formatting import check_syntax, format_python, same_program

LINES = [
    "",
    "# note",
    "x=[1,2,]",
    "import re",
    "def inner(a):return a",
    "class Inner: ...",
    "'''text'''",
    "@cache",
    "...",
    "# fmt: off",
    "y = f'{1}'",
    "y = rows[(n := 1)], {(n := 2)}",
    "match = print(type, case)",
    f"call({'argument, ' * 9}*rest)",
]


def test_formatting_only_what_changed_gives_blacks_result_for_the_whole_file(monkeypatch):
    rng, format_whole, sizes = random.Random(0), black.format_str, []
    files = sorted(bundled("tasks").glob("task_*/code/*.py"))
    texts = [format_python(path.read_text("utf-8")) for path in files]
    monkeypatch.setattr(
        black,
        "format_str",
        lambda text, mode: sizes.append(len(text)) or format_whole(text, mode=mode),
    )
    shortcuts = 0
    for _ in range(400):
        before = rng.choice(texts)
        lines = before.split("\n")
        at, indent = rng.randrange(len(lines)), rng.choice(["", "    ", "    ", "        "])
        lines[at : at + rng.randrange(3)] = [
            indent + line for line in rng.sample(LINES, rng.randrange(3))
        ]
        after = "\n".join(lines)
        try:
            check_syntax(after)
        except SyntaxError:
            continue
        assert format_python(after, before) == format_whole(after, mode=black.Mode()), after
        shortcuts += sizes[-1] < len(after)
    assert shortcuts > 20


def test_layout_is_the_same_program_and_a_changed_value_is_not():
    assert same_program(
        'def f():\n  """Text.  """\n  return (1)', 'def f():\n    """Text."""\n    return 1\n'
    )
    assert not same_program("x = 1\n", "x = 2\n")
    assert not same_program("x = 1\n", "x = (\n")
