"""TOML settings files."""

import re
import tomllib
from pathlib import Path
from typing import Any

from curator_tui.base.errors import InputError
from curator_tui.data.json_files import TOO_DEEP, check_depth
from curator_tui.data.text import read_text

_MAX_TOML_CHARS = 1 << 20

_PLACE = re.compile(r" \(at line (\d+), column \d+\)$")
# tomllib takes quadratic time and memory over the parts of one dotted key.
_ENDLESS_KEY = re.compile(r"^[ \t\[]*+(?:[^.=\n]*+\.){1000}", re.MULTILINE)


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, _MAX_TOML_CHARS)
    if _ENDLESS_KEY.search(text):
        raise InputError(TOO_DEEP, path)
    try:
        values = tomllib.loads(text)
    except RecursionError:
        raise InputError(TOO_DEEP, path) from None
    except ValueError as error:
        place = _PLACE.search(str(error))
        cause = f"not valid TOML: {_PLACE.sub('', str(error))}"
        raise InputError(cause, path, int(place[1]) if place else None) from None
    check_depth(values, path)
    return values
