import json
from pathlib import Path
from typing import get_args

from curator_tui.core.catalog import Catalog
from curator_tui.core.recording import Event
from curator_tui.core.recording_files import read_recording
from curator_tui.core.replay import verify

FIXTURES = Path(__file__).parents[1] / "fixtures"
SAMPLE = FIXTURES / "recordings" / "format-1.jsonl"


def holds(read, stored):
    if isinstance(stored, dict):
        return all(holds(read[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return all(holds(*pair) for pair in zip(read, stored, strict=True))
    return read == stored


def test_the_scripted_sample_opens_whole_and_verifies():
    recording = read_recording(SAMPLE)
    read = [event.model_dump() for event in (recording.start, *recording.events)]
    assert holds(read, [json.loads(line) for line in SAMPLE.read_text().splitlines()])
    assert set(map(type, recording.events)) == set(get_args(Event))
    catalog = Catalog([FIXTURES / "curation" / "version_1"])
    assert verify(recording, catalog, allow_unconfined=True).status == "verified"
