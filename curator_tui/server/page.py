"""The page at `/`: the tasks, and how to connect."""

from collections.abc import Sequence
from html import escape
from importlib.resources import files
from string import Template

from curator_tui import __version__
from curator_tui.display import visible
from curator_tui.engine.task import Task


def home_page(tasks: Sequence[Task], base_url: str) -> str:
    def row(*cells: object) -> str:
        return "<tr>" + "".join(f"<td>{escape(visible(str(c)))}</td>" for c in cells) + "</tr>"

    infos = [task.info for task in tasks]
    rows = (
        row(info.id, info.title, info.kind, info.difficulty, info.step_budget) for info in infos
    )
    template = Template(files("curator_tui.server").joinpath("page.html").read_text("utf-8"))
    return template.substitute(rows="\n".join(rows), url=escape(base_url), version=__version__)
