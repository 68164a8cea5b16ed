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
    missed = []
    for name in names:
        tell(f"\nMeasuring {name}…")
        figures = import_module(f"benchmarks.{name}").measure()
        rows = [
            [f.work, f.ours, f.peer, f.result, f.target, "MISSED" * (not f.met)] for f in figures
        ]
        print_table(["Work", "Ours", "Peer", "Result", "Target", ""], rows)
        missed += [figure.work for figure in figures if not figure.met]
    if missed:
        tell(f"\nMissed: {'; '.join(missed)}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
