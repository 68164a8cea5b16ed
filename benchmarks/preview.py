"""The dataset preview on a million rows and on a 1 MB line, beside Textual's own widgets.

Each trial runs in a new process, so that its peak memory is its own.
"""

import asyncio
import json
import random
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

from rich.text import Text
from textual.app import App
from textual.pilot import Pilot
from textual.widget import Widget
from textual.widgets import DataTable, TextArea

from benchmarks.figures import Figure
from curator_tui.data.content import Content
from curator_tui.tui.preview import DatasetPreview
from curator_tui.tui.preview.views import RowList
from curator_tui.tui.themes import apply_theme

ROWS = 1_000_000
TABLE_ROWS = 10_000
"""All that the peer is given, since it takes minutes over a million."""
MEMORY_LIMIT_MB = 50

Results = dict[str, float]
Trial = Callable[[Pilot[None], Path], Awaitable[Results]]


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _write_files(folder)
        trials = (_million_rows, _data_table, _long_line, _text_area)
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            ours, table, line, area = (pool.submit(_run, t, folder).result() for t in trials)
    peer = f"DataTable, {TABLE_ROWS:,} rows"
    early = ours["first rows"] < ours["indexed"]
    return [
        _timed("Preview, 1M rows: first rows", ours["first rows"], peer, table["first rows"]),
        Figure(
            "Preview, 1M rows: first rows against indexing",
            _ms(ours["first rows"]),
            f"the whole index: {_ms(ours['indexed'])}",
            f"after {ours['first rows'] / ours['indexed']:.0%} of it",
            "before it ends",
            early,
        ),
        _timed("Preview, 1M rows: a new page", ours["page"], peer, table["page"]),
        _timed("Preview, 1M rows: a new page while comparing", ours["busy"], peer, table["page"]),
        _timed("Preview, 1M rows: longest stall", ours["stall"], peer, table["stall"]),
        _memory("Preview, 1M rows: memory", ours["memory"], peer, table["memory"]),
        _memory(
            "Preview, 1M rows: with changes, search, summary", ours["all"], peer, table["memory"]
        ),
        _timed("Preview, 1 MB line: longest stall", line["stall"], "TextArea", area["stall"]),
    ]


def _ms(seconds: float) -> str:
    return f"{seconds * 1000:,.1f} ms"


def _timed(work: str, ours: float, peer: str, theirs: float) -> Figure:
    result = f"{theirs / ours:.1f} times as fast"
    return Figure(work, _ms(ours), f"{peer}: {_ms(theirs)}", result, "as fast", ours <= theirs)


def _memory(work: str, ours: float, peer: str, theirs: float) -> Figure:
    result, target = f"{ours / theirs:.2f} times as much", f"under {MEMORY_LIMIT_MB} MB"
    met = ours < MEMORY_LIMIT_MB
    return Figure(work, f"+{ours:.0f} MB", f"{peer}: +{theirs:.0f} MB", result, target, met)


def _write_files(folder: Path) -> None:
    """200 MB of rows, of which the output drops a tenth and alters a tenth."""
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghijklmnop", k=5)) for _ in range(2000)]
    texts = [" ".join(chance.choices(words, k=13)) for _ in range(5003)]
    with (folder / "in").open("w") as before, (folder / "out").open("w") as after:
        for n in range(ROWS):
            prompt, completion = texts[n % 5003], texts[n % 4999]
            line = f'{{"id": {n}, "prompt": "{prompt}", "completion": "{completion}"}}\n'
            before.write(line)
            if n % 10:
                after.write(line.replace(completion[30:41], "[REDACTED]") if n % 10 == 5 else line)
    long = " ".join(chance.choices(words, k=175_000))
    for name, middle in (("long in", "ann@example.org"), ("long out", "[REDACTED]")):
        rows = [{"id": 0, "text": f"{long[:900_000]} {middle} {long[900_000:]}"}, {"id": 1}]
        (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))


def _run(trial: Trial, folder: Path) -> Results:
    async def watched() -> Results:
        app: App[None] = App()
        apply_theme(app, "dark")
        async with app.run_test(size=(100, 40)) as pilot:
            gaps = [0.0]
            heart = asyncio.create_task(beat(gaps))
            await asyncio.sleep(0.05)
            results = await trial(pilot, folder)
            await asyncio.sleep(0.2)
            heart.cancel()
            return results | {"stall": gaps[0]}

    return asyncio.run(watched())


