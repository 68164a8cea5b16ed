"""Pipelines as people write them: their commands, formats, side files and repositories."""

import gzip
import json
import subprocess

import pyarrow
import pytest
from pyarrow import parquet

from curator_tui.base.errors import InputError
from curator_tui.curation import load_task
from curator_tui.curation.importing.adding import add_to_task
from curator_tui.curation.importing.fooling import try_to_fool
from curator_tui.curation.importing.importer import import_task
from curator_tui.curation.importing.sources import Request, from_commit
from curator_tui.curation.importing.watching import Usage
from curator_tui.sandbox import why_no_processes
from curator_tui.toolkit import jsonl
from tests.curation.importing.examples import (
    PIPELINE,
    READ,
    STRIP,
    make_rows,
    rows_of,
    score,
    snapshot,
    sound,
    write,
)

needs_processes = pytest.mark.skipif(bool(why_no_processes()), reason="it needs bubblewrap")
WITH_ARGUMENTS = (
    PIPELINE.replace("import json", "import json, sys")
    .replace("'raw_dataset.jsonl'", "sys.argv[1]")
    .replace("'processed_dataset.jsonl'", "sys.argv[2]")
)
CONFIGURED = "shortest = json.load(open('conf/settings.json'))['shortest']\n"
CONFIGURED += "rows = [row for row in rows if len(row['prompt']) >= shortest]\n"
SETTINGS = {"conf/settings.json": '{"shortest": 1}\n'}


def test_only_what_is_needed_enters_the_workspace(ask):
    fixed = "from lib.tidy import tidy\nrows = [tidy(row) for row in rows]\n"
    both = CONFIGURED + "import os; os.path.exists('extra.csv') and open('extra.csv').read()\n"
    both += "open('log.jsonl', 'a').write('{}\\n')\n"
    tidy = "def tidy(row): return {**row, 'completion': row['completion'].strip()}"
    request = ask(
        broken=both,
        fixed=fixed + both,
        files={"extra.csv": "a\n1\n", "secrets.yaml": "token: x", "unused.py": "(", **SETTINGS},
        broken_files={"processed_dataset.jsonl": "old", "log.jsonl": "{}\n", "old.jsonl": "{}"},
        fixed_files={"lib/tidy.py": tidy, "log.jsonl": "[]\n", "notes.md": "Strip them."},
    )
    imported = import_task(request)
    instance = sound(imported).instance(0)
    assert set(instance.code) == {"pipeline.py", "conf/settings.json"}
    assert set(instance.data) == {"raw_dataset.jsonl", "extra.csv"}
    assert "left over from a run: log.jsonl, processed_dataset.jsonl" in imported.notes[-1]


def test_a_cache_of_answers_is_left_out_although_it_is_read(ask):
    cached = (
        "import os\nif not os.path.exists('cache.json'): json.dump(rows, open('cache.json', 'w'))\n"
    )
    cached += "rows = json.load(open('cache.json'))\nopen(''.join(['side', '.bin'])).close()"
    template = PIPELINE.replace(
        "%s", f"%s\ntry: open('side.bin')\nexcept OSError: exit(1)\n{cached}"
    )
    files = {"cache.json": json.dumps(make_rows()), "side.bin": b"\0"}
    instance = sound(import_task(ask(template=template, files=files))).instance(0)
    assert {*instance.code, *instance.data} == {"pipeline.py", "raw_dataset.jsonl", "side.bin"}


def test_a_key_in_a_needed_file_is_warned_of(ask):
    read = "open('secrets.yaml').read()\n"
    files = {"secrets.yaml": "token: hf_" + "x" * 34}
    (warning,) = import_task(ask(broken=read, fixed=read + STRIP, files=files)).warnings
    assert warning.startswith("secrets.yaml seems to hold a key") and "hf_" not in warning


@pytest.mark.parametrize(
    ("script", "command", "run"),
    [
        (
            "tools/go.py",
            "python3 tools/go.py {input} {output}",
            "python3 tools/go.py data.jsonl processed_dataset.jsonl",
        ),
        ("pkg/go.py", "python -m pkg.go in/data.jsonl out/x.jsonl", None),
        (
            "src/pkg/__main__.py",
            "LEVEL=1 uv run python -m pkg {input} x.jsonl",
            "PYTHONPATH=src LEVEL=1 python -m pkg data.jsonl x.jsonl",
        ),
        pytest.param(
            "go.py",
            "python go.py {input} /dev/stdout | cat > {output}",
            "python go.py data.jsonl /dev/stdout | cat > processed_dataset.jsonl",
            marks=[needs_processes, pytest.mark.sweep],
        ),
    ],
)
def test_a_users_own_command(ask, script, command, run):
    own = {
        f"{side}_files": {script: WITH_ARGUMENTS % step}
        for side, step in (("broken", ""), ("fixed", STRIP))
    }
    task = sound(import_task(ask(command=command, **own)))
    assert set(task.instance(0).code) == {script}
    assert task.spec.run.command == (run or command)
    assert task.spec.run.processes == ("|" in command)


