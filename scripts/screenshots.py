"""Make the pictures in docs/images by playing the real app: `scripts/screenshots.py [NAME…]`."""

import asyncio
import json
import os
import re
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

from textual.pilot import Pilot

from curator_tui.agents.driver import agent_steps
from curator_tui.tui.app import CuratorApp, EpisodeApp, PickerApp
from curator_tui.tui.episode.replay import ReplayScreen
from curator_tui.tui.episode.result import ResultScreen
from curator_tui.tui.playground import Replay, Review
from curator_tui.tui.review import ReviewScreen
from curator_tui.tui.review_queue import ReviewQueue

IMAGES = Path(__file__).parent.parent / "docs" / "images"
SIZE = (140, 42)
PHONES = "select id, substr(prompt, -44) from processed_dataset where prompt glob '*555*' limit 6"


async def until(pilot: Pilot[None], condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"The app is stuck on {pilot.app.screen}.")
        await pilot.pause(0.05)
    await pilot.pause(1)  # The data pane reads in a thread of its own.


def picture(app: CuratorApp) -> str:
    svg = app.export_screenshot(title="curator-tui", simplify=True)
    # A picture must not fetch fonts. Each run of text has a set width, so any monospace will do.
    svg = re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.DOTALL)
    svg = svg.replace("Fira Code, monospace", "Menlo, DejaVu Sans Mono, Consolas, monospace")
    return re.sub(r"terminal-\d+-", "t-", svg)


def shapes(svg: str) -> list[str]:
    """A picture's backgrounds and runs of text, each of which can be drawn without it."""
    styles = dict(re.findall(r"\.(t-r\d+) \{ (.*?) \}", svg))
    texts = re.findall(r'<text class="(t-r\d+)"([^>]*) clip-path="[^"]*">([^<\n]+)</text>', svg)
    return re.findall(r'<rect [^>]*"crispEdges"/>', svg) + [
        f'<text style="{styles[name]}"{place}>{text}</text>' for name, place, text in texts
    ]


def animation(frames: list[tuple[str, float]], still: int) -> str:
    """Loops through pictures, each for its seconds. A viewer that cannot shows `still`."""
    shown_in = defaultdict(list)
    for number, (svg, _) in enumerate(frames):
        for shape in shapes(svg):
            shown_in[shape].append(number)
    layers = defaultdict(list)  # What several frames share is stored once.
    for shape, numbers in shown_in.items():
        layers[shape.startswith("<text"), tuple(numbers)].append(shape)
    *starts, total = accumulate((seconds for _, seconds in frames), initial=0)
    times = ";".join(f"{start / total:.4f}" for start in starts)
    groups = []
    for (_, numbers), members in sorted(layers.items()):
        states = ["inline" if number in numbers else "none" for number in range(len(frames))]
        groups.append(
            f'<g display="{states[still]}"><animate attributeName="display" calcMode="discrete" '
            f'values="{";".join(states)}" keyTimes="{times}" dur="{total:g}s" '
            f'repeatCount="indefinite"/>{"".join(members)}</g>\n'
        )
    window = "".join(frames[0][0].partition('clip-terminal)">')[:2])
    return f'{window}<g class="t-matrix">\n{"".join(groups)}</g></g></svg>\n'


async def demo(out: Path) -> str:
    """The whole tutorial, moving. No picture gives away more than its fix."""
    app, frames = EpisodeApp(out=out), []
    app.stage = stage = app.playground.play(app.catalog.find("tutorial"), 0)
    async with app.run_test(size=(120, 36)) as pilot:

        async def show(seconds: float, *keys: str) -> None:
            await pilot.press(*keys)
            await until(pilot, lambda: not screen.turns.waiting)
            frames.append((picture(app), seconds))

        await until(pilot, lambda: stage.session.recording.steps)
        screen = app.screen
        await pilot.press("f3", "escape")
        await show(2)
        await show(2.5, "ctrl+r")
        await show(1.5, "f6")
        await show(2, "ctrl+j")
        await show(3, "enter")
        still = len(frames) - 1
        await show(1.5, "escape", "ctrl+f", *".upper()", "escape", "right")
        for _ in range(4):
            await show(0.2, "backspace", "backspace")
        await show(3, "ctrl+r")
        await pilot.press("ctrl+g", "enter")
        await until(pilot, lambda: isinstance(app.screen, ResultScreen))
        await show(3.5)
    if stage.session.recording.end.score != 1:
        raise RuntimeError("These keys no longer solve the tutorial.")
    return animation(frames, still)


async def play(out: Path) -> str:
    """A hard task after a first run and a question."""
    app = EpisodeApp(out=out)
    app.stage = stage = app.playground.play(app.catalog.find("task_3_pii"), 0)
    async with app.run_test(size=SIZE) as pilot:
        await until(pilot, lambda: stage.session.recording.steps)
        await pilot.press("ctrl+r", "ctrl+j")
        app.screen.prompt.field.insert(PHONES)
        await pilot.press("enter")
        await until(pilot, lambda: not app.screen.turns.waiting)
        return picture(app)


async def result(out: Path) -> str:
    app = EpisodeApp(out=out)
    app.stage = stage = app.playground.play(app.catalog.find("tutorial"), 0)
    async with app.run_test(size=(SIZE[0], 26)) as pilot:
        await until(pilot, lambda: stage.session.recording.steps)
        await pilot.press("ctrl+f", *".upper()", "escape", "backspace", "ctrl+g", "enter")
        await until(pilot, lambda: isinstance(app.screen, ResultScreen))
        return picture(app)


async def replay(out: Path) -> str:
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
        return picture(app)


async def review(out: Path) -> str:
    app = EpisodeApp(out=out / "review")
    agent = app.playground.load_agent("investigator")
    for seed in range(5000, 5012):
        session = app.playground.watch(app.catalog.find("web_corpus_small"), seed, agent).session
        list(agent_steps(session, agent))
    app.stage = Review(ReviewQueue([app.out], print))
    async with app.run_test(size=SIZE) as pilot:
        await until(pilot, lambda: isinstance(app.screen, ReviewScreen))
        await pilot.press("a", "x", "a", "g", *"short", "enter")
        await pilot.pause(1)
        return picture(app)


async def picker(out: Path) -> str:
    app = PickerApp(out=out)
    async with app.run_test(size=(160, 32)) as pilot:
        await until(pilot, lambda: app.picker.rows.matches)
        await pilot.press("down")
        await pilot.pause(1)
        return picture(app)


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    os.environ.pop("NO_COLOR", None)
    with tempfile.TemporaryDirectory() as home:
        os.environ["CURATOR_HOME"] = home
        for scene in (demo, play, result, replay, review, picker):
            if scene.__name__ in sys.argv[1:] or not sys.argv[1:]:
                path = IMAGES / f"{scene.__name__}.svg"
                path.write_text(asyncio.run(scene(Path(home, "trajectories"))), "utf-8")
                print(path)


if __name__ == "__main__":
    main()
