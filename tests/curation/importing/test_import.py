import gzip
import json

import pytest

from curator_tui.base.errors import InputError
from curator_tui.curation import load_task
from curator_tui.curation.importing.importer import import_task
from curator_tui.curation.importing.privacy import key_warnings, personal_data_warnings
from curator_tui.data.content import Content
from curator_tui.toolkit import csv_text, jsonl
from tests.curation.importing.examples import (
    PIPELINE,
    READ,
    STRIP,
    make_rows,
    rows_of,
    score,
    sound,
)

FIRST_COPIES = "seen = {}\nrows = [r for r in rows if seen.setdefault(%s, r) is r]"


def reading_table(arguments="", opening=""):
    reader = f"[*csv.DictReader(open('table.csv'{opening}){arguments})]"
    return PIPELINE.replace("import json", "import csv, json").replace(READ, reader)


def test_the_command_makes_a_task_that_the_oracle_solves(cli, ask):
    ask(rows=[*make_rows(), {"id": "x", "prompt": "Mail ann@home.example", "completion": "No"}])
    files = ["--broken", "broken", "--fixed", "fixed", "--data", "data.jsonl", "--into", "tasks"]
    files += ["--mutants", "3"]
    done = cli("task", "import", "mine", *files, "--objective", "Strip {{each}} completion.")
    assert "20 visible and 41 hidden rows, matched by their 'id'" in done.stdout
    assert "Copied, editable: pipeline.py" in done.stdout
    assert "and 3 mutants" in done.stdout
    assert "1 row looks like personal data: an email address (line 61)" in done.stderr
    assert "ann@" not in done.stderr
    played = cli("run", "mine", "--tasks", "tasks", "--agent", "oracle", "--json")
    assert json.loads(played.stdout)["score"] == 1


@pytest.mark.parametrize("ids", [True, False])
def test_two_affected_rows_among_many_are_parted(ask, ids):
    rows = make_rows(600, padded=[17, 18], ids=ids)
    imported = import_task(ask(rows=rows))
    task = sound(imported)
    assert task.spec.layout.key == ("id" if ids else None)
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
    crash = "assert not any(r['completion'][-1] == ' ' for r in rows)"
    task = sound(import_task(ask(broken=crash)))
    assert score(task, task.definition.correct_code) == 1


def test_a_bug_that_one_row_shows_is_hidden_under_another_id(ask):
    rows = make_rows(padded=[7])
    imported = import_task(ask(rows=rows))
    task = sound(imported)
    (shown,), (hidden,) = (
        [row for row in rows_of(task, part) if row["completion"].endswith(" ")]
        for part in ("visible", "hidden")
    )
    assert shown == rows[7]
    assert hidden["id"] != "r7" and hidden["prompt"] != shown["prompt"]
    assert (
        "only line 8 shows the fault, so a hidden row borrows its 'completion'"
        in imported.warnings[0]
    )
    by_id = STRIP.replace("} for row", "} if row['id'] == 'r7' else row for row")
    assert score(task, {"pipeline.py": PIPELINE % by_id}) == 0


def test_a_bug_that_needs_most_of_the_rows_is_shown_by_a_part_of_the_hidden_ones(ask):
    imported = import_task(ask(broken="rows = rows[:41]", fixed=""))
    assert (imported.visible_rows, imported.hidden_rows) == (45, 60)
    assert "includes the 45 visible rows" in imported.warnings[0]
    sound(imported)


def test_a_pipeline_with_its_own_file_names(ask, tmp_path):
    template = reading_table().replace("processed_d", "my_d")
    (tmp_path / "table.csv").write_text(csv_text(make_rows()), "utf-16")
    layout = sound(import_task(ask(template=template, data=["table.csv"]))).spec.layout
    assert (layout.input, layout.output) == ("table.csv", "my_dataset.jsonl")