@pytest.mark.parametrize("has_a_copy", [False, True])
def test_a_path_that_the_code_builds_from_parts_is_found(ask, has_a_copy):
    template = PIPELINE.replace("'raw_dataset.jsonl'", "'/'.join(['in', 'raw', 'dat' + 'a.jsonl'])")
    files = {"in/raw/data.jsonl": jsonl(make_rows())} if has_a_copy else {}
    instance = sound(import_task(ask(template=template, files=files))).instance(0)
    assert {*instance.code, *instance.data} == {"pipeline.py", "in/raw/data.jsonl"}


@needs_processes
@pytest.mark.sweep
def test_a_script_that_is_run_from_its_own_folder(ask):
    script = PIPELINE.replace("raw_dataset", "../in/data")
    own = {
        "broken_files": {"jobs/go.py": script % ""},
        "fixed_files": {"jobs/go.py": script % STRIP},
    }
    files = sound(import_task(ask(command="cd jobs && python go.py", **own))).spec.files
    assert (files.entry, files.input) == ("jobs/go.py", "in/data.jsonl")


def test_an_intermediate_file_is_not_the_main_output(ask):
    step = (
        "\nopen('tmp_all.jsonl', 'w').writelines(json.dumps(r) + '\\n' for r in rows); del rows[0]"
    )
    template = PIPELINE.replace("processed_dataset", "clean")
    assert (
        sound(import_task(ask(step, STRIP + step, template=template))).spec.files.output
        == "clean.jsonl"
    )


@pytest.mark.parametrize("top", ["src", "."])
def test_a_script_that_imports_its_projects_package(ask, top):
    script = {"scripts/go.py": PIPELINE % "from etl import tidy; rows = tidy(rows)"}
    own = {
        f"{side}_files": {f"{top}/etl/__init__.py": f"def tidy(rows):\n {step}\n return rows"}
        for side, step in (("broken", ""), ("fixed", STRIP))
    }
    task = sound(import_task(ask(entry="scripts/go.py", files=script, **own)))
    assert task.spec.run.command == f"PYTHONPATH={top} python scripts/go.py"


def test_an_output_that_only_the_same_bytes_can_match_is_warned_of(ask):
    step = "\nimport pickle; open('rows.pkl', 'wb').write(pickle.dumps(rows))"
    (warning,) = import_task(ask(step, STRIP + step)).warnings
    assert warning.startswith("rows.pkl is compared by its bytes")


@pytest.mark.parametrize(
    ("suffix", "save", "load"),
    [
        ("json", lambda row: json.dumps(row, indent=1), "json.loads(text)"),
        (
            "md",
            lambda row: f"{row['prompt']}\n\n{row['completion']}",
            "dict(zip(['prompt', 'completion'], text.split('\\n\\n', 1)))",
        ),
    ],
)
def test_a_folder_with_a_file_for_each_document(ask, tmp_path, suffix, save, load):
    write(tmp_path, {f"docs/{row['id']}.{suffix}": save(row) for row in make_rows()})
    texts = "(open(name).read() for name in sorted(__import__('glob').glob('docs/*')))"
    template = PIPELINE.replace(READ, f"[{load} for text in {texts}]")
    instance = sound(import_task(ask(template=template, data=["docs"]))).instance(0)
    assert (len(instance.data), len(instance.hidden.files)) == (20, 40)


def test_rows_inside_an_object_stay_inside_it(ask, tmp_path):
    write(tmp_path, {"set.json": json.dumps({"version": 2, "data": make_rows()})})
    template = PIPELINE.replace(READ, "json.load(open('set.json'))['data']")
    instance = sound(import_task(ask(template=template, data=["set.json"]))).instance(0)
    given = json.loads(instance.data["set.json"].read())
    assert (given["version"], len(given["data"])) == (2, 20)


