"""Text for people to read. `visible` is the one function that makes any text safe to draw."""

import re
import unicodedata

_NOT_PLAIN = re.compile(r"[^ -~]")
_CONTROL_PICTURES = 0x2400
# Controls, format characters, surrogates, unassigned code points and every unusual space.
_UNSEEN_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Co", "Cn", "Zl", "Zp", "Zs"})


def visible(text: str, *, keep_lines: bool = False) -> str:
    """Replace each control or invisible character with a picture or its code point.

    With `keep_lines`, line feeds and tabs stay. Draw the result as plain text, never as markup.
    """

    def picture(found: re.Match[str]) -> str:
        character = found[0]
        if keep_lines and character in "\n\t":
            return character
        if character == "\n":
            return "↵"
        if character < " ":
            return chr(_CONTROL_PICTURES + ord(character))
        if unicodedata.category(character) in _UNSEEN_CATEGORIES:
            return f"‹U+{ord(character):04X}›"
        return character

    return _NOT_PLAIN.sub(picture, text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
