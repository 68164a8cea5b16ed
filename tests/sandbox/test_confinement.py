"""Every target here is a canary that the test makes: a file, a listener or a child of its own."""

import os
import select
import socket
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from curator_tui.base.paths import bundled
from curator_tui.data.content import Content
from curator_tui.sandbox.canaries import try_canaries

SECRET = "canary-7f3a"


@pytest.fixture(params=["spare", "tailored"])
def refused(request, confined, job, tmp_path):
    """Assert that a statement is refused, both in a spare child and in one made for its job."""
    (tmp_path / "big").write_text("data")
    files = {"big": Content(tmp_path / "big")} if request.param == "tailored" else {}

    def check(statement):
        result = confined.run(job(f"import os, socket, subprocess\n{statement}", files))
        assert result.stderr.splitlines()[-1].startswith(("PermissionError", "OSError")), result
        assert SECRET not in result.stdout + result.stderr

    return check


@pytest.fixture
def bystander():
    process = subprocess.Popen(
        [sys.executable, "-c", "input()"], stdin=subprocess.PIPE, env={"KEY": SECRET}
    )
    yield process
    process.kill()
    process.communicate()


def test_canaries_tell_a_confined_sandbox_from_a_portable_one(confined, portable):
    assert set(try_canaries(confined.run).values()) == {True}
    assert set(try_canaries(portable.run).values()) == {False}


@pytest.mark.parametrize(
    "statement",
    [
        "print(open(P).read())",
        "print(os.listdir(os.path.dirname(P)))",
        "open(P, 'a').write('x')",
        "open(P + '.new', 'w')",
        "os.truncate(P, 0)",
        "os.open(P, os.O_RDONLY | os.O_TRUNC)",
        "os.remove(P)",
        "os.rename(P, 'mine')",
        "os.link(P, 'mine')",
        "os.symlink(P, 'mine')",
        "os.chmod(P, 0o777)",
        "os.chown(P, os.getuid(), os.getgid())",
        "os.utime(P, (0, 0))",
        "os.setxattr(P, 'user.mark', b'1')",
        "os.mkdir(P + '.folder')",
    ],
)
def test_a_file_outside_is_out_of_reach(refused, tmp_path, statement):
    canary = tmp_path / "outside" / "canary"
    canary.parent.mkdir()
    canary.write_text(SECRET)
    before = canary.stat()
    refused(f"P = {str(canary)!r}; {statement}")
    assert canary.stat().st_ctime_ns == before.st_ctime_ns
    assert list(canary.parent.iterdir()) == [canary]
    assert canary.read_text() == SECRET


def test_installed_tasks_and_packages_cannot_be_read(refused):
    base = sysconfig.get_path("purelib", vars={"base": sys.base_prefix})
    for folder in (bundled("tasks"), Path(sysconfig.get_path("purelib")), Path(base)):
        if file := next(folder.rglob("*.py"), None):
            refused(f"open({str(file)!r})")


def test_site_packages_inside_the_standard_library_is_left_out(tmp_path):
    policy = pytest.importorskip("curator_tui.sandbox.policy")
    library = tmp_path / "lib" / "python3"
    (library / "site-packages").mkdir(parents=True)
    (library / "os.py").touch()
    assert policy.without_private((library.parent,)) == (os.fsencode(library / "os.py"),)


def test_another_runs_folder_cannot_be_read(refused, confined, job):
    other = confined.converse(job("import os; print(os.getcwd(), end=''); input()"))
    refused(f"open({other.receive().decode()!r} + '/pipeline.py')")
    refused("os.listdir('..')")
    other.close()


def test_no_environment_is_inherited_or_readable(refused, confined, job, bystander):
    refused(f"print(open('/proc/{bystander.pid}/environ').read())")
    names = confined.run(job("import os; print(*os.environ)")).stdout.split()
    assert not {"PATH", "CURATOR_HOME"} & set(names)


def test_no_descriptor_is_inherited_but_the_one_for_its_job(confined, job):
    script = """
        import os
        print([n for n in range(1024) if os.path.exists(n)])
    """
    assert confined.run(job(script)).stdout == "[0, 1, 2, 63]\n"


def test_no_connection_can_be_opened(refused, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as local,
    ):
        udp.bind(("127.0.0.1", 0))
        local.bind("s")
        refused(f"socket.socket().connect({tcp.getsockname()})")
        refused(f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})")
        path = str(tmp_path / "s")
        refused(f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {path!r})")
        assert select.select([tcp, udp, local], [], [], 0)[0] == []


@pytest.mark.parametrize(
    "statement",
    [
        "os.kill(PID, 9)",
        "import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, PID)",
        "import resource; resource.prlimit(PID, resource.RLIMIT_CPU, (0, 0))",
        "os.setpriority(os.PRIO_PROCESS, PID, 19)",
    ],
)
def test_another_process_cannot_be_touched(refused, bystander, statement):
    refused(f"PID = {bystander.pid}; {statement}")
    assert bystander.poll() is None


@pytest.mark.parametrize(
    "statement",
    [
        "os.fork()",
        "subprocess.Popen(['/bin/true'])",
        "os.execv('/bin/true', ['true'])",
        "os.posix_spawn('/bin/true', ['true'], {})",
        "os.setsid()",
    ],
)
def test_no_process_can_be_started(refused, statement):
    refused(statement)


def test_a_run_that_claims_to_be_done_is_ended(confined, job, eventually, is_running):
    script = """
        import os
        print(os.getpid())
        os.write(63, b"D\\0")
        while True: pass
    """
    pid = int(confined.run(job(script)).stdout)
    eventually(lambda: not is_running(pid))


def test_limits_cannot_be_lifted(confined, job):
    script = "import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1))"
    assert "not allowed to raise" in confined.run(job(script)).stderr


def test_a_linked_input_is_not_copied_and_cannot_be_changed(confined, job, tmp_path):
    (source := tmp_path / "input").write_text("rows")
    (tmp_path / "beside").write_text(SECRET)
    script = """
        import os
        print(os.path.islink("data/raw"), open("data/raw").read())
        beside = os.path.realpath("data/raw").replace("/input", "/beside")
        for attempt in ("open('data/raw', 'w')", "os.chmod('data/raw', 0)", "open(beside)"):
            try:
                exec(attempt)
            except PermissionError:
                print("refused")
        os.rename("data/raw", "out")
    """
    result = confined.run(job(script, {"data/raw": Content(source)}, collect=("out",)))
    assert result.stdout.split() == ["True", "rows", "refused", "refused", "refused"]
    assert (result.files, source.read_text()) == ({}, "rows")
