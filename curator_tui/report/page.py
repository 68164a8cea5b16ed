"""A report as one self-contained HTML page with SVG plots. Needs the `report` extra."""

import base64
import io
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import jinja2
import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, PercentFormatter

from curator_tui.base.display import visible
from curator_tui.report.diagnosis import Curve
from curator_tui.report.intervals import Estimate, Interval
from curator_tui.report.summary import Report
from curator_tui.report.tables import player_label, rival_label, tables

_MOST_LINES = 90
"""Past this a plot is no easier to read than its table."""

_LONGEST_LABEL = 36
# Colours that stay apart in the common kinds of colour blindness, each with a shape of its own.
_LOOKS = {"human": ("#0072b2", "o"), "model": ("#d55e00", "s"), "script": ("#6b7280", "D")}
_CURVE_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_CURVE_LINES = {"human": "-", "model": "--", "script": ":"}
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # The browser draws the text, so it can show any script.
    "svg.hashsalt": "curator-tui",
    "text.parse_math": False,
    "text.usetex": False,
    "font.family": "sans-serif",
    "font.size": 10,
}


class _Line(NamedTuple):
    label: str
    kind: str = ""
    estimate: Estimate | None = None
    """A heading has none."""


def plots(report: Report) -> dict[str, str]:
    """Each plot, by the title of the table that it goes with."""
    overall = [_line(row.player, row.kind, row.solve_rate) for row in report.overall]
    gaps = [_Line(rival_label(row), row.kind, row.difference) for row in report.comparisons]
    by_task: list[_Line] = []
    previous = None
    for row in report.tasks:
        by_task += [_Line(row.task_id)] * (row.task_id != previous)
        rate = Estimate(row.solve_rate, Interval(row.ci_low, row.ci_high), None)
        by_task.append(_line(row.player, row.kind, rate))
        previous = row.task_id
    wanted = {"Overall": overall, "People against agents": gaps, "By task": by_task}
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        made = {
            title: _plot(lines, is_gap=lines is gaps)
            for title, lines in wanted.items()
            if 0 < len(lines) <= _MOST_LINES
        }
        curves = [curve for curve in report.curves if curve.points]
        if 0 < len({curve.player for curve in curves}) <= len(_CURVE_COLOURS):
            made["Effort"] = _plot_curves(curves)
        return made


def _plot_curves(curves: Sequence[Curve]) -> str:
    measures = list(dict.fromkeys(curve.measure for curve in curves))
    players = list(dict.fromkeys(curve.player for curve in curves))
    figure = Figure(figsize=(9, 3.2 + 0.22 * len(players)), layout="constrained")
    panels = figure.subplots(1, len(measures), sharey=True, squeeze=False)[0]
    legend = {}
    for axes, measure in zip(panels, measures, strict=True):
        own = [curve for curve in curves if curve.measure == measure]
        end = 1.08 * max(curve.points[-1][0] for curve in own) or 1
        for curve in own:
            points = [(0, 0), *curve.points, (end, curve.points[-1][1])]
            colour = _CURVE_COLOURS[players.index(curve.player)]
            look = {"color": colour, "linestyle": _CURVE_LINES[curve.kind]}
            [line] = axes.step(*zip(*points, strict=True), where="post", **look)
            legend[_short(player_label(curve.player, curve.kind))] = line
        axes.set(xlim=(0, end), ylim=(-0.02, 1.02), xlabel=f"solved within this many {measure}")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e5e7eb")
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=2, frameon=False)
    return _as_svg(figure)


def _line(player: str, kind: str, estimate: Estimate) -> _Line:
    return _Line(player_label(player, kind), kind, estimate)


def _plot(lines: Sequence[_Line], is_gap: bool) -> str:
    has_two = any(line.estimate and line.estimate.similar_tasks for line in lines)
    below, above = 0.55, 0.35 if has_two else 0.05
    height = 0.27 * len(lines) + below + above
    figure = Figure(figsize=(9, height))
    axes = figure.add_axes((0.32, below / height, 0.65, 1 - (below + above) / height))
    for place, line in enumerate(lines):
        if line.estimate:
            _draw(axes, place, line.kind, line.estimate)
    axes.set_yticks(range(len(lines)), [_short(line.label) for line in lines])
    for text, line in zip(axes.get_yticklabels(), lines, strict=True):
        text.set_fontweight("normal" if line.estimate else "bold")
    axes.set_ylim(len(lines) - 0.5, -0.5)
    _dress(axes, is_gap)
    if has_two:
        bars = [Line2D([], [], color="#374151", linewidth=width) for width in (4, 1)]
        labels = ["these tasks", "similar tasks"]
        axes.legend(bars, labels, loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False)
    return _as_svg(figure)


def _as_svg(figure: Figure) -> str:
    svg = io.StringIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return svg.getvalue()


def _draw(axes: Axes, place: int, kind: str, estimate: Estimate) -> None:
    colour, marker = _LOOKS[kind]
    axes.hlines(place, *estimate.these_tasks, color=colour, linewidth=4, alpha=0.55)
    if estimate.similar_tasks:
        axes.hlines(place, *estimate.similar_tasks, color=colour, linewidth=1)
    axes.plot(estimate.value, place, marker, color=colour, markersize=7, markeredgecolor="white")


def _dress(axes: Axes, is_gap: bool) -> None:
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    axes.grid(axis="x", color="#e5e7eb")
    axes.set_axisbelow(True)
    if is_gap:
        axes.set(xlim=(-1.04, 1.04), xlabel="← the agent did better · people did better →")
        axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{100 * x:+.0f}" if x else "0"))
        axes.axvline(0, color="#374151", linewidth=1)
    else:
        axes.set(xlim=(-0.02, 1.02), xlabel="first attempts solved, with 95% intervals")
        axes.xaxis.set_major_formatter(PercentFormatter(1))


def _short(label: str) -> str:
    """The middle goes, since the end is what tells versions and settings apart."""
    text, half = visible(label), _LONGEST_LABEL // 2
    return text if len(text) <= _LONGEST_LABEL else f"{text[: half - 1]}…{text[-half:]}"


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
