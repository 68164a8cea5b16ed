import asyncio
import json

import pytest

from curator_tui.tui.dialogs import Reader
from curator_tui.tui.export_dialog import ExportDialog
from curator_tui.tui.picker.app import PickerApp
from curator_tui.tui.policy import Policy


@pytest.fixture(autouse=True)
def failed_episode(start, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    start().step({"command": "submit"})


async def until(pilot, condition):
    async with asyncio.timeout(60):
        while not condition():
            await pilot.pause(0.02)


async def until_it_says(pilot, words):
    status = pilot.app.screen.query_one("#status")
    await until(pilot, lambda: words in str(status.render()))


async def test_it_explains_an_empty_export_and_asks_before_replacing_a_file(tmp_path):
    app, output = PickerApp(out=tmp_path / "trajectories"), tmp_path / "exports/steps.jsonl"
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.press("x", "down", "enter")
        await until_it_says(pilot, "Left out 1 recording: not solved")
        assert not output.parent.exists()

        output.parent.mkdir()
        output.write_text("mine")
        await pilot.press("tab", "space", "enter")
        await until_it_says(pilot, "Press enter again")
        assert output.read_text() == "mine"

        await pilot.press("enter")
        await until(pilot, lambda: isinstance(app.screen, Reader))
    assert json.loads(output.read_text())["completion"][0]["content"] == '{"command": "submit"}'


@pytest.mark.parametrize("host_access", [True, False])
@pytest.mark.parametrize("keys", [["x"], ["e", "x"]])
async def test_only_someone_at_this_machine_may_export(tmp_path, keys, host_access):
    app = PickerApp(out=tmp_path / "trajectories", policy=Policy(host_access=host_access))
    async with app.run_test() as pilot:
        await pilot.press(*keys)
        assert isinstance(app.screen, ExportDialog) == host_access