def test_several_inputs_and_every_steady_output(ask, tmp_path):
    write(tmp_path, {"banned.txt": "r3\nr4\nr30\nr40\nr41\n"})
    step = """banned = open('lists/banned.txt').read().split()
open('removed.jsonl', 'w').writelines(json.dumps(r) + '\\n' for r in rows if r['id'] in banned)
open('never.jsonl', 'w').close()
rows = [row for row in rows if row['id'] not in banned]
json.dump({'kept': len(rows)}, open('stats.json', 'w'))
import os; open('run_id.txt', 'w').write(os.urandom(8).hex()); open('run.log', 'w').write('done')
"""
    imported = import_task(ask(step, step + STRIP, data=["data.jsonl", "banned.txt"]))
    task = sound(imported)
    assert task.spec.files.other_outputs == ("never.jsonl", "removed.jsonl", "stats.json")
    assert "differently each time: run_id.txt" in imported.notes[-1]
    for wrong in ("open('never.jsonl', 'w').write('{}')", "open('stats.json', 'w').write('{}')"):
        assert score(task, {"pipeline.py": PIPELINE % f"{step}{STRIP}\n{wrong}"}) < 1


def test_folders_of_compressed_shards_in_and_out(ask, tmp_path):
    rows = make_rows()
    shards = {f"crawl/{n}.jsonl.gz": gzip.compress(jsonl(rows[n::3]).encode()) for n in range(3)}
    write(tmp_path, shards)
    template = """import glob, gzip, json, os, uuid
os.mkdir('out')
rows = [json.loads(line) for p in sorted(glob.glob('data/crawl/*.gz')) for line in gzip.open(p)]
rows = [row for row in rows if row['prompt']]
%s
for n in range(0, len(rows), SIZE):
    with gzip.open(f'out/{n:03}-{uuid.uuid4().hex}.jsonl.gz', 'wt') as out:
        out.writelines(json.dumps(row) + '\\n' for row in rows[n : n + SIZE])
"""
    task = sound(import_task(ask(template=template.replace("SIZE", "9"), data=["crawl"])))
    assert (task.spec.files.input, task.spec.files.output) == ("data/crawl/", "out/")
    assert set(task.instance(0).data) == {f"data/{name}" for name in shards}
    assert score(task, {"pipeline.py": template.replace("SIZE", "100") % STRIP}) == 1


@pytest.mark.sweep
def test_parquet_keeps_its_types_through_a_split_a_copy_and_added_rows(ask, tmp_path):
    table = pyarrow.Table.from_pylist(make_rows(padded=[7]))
    table = table.append_column("at", pyarrow.array(range(60), pyarrow.timestamp("ms", "UTC")))
    table = table.append_column("small", pyarrow.array(range(60), pyarrow.int8()))
    parquet.write_table(table, tmp_path / "rows.parquet")
    template = """import sys
import pyarrow as pa, pyarrow.parquet as pq
table = pq.ParquetFile(sys.argv[1]).read()
rows = [row for row in table.to_pylist() if row['prompt']]
%s
pq.write_table(pa.Table.from_pylist(rows, table.schema), sys.argv[2])
"""
    command = "python pipeline.py {input} {output}"
    task = sound(import_task(ask(template=template, data=["rows.parquet"], command=command)))
    assert task.spec.files.output == "processed_dataset.parquet"
    assert task.spec.versions == {"pyarrow": pyarrow.__version__}
    more = {
        "id": "new",
        "prompt": "Q",
        "completion": " A",
        "at": "2020-01-01T00:00:00Z",
        "small": 1,
    }
    write(tmp_path, {"more.jsonl": jsonl([more])})
    add_to_task(task, {"hidden": [tmp_path / "more.jsonl"]}, [])
    hidden = parquet.read_table(task.folder / "data/hidden/rows.parquet")
    assert hidden.schema == table.schema and hidden["id"][-1].as_py() == "new"


@pytest.fixture
def commit(tmp_path):
    def make(files):
        write(tmp_path / "repo", files)
        who = ["-c", "user.name=x", "-c", "user.email=x@example.org", "-c", "commit.gpgsign=0"]
        for command in (["init"], ["add", "."], [*who, "commit", "-m", "Change"]):
            subprocess.run(
                ["git", *command], cwd=tmp_path / "repo", check=True, capture_output=True
            )

    return make


