"""`python -m benchmarks [NAME…]` runs the named benchmarks, or all of them."""

import sys
from importlib import import_module
from pathlib import Path

from curator_tui.cli.output import print_table, tell


def main() -> int:
    modules = sorted(Path(__file__).parent.glob("*.py"))
    known = [path.stem for path in modules if "\ndef measure(" in path.read_text("utf-8")]
    names = sys.argv[1:] or known
    if unknown := set(names) - set(known):
        tell(f"No benchmark is called {unknown.pop()}. They are: {', '.join(known)}")
        return 2
    figures = []
    for name in names:
        tell(f"Measuring {name}…")
        figures += import_module(f"benchmarks.{name}").measure()
    print_table(
        ["Work", "Ours", "Peer", "Result", "Target", ""],
        [[f.work, f.ours, f.peer, f.result, f.target, "" if f.met else "MISSED"] for f in figures],
    )
    return 0 if all(figure.met for figure in figures) else 1


if __name__ == "__main__":
    sys.exit(main())
