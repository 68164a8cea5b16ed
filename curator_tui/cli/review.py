"""`review`"""

from pathlib import Path
from typing import Annotated

import typer

from curator_tui.agents.model_settings import ModelOptions
from curator_tui.base.errors import InputError
from curator_tui.cli.options import ScreenOptions, or_bundled, with_screen_options
from curator_tui.cli.output import warn
from curator_tui.cli.picker import show
from curator_tui.core.catalog import Catalog
from curator_tui.tui.playground import Review
from curator_tui.tui.review_queue import ReviewQueue


@with_screen_options
def command(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Recordings, or folders of them.")
    ],
    words: Annotated[
        str,
        typer.Option("--filter", metavar="WORDS", help='Only these, as in "solved unreviewed".'),
    ] = "",
    *,
    screen: ScreenOptions,
) -> None:
    """Accept, reject and annotate recordings. `export` honours the marks."""
    queue = ReviewQueue(paths, lambda error: warn(f"left out {error}"), words)
    if not queue.chosen:
        raise InputError("no episode matches --filter" if queue.items else "found no recordings")
    app = screen.episode_app(Catalog(map(or_bundled, screen.tasks or ())), ModelOptions())
    app.stage = Review(queue)
    show(app)
    count = queue.verdicts
    print(f"{count['accepted']:,} accepted, {count['rejected']:,} rejected, {count[None]:,} left.")
