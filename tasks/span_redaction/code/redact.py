"""Put placeholders into a text."""

import unicodedata

from regions import merge


def redact(text, spans):
    for region in reversed(merge(spans)):
        text = f"{text[: region.start]}[{region.label}]{text[region.end :]}"
    return unicodedata.normalize("NFC", text)
