import gc
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from curator_tui.base.errors import SandboxError
from curator_tui.data.content import Content
from curator_tui.sandbox.folders import SHOWN_CHARACTERS

MB = 1 << 20
LINUX = sys.platform == "linux"
DEEP = "import os\nfor _ in range(3000): os.mkdir('d'); os.chdir('d')"
UNLINKED = """
import tempfile, time
held = [tempfile.TemporaryFile(dir='.') for _ in range(9)]
for file in held: file.write(bytes(1 << 19)); file.flush()
time.sleep(60)
"""
THREADS = """
import threading, time
threading.stack_size(1 << 16)
for _ in range(300): threading.Thread(target=time.sleep, args=(60,)).start()
"""


@pytest.mark.parametrize(
    ("script", "limits", "ending", "words"),
    [
        ("while True: pass", {"seconds": 0.2}, "timed_out", "timed out after 0.2 seconds"),
        ("import time; time.sleep(60)", {"seconds": 0.2}, "timed_out", "timed out"),
        ("x = []\nwhile True: x.append([0] * 9)", {"memory_bytes": 80 * MB}, "out_of_memory", "80"),
        ("bytearray(1 << 40)", {}, "out_of_memory", "1,024 MB"),
        ("while True: print('x' * 999)", {}, "too_much_output", "4 MB"),
        ("for n in range(10**9): open(str(n), 'w')", {}, "too_many_files", "1,000"),
        ("for n in range(11): open(str(n), 'w')", {"files": 10}, "too_many_files", "10"),
        (
            "f = open('f', 'w')\nwhile f.write('x' * 999): 0",
            {"disk_bytes": MB},
            "too_many_files",
            "",
        ),
        (DEEP, {}, "too_many_files", "deep"),
        (UNLINKED, {"disk_bytes": MB}, "too_many_files", "wrote too much"),
        (THREADS, {}, "out_of_memory", "threads"),
        ("import ctypes; ctypes.string_at(0)", {}, "crashed", "SIGSEGV"),
        ("import os; os.abort()", {}, "crashed", "SIGABRT"),
    ],
)
@pytest.mark.skipif(not LINUX, reason="several of these limits need Linux")
def test_each_excess_ends_clearly_and_the_next_run_works(
    sandbox, job, script, limits, ending, words
):
    result = sandbox.run(job(script, **limits))
    assert (result.ending, result.succeeded) == (ending, False)
    assert words in result.explanation
    assert len(result.stdout) <= SHOWN_CHARACTERS
    assert sandbox.run(job("print('fine')")).stdout == "fine\n"


def test_what_was_printed_and_written_survives_a_stop(sandbox, job):
    script = """
        import sys
        with open("out", "w") as out: out.write("row")
        print("half a line", end="")
        while True: sys.stderr.write("x" * 999)
    """
    result = sandbox.run(job(script, collect=("out",)))
    assert (result.stdout, result.files["out"].read()) == ("half a line", b"row")


def test_long_output_keeps_whole_lines_from_both_ends(sandbox, job):
    lines = sandbox.run(job("print('\\n'.join(map(str, range(200_000))))")).stdout.splitlines()
    assert (lines[0], lines[-1]) == ("0", "199999")
    gap = lines.index("[... output left out ...]")
    assert int(lines[gap - 1]) == gap - 1
    assert int(lines[gap + 1]) == int(lines[gap + 2]) - 1


def test_output_is_the_same_every_time_and_names_no_host_path(sandbox, job):
    script = """
        import json, os, sys, traceback
        print({"a", "b", "c", "d"}, hash("x"), os.getcwd(), __file__, sys.executable, sys.path)
        traceback.print_stack()
        json.loads("{")
    """
    first, second = (sandbox.run(job(script)) for _ in range(2))
    assert (first.stdout, first.stderr) == (second.stdout, second.stderr)
    assert " . pipeline.py <python> " in first.stdout
    assert 'File "<python>/json/decoder.py"' in first.stderr
    for path in (tempfile.gettempdir(), sys.prefix, str(Path(__file__).parents[2])):
        assert path not in first.stdout + first.stderr


def test_files_go_in_and_come_back_by_name_or_pattern(sandbox, job):
    script = """
        import os
        os.makedirs("out/é")
        for name in ("out/é/a.jsonl", "[x].txt", "other"):
            open(name, "w").write(open("in/deep/ü").read())
        os.mkdir("out/folder.jsonl")
    """
    result = sandbox.run(job(script, {"in/deep/ü": "x"}, ("out/*.jsonl", "[x].txt", "absent")))
    assert result.files == {"[x].txt": Content(b"x"), "out/é/a.jsonl": Content(b"x")}


def test_a_large_output_stays_on_disk_until_it_is_dropped(sandbox, job):
    output = sandbox.run(job("open('o', 'wb').write(b'x' * (5 << 20))", collect=("o",))).files["o"]
    path = output.source
    assert isinstance(path, Path)
    assert sandbox.run(job("print(len(open('i').read()))", {"i": output})).stdout == f"{5 * MB}\n"
    del output
    gc.collect()
    assert not path.exists()


def test_a_file_backed_input_is_never_changed(sandbox, job, tmp_path):
    (source := tmp_path / "input").write_text("rows")
    sandbox.run(job("open('raw', 'w').write('gone')", {"raw": Content(source)}))
    assert source.read_text() == "rows"


def test_links_and_pipes_are_not_collected(portable, job, tmp_path):
    (tmp_path / "canary").write_text("secret")
    script = f"import os; os.symlink({str(tmp_path / 'canary')!r}, 'a'); os.mkfifo('b')"
    result = portable.run(job(script, collect=("a", "b")))
    assert (result.succeeded, result.files) == (True, {})


@pytest.mark.parametrize("name", ["../x", "/x", "a//b", "a\0"])
def test_a_file_outside_the_workspace_is_refused(sandbox, job, name):
    with pytest.raises(SandboxError, match="not a path inside"):
        sandbox.run(job("", {name: ""}))


def test_only_named_packages_can_be_imported(sandbox, job):
    assert "No module named 'rich'" in sandbox.run(job("import rich")).stderr
    assert sandbox.run(job("import rich.markdown", packages=("rich",))).succeeded
    with pytest.raises(SandboxError, match="no-such-package, which is not installed"):
        sandbox.run(job("", packages=("no-such-package",)))


def test_other_packages_stay_out_of_reach(confined, job):
    assert "No module named" in confined.run(job("import black", packages=("rich",))).stderr


def test_runs_go_on_beside_an_endless_loop(sandbox, job):
    endless = sandbox.converse(job("print(end='!')\nwhile True: pass"))
    assert endless.receive() == b"!"
    with ThreadPoolExecutor(8) as pool:
        results = pool.map(lambda n: sandbox.run(job(f"print({n})")), range(24))
        assert [int(result.stdout) for result in results] == list(range(24))
    endless.allow(0)
    assert endless.finish().ending == "timed_out"
    endless.close()


def test_a_conversation_carries_more_than_a_buffer_both_ways(sandbox, job):
    talk = sandbox.converse(job("import sys; sys.stdout.write(input().upper()); sys.exit(3)"))
    talk.send(b"a" * MB + b"\n")
    assert b"".join(iter(talk.receive, b"")) == b"A" * MB
    assert talk.finish().exit_code == 3
    talk.close()
