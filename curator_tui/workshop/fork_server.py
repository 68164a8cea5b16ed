"""The process that every app is forked from, so that apps start quickly and share its memory.

Its standard input is a socket. It reads a line of `SharedConfig`, and answers when it is ready.
After that, each byte comes with one end of a connection, on which the new app sends its process id,
reads a line with its `AppConfig`, and then speaks Textual's web protocol.
"""

import gc
import os
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module
from pkgutil import walk_packages
from typing import NoReturn

from curator_tui.base.errors import CuratorError
from curator_tui.core.catalog import Catalog
from curator_tui.core.recording_files import read_recording
from curator_tui.core.schema import Strict
from curator_tui.study.seats import Seat
from curator_tui.tui.launch import launch
from curator_tui.tui.playground import Replay
from curator_tui.tui.policy import Policy
from curator_tui.tui.visitor import BrowserApp, ParticipantApp, ProjectorApp, VisitorApp, rehearse
from curator_tui.workshop.settings import AppConfig, SharedConfig

_EXIT_SECONDS = 10
_SEEDS_A_SEAT = 1000
_PRELOADED_PACKAGES = ("curator_tui.tui", "textual.layouts")
_PRELOADED_MODULES = (
    "black",
    "curator_tui.sandbox.canaries",
    "curator_tui.sandbox.confined",
    "curator_tui.sandbox.policy",
    "textual.command",
    "tree_sitter_python",
)


def main() -> None:
    host = socket.socket(fileno=os.dup(0))
    shared = SharedConfig.model_validate_json(_read_line(0))
    catalog = Catalog(shared.task_paths)
    _preload(catalog)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The kernel reaps them.
    with suppress(ConnectionError):
        host.sendall(b"\n")
        while descriptors := socket.recv_fds(host, 1, 1)[1]:
            if _is_child():
                host.close()
                _become_app(descriptors[0], shared, catalog)
            os.close(descriptors[0])
    _wait_for_apps()


def _preload(catalog: Catalog) -> None:
    for module in _PRELOADED_MODULES:
        import_module(module)
    for package in _PRELOADED_PACKAGES:
        for found in walk_packages(import_module(package).__path__, f"{package}."):
            import_module(found.name)
    _ = catalog.tasks
    rehearse(catalog)
    models = Strict.__subclasses__()
    while models:
        model = models.pop()
        model.model_rebuild(raise_errors=False)
        models += model.__subclasses__()
    gc.collect()
    gc.freeze()  # Or each app's collector would write to, and so copy, every page.


def _is_child() -> bool:
    try:
        return os.fork() == 0
    except OSError as error:
        print(f"warning: a visitor's app could not start: {error.strerror}", file=sys.stderr)
        return False


def _become_app(connection: int, shared: SharedConfig, catalog: Catalog) -> NoReturn:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.set_blocking(connection, True)
    os.dup2(connection, 0)
    os.dup2(connection, 1)
    os.close(connection)
    os.write(1, b"%d\n" % os.getpid())
    config = AppConfig.model_validate_json(_read_line(0))
    os.environ["COLUMNS"], os.environ["ROWS"] = _read_line(0).decode().split()
    os.environ["HOME"] = os.environ["CURATOR_HOME"] = str(config.folder)
    Seat(config.folder).occupy()
    os.chdir(config.folder)
    with config.log.open("ab") as log:
        os.dup2(log.fileno(), 2)
    try:
        _run(_app_for(config, shared), catalog)
    except CuratorError as error:
        sys.exit(str(error))
    sys.exit()


def _app_for(config: AppConfig, shared: SharedConfig) -> BrowserApp:
    paths, seat = shared.task_paths, Seat(config.folder)
    if config.replay:
        app = ProjectorApp(policy=Policy(host_access=False, branching=False), theme="projector")
        app.stage = Replay(read_recording(config.replay))
        return app
    policy = Policy(
        host_access=False,
        solutions_unlocked=shared.solutions_flag.exists,
        player_name=config.name,
        visitor=config.visitor,
        family_seed=config.seat * _SEEDS_A_SEAT,
    )
    if shared.study is None:
        return VisitorApp(task_paths=paths, out=seat.recordings, policy=policy)
    return ParticipantApp(
        shared.study,
        seat.study,
        thanks=not shared.has_completion,
        pseudonym=config.name,
        seat=config.seat,
        task_paths=paths,
        policy=policy,
    )


def _run(app: BrowserApp, catalog: Catalog) -> None:
    app.catalog = catalog
    try:
        launch(app)
    except CuratorError:
        app.drop_bookmark()  # Or coming back would lead straight to the same failure.
        raise
    finally:
        if isinstance(app, ParticipantApp):
            app.leave()


def _wait_for_apps() -> None:
    """The host has gone, however it went. Apps end by themselves; one that is stuck is killed."""
    signal.signal(signal.SIGALRM, lambda *_: os.killpg(os.getpid(), signal.SIGKILL))
    signal.alarm(_EXIT_SECONDS)
    with suppress(ChildProcessError):
        os.wait()  # With SIGCHLD ignored, this waits for all of them.


def _read_line(descriptor: int) -> bytes:
    """Unbuffered, since what follows the line is for another reader."""
    line = bytearray()
    while (byte := os.read(descriptor, 1)) != b"\n":
        if not byte:
            sys.exit()
        line += byte
    return bytes(line)


if __name__ == "__main__":
    main()
