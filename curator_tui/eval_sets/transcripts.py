"""Read what a player did, from our recordings or other agents' chat logs, into one form."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from textwrap import dedent
from typing import Any, Literal, Self

from curator_tui.base.errors import InputError
from curator_tui.base.paths import require_existing
from curator_tui.core.actions import NEWEST
from curator_tui.core.controls import call_in, read_arguments
from curator_tui.core.moves import as_move
from curator_tui.core.recording import Recording
from curator_tui.core.recording_files import read_episodes, read_recording
from curator_tui.data import SizeTally, read_records
from curator_tui.data.compression import split_compression
from curator_tui.eval_sets.chat_logs import Message, is_message, labels_of, messages_of
from curator_tui.eval_sets.entry import Entry
from curator_tui.eval_sets.expected import brief

# automata's agents open every conversation with the first, and give their answer to the second.
_OPENING_CALL = "initializer"
_ANSWERING_CALL = "call-termination"
_LOG_SUFFIXES = (".json", ".jsonl")
_OPENING = re.compile(r"```[ \t]*(?:python3?|py)\b[ \t]*", re.IGNORECASE)
# A block ends at a fence that starts a line; failing that, at any fence.
_CLOSINGS = (re.compile(r"^[ \t]*```", re.MULTILINE), re.compile("```"))


@dataclass
class Taken:
    """One action that a player took."""

    step: int
    kind: Literal["call", "code", "answer"]
    name: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)
    text: str | None = None
    """The code, the answer, or what the call returned if that is known."""
    invalid: bool = False
    """The call could not be read, so it matches nothing."""

    def describe(self) -> str:
        if self.kind != "call":
            return f"the {self.kind} {brief(self.text)}"
        arguments = ", ".join(f"{name}={brief(value)}" for name, value in self.arguments.items())
        return f"{self.name}({arguments})"


def from_actions(actions: Sequence[Mapping[str, Any]]) -> list[Taken]:
    """From an episode's recorded actions."""
    taken: list[Taken] = []
    for step, action in enumerate(actions, 1):
        taken += from_text(step, action.get("text"), is_answer=False)
        taken += from_text(step, action.get("answer"), is_answer=True)
        if call := call_in(action):
            made = list(from_call(step, *call))
            if str(action.get("command")) in NEWEST.actions:
                made[0].invalid = as_move(action).action is None
            taken += made
    return taken


def from_call(step: int, name: str, arguments: Mapping[str, Any] | None) -> Iterator[Taken]:
    """`arguments` is None when they could not be read."""
    if name != _OPENING_CALL:
        yield Taken(step, "call", name, dict(arguments or {}), invalid=arguments is None)
    if name == _ANSWERING_CALL and arguments:
        yield from from_text(step, arguments.get("result"), is_answer=True)


def from_text(step: int, text: object, *, is_answer: bool) -> Iterator[Taken]:
    if not isinstance(text, str):
        return
    if (code := _first_python_block(text)) is not None:
        yield Taken(step, "code", text=code)
    if is_answer:
        yield Taken(step, "answer", text=text)


def _first_python_block(text: str) -> str | None:
    if not (opening := _OPENING.search(text)):
        return None
    rest = text[opening.end() :]
    closing = next(filter(None, (pattern.search(rest) for pattern in _CLOSINGS)), None)
    return dedent(rest[: closing.start() if closing else None].replace("\r\n", "\n")).strip()


@dataclass(frozen=True)
class Transcript:
    source: str
    """The file, and the line where a file holds several."""
    prompts: list[str]
    """What the player was asked."""
    taken: list[Taken]
    labels: Sequence[str] = ()
    """The names by which it may say which entry it is about."""
    recording: Recording | None = None
    has_reply: bool = True
    """False for a log that holds only what the agent was asked."""

    @classmethod
    def of(cls, recording: Recording) -> Self:
        start, taken = recording.start, from_actions([step.action for step in recording.steps])
        objective = start.observation.task_objective
        return cls(str(recording.path), [objective], taken, [start.task_id], recording)


def find_transcripts(paths: Iterable[Path]) -> list[Path]:
    """The files that are named, and those below the folders that are, each once."""
    found: dict[Path, Path] = {}
    for path in paths:
        require_existing(path)
        for file in sorted(filter(_may_be_log, path.rglob("*"))) if path.is_dir() else [path]:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def read_transcripts(path: Path) -> Iterator[Transcript]:
    records = read_records(path)
    line, first = next(records, (1, None))
    if isinstance(first, dict) and first.get("type") == "start":
        yield Transcript.of(read_recording(path))
    elif isinstance(first, dict) and first.get("type") == "participant":
        damaged: list[InputError] = []
        yield from map(Transcript.of, read_episodes(path, damaged.append))
        if damaged:
            raise damaged[0]
    elif is_message(first):
        holding, messages = SizeTally(path), [first]
        for _, message in records:
            holding.add(json.dumps(message), message)
            messages.append(message)
        yield _chat(messages, str(path))
    else:
        for number, log in chain([(line, first)], records):
            yield _chat(log, f"{path}:{number}")


def _may_be_log(path: Path) -> bool:
    name = split_compression(path.name.lower())[0]
    return name.endswith(_LOG_SUFFIXES) and not name.startswith(".") and path.is_file()


def _chat(log: Any, source: str) -> Transcript:
    try:
        messages = messages_of(log)
    except InputError as error:
        raise InputError(error.cause, source) from None
    prompts = [message.text for message in messages if message.role == "user"]
    has_reply = any(message.role == "assistant" or message.calls for message in messages)
    return Transcript(source, prompts, _taken(messages), labels_of(log), has_reply=has_reply)


def _taken(messages: list[Message]) -> list[Taken]:
    taken: list[Taken] = []
    waiting: defaultdict[str, list[Taken]] = defaultdict(list)
    step = 0
    for message in messages:
        if message.role == "assistant":
            taken += from_text(step + 1, message.text, is_answer=not message.calls)
            step += not message.calls
        # With no ids, a result is for the latest message's calls of its name, in order.
        waiting |= {call.key: [] for call in message.calls}
        for call in message.calls:
            step += 1
            arguments = read_arguments(call.arguments)
            made = [*from_call(step, call.name, arguments if isinstance(arguments, dict) else None)]
            waiting[call.key] += made[:1]
            taken += made
        for key, text in message.results:
            if waiting[key]:
                waiting[key].pop(0).text = text
    return taken


class EntryFinder:
    """Finds the entries that a transcript is to be scored against."""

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
        if entry := next(filter(None, map(self._by_id.get, transcript.labels)), None):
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
    return entry.task_id is None and all(
        one.function in NEWEST.actions for one in entry.expected_actions
    )


def _words(text: str) -> str:
    return " ".join(text.split())