@pytest.mark.parametrize(
    ("separator", "argument"), [(";", ", delimiter=';'"), ("\t", ", delimiter='\\t'"), (";", "")]
)
def test_a_table_has_the_separator_that_the_pipeline_reads(ask, tmp_path, separator, argument):
    rows = [("prompt", "completion"), *((f"q{n}", "a, b" + " " * (n % 2)) for n in range(20))]
    (tmp_path / "table.csv").write_text("".join(separator.join(row) + "\n" for row in rows))
    sound(import_task(ask(template=reading_table(argument), data=["table.csv"])))


def test_a_table_keeps_its_quoting_and_its_unnamed_index(ask, tmp_path):
    lines = [",prompt,completion", *(f'{n},"00{n}","a{" " * (n % 2)}"' for n in range(20))]
    (tmp_path / "table.csv").write_text("\r\n".join([*lines, ",,", ""]))
    task = sound(import_task(ask(template=reading_table(), data=["table.csv"])))
    given = task.instance(0).data["table.csv"].read().decode().split("\n")
    assert given[0] == lines[0] and {*given} <= {*lines, ""}


def test_a_bug_that_needs_the_file_as_it_was_saved_gets_it(ask, tmp_path):
    (tmp_path / "table.csv").write_text(csv_text(make_rows()), "utf-8-sig")
    template = reading_table(opening=", encoding='%s'").replace("\n%s\n", "\n")
    task = sound(import_task(ask("utf-8", "utf-8-sig", template=template, data=["table.csv"])))
    assert task.instance(0).data["table.csv"].read().startswith(b"\xef\xbb\xbfid,")


@pytest.mark.sweep
def test_files_as_people_save_them_give_the_same_task(ask, tmp_path):
    rows, table = make_rows(), csv_text(make_rows())
    saved = {
        "crlf.jsonl": jsonl(rows).replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        "wide.jsonl": jsonl(rows).encode("utf-16"),
        "d.jsonl.gz": gzip.compress(jsonl(rows).encode()),
        "d.json": json.dumps(rows, indent=2).encode(),
        "D.CSV": table.encode(),
        "title.csv": f"Monthly export,,\n,,\n{table}".encode(),
        "word_title.csv": f"Export\n{table}".encode(),
        "bare_title.csv": f"Monthly export\n\n{table}".encode(),
    }
    clean = load_task(import_task(ask()).folder).content_hash
    windows = {"pipeline.py": (PIPELINE % STRIP).replace("\n", "\r\n").encode("utf-8-sig")}
    for name, data in saved.items():
        (tmp_path / name).write_bytes(data)
        request = ask(data=[name], into=tmp_path / f"from {name}", fixed_files=windows)
        assert load_task(import_task(request).folder).content_hash == clean, name


def test_an_exact_solution_passes_where_the_fix_rounded_its_floats(ask):
    ratio = "rows = [{**row, 'ratio': %s} for row in rows]"
    rounded = ratio % "round(len(row['prompt']) / 7, 10)"
    task = sound(import_task(ask(broken=rounded, fixed=f"{STRIP}\n{rounded}")))
    exact = ratio % "len(row['prompt']) / 7"
    assert score(task, {"pipeline.py": PIPELINE % f"{STRIP}\n{exact}"}) == 1
    about_rounding = ask(broken=rounded, fixed=exact, into=task.folder.parent / "other")
    assert sound(import_task(about_rounding)).spec.rows.tolerance == 0


def test_an_order_that_varies_is_not_graded(ask):
    task = sound(import_task(ask(fixed=f"{STRIP}\nimport random; random.shuffle(rows)")))
    assert "order of the rows does not matter" in task.instance(0).objective
    assert score(task, {"pipeline.py": PIPELINE % STRIP}) == 1


