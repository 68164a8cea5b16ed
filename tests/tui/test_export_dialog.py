import json

import pytest

from curator_tui.tui.app import PickerApp
from curator_tui.tui.dialogs import Reader
from curator_tui.tui.export_dialog import ExportDialog
from curator_tui.tui.policy import Policy
from tests.tui.screens.driving import SMALL, running


@pytest.fixture(autouse=True)
def failed_episode(start, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    start().step({"command": "submit"})


def status(person):
    return str(person.screen.query_one("#status").render())


async def test_it_explains_an_empty_export_and_asks_before_replacing_a_file(tmp_path):
    app, output = PickerApp(out=tmp_path / "trajectories"), tmp_path / "exports/steps.jsonl"
    async with running(app, SMALL) as person:
        await person.press("x", "down", "enter")
        assert "Left out 1 recording: not solved" in status(person)
        assert not output.parent.exists()

        output.parent.mkdir()
        output.write_text("mine")
        await person.press("tab", "space", "enter")
        assert "Press enter again" in status(person)
        assert output.read_text() == "mine"

        await person.press("enter")
        assert isinstance(app.screen, Reader)
    assert json.loads(output.read_text())["completion"][0]["content"] == '{"command": "submit"}'


@pytest.mark.parametrize("host_access", [True, False])
@pytest.mark.parametrize("keys", [["x"], ["e", "x"]])
async def test_only_someone_at_this_machine_may_export(tmp_path, keys, host_access):
    app = PickerApp(out=tmp_path / "trajectories", policy=Policy(host_access=host_access))
    async with running(app, SMALL) as person:
        await person.press(*keys)
        assert isinstance(app.screen, ExportDialog) == host_access
