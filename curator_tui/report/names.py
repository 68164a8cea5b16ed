"""What players, groups and tasks are called. Two different things never share a name."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from curator_tui.report.episodes import Episode, Version, Who

_Thing = TypeVar("_Thing", bound=Hashable)


class Names:
    """A plain name is kept wherever it is enough to tell apart the episodes that count."""

    def __init__(self, counted: Sequence[Episode]) -> None:
        self.players = _distinct((one.who for one in counted), lambda who: who.name, _marks)
        self.tasks = _distinct((one.task for one in counted), lambda task: task.task_id, _hashes)
        studies = dict.fromkeys(_study_of(one) for one in counted if one.is_person)
        titles = _distinct(studies, lambda study: study[0], _hashes)
        self._groups = {
            study: "people" if len(titles) == 1 else f"people ({title})"
            for study, title in titles.items()
        }
        taken = {name for who, name in self.players.items() if who.actor != "human"}
        self._groups = {k: f"{v} (all)" if v in taken else v for k, v in self._groups.items()}
        self._models = {one.who for one in counted if one.by_model}

    def player(self, episode: Episode) -> str:
        return self.players.get(episode.who, episode.who.name)

    def task(self, episode: Episode) -> str:
        return self.tasks.get(episode.task, episode.task.task_id)

    def group(self, episode: Episode) -> str:
        """An agent stands alone. People are pooled, a study at a time."""
        return self._groups[_study_of(episode)] if episode.is_person else self.player(episode)

    def kind(self, episode: Episode) -> str:
        if episode.is_person:
            return "human"
        return "model" if episode.who in self._models else "script"


def _study_of(episode: Episode) -> tuple[str, str]:
    return (episode.study.name, episode.study.content_hash) if episode.study else ("free play", "")


def _distinct(
    things: Iterable[_Thing],
    plain: Callable[[_Thing], str],
    suffixes: Callable[[list[_Thing]], list[str]],
) -> dict[_Thing, str]:
    namesakes = defaultdict(list)
    for thing in dict.fromkeys(things):
        namesakes[plain(thing)].append(thing)
    names: dict[_Thing, str] = {}
    for name, alike in namesakes.items():
        marks = suffixes(alike) if len(alike) > 1 else [""]
        names |= {thing: name + mark for thing, mark in zip(alike, marks, strict=True)}
    uses = Counter(names.values())  # Somebody may have chosen a name that ends like a suffix.
    return {
        thing: name if uses[name] == 1 else f"{name} #{_digest(thing)}"
        for thing, name in names.items()
    }


def _hashes(alike: Sequence[Version | tuple[str, str]]) -> list[str]:
    return [f"@{content_hash[:8]}" for _, content_hash in alike]


def _marks(alike: list[Who]) -> list[str]:
    """What sets each of these players apart from the others."""
    settings = [json.loads(who.settings) for who in alike]
    keys = sorted({key for each in settings for key in each})
    varied = [key for key in keys if len({repr(each.get(key)) for each in settings}) > 1]
    actors_vary = len({who.actor for who in alike}) > 1
    marks = []
    for who, own in zip(alike, settings, strict=True):
        parts = [who.actor] * actors_vary + [f"id {who.participant}"] * bool(who.participant)
        parts += (f"{key}={own[key]!s:.12}" for key in varied if key in own)
        marks.append(f" ({', '.join(parts)})" if parts else "")
    return marks


def _digest(thing: object) -> str:
    return hashlib.sha256(ascii(thing).encode()).hexdigest()[:6]
