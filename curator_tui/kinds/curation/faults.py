"""Which faults a seed plants, the code that results, and the classes that it breaks."""

from collections.abc import Collection, Iterable
from pathlib import Path

from curator_tui.engine.formatting import check_syntax, format_python
from curator_tui.engine.task import Code
from curator_tui.errors import InputError
from curator_tui.kinds.curation.spec import EVERY_CLASS, Fault, NearMiss, Spec
from curator_tui.toolkit.rng import Rng


def choose_faults(spec: Spec, seed: int) -> tuple[str, ...]:
    """The names of the faults that a seed plants, in the order of `task.toml`."""
    if spec.planted is None:
        return tuple(fault.name for fault in spec.faults)
    rng = Rng(seed, "faults")
    optional = [fault.name for fault in spec.faults if not fault.always]
    wanted = rng.between(*spec.planted) - (len(spec.faults) - len(optional))
    chosen = rng.sample(optional, max(wanted, 0))
    return tuple(fault.name for fault in spec.faults if fault.always or fault.name in chosen)


def broken_classes(spec: Spec, planted: Collection[str]) -> tuple[set[str], set[str]]:
    """The classes that these faults surely break, and those that they break on some seeds."""

    def named(names: Iterable[str]) -> set[str]:
        return set(spec.all_classes if EVERY_CLASS in names else names)

    active = [item for item in spec.interactions if all(name in planted for name in item.faults)]
    surely, sometimes = set[str](), set[str]()
    for fault in spec.faults:
        if fault.name in planted:
            hidden = [name for item in active if fault.name in item.faults for name in item.hides]
            surely |= named(fault.breaks) - named(hidden)
            sometimes |= named(fault.sometimes_breaks)
    surely |= named([name for item in active for name in item.breaks])
    return surely, sometimes - surely


def apply_changes(correct: Code, changes: Iterable[Fault | NearMiss], source: Path) -> Code:
    """Make each edit in turn, then format what changed. A file that is left empty goes."""
    code = dict(correct)
    names = []
    for change in changes:
        names.append(f"{'fault' if isinstance(change, Fault) else 'near miss'} {change.name!r}")
        for index, edit in enumerate(change.edits):
            counts = {n: text.count(edit.old) for n, text in code.items() if edit.file in (None, n)}
            if (found := sum(counts.values())) != 1:
                after = f" after {', '.join(names[:-1])}" if names[:-1] else ""
                cause = f"occurs {found} times in code/{edit.file or ''}{after}; it must occur once"
                raise InputError(f"{names[-1]}: edits[{index}].old {cause}", source)
            name = max(counts, key=counts.__getitem__)
            code[name] = code[name].replace(edit.old, edit.new)
    for name in [name for name, text in code.items() if text != correct[name]]:
        if not code[name].strip():
            del code[name]
        elif name.endswith(".py"):
            code[name] = _formatted(code[name], f"{' with '.join(names)}: code/{name}", source)
    return code


def _formatted(text: str, what: str, source: Path) -> str:
    try:
        check_syntax(text)
    except SyntaxError as error:
        cause = f"{what} gets a syntax error on line {error.lineno}: {error.msg}"
        raise InputError(cause, source) from None
    return format_python(text)
