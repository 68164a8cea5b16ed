"""Decide whether a text mentions a blocked term."""

import re


def load_blocklist(path):
    with open(path, encoding="utf-8") as file:
        return [line.strip() for line in file if line.strip()]


def is_blocked(text, blocklist):
    text = text.lower()
    return any(
        entry in text and re.search(rf"\b{re.escape(entry)}\b", text)
        for entry in blocklist
    )
