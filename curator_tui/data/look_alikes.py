"""Texts that look the same but differ, such as two spellings of `café`."""

import unicodedata
from collections.abc import Iterable

_MOST_CHARS = 2000
# Cyrillic and Greek letters, and punctuation, that common fonts draw as they draw ASCII.
_TO_ASCII = str.maketrans(
    "аеорсухіјѕԁԛԝһАВЕКМНОРСТХІЈЅΑΒΕΖΗΙΚΜΝΟΡΤΥΧον‐‑‒–−‘’ʼ“”",
    "aeopcyxijsdqwhABEKMHOPCTXIJSABEZHIKMNOPTYXov-----'''\"\"",
)


def appearance(text: str) -> str:
    """A text that is equal for texts that look alike."""
    if text.isascii():
        return text
    plain = unicodedata.normalize("NFKD", text).translate(_TO_ASCII)
    return "".join(c for c in plain if unicodedata.category(c) != "Cf" and c not in "\ufe0e\ufe0f")


def spelled_out(*texts: str) -> tuple[str, ...]:
    """If they all look alike, each with the code points that tell it from the others."""
    if any(len(text) > _MOST_CHARS for text in texts) or len(set(map(appearance, texts))) > 1:
        return texts
    if all(text.isascii() for text in texts) or len(set(texts)) == 1:
        return texts
    common = set(texts[0]).intersection(*texts)
    told = tuple(_with_code_points(text, common) for text in texts)
    return told if told != texts else tuple(_with_code_points(text, ()) for text in texts)


def _with_code_points(text: str, common: Iterable[str]) -> str:
    return "".join(c if c.isascii() or c in common else f"‹U+{ord(c):04X}›" for c in text)
