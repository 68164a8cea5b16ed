import pytest

from benchmarks.room import Guest, Host
from curator_tui.sandbox import why_unconfined
from tests.ports import reserved_port


@pytest.fixture
def port():
    """For a workshop that stops, and starts again at the same address."""
    with reserved_port() as reserved:
        yield reserved


@pytest.fixture(scope="session")
def confinement():
    if obstacle := why_unconfined():
        pytest.skip(obstacle)


@pytest.fixture
def open_workshop(confinement, tmp_path):
    """Start the real command. It must stop without having complained."""
    hosts = []

    def start(*options, port=0):
        hosts.append(Host(tmp_path / "room", *options, port=port))
        return hosts[-1]

    yield start
    for host in hosts:
        host.stop()
        assert "Traceback" not in host.log.read_text()
        assert [log.read_text() for log in host.out.rglob("errors.log") if log.read_text()] == []


@pytest.fixture
async def guest():
    """Make a browser. With a name it joins; `like` makes it another tab of that one."""
    guests = []

    async def make(host, name=None, *, like=None):
        guests.append(one := Guest(host.url, like.jar if like else None))
        if name:
            assert (await one.join(host.code, name))[0] == 200
        return one

    yield make
    for one in guests:
        await one.aclose()
