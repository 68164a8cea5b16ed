"""A report as one HTML page, which loads nothing and runs nothing. Needs the `report` extra."""

import base64

import jinja2

from curator_tui.display import visible
from curator_tui.report.plots import plots
from curator_tui.report.summary import Report
from curator_tui.report.tables import tables


def as_html(report: Report) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("curator_tui.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: visible(str(value)),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    images = {
        title: base64.b64encode(svg.encode()).decode() for title, svg in plots(report).items()
    }
    template = environment.get_template("page.html")
    return template.render(report=report, tables=tables(report), images=images) + "\n"
