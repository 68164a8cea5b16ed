"""Search with users' regular expressions. They run in the sandbox, as `re` cannot be stopped."""

import json
from collections import defaultdict

from curator_tui.content import Content
from curator_tui.errors import SandboxError
from curator_tui.sandbox.job import Job, Limits, Sandbox

PATTERN_SECONDS = 5.0

_SCRIPT = """\
import json, re
pattern, texts = json.load(open("question.json"))
json.dump([bool(re.search(pattern, text)) for text in texts], open("found.json", "w"))
"""


class Patterns:
    """Answers in two rounds, so that each pattern costs one run however many texts it meets.

    `search` notes a question that it cannot answer yet and says no; `settle` answers all of those.
    """

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._found: dict[tuple[str, str], bool] = {}
        self._asked: defaultdict[str, set[str]] = defaultdict(set)
        self.too_slow: list[str] = []
        """The patterns that were stopped. They match nothing."""

    def search(self, pattern: str, text: str) -> bool:
        if (pattern, text) not in self._found and pattern not in self.too_slow:
            self._asked[pattern].add(text)
        return self._found.get((pattern, text), False)

    def settle(self) -> bool:
        """True if anything had been asked, so that the questions are worth putting again."""
        asked, self._asked = self._asked, defaultdict(set)
        for pattern, texts in asked.items():
            self._answer(pattern, sorted(texts))
        return bool(asked)

    def _answer(self, pattern: str, texts: list[str]) -> None:
        question = json.dumps([pattern, texts])
        files = {"search.py": Content.of(_SCRIPT), "question.json": Content.of(question)}
        job = Job(files, "search.py", ("found.json",), Limits(seconds=PATTERN_SECONDS))
        run = self._sandbox.run(job)
        if run.ending in ("timed_out", "out_of_memory"):
            self.too_slow.append(pattern)
            return
        if not run.succeeded:
            raise SandboxError(f"A pattern could not be tried: {run.explanation or run.stderr}")
        answers = json.loads(run.files["found.json"].read())
        self._found |= {(pattern, text): found for text, found in zip(texts, answers, strict=True)}