async def beat(longest: list[float]) -> None:
    """Keeps the longest time for which the event loop could not have answered a key."""
    while True:
        started = time.perf_counter()
        await asyncio.sleep(0.002)
        longest[0] = max(longest[0], time.perf_counter() - started)


def _peak_mb() -> float:
    # Linux counts in KB, and carries the parent's peak over into `ru_maxrss`.
    if sys.platform == "linux":
        status = Path("/proc/self/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def _drawn(widget: Widget) -> str:
    return "".join(strip.text for strip in widget.render_lines(widget.size.region))


async def _until_drawn(widget: Widget, words: str) -> None:
    async with asyncio.timeout(300):
        while words not in _drawn(widget):
            await asyncio.sleep(0.005)


async def _page_seconds(widget: Widget, first_page: int = 1) -> float:
    """The median time to scroll to a page not seen before, and draw it."""
    seconds = []
    for page in range(first_page, first_page + 40):
        started = time.perf_counter()
        widget.scroll_to(y=page * 100, animate=False, immediate=True)
        widget.refresh()
        assert str(page * 100 + 5) in _drawn(widget)
        seconds.append(time.perf_counter() - started)
        await asyncio.sleep(0.02)
    return statistics.median(seconds)


async def _million_rows(pilot: Pilot[None], folder: Path) -> Results:
    app, preview, memory = pilot.app, DatasetPreview(), _peak_mb()
    started = time.perf_counter()
    await app.mount(preview)
    preview.action_peek()
    preview.key = "id"
    preview.show_input("in.jsonl", Content(folder / "in"))
    rows = preview.query_one(RowList)
    await _until_drawn(rows, " 30 ")
    results = {"first rows": time.perf_counter() - started}
    await app.workers.wait_for_complete()
    results["indexed"] = time.perf_counter() - started
    await pilot.pause()
    results |= {"page": await _page_seconds(rows), "memory": _peak_mb() - memory}

    preview.show_output("out.jsonl", Content(folder / "out"))
    preview.action_view("input")
    await asyncio.sleep(1)
    results["busy"] = await _page_seconds(rows, 50)
    preview.action_view("changes")
    await _until_drawn(preview.query_one("#preview-heading"), "-100,000 dropped  ~100,000 altered")
    preview.action_view("input")
    preview.find()
    await pilot.press("i", "d", "enter")
    preview.action_summary()
    await app.workers.wait_for_complete()
    await _until_drawn(preview.query_one("#preview-tabs"), f"{ROWS:,} with")
    return results | {"all": _peak_mb() - memory}


async def _data_table(pilot: Pilot[None], folder: Path) -> Results:
    table, memory = DataTable[Text](), _peak_mb()
    started = time.perf_counter()
    await pilot.app.mount(table)
    table.add_columns("id", "prompt", "completion")
    with (folder / "in").open() as stream:
        for line in islice(stream, TABLE_ROWS):
            table.add_row(*(Text(str(value)) for value in json.loads(line).values()))
    await asyncio.sleep(0.005)
    await _until_drawn(table, " 30 ")
    results = {"first rows": time.perf_counter() - started}
    await pilot.pause()
    return results | {"page": await _page_seconds(table), "memory": _peak_mb() - memory}


async def _long_line(pilot: Pilot[None], folder: Path) -> Results:
    preview = DatasetPreview()
    await pilot.app.mount(preview)
    preview.show_input("in.jsonl", Content(folder / "long in"))
    await _until_drawn(preview.query_one("RowReader"), '"text"')
    preview.show_output("out.jsonl", Content(folder / "long out"))
    await _until_drawn(preview.query_one(RowList), "[REDACTED]")
    preview.action_open()
    await pilot.pause()
    await _until_drawn(preview.query_one("RowReader"), "[REDACTED]")
    return {}


async def _text_area(pilot: Pilot[None], folder: Path) -> Results:
    area = TextArea((folder / "long in").read_text(), read_only=True)
    await pilot.app.mount(area)
    await _until_drawn(area, '"text"')
    return {}