def test_comments_that_look_like_clues_are_taken_out(ask):
    template = PIPELINE.replace("import json", "# TODO: tidy\nimport json  # a hack\n# Read.")
    imported = import_task(ask(template=template))
    assert sound(imported).instance(0).code["pipeline.py"].startswith("import json\n\n# Read.")
    assert any("were taken out of: pipeline.py" in note for note in imported.notes)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"fixed": "\n\n"}, "the fix changes nothing"),
        ({"rows": make_rows(padded=[])}, "the fix changes nothing"),
        ({"fixed": "import random; rows[0]['x'] = random.random()"}, "not deterministic"),
        ({"fixed": "import time; rows[0]['at'] = time.ctime()"}, "not deterministic"),
        ({"fixed": "import time; rows[0]['on'] = time.strftime('%F')"}, "not deterministic"),
        ({"template": PIPELINE.split("with open")[0] + "print(rows)"}, "if it prints its rows"),
        ({"fixed": "rows[0]['absent']"}, r'(?s)fails:\nTraceback.*pipeline.py", line 5.*KeyError'),
        ({"fixed": "import not_installed"}, "ModuleNotFoundError"),
        ({"fixed": "rows = []"}, "writes no rows"),
        ({"fixed": "rows[0]['x'] = float('nan')"}, "unreadable row"),
        ({"broken": "def"}, "pipeline.py:5: not valid Python"),
        ({"broken": "rows = rows[:57]", "fixed": ""}, "too few rows show the fault"),
        ({"rows": [{"prompt": "a"}, [1]]}, "data.jsonl:2: a row must be a JSON object"),
        ({"rows": [{"prompt": "a"}]}, "needs at least two rows"),
        ({"key": "prompt"}, "--key: 'prompt' is not a field that is unique"),
        ({"entry": "main.py"}, "holds no main.py"),
        ({"input": "other.jsonl"}, "--input sets another name"),
        ({"template": PIPELINE.replace("raw_d", "../raw_d")}, "Make that path relative"),
        ({"outputs": ["../out.jsonl"]}, "must be a relative path"),
        ({"outputs": ["out.jsonl"]}, "writes no out.jsonl; it writes processed_dataset.jsonl"),
        ({"command": "python 'pipeline.py"}, "No closing quotation"),
        ({"include": ["*.md"]}, "holds nothing that matches"),
        ({"data": ["data.jsonl", "absent.txt"]}, "absent.txt: there is no such file"),
        ({"objective": " "}, "--objective: is empty"),
        ({"objective": STRIP.replace("'", '"')}, r"(?s)would fail `task check`.*quotes the fix"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_give_the_reason_and_write_nothing(ask, tmp_path, options, reason):
    with pytest.raises(InputError, match=reason):
        import_task(ask(**options))
    assert not list(tmp_path.glob("tasks/*"))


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
    found = list(personal_data_warnings([("1", text)]))
    assert [kind in warning for warning in found] == ([True] if kind else [])


def test_any_text_survives_as_a_fault(ask):
    odd = "note = " + repr("a\\b ''' \"\"\" é\t") + "  # \\u0041 \x7f \u2028 \\"
    task = sound(import_task(ask(broken=odd)))
    assert "# \\u0041 \x7f \u2028 \\\n" in task.instance(0).code["pipeline.py"]


@pytest.mark.parametrize(
    ("line", "is_secret"),
    [
        ("token: hf_" + "x" * 34, True),
        ('API_KEY = "9f8e7d6c5b4a39281706"', True),
        ("password: correct-horse", True),
        ("url = postgres://me:battery@db.example/rows", True),
        ('eos_token = "<|endoftext|>"', False),
        ('rows.sort(key=operator.itemgetter("completion"))', False),
        ('password = os.environ["DB_PASSWORD"]', False),
    ],
)
def test_keys_are_spotted_and_never_repeated(line, is_secret):
    found = list(key_warnings({"a.yaml": Content.of(f"size: 3\n{line}\n")}))
    assert found == ["a.yaml seems to hold a key or a password (line 2)."] * is_secret
