"""Read what players did: our recordings, and OpenAI-style chat logs from any other agent."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Self

from curator_tui.engine.own_tools import read_arguments
from curator_tui.errors import InputError
from curator_tui.kinds.eval_sets.taken import Taken, from_actions, from_call, from_text
from curator_tui.paths import require_existing
from curator_tui.readers import Holding, read_records
from curator_tui.trajectory.reader import read_episodes, read_recording
from curator_tui.trajectory.recording import Recording

_LOG_SUFFIXES = (".json", ".jsonl", ".json.gz", ".jsonl.gz")
_NOT_A_LOG = "is neither a recording nor a chat log, which is a list of messages with roles"


@dataclass(frozen=True)
class Transcript:
    source: str
    """The file, and the line where a file holds several."""
    prompts: list[str]
    """What the player was asked."""
    taken: list[Taken]
    label: str | None = None
    """The entry or task that it says it is about."""
    recording: Recording | None = None

    @classmethod
    def of(cls, recording: Recording) -> Self:
        start, taken = recording.start, from_actions([step.action for step in recording.steps])
        objective = start.observation.task_objective
        return cls(str(recording.path), [objective], taken, start.task_id, recording)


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
    elif isinstance(first, dict) and "role" in first:
        holding, messages = Holding(path), [first]
        for _, message in records:
            holding.add(json.dumps(message), message)
            messages.append(message)
        yield _chat(messages, str(path))
    else:
        for number, log in chain([(line, first)], records):
            yield _chat(log, f"{path}:{number}")


def _may_be_log(path: Path) -> bool:
    name = path.name.lower()
    return name.endswith(_LOG_SUFFIXES) and not name.startswith(".") and path.is_file()


def _chat(log: Any, source: str) -> Transcript:
    messages = log.get("messages") if isinstance(log, dict) else log
    if not isinstance(messages, list) or not all(isinstance(m, dict) for m in messages):
        raise InputError(_NOT_A_LOG, source)
    if not any("role" in message for message in messages):
        raise InputError(_NOT_A_LOG, source)
    prompts = [_text(m.get("content")) for m in messages if m.get("role") in ("user", "system")]
    label = log.get("id", log.get("task_id")) if isinstance(log, dict) else None
    taken = _taken(messages, source)
    return Transcript(source, prompts, taken, None if label is None else str(label))


def _taken(messages: list[dict[str, Any]], source: str) -> list[Taken]:
    taken: list[Taken] = []
    waiting: dict[str, Taken] = {}
    step = 0
    for number, message in enumerate(messages, 1):
        if message.get("role") in ("tool", "function") or "output" in message:
            with suppress(KeyError):
                call = waiting.pop(_call_key(message, "tool_call_id"))
                call.text = _text(message.get("content", message.get("output")))
        calls = _calls(message)
        if message.get("role") == "assistant":
            taken += from_text(step + 1, _text(message.get("content")), is_answer=not calls)
            step += not calls
        for given in calls:
            function = given.get("function", given) if isinstance(given, dict) else None
            if not isinstance(function, dict) or not isinstance(function.get("name"), str):
                raise InputError(f"message {number}: a tool call has no name", source)
            step += 1
            arguments = read_arguments(function.get("arguments") or {})
            readable = arguments if isinstance(arguments, dict) else None
            if made := list(from_call(step, function["name"], readable)):
                waiting[_call_key({**function, **given}, "id")] = made[0]
                taken += made
    return taken


def _calls(message: dict[str, Any]) -> list[Any]:
    """As `tool_calls`, as the older `function_call`, or as an item of the Responses API."""
    if message.get("type") == "function_call":
        return [message]
    calls = message.get("tool_calls") or message.get("function_call") or []
    return calls if isinstance(calls, list) else [calls]


def _call_key(item: dict[str, Any], id_field: str) -> str:
    return str(item.get("call_id") or item.get(id_field) or item.get("name"))


def _text(content: Any) -> str:
    if isinstance(content, list):
        parts = (part.get("text") if isinstance(part, dict) else part for part in content)
        return "\n".join(part for part in parts if isinstance(part, str))
    return content if isinstance(content, str) else ""