def test_a_commit_is_the_fault_without_its_tests_or_untracked_work(commit, tmp_path):
    commit({"etl/run.py": PIPELINE % "", "etl/tests/test_run.py": "", "README.md": "One"})
    commit({"etl/run.py": PIPELINE % STRIP, "etl/tests/test_run.py": "assert 'stripped'"})
    commit({"README.md": "Two"})
    write(tmp_path, {"repo/etl/run.py": "unfinished", "data.jsonl": jsonl(make_rows())})
    before = snapshot(tmp_path / "repo")
    for number, revision in enumerate(["HEAD~", "HEAD~2.."]):
        versions = from_commit(tmp_path / "repo/etl", revision)
        request = Request(
            f"t{number}", *versions, Usage([tmp_path / "data.jsonl"]), "Tidy.", tmp_path
        )
        assert set(sound(import_task(request)).definition.correct_code) == {"run.py"}
    assert snapshot(tmp_path / "repo") == before
    for revision, reason in [
        ("HEAD~2", "no parent"),
        ("nope", "no commit"),
        ("--all", "no commit"),
    ]:
        with pytest.raises(InputError, match=reason):
            from_commit(tmp_path / "repo", revision)


def test_survivors_are_named_and_added_rows_and_side_files_catch_them(ask, tmp_path):
    lower = "\nimport sys\nrows = [{**row, 'id': row['id'].lower()} for row in rows]"
    request = ask(CONFIGURED + "import sys", CONFIGURED + STRIP + lower, files=SETTINGS)
    task = load_task(import_task(request).folder)
    lazy = try_to_fool(task, 0).survivors
    assert [one.split(" code/")[0] for one in lazy] == [
        "the fix without its change at",
        "code that ignores conf/settings.json and hard-codes what it says",
    ]
    assert any(".lower()" in one for one in try_to_fool(task, 99).survivors)

    more = {"id": "LOUD", "prompt": "A long enough question? " * 4, "completion": "Yes"}
    write(tmp_path, {"more.jsonl": jsonl([more]), "settings.json": '{"shortest": 45}'})
    add_to_task(task, {"hidden": [tmp_path / "more.jsonl"]}, [str(tmp_path / "settings.json")])
    task = load_task(task.folder)
    assert rows_of(task, "hidden")[-1] == more
    assert try_to_fool(task, 0).survivors == []
    assert "has its own `conf/settings.json`" in task.instance(0).objective
    assert score(task, {"pipeline.py": PIPELINE % (STRIP + lower)}) < 1


def test_an_addition_that_would_spoil_the_task_changes_nothing(ask, tmp_path):
    settings = {"conf/settings.json": '{"shortest": 45}\n'}
    request = ask(CONFIGURED, CONFIGURED, files=SETTINGS, broken_files=settings)
    task = load_task(import_task(request).folder)
    before = snapshot(task.folder)
    repeated = rows_of(task, "hidden")[-1]
    write(tmp_path, {"again.jsonl": jsonl([repeated]), "odd.jsonl": '{"id": 1}', **settings})
    for rows, files, reason in [
        (["again.jsonl"], [], "one key is in two rows"),
        (["odd.jsonl"], [], "(?s)the fix fails on the new hidden data.*KeyError"),
        ([], ["conf/settings.json"], "would undo a player's repair"),
        ([], ["odd.jsonl"], "say which side file it replaces"),
    ]:
        with pytest.raises(InputError, match=reason):
            paths = [tmp_path / name for name in rows]
            add_to_task(task, {"hidden": paths}, [str(tmp_path / name) for name in files])
    assert snapshot(task.folder) == before


@pytest.mark.sweep
def test_duckdb_with_its_query_in_a_file(ask):
    script = "import duckdb\nduckdb.sql(open('clean.sql').read())\n%s"
    query = "COPY (SELECT id, {} AS completion FROM 'data.jsonl' WHERE prompt <> '') TO 'out/a.csv'"
    sides = {"broken_files": "completion", "fixed_files": "trim(completion)"}
    own = {side: {"clean.sql": query.format(column)} for side, column in sides.items()}
    task = sound(import_task(ask("", "", template=script, **own)))
    assert (task.spec.packages, task.spec.run.folders) == (("duckdb",), ("out",))
    assert [edit.file for edit in task.spec.faults[0].edits] == ["clean.sql"]


@pytest.mark.sweep
@needs_processes
def test_workers_are_noticed(ask):
    pool = "import multiprocessing as mp\nrows = mp.get_context('fork').Pool(2).map(dict, rows)\n"
    assert sound(import_task(ask(pool, pool + STRIP))).spec.run.processes
