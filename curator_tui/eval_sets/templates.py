"""Fill the `{name}` placeholders of a template."""

import re
from collections.abc import Mapping
from copy import deepcopy
from string import Formatter
from typing import Any

from curator_tui.base.errors import InputError

MAX_FILLED_CHARS = 64 << 20

_LITERAL_BRACES = "write a literal brace twice, as {{ or }}"
# A nested field could look things up, and a huge width could fill the memory.
_UNSAFE_SPEC = re.compile(r"\{|\d{4}")


def format_values(obj: Any, formatter: Mapping[str, Any]) -> Any:
    """A copy of `obj` with `{name}` filled from `formatter` in every string value, never in keys.

    A string that is exactly one placeholder takes the value with its type. Doubled braces are
    literal. A missing name, or a look-up such as `{a.b}` or `{a[0]}`, raises a `ValueError`.
    """
    return Filler().fill(obj, formatter)


class Filler:
    """Fills any number of templates, up to one limit for all that they expand to."""

    def __init__(self) -> None:
        self._room = MAX_FILLED_CHARS

    def fill(self, template: Any, values: Mapping[str, Any]) -> Any:
        self._spend(1)
        if isinstance(template, str):
            return self._fill_text(template, values)
        if isinstance(template, Mapping):
            return {key: self.fill(item, values) for key, item in template.items()}
        if isinstance(template, list | tuple):
            items = [self.fill(item, values) for item in template]
            return items if isinstance(template, list) else tuple(items)
        return template

    def _fill_text(self, text: str, values: Mapping[str, Any]) -> Any:
        try:
            parts = list(Formatter().parse(text))
        except ValueError:
            raise InputError(f"{text!r:.80} has an unpaired brace; {_LITERAL_BRACES}") from None
        pieces = []
        for literal, name, spec, conversion in parts:
            piece = "" if name is None else _render(_look_up(name, values), name, spec, conversion)
            self._spend(len(literal) + len(piece))
            if name is not None and text == f"{{{name}}}":
                return deepcopy(values[name])
            pieces += [literal, piece]
        return "".join(pieces)

    def _spend(self, characters: int) -> None:
        self._room -= characters
        if self._room < 0:
            raise InputError(f"templates expand past the limit of {MAX_FILLED_CHARS:,} characters")


def _look_up(name: str, values: Mapping[str, Any]) -> Any:
    if "." in name or "[" in name:
        raise InputError(f"the placeholder {{{name:.80}}} is a look-up, which is not allowed")
    if name not in values:
        advice = "" if name.isidentifier() else f"; {_LITERAL_BRACES}"
        raise InputError(f"no value is given for the placeholder {{{name:.80}}}{advice}")
    return values[name]


def _render(value: Any, name: str, spec: str | None, conversion: str | None) -> str:
    refusal = InputError(f"the placeholder {{{name:.80}}} has a format that cannot be used")
    if _UNSAFE_SPEC.search(spec or ""):
        raise refusal
    try:
        return format(Formatter().convert_field(value, conversion), spec or "")
    except (TypeError, ValueError, OverflowError):
        raise refusal from None
