import gzip
import json
from dataclasses import replace

import pytest

from curator_tui.base.errors import InputError
from curator_tui.curation import load_task
from curator_tui.curation.authoring.check_runner import check_tasks
from curator_tui.curation.importing import Request, import_task
from curator_tui.curation.importing.importer import personal_data_warnings
from curator_tui.curation.importing.sources import Record
from curator_tui.toolkit import Rng, csv_text, exchanges, jsonl

PIPELINE = """
import json
rows = [json.loads(line) for line in open('raw_dataset.jsonl', encoding='utf-8')]
rows = [row for row in rows if row['prompt']]
%s
with open('processed_dataset.jsonl', 'w') as out:
    for row in rows: out.write(json.dumps(row) + '\\n')
"""
STRIP = "rows = [{**row, 'completion': row['completion'].strip()} for row in rows]"
FIRST_COPIES = "seen = {}\nrows = [r for r in rows if seen.setdefault(%s, r) is r]"


def make_rows(count=60, padded=range(0, 60, 6), ids=True):
    rows = [{"prompt": p, "completion": c} for p, c in exchanges(Rng(0), count)]
    for index in padded:
        rows[index]["completion"] += " "
    rows[1]["prompt"] = rows[2]["prompt"] = ""
    return [{"id": f"r{n}", **row} for n, row in enumerate(rows)] if ids else rows


@pytest.fixture
def ask(tmp_path):
    def make(broken="", fixed=STRIP, rows=None, template=PIPELINE, **options):
        for name, step in (("broken", broken), ("fixed", fixed)):
            (tmp_path / name).mkdir(exist_ok=True)
            (tmp_path / name / "pipeline.py").write_text(template % step)
        data = tmp_path / "data.jsonl"
        data.write_text(jsonl(rows or make_rows()), "utf-8")
        folders = tmp_path / "broken", tmp_path / "fixed"
        request = Request("mine", *folders, data, "Tidy the rows.", tmp_path / "tasks")
        return replace(request, **options)

    return make


def sound(imported):
    """The task, after checking it and that the visible part shows the fault too."""
    task = load_task(imported.folder)
    checks = ["spec", "black", "classes", "oracle", "faults", "shortcuts", "leaks"]
    (report,) = check_tasks([task], [0], only=checks)
    assert report.problems == []
    instance = task.instance(0)
    for part in (instance.visible, instance.hidden):
        assert "affected rows" in {case.name for case in part.dataset.cases}
    return task


def rows_of(task, part):
    text = (task.folder / "data" / part / "raw_dataset.jsonl").read_text("utf-8")
    return [json.loads(line) for line in text.splitlines()]


def test_the_command_makes_a_task_that_the_oracle_solves(cli, ask):
    ask(rows=[*make_rows(), {"id": "x", "prompt": "Mail ann@home.example", "completion": "No"}])
    files = ["--broken", "broken", "--fixed", "fixed", "--data", "data.jsonl", "--into", "tasks"]
    done = cli("task", "import", "mine", *files, "--objective", "Strip {{each}} completion.")
    assert "20 visible and 41 hidden rows, matched by their 'id'" in done.stdout
    assert "1 row looks like personal data: an email address (line 61)" in done.stderr
    assert "ann@" not in done.stderr
    played = cli("run", "mine", "--tasks", "tasks", "--agent", "oracle", "--json")
    assert json.loads(played.stdout)["score"] == 1


@pytest.mark.parametrize("ids", [True, False])
def test_two_affected_rows_among_many_are_parted(ask, ids):
    rows = make_rows(600, padded=[17, 18], ids=ids)
    imported = import_task(ask(rows=rows))
    assert imported.key == ("id" if ids else None)
    task = sound(imported)
    visible, hidden = rows_of(task, "visible"), rows_of(task, "hidden")
    assert sorted(visible + hidden, key=rows.index) == rows
    assert hidden == sorted(hidden, key=rows.index)


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize("same_completion", [True, False])
def test_copies_stay_with_their_originals(ask, ids, same_completion):
    rows = make_rows(200, padded=[], ids=ids)
    for original in (5, 9):
        rows[-original]["prompt"] = rows[original]["prompt"].upper() + "?"
        if same_completion:
            rows[-original]["completion"] = rows[original]["completion"]
    sound(import_task(ask(fixed=FIRST_COPIES % "r['prompt'].lower().strip('?')", rows=rows)))


def test_a_crash_is_a_fault(ask):
    task = sound(
        import_task(ask(broken="assert not any(r['completion'][-1] == ' ' for r in rows)"))
    )
    assert task.spec.faults[0].breaks == ("*",)


def test_new_modules_side_files_and_leftovers(ask):
    request = ask(fixed="from lib.tidy import tidy\nrows = [tidy(row) for row in rows]")
    (request.fixed / "lib").mkdir()
    (request.fixed / "lib/tidy.py").write_text(
        "def tidy(row): return {**row, 'completion': row['completion'].strip(open('c.txt').read())}"
    )
    for folder in (request.broken, request.fixed):
        (folder / "c.txt").write_text(" ")
        (folder / "processed_dataset.jsonl").write_text(folder.name)
    (request.fixed / "notes.md").write_text("The fix strips each completion.")
    instance = sound(import_task(request)).instance(0)
    assert set(instance.code) == {"pipeline.py"}
    assert set(instance.data) == {"raw_dataset.jsonl", "c.txt"}


