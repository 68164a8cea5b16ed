"""A scripted episode with every command, as format 2 first stored and exported it."""

import json

import pytest

from curator_tui.core.recording_files import read_recording
from tests.core.test_format_1 import FIXTURES, holds
from tests.release.observe import exported_rows
from tests.release.test_recordings import assert_same_rows

SAMPLE = FIXTURES / "recordings" / "format-2.jsonl"


def test_the_sample_opens_whole_and_verifies(cli):
    recording = read_recording(SAMPLE)
    read = [event.model_dump() for event in (recording.start, *recording.events)]
    assert holds(read, [json.loads(line) for line in SAMPLE.read_text().splitlines()])
    assert recording.start.format == 2
    assert cli("verify", SAMPLE, "--strict").stdout.startswith("verified")


@pytest.mark.parametrize("name", ["messages", "tools"])
def test_its_prompt_and_tools_are_fixed(cli, tmp_path, name):
    cli("export", SAMPLE, "--format", name, "--notes", "-o", "rows.jsonl")
    stored = exported_rows(FIXTURES / "exports" / f"format-2.{name}.jsonl.gz")
    assert_same_rows(exported_rows(tmp_path / "rows.jsonl"), stored)
