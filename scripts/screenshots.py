"""Make the pictures in docs/images by playing the real app: `python scripts/screenshots.py`."""

import asyncio
import json
import os
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from textual.pilot import Pilot

from curator_tui.agents.driver import agent_steps
from curator_tui.tui.app import CuratorApp, EpisodeApp, PickerApp
from curator_tui.tui.episode.replay import ReplayScreen
from curator_tui.tui.episode.result import ResultScreen
from curator_tui.tui.playground import Replay

IMAGES = Path(__file__).parent.parent / "docs" / "images"
SIZE = (140, 42)


async def until(pilot: Pilot[None], condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"The app is stuck on {pilot.app.screen}.")
        await pilot.pause(0.05)
    await pilot.pause(1)  # The data pane reads in a thread of its own.


def save(app: CuratorApp, name: str) -> None:
    svg = app.export_screenshot(title="curator-tui", simplify=True)
    # A picture must not fetch fonts. Each run of text has a set width, so any monospace will do.
    svg = re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.DOTALL)
    svg = svg.replace("Fira Code, monospace", "Menlo, DejaVu Sans Mono, Consolas, monospace")
    (IMAGES / f"{name}.svg").write_text(svg, "utf-8")
    print(IMAGES / f"{name}.svg")


async def play(out: Path) -> None:
    """The hard task after a first run. No picture gives away more than the tutorial's fix."""
    app = EpisodeApp(out=out)
    app.stage = stage = app.playground.play(app.catalog.find("task_3_pii"), 0)
    async with app.run_test(size=SIZE) as pilot:
        await until(pilot, lambda: stage.session.recording.steps)
        await pilot.press("ctrl+r", "ctrl+o", "down", "enter", "ctrl+l", "5", "enter", "end")
        await until(pilot, lambda: len(stage.session.recording.steps) == 3)
        save(app, "play")


async def result(out: Path) -> None:
    app = EpisodeApp(out=out)
    app.stage = stage = app.playground.play(app.catalog.find("tutorial"), 0)
    async with app.run_test(size=(SIZE[0], 26)) as pilot:
        await until(pilot, lambda: stage.session.recording.steps)
        await pilot.press("ctrl+f", *".upper()", "escape", "backspace", "ctrl+g", "enter")
        await until(pilot, lambda: isinstance(app.screen, ResultScreen))
        save(app, "result")


async def replay(out: Path) -> None:
    """A script that slips once and then settles for a near miss."""
    edit = {"command": "search_and_replace", "filepath": "filter_logic.py"}
    words = "    # Look at whole words only.\n    text = text.lower().split()\n"
    actions = [
        {"command": "execute_pipeline"},
        {"command": "read_file", "filepath": "filter_logic.py"},
        edit | {"old_text": "\ttext = text.lower()", "new_text": words},
        edit | {"old_text": "    text = text.lower()\n", "new_text": words},
        {"command": "execute_pipeline"},
    ]
    script = out.with_name("hasty.json")
    script.write_text(json.dumps(actions), "utf-8")
    app = EpisodeApp(out=out)
    agent = app.playground.load_agent(f"script:{script}")
    session = app.playground.watch(app.catalog.find("task_1_bias"), 0, agent).session
    (edited,) = (step for step in agent_steps(session, agent) if step.edit)
    app.stage = Replay(session.recording)
    async with app.run_test(size=SIZE) as pilot:
        await until(pilot, lambda: isinstance(app.screen, ReplayScreen))
        await pilot.press(*["right"] * edited.number)
        await pilot.pause(1)
        save(app, "replay")


async def picker(out: Path) -> None:
    app = PickerApp(out=out)
    async with app.run_test(size=(160, 32)) as pilot:
        await until(pilot, lambda: app.picker.rows.matches)
        await pilot.press("down")
        await pilot.pause(1)
        save(app, "picker")


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    os.environ.pop("NO_COLOR", None)
    with tempfile.TemporaryDirectory() as home:
        os.environ["CURATOR_HOME"] = home
        for scene in (play, result, replay, picker):
            asyncio.run(scene(Path(home, "trajectories")))


if __name__ == "__main__":
    main()
