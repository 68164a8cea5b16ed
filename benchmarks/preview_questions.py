"""Filters, sorts, counts and comparisons in the data pane, on a million rows in each format.

The peer is the script that a person would write in their place: it parses each line with `json`
and asks the same question. Every answer is checked against the script's.
"""

import asyncio
import json
import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from textual.app import App

from benchmarks.figures import Figure
from benchmarks.preview import ROWS, beat
from curator_tui.data.formats import pack
from curator_tui.data.shards import content_at
from curator_tui.tui.preview import DatasetPreview
from curator_tui.tui.themes import apply_theme

FORMS = ("rows.jsonl", "rows.jsonl.zst", "rows.parquet", "shards")
SHARDS = 20
MOST_GROWTH = 13
"""Ten times the rows may take this many times as long, which leaves room for noise."""
MOST_STALL_SECONDS = 0.25

Rows = Iterator[dict[str, Any]]
Answers = dict[str, tuple[float, int]]
"""For each question, its seconds and the number of lines in its answer."""

QUESTIONS: dict[str, tuple[Callable[[DatasetPreview], None], str, Callable[[Rows], list[Any]]]] = {
    "filter": (
        DatasetPreview.action_where,
        'score > 10 and source == "a"',
        lambda rows: [r["id"] for r in rows if r["score"] > 10 and r["source"] == "a"],
    ),
    "sort": (
        partial(DatasetPreview.action_sort, anything=True),
        "score",
        lambda rows: sorted((r["score"], r["id"]) for r in rows),
    ),
    "count": (
        partial(DatasetPreview.action_count, anything=True),
        "source",
        lambda rows: Counter(r["source"] for r in rows).most_common(),
    ),
}


def measure(rows: int = ROWS) -> list[Figure]:
    figures = []
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        _write_files(Path(small), rows // 10)
        _write_files(Path(large), rows)
        script = _ask_script(Path(large, FORMS[0]))
        for form in FORMS:
            tenth, _ = asyncio.run(_ask_pane(Path(small), form))
            whole, stall = asyncio.run(_ask_pane(Path(large), form))
            for question, (seconds, lines) in whole.items():
                theirs, wanted = script.get(question, (0, rows // 10))
                assert lines == wanted, (form, question, lines, wanted)
                growth = seconds / tenth[question][0]
                peer = f"a script: {theirs:.2f} s; " if theirs else ""
                ratio = f"{theirs / seconds:.1f} times as fast; " if theirs else ""
                figures.append(
                    Figure(
                        f"Preview, {form}: {question}",
                        f"{seconds:.2f} s",
                        f"{peer}a tenth of the rows: {tenth[question][0]:.2f} s",
                        f"{ratio}grows {growth:.1f} times",
                        f"grows under {MOST_GROWTH} times",
                        growth < MOST_GROWTH,
                    )
                )
            target, met = f"under {MOST_STALL_SECONDS} s", stall < MOST_STALL_SECONDS
            work = f"Preview, {form}: longest stall"
            figures.append(Figure(work, f"{stall:.2f} s", "", "", target, met))
    return figures


def _write_files(folder: Path, count: int) -> None:
    """Rows of about 170 bytes in each form, and a later version that drops a tenth of them."""
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghijklmnop", k=5)) for _ in range(2000)]
    texts = [" ".join(chance.choices(words, k=18)) for _ in range(5003)]
    rows = [
        {"id": n, "score": 20 * chance.random(), "source": "abcde"[n % 5], "text": texts[n % 5003]}
        for n in range(count)
    ]
    lines = [json.dumps(row).encode() + b"\n" for row in rows]
    for name in FORMS[:-1]:
        (folder / name).write_bytes(pack(name, b"".join(lines), rows))
    (folder / "shards").mkdir()
    for number, start in enumerate(range(0, count, count // SHARDS)):
        name = f"shards/{number}.jsonl.gz"
        (folder / name).write_bytes(pack(name, b"".join(lines[start : start + count // SHARDS])))
    del lines[::10]
    (folder / "later.jsonl").write_bytes(b"".join(lines))


def _ask_script(path: Path) -> Answers:
    answers = {}
    for question, (_, _, answer) in QUESTIONS.items():
        started = time.perf_counter()
        with path.open() as lines:
            count = len(answer(map(json.loads, lines)))
        answers[question] = time.perf_counter() - started, count
    return answers


async def _ask_pane(folder: Path, form: str) -> tuple[Answers, float]:
    """With the longest time for which the screen could not have answered a key."""
    app: App[None] = App()
    apply_theme(app, "dark")
    preview, answers, stall = DatasetPreview(), Answers(), [0.0]

    async def time_answer(question: str, started: float) -> None:
        await app.workers.wait_for_complete()
        assert preview.listing
        answers[question] = time.perf_counter() - started, preview.listing.count

    async with app.run_test(size=(100, 40)) as pilot:
        await app.mount(preview)
        preview.key = "id"
        heart = asyncio.create_task(beat(stall))
        preview.show_input(form, content_at(folder / form))
        await app.workers.wait_for_complete()
        for question, (ask, text, _) in QUESTIONS.items():
            ask(preview)
            await pilot.press(*text)
            started = time.perf_counter()
            await pilot.press("enter")
            await time_answer(question, started)
            preview.action_close()
        started = time.perf_counter()
        preview.show_output("later.jsonl", content_at(folder / "later.jsonl"))
        await time_answer("compare", started)
        heart.cancel()
    return answers, stall[0]
