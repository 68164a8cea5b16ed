"""Undo the damage of reading UTF-8 with the wrong encoding."""

LEGACY_ENCODING = "cp1252"


def redecode(text):
    try:
        raw = text.encode(LEGACY_ENCODING)
        return raw.decode("utf-8")
    except UnicodeError:
        return text


def clean_text(text):
    repaired = redecode(text)
    while repaired != text:
        text, repaired = repaired, redecode(repaired)
    return repaired
