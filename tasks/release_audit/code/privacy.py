"""Remove contact details."""

import re

EMAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")


def redact(text):
    return EMAIL.sub("[EMAIL]", text)
