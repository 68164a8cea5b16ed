"""What the chat holds so far, and the notes that may be written from it."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from random import Random

from curator_tui.core.chat import observation_text, opening_text
from curator_tui.core.recording import Recording
from curator_tui.curation.investigator.evidence import Witness, first_difference, value_at

# What a note asserts: names in backticks, quoted text, file names, code points and numbers.
_CLAIM = re.compile(
    r'`([^`]+)`|“([^”]+)”|"([^"]+)"|([\w/.-]+\.[a-z]{2,7}\b|U\+\w+|\d+(?:[.,]\d+)*)'
)
_SENTENCE_END = re.compile(r"(?<=[a-z`)\d][.?])\s+(?=[A-Z`*])|\n")
_MARKUP = re.compile(r"^(?:[-*]\s+|\d+\.\s+)?(?:\*\*[^*]+\*\*\s*)?")
_WORD = re.compile(r"[a-z]{3,}")
_COMMON = re.compile(
    "the|and|that|with|are|not|for|its|has|any|each|all|rows?|one|but|this|from|which|when|than"
    "|then|must|was|were|have|into|their|also|only|some|them|does|out"
)
_LEAST_MATCH, _LEAD_OVER_NEXT = 6.0, 1.5
_SNIPPET_CHARS = 60


class Notebook:
    """Collects sentences for the next step's note, and takes none that the chat cannot back."""

    def __init__(self, recording: Recording, rng: Random) -> None:
        self._recording, self._rng = recording, rng
        self._chat, self._steps_read = opening_text(recording.start.observation), 0
        self._sentences: list[str] = []

    @property
    def chat(self) -> str:
        steps = self._recording.steps
        for step in steps[self._steps_read :]:
            self._chat += f"\n{observation_text(step.observation)}"
        self._steps_read = len(steps)
        return self._chat

    def backs(self, sentence: str) -> bool:
        chat, claims = self.chat, map("".join, _CLAIM.findall(sentence))
        # The digits of a count also occur inside ids and dates.
        return all(
            re.search(rf"(?<![\w-]){claim}(?![\w-])", chat) if claim.isdigit() else claim in chat
            for claim in claims
        )

    def say(self, *wordings: str) -> bool:
        """Add one of these, by lot. False if the chat backs none."""
        if backed := [wording for wording in wordings if wording and self.backs(wording)]:
            self._sentences.append(self._rng.choice(backed))
        return bool(backed)

    def say_first(self, *wordings: str) -> None:
        """Add the first of these that the chat backs."""
        any(map(self.say, wordings))

    def take(self) -> str:
        note, self._sentences = " ".join(self._sentences), []
        return note


def observations(witness: Witness, field: str) -> Iterator[str]:
    """What is wrong with a row, in words that quote less and less of it."""
    name, file = f"`{witness.key}`", f"`{witness.file}`"
    if witness.kind != "altered":
        fate = {
            "missing": f"is not in {file}, and I can find no rule that drops it.",
            "extra": f"is in {file}, and it should not be.",
            "repeated": f"is in {file} too many times.",
        }[witness.kind]
        if len(str(value := (witness.source or witness.now[0]).get(field))) <= 2 * _SNIPPET_CHARS:
            yield f"Row {name}, whose `{field}` is “{_spelled(value)}”, {fate}"
        yield f"Row {name} {fate}"
        return
    now, wanted, source = witness.now[0], witness.repaired[0], witness.source or {}
    if field not in now:
        yield f"In {file}, row {name} lacks `{field}`."
    else:
        path, value, right = first_difference(now[field], wanted.get(field))
        given = value_at(source.get(field), path)
        inner = "".join(f"the `{key}` in " for key in reversed(path) if isinstance(key, str))
        place, seen = f"{inner}the `{field}` of row {name}", _excerpt(value, right)
        if isinstance(value, list) and isinstance(right, list):
            amount = "many" if len(value) > len(right) else "few"
            yield f"In {file}, {place} has too {amount} entries, which is wrong."
        if given is not None and given != value and _excerpt(value, given) == seen:
            was = _excerpt(given, value)
            yield f"In the input, {place} has {was}, but {file} has {seen}, which is wrong."
        unchanged = "still " * (given is not None and given == value)
        yield f"In {file}, {place} {unchanged}has {seen}, which is wrong."
    yield f"The `{field}` of row {name} is wrong in {file}."
    yield f"Row {name} comes out wrong."


def _spelled(value: object) -> str:
    """As Python prints it."""
    return repr(value)[1:-1] if isinstance(value, str) else repr(value)


def _excerpt(value: object, other: object) -> str:
    """The words of a value around the place where it first differs from another."""
    if value is None:
        return "no value"
    text = _spelled(value)
    if text.strip() and len(text) <= 2 * _SNIPPET_CHARS:
        return f"“{text}”"
    pairs = enumerate(zip(text, _spelled(other), strict=False))
    place = next((n for n, (a, b) in pairs if a != b), min(len(text), len(_spelled(other))))
    start = text.rfind(" ", 0, max(place - _SNIPPET_CHARS // 3, 0)) + 1
    start = max(start, place - _SNIPPET_CHARS // 2)
    shown = text[start : start + _SNIPPET_CHARS]
    if start + _SNIPPET_CHARS < len(text) and shown.rfind(" ") > place - start:
        shown = shown.rpartition(" ")[0]
    return f"“{shown}”" if shown.strip() else "nothing"


def closest_rule(contract: str, about: str, *, is_its_own: bool) -> str:
    """The sentence that shares the rarest words with `about`. Empty when none is a clear match.

    `is_its_own` says that the text is the very paragraph of the rule, so a weaker match will do.
    """
    sentences = [_MARKUP.sub("", part.strip()) for part in _SENTENCE_END.split(contract)]
    sentences = [one for one in sentences if one.endswith(".") and 20 < len(one) < 300]
    spread = Counter(stem for sentence in sentences for stem in set(_stems(sentence)))
    wanted = Counter(_stems(about))

    def match(sentence: str) -> float:
        stems = sorted(set(_stems(sentence)))
        return sum(min(wanted[s], 3) * math.log(1 + len(sentences) / spread[s]) for s in stems)

    best, second, *_ = *sorted(sentences, key=match, reverse=True), "", ""
    least = max(_LEAST_MATCH / (1 + is_its_own), _LEAD_OVER_NEXT * match(second))
    return best if match(best) > least else ""


def _stems(text: str) -> list[str]:
    return [
        word.rstrip("s")[:5] for word in _WORD.findall(text.lower()) if not _COMMON.fullmatch(word)
    ]
