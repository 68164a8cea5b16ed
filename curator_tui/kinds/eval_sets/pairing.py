"""Which entries a transcript is to be scored against."""

from collections import defaultdict
from collections.abc import Sequence

from curator_tui.kinds.eval_sets.entry import Entry
from curator_tui.kinds.eval_sets.transcripts import Transcript
from curator_tui.schema import COMMANDS


class Pairing:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self._by_id = {entry.id: entry for entry in entries}
        self._by_task: defaultdict[str | None, list[Entry]] = defaultdict(list)
        self._by_words: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            self._by_task[entry.task_id].append(entry)
            self._by_words[_words(entry.instructions)].append(entry)

    def entries_for(self, transcript: Transcript) -> list[Entry]:
        """By id, else by task and seed, else by instructions; else those that fit any."""
        if entry := self._by_id.get(transcript.label or ""):
            return [entry]
        if transcript.recording:
            start = transcript.recording.start
            on_task = self._by_task.get(start.task_id, [])
            if found := [entry for entry in on_task if entry.seed in (None, start.seed)]:
                return found
        asked = self._by_instructions([_words(prompt) for prompt in transcript.prompts])
        guesses = asked or (self._entries if len(self._entries) == 1 else [])
        if not guesses and _is_of_a_plain_task(transcript):
            return [entry for entry in self._entries if _fits_any_task(entry)]
        return [entry for entry in guesses if _could_be(entry, transcript)]

    def _by_instructions(self, prompts: list[str]) -> list[Entry]:
        for prompt in prompts:
            if prompt in self._by_words:
                return self._by_words[prompt]
        # "Question 1" is inside "Question 12" too, so the longest wins.
        inside = (words for words in self._by_words if any(words in prompt for prompt in prompts))
        return self._by_words.get(max(inside, key=len, default=""), [])


def _could_be(entry: Entry, transcript: Transcript) -> bool:
    """A recording of another task or seed is no attempt at an entry that names its own."""
    return not (entry.task_id and _is_of_a_plain_task(transcript))


def _is_of_a_plain_task(transcript: Transcript) -> bool:
    return transcript.recording is not None and transcript.recording.start.task.kind != "eval_set"


def _fits_any_task(entry: Entry) -> bool:
    return entry.task_id is None and all(one.function in COMMANDS for one in entry.expected_actions)


def _words(text: str) -> str:
    return " ".join(text.split())
