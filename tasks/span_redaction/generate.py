"""Messages assembled from plain text and regions, so that offsets and answers need no search."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any

from wording import (
    CHAINED,
    DECOMPOSED,
    FOREIGN,
    FRAMES,
    FROM_ONE_DETECTOR,
    NESTED,
    OPENINGS,
    SINGLES,
    TIES,
    TOUCHING,
    WIDE,
    Region,
    single,
)

from curator_tui.toolkit import Case, Dataset, Rng, arrange, awkward, exchange, fill, jsonl

DETECTORS = ["cedar", "harrier", "lumen", "quartz"]
CODE_UNITS = [("utf-32-le", 4), ("utf-16-le", 2), ("utf-8", 1)]


@dataclass
class Message:
    name: str
    text: str = ""
    redacted: str = ""
    spans: list[tuple[str, int, int, str]] = field(default_factory=list)
    """The detector, the start and end in code points, and the label."""
    echoed: bool = False

    def say(self, words: str) -> None:
        self.text += words
        self.redacted += unicodedata.normalize("NFC", words)

    def mark(self, rng: Rng, region: Region, detectors: Sequence[str]) -> None:
        parts = fill(rng, region.template).split("~")
        edges = [len(self.text) + len("".join(parts[:end])) for end in range(len(parts) + 1)]
        for (first, last, label), detector in zip(region.spans, cycle(detectors)):
            self.spans.append((detector, edges[first], edges[last], label))
        self.text += "".join(parts)
        self.redacted += f"[{region.spans[0][2]}]"


def generate(rng: Rng, hidden: bool) -> Dataset:
    # Every detector counts in another unit in the hidden part.
    shift = rng.shared.between(1, 2) * hidden
    names = rng.shared.shuffled(DETECTORS)
    units = {name: CODE_UNITS[(index + shift) % 3] for index, name in enumerate(names)}
    in_bytes = next(name for name in names if units[name][1] == 1)

    # A detector's first and last echoes fit every unit, so every echo must be read.
    opening = [write(rng, "one span", [[rng.pick(SINGLES)]], [n], echoed=True) for n in names * 6]
    closing = [second_of_three(rng, name) for name in names]
    for message in opening[: len(names)] + closing:
        message.say(" À bientôt 🙂")
    opening += [write(rng, "one span", [[region]], rng.sample(names, 1)) for region in SINGLES * 2]
    messages = [write(rng, "no spans", [], [], kind) for kind in [*OPENINGS, *["", "marks"] * 6]]
    for name in names:
        if units[name][1] == 2:
            # Here it is only the end of the span that tells the unit.
            telling = Message("names in other scripts", echoed=True)
            telling.mark(rng, FOREIGN[1], [name])
            telling.say(" signed the form.")
        else:
            telling = write(rng, "after emoji", [[SINGLES[0]]], [name], "emoji", echoed=True)
        messages.append(telling)
        messages.append(write(rng, "length in code points", [[DECOMPOSED]], [name], echoed=True))
        messages.append(write(rng, "after accents", [[SINGLES[1]]], [name], "accents", echoed=True))
    for _ in range(4 if hidden else 1):
        messages += [*shifted(rng), *combined(rng)]
        messages.append(write(rng, "length in code points", [[WIDE]], [in_bytes]))

    messages += edge_cases(rng, units)
    # Nor does a span that would run past the end of its text tell the unit.
    for message in messages:
        if message.spans and max(message.text) > "\uffff":
            message.say(" Thank you.")
    first, rest = ([Case(m.name, m) for m in group] for group in (opening, messages))
    ordered = [case.row for case in arrange(rng, rest, opening=first, id_field=None)] + closing
    by_id = dict(zip(rng.ids(len(ordered)), ordered, strict=True))
    cases = [
        Case(m.name, {"id": key, "text": m.text}, {"id": key, "text": m.redacted})
        for key, m in by_id.items()
    ]
    # Each detector reports in two goes, so its records are not all together.
    reports = [report(rng, by_id, name, *units[name]) for name in rng.shuffled(names)]
    records = [r for part in (slice(20), slice(20, None)) for made in reports for r in made[part]]
    return Dataset(cases, files={"detections.jsonl": jsonl(records)})


def write(
    rng: Rng,
    name: str,
    places: Sequence[Sequence[Region]],
    detectors: Sequence[str],
    opening: str = "",
    *,
    echoed: bool = False,
) -> Message:
    """A message with a sentence for each place. The regions of one place touch."""
    message = Message(name, echoed=echoed)
    if opening:
        message.say(fill(rng, rng.pick(OPENINGS[opening])) + " ")
    if not places or rng.chance(0.5):
        message.say(exchange(rng)[0] + " " * bool(places))
    for index, frame in enumerate(rng.sample(FRAMES, len(places))):
        before, after = fill(rng, frame).split("<>")
        message.say("\n" * bool(index) + before)
        for region in places[index]:
            message.mark(rng, region, [*detectors[index:], *detectors[:index]])
        message.say(after)
    return message


def second_of_three(rng: Rng, detector: str) -> Message:
    """An echo whose text also stands before and after the span."""
    message, name = Message("unmarked repeats", echoed=True), fill(rng, "{name}")
    message.say(f"The boat is called {name}, after ")
    message.mark(rng, single(name, "PERSON"), [detector])
    message.say(f", and {name} II is on order.")
    return message


def shifted(rng: Rng) -> list[Message]:
    """One span from each detector, behind each kind of character that units disagree on."""
    kinds = {"after accents": "accents", "after emoji": "emoji", "after combining marks": "marks"}
    messages = []
    for detector in DETECTORS:
        for name, opening in [*kinds.items(), *[("one span", "")] * 4]:
            messages.append(write(rng, name, [[rng.pick(SINGLES)]], [detector], opening))
        messages += [write(rng, "names in other scripts", [[r]], [detector]) for r in FOREIGN]
    return messages


def combined(rng: Rng) -> list[Message]:
    """Spans that meet others, in ASCII text."""

    def detectors(count: int) -> list[str]:
        return rng.sample(DETECTORS, count)

    pair = detectors(2)
    repeat = write(rng, "unmarked repeats", [[SINGLES[0]]], detectors(1))
    _, start, end, _ = repeat.spans[0]
    repeat.say(fill(rng, " The {place} is named after another {who}.", who=repeat.text[start:end]))
    return [
        repeat,
        write(rng, "several spans", [[r] for r in rng.sample(SINGLES, 3)], detectors(1)),
        write(rng, "several detectors", [[r] for r in rng.sample(SINGLES, 3)], detectors(3)),
        *(write(rng, "nested spans", [[r]], pair[::step]) for r in NESTED for step in (1, -1)),
        *(write(rng, "chained spans", [[region]], detectors(3)) for region in CHAINED),
        *(write(rng, "tied spans", [[region]], detectors(2)) for region in TIES),
        *(write(rng, "touching spans", [regions], detectors(1)) for regions in TOUCHING),
    ]


def edge_cases(rng: Rng, units: dict[str, tuple[str, int]]) -> list[Message]:
    def message(name: str, *parts: str | Region) -> Message:
        """The regions come from different detectors, in turn."""
        made, detectors = Message(name), cycle(rng.shuffled(DETECTORS))
        for part in parts:
            made.say(part) if isinstance(part, str) else made.mark(rng, part, [next(detectors)])
        return made

    by_width = {width: name for name, (_, width) in units.items()}
    person, email = SINGLES[:2]
    tie = Message("ties across units")
    tie.say("Спасибо за ответ. ")
    tie.mark(rng, TIES[0], [by_width[1], by_width[4]])
    return [
        tie,
        *(
            write(rng, name, [[region]], [detector])
            for name, regions in FROM_ONE_DETECTOR.items()
            for region in regions
            for detector in by_width.values()
        ),
        *(write(rng, "marks before code points", [[r]], [by_width[4]], "marks") for r in SINGLES),
        *(message("no spans", text) for text in [*awkward("Hello."), "", "Dear [PERSON],"]),
        *(message("after odd text", text, person, text) for text in awkward("Hello.")),
        message("one span", person),
        message("several detectors", person, email),
        message("several detectors", person, " ", person),
        *(
            write(rng, "tied spans", [[TIES[2]]], pair)
            for pair in (DETECTORS[:2], DETECTORS[1::-1])
        ),
    ]


def report(
    rng: Rng, messages: dict[str, Message], detector: str, encoding: str, width: int
) -> list[dict[str, Any]]:
    """One detector's records, in its own unit."""
    records = []
    for key, message in messages.items():
        for owner, start, end, label in rng.shuffled(message.spans):
            if owner == detector:
                low, high = (len(message.text[:i].encode(encoding)) // width for i in (start, end))
                record = {
                    "doc_id": key,
                    "detector": owner,
                    "start": low,
                    "end": high,
                    "label": label,
                }
                echo = {"match": message.text[start:end]} if message.echoed else {}
                records.append(record | echo)
    return records
