"""How the sandbox starts Python, and which of the host's paths that would give away."""

import os
import sys
import sysconfig
from functools import cache
from pathlib import Path

_HERE = Path(__file__).parent
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "SYSTEMROOT")
_SYSTEM_PREFIXES = ("/", "/usr", "/usr/local")

STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))


def command(module: str, argument: str) -> list[str]:
    """Run `main` of a module in `inside`. Not with `-I`, which would ignore the hash seed."""
    start = f"import sys; sys.path.append(sys.argv[1]); from inside.{module} import main; main()"
    return [sys.executable, "-sSuBP", "-c", start, str(_HERE), argument]


def environment() -> dict[str, str]:
    return {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ} | {
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "TZ": "UTC",
        # Each further arena or worker thread reserves address space, which is what is limited.
        "MALLOC_ARENA_MAX": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }


@cache
def aliases() -> tuple[tuple[bytes, bytes], ...]:
    """Paths of this installation, longest first, and what output shows in their place."""
    names = dict.fromkeys((sys.prefix, sys.base_prefix, sys.executable), "<python>")
    names[str(STANDARD_LIBRARY)] = "<python>"
    names[sysconfig.get_path("purelib")] = "<python>/site-packages"
    names[str(_HERE)] = "<sandbox>"
    paths = sorted(names.keys() - {*_SYSTEM_PREFIXES, ""}, key=len, reverse=True)
    return tuple((os.fsencode(path), names[path].encode()) for path in paths)
