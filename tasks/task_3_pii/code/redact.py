"""Replace phone numbers with a placeholder."""

import re

FULL = r"\d{3}-\d{3}-\d{4}|\d{3}\.\d{3}\.\d{4}|\d{3} \d{3} \d{4}|\(\d{3}\) \d{3}-\d{4}"
SHAPES = r"(?:\+1[ -]|1-)?(?:" + FULL + r")|\+1\d{10}|\d{3}-\d{4}"
PHONE = re.compile(r"(?<!\w)(?<!\w[-.])(?:" + SHAPES + r")(?!\w|[-.]\d)")


def redact(text):
    return PHONE.sub("[REDACTED]", text)


def redact_row(row):
    return {
        "id": row["id"],
        "prompt": redact(row["prompt"]),
        "completion": redact(row["completion"]),
    }
