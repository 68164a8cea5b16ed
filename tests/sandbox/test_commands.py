"""A user's own command, what watching it reports, and the words for what was refused."""

import pytest

from curator_tui.base.errors import InputError
from curator_tui.data.content import Content
from curator_tui.sandbox import Job, Limits, describe_rules

SHOW = "import os, sys; print(__name__, sys.argv[1:], os.environ.get('MODE'))"


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("python pipeline.py --in 'a b' \"c*\"", "['--in', 'a b', 'c*'] None"),
        ("MODE=fast python3.12 -u pipeline.py x=1", "['x=1'] fast"),
        ("./pipeline.py", "[] None"),
        ("python -m tools.clean -m", "['-m'] None"),
        ("PYTHONPATH=src .venv/bin/python -m app 1", "['1'] None"),
        (f'python -c "{SHOW}" 2', "['2'] None"),
    ],
)
def test_a_python_command_needs_no_shell(sandbox, job, command, printed):
    files = {"tools/clean.py": SHOW, "src/app/__main__.py": SHOW}
    given = job(SHOW, files).with_command(command)
    assert not given.processes
    assert sandbox.run(given).stdout == f"__main__ {printed}\n"


@pytest.mark.parametrize(
    "command",
    ["bash run.sh", "python a.py && python b.py", "python a.py >out", "python a.py *.gz", "python"],
)
def test_any_other_command_goes_to_a_shell(command):
    job = Job({}, "").with_command(command)
    assert (job.script, job.profile, job.processes) == (command, "shell", True)


@pytest.mark.parametrize("command", ["", "A=1", "python 'a"])
def test_a_broken_command_is_refused(command):
    with pytest.raises(InputError, match="the command"):
        Job({}, "").with_command(command)


def test_a_failing_module_shows_its_traceback(sandbox, job):
    result = sandbox.run(job("1 / 0").with_command("python -m pipeline"))
    assert 'File "pipeline.py", line 1' in result.stderr
    assert "<sandbox>" not in result.stderr
    assert "No module named absent" in sandbox.run(job("").with_command("python -m absent")).stderr


def test_watching_names_the_files_and_packages_that_were_used(sandbox, job, tmp_path):
    (tmp_path / "large").write_text("a\n1\n")
    files = dict.fromkeys(("lib/__init__.py", "config.yaml", "unused.py", "old.txt", "same"), "x=1")
    script = """
        import lib, pyarrow.csv
        if False: import black
        pyarrow.csv.read_csv("in.csv"), open("config.yaml").read()
        open("old.txt", "w").write("x=2"), open("new.txt", "w").close()
    """
    result = sandbox.run(job(script, files | {"in.csv": Content(tmp_path / "large")}, watch=True))
    activity = result.activity
    assert activity.read == {"pipeline.py", "lib/__init__.py", "config.yaml", "in.csv"}, result
    assert activity.written == {"old.txt", "new.txt"}
    assert (activity.imported, activity.processes) == (("pyarrow",), False)
    assert "pyarrow" in activity.packages
    assert "black" not in activity.packages


def test_watching_follows_the_processes_that_a_run_starts(bubblewrap, job):
    script = "import subprocess; subprocess.run('python step.py && cat in.txt', shell=True)"
    files = {"step.py": "import rich", "in.txt": "row"}
    result = bubblewrap.run(job(script, files, watch=True))
    assert (result.stdout, result.activity.read) == ("row", {"pipeline.py", *files})
    assert (result.activity.imported, result.activity.processes) == (("rich",), True)


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("import subprocess; subprocess.run(['true'])", "threads, but no processes"),
        ("import multiprocessing; multiprocessing.Pool(2)", "threads, but no processes"),
        ("import os; os.fork()", "threads, but no processes"),
        ("import os; os.system('true')", "threads, but no processes"),
        ("import socket; socket.socket()", "no network"),
        ("import urllib.request as r; r.urlopen('http://127.0.0.1:PORT')", "no network"),
        ("open('OUTSIDE', 'w')", "refused access to OUTSIDE"),
        ("open('../mine', 'w')", "refused access to ../mine"),
        ("try: open('OUTSIDE', 'w')\nexcept OSError as e: print(e)", "refused access to OUTSIDE"),
        ("open('large', 'w')", "large: that input is read-only"),
        ("import numpy", "`numpy` cannot be imported here: a run may import the workspace's"),
        ("import os; os.nice(1)", "refused that operation. Your code may import"),
    ],
)
def test_a_refusal_is_put_in_words(confined, job, tmp_path, script, words):
    import socket

    (tmp_path / "large").touch()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        script = script.replace("PORT", str(listener.getsockname()[1]))
        script, words = (text.replace("OUTSIDE", str(tmp_path / "x")) for text in (script, words))
        assert words in confined.run(job(script, {"large": Content(tmp_path / "large")})).refusal


@pytest.mark.parametrize("script", ["1 / 0", "open('absent')", "print('Permission denied')"])
def test_an_ordinary_failure_is_no_refusal(confined, job, script):
    assert confined.run(job(script)).refusal == ""


def test_the_rules_name_the_packages_and_the_limits():
    assert describe_rules(("pandas",), processes=True, limits=Limits(seconds=6)) == (
        "Your code may import the workspace's modules, the standard library and pandas. "
        "It may start threads and processes. It has no network, and can use only the files in its "
        "workspace. A run may take 6 seconds and 1,024 MB."
    )
    assert "threads, but no processes" in describe_rules()
