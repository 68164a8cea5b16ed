"""Keep the host out of text that is recorded but that we did not write, such as an error.

Text for people to read. `visible` is the one function that makes any text safe to draw.
"""

import os
import re
import unicodedata

_NOT_PLAIN = re.compile(r"[^ -~]")
_CONTROL_PICTURES = 0x2400
# Controls, format characters, surrogates, unassigned code points and every unusual space.
_UNSEEN_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Co", "Cn", "Zl", "Zp", "Zs"})
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_SHORTEST_SECRET = 8
_ABSOLUTE_FOLDER = re.compile(r"""(?<![\w/:.])(?:[A-Za-z]:)?(?:[/\\][^\s/\\'"]+)+[/\\]""")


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


def _without_secrets(text: str) -> str:
    """Remove the value of each environment variable that is named like a key."""
    for name, value in os.environ.items():
        if len(value) >= _SHORTEST_SECRET and _SECRET_NAME.search(name):
            text = text.replace(value, "<secret>")
    return text


def without_host_details(text: str) -> str:
    """Remove keys, and the folders of absolute paths."""
    home = os.path.expanduser("~")  # noqa: PTH111 (`Path.home` raises where there is none)
    text = _without_secrets(text)
    if len(home) > 1:
        text = text.replace(home, "/…")
    return _ABSOLUTE_FOLDER.sub("…/", text)


def has_all(text: str, words: str) -> bool:
    """Whether a text passes a filter that someone typed."""
    folded = text.casefold()
    return all(word in folded for word in words.casefold().split())
