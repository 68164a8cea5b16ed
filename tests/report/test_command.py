import base64
import csv
import io
import json
import re
import subprocess
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from curator_tui.cli.report import show_report
from curator_tui.core.recording import Note
from curator_tui.report.formats import as_csv, as_json, as_markdown
from curator_tui.report.page import as_html

AWKWARD = [
    "=SUM(A1:A9)",
    "@cmd",
    " -2+3",
    "a;=1+1",
    "<script>alert(1)</script>",
    "[b]x[/b] | *y* _z_ `w` &amp; \\",
    "![i](http://example.invalid/i.png)",
    r"$\frac$ 名前",
]
CORE_ONLY = """
import sys
sys.modules.update(dict.fromkeys(["numpy", "scipy", "matplotlib", "jinja2", "textual"]))
from curator_tui.cli import main
main()
"""


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data.strip())


@pytest.fixture
def awkward(corpus):
    for name in AWKWARD:
        corpus.add(name, actor="model", events=[Note(text=name, seconds=1)])
    corpus.add("esc\x1b[2J\nline\ud800")
    return corpus.report()


def test_json_is_a_list_in_the_published_shape(cli, corpus):
    for seed in range(10):
        corpus.add("m", float(seed < 8), actor="model", seed=seed)
    assert json.loads(cli("report", corpus.folder, "--json").stdout) == [
        {
            "player": "m",
            "task_id": "tutorial",
            "episodes": 10,
            "solved": 8,
            "solve_rate": 0.8,
            "ci_low": pytest.approx(0.49016, abs=1e-5),
            "ci_high": pytest.approx(0.94332, abs=1e-5),
        }
    ]


def test_verify_leaves_out_a_false_score_and_promotes_no_later_attempt(cli, tmp_path):
    for _ in range(2):
        cli("run", "tutorial", "--agent", "noop", "--seeds", "0-1")
    first = min(
        (tmp_path / "trajectories").iterdir(),
        key=lambda path: json.loads(path.read_text().split("\n")[0])["started_at"],
    )
    first.write_text(re.sub(r'"score": 0(\.0)?,', '"score": 1,', first.read_text()))
    (trusted,) = json.loads(cli("report", "trajectories", "--json").stdout)
    done = cli("report", "trajectories", "--json", "--verify", "--workers", "2")
    (checked,) = json.loads(done.stdout)
    assert (trusted["solved"], trusted["episodes"]) == (1, 2)
    assert (checked["solved"], checked["episodes"]) == (0, 1)
    assert f"{first.name}: differs on replay" in done.stderr


@pytest.mark.parametrize("output", [None, "r.json", "r.csv", "r.md", "r.html"])
def test_only_the_page_needs_more_than_the_core(corpus, tmp_path, output):
    corpus.add()
    corpus.add("oracle", actor="script")
    command = [sys.executable, "-c", CORE_ONLY, "report", "runs", *["-o", output] * bool(output)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    if output == "r.html":
        assert done.returncode == 1
        assert "[report]" in done.stderr
    else:
        assert done.returncode == 0, done.stderr
        assert "oracle" in ((tmp_path / output).read_text("utf-8") if output else done.stdout)


def test_bad_input_is_named(cli, corpus, tmp_path):
    assert "holds no recordings" in cli("report", "runs", expect=2).stderr
    assert "must end in" in cli("report", "runs", "-o", "r.pdf", expect=2).stderr
    path = corpus.add().rename(tmp_path / "one.json")
    assert "one of the inputs" in cli("report", path, "-o", "one.json", expect=2).stderr


def test_the_terminal_shows_names_as_text(cli, awkward):
    shown = cli("report", "runs").stdout
    assert all(name.strip() in shown for name in AWKWARD)
    assert "\x1b" not in shown


def test_no_csv_cell_is_a_formula(awkward):
    text = as_csv(awkward)
    for separator in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@"))]
    rows = list(csv.DictReader(io.StringIO(text)))
    assert ("'=SUM(A1:A9)",) * 2 in [(row["player"], row["notes"]) for row in rows]


def test_markdown_renders_names_as_text(awkward):
    page = Parsed(MarkdownIt("commonmark").enable("table").render(as_markdown(awkward)))
    assert {name.strip() for name in AWKWARD} <= set(page.texts)
    assert not page.tags & {"script", "img", "a", "em", "code"}


def test_the_page_holds_names_as_text_and_loads_nothing(awkward):
    html = as_html(awkward)
    page = Parsed(html)
    assert {name.strip() for name in AWKWARD} <= set(page.texts)
    assert "script" not in page.tags
    assert all(link.startswith("data:") for link in page.links)
    images = [base64.b64decode(link.partition(",")[2]) for link in page.links if "svg" in link]
    assert len(images) == 3
    for image in images:
        assert r"$\frac$ 名前" in ElementTree.fromstring(image).itertext()
    assert html.encode()


def test_the_json_file_holds_everything_unchanged(awkward):
    found = json.loads(as_json(awkward))
    assert found["format"] == 1
    assert sorted(note["text"] for note in found["notes"]) == sorted(AWKWARD)
    assert found["comparisons"][0]["difference"]["these_tasks"].keys() == {"low", "high"}


def test_scripted_runs_are_labelled(corpus):
    corpus.add("oracle", actor="script")
    report = corpus.report()
    assert all("Scripted runs only" in write(report) for write in (as_html, as_markdown, as_json))


def test_a_long_name_breaks_no_figure_at_80_columns(corpus, capsys, monkeypatch):
    name = "openai:some-laboratory/a-model-with-a-long-name-70b"
    corpus.add()
    corpus.add(name, 0, actor="model")
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    show_report(corpus.report())
    lines = capsys.readouterr().out.splitlines()
    assert max(map(len, lines)) <= 80
    assert lines[lines.index(name) + 1].split() == ["1", "1", "0%", "0–79%", "n/a", "0.00"]
