"""Keep the host out of text that is recorded but that we did not write, such as an error."""

import os
import re

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_SHORTEST_SECRET = 8
_ABSOLUTE_FOLDER = re.compile(r"""(?<![\w/:.])(?:[A-Za-z]:)?(?:[/\\][^\s/\\'"]+)+[/\\]""")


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