def test_a_pipeline_with_its_own_file_names(ask, tmp_path):
    template = PIPELINE.replace("import json", "import csv, json").replace("processed_d", "my_d")
    template = template.replace(
        "json.loads(line) for line in open('raw_dataset.jsonl', encoding='utf-8')",
        "*csv.DictReader(open('table.csv'))",
    )
    (tmp_path / "table.csv").write_text(csv_text(make_rows()), "utf-16")
    layout = sound(import_task(ask(template=template, data=tmp_path / "table.csv"))).spec.layout
    assert (layout.input, layout.output) == ("table.csv", "my_dataset.jsonl")


@pytest.mark.parametrize(
    ("separator", "argument"), [(";", ", delimiter=';'"), ("\t", ", delimiter='\\t'"), (";", "")]
)
def test_a_table_has_the_separator_that_the_pipeline_reads(ask, tmp_path, separator, argument):
    template = PIPELINE.replace("import json", "import csv, json").replace(
        "json.loads(line) for line in open('raw_dataset.jsonl', encoding='utf-8')",
        f"*csv.DictReader(open('table.csv'){argument})",
    )
    rows = [("prompt", "completion"), *((f"q{n}", "a, b" + " " * (n % 2)) for n in range(20))]
    (tmp_path / "table.csv").write_text("".join(separator.join(row) + "\n" for row in rows))
    sound(import_task(ask(template=template, data=tmp_path / "table.csv")))


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("d.jsonl", lambda rows: jsonl(rows).replace("\n", "\r\n\r\n").encode("utf-8-sig")),
        ("d.jsonl", lambda rows: jsonl(rows).encode("utf-16")),
        ("d.jsonl.gz", lambda rows: gzip.compress(jsonl(rows).encode())),
        ("d.json", lambda rows: json.dumps(rows, indent=2).encode()),
        ("D.CSV", lambda rows: csv_text(rows).encode()),
    ],
)
def test_files_as_people_save_them_give_the_same_task(ask, tmp_path, name, save):
    clean = import_task(ask())
    (tmp_path / name).write_bytes(save(make_rows()))
    request = ask(data=tmp_path / name, into=tmp_path / "other")
    code = request.fixed / "pipeline.py"
    code.write_bytes(code.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert (
        load_task(import_task(request).folder).content_hash == load_task(clean.folder).content_hash
    )


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"fixed": "\n\n"}, "the fix changes nothing"),
        ({"rows": make_rows(padded=[])}, "the fix changes nothing"),
        ({"fixed": "import random; random.shuffle(rows)"}, "not deterministic"),
        ({"fixed": "import time; rows[0]['at'] = time.ctime()"}, "not deterministic"),
        ({"fixed": "rows[0]['absent']"}, "pipeline.py: the fixed pipeline fails: KeyError"),
        ({"fixed": "import not_installed"}, "fails: ModuleNotFoundError"),
        ({"fixed": "rows = []"}, "writes no rows"),
        ({"fixed": "rows[0]['x'] = float('nan')"}, "unreadable row"),
        ({"broken": "def"}, "pipeline.py:5: not valid Python"),
        ({"rows": make_rows(padded=[7])}, "too few rows show the fault"),
        ({"rows": [{"prompt": "a"}, [1]]}, "data.jsonl:2: a row must be a JSON object"),
        ({"key": "prompt"}, "--key: 'prompt' is not a field that is unique"),
        ({"entry": "main.py"}, "holds no main.py"),
        ({"input": "other.jsonl"}, "--input sets another name"),
        ({"output": "../out.jsonl"}, "must be a relative path"),
        ({"objective": " "}, "--objective: is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_give_the_reason_and_write_nothing(ask, tmp_path, options, reason):
    with pytest.raises(InputError, match=reason):
        import_task(ask(**options))
    assert not (tmp_path / "tasks").exists()


def test_a_title_is_not_taken_for_the_header(ask, tmp_path):
    (tmp_path / "d.csv").write_text("Monthly export,,\n" + csv_text(make_rows()))
    with pytest.raises(InputError, match="csv:1: is not a header"):
        import_task(ask(data=tmp_path / "d.csv"))


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("write to a.b@mail.example", "email"),
        ("call (202) 555-0143", "phone"),
        ("call 1-202-555-0143", "phone"),
        ("call +44 20 7946 0123", "phone"),
        ("card 4111 1111 1111 1111", "card"),
        ("number 000-12-3456", "social security"),
        ("hf_" + "x" * 34, "token"),
        ("@decorator on 2024-01-15 at 10:30, ISBN 978-0-306-40615-7, 1999-2004", None),
    ],
)
def test_personal_data_is_spotted(text, kind):
    found = list(personal_data_warnings([Record(1, {}, text)]))
    assert [kind in warning for warning in found] == ([True] if kind else [])


def test_any_text_survives_as_a_fault(ask):
    odd = "note = " + repr("a\\b ''' \"\"\" é\t") + "  # \\u0041 \x7f \u2028 \\"
    task = sound(import_task(ask(broken=odd)))
    assert "# \\u0041 \x7f \u2028 \\\n" in task.instance(0).code["pipeline.py"]
