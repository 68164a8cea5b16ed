"""The command line. Each command is a module that parses arguments, calls one function and prints.

A command's module has an attribute `command`: a function, or a `typer.Typer` of subcommands.
"""

import errno
import io
import os
import sys

from curator_tui.base.errors import CuratorError

_INTERRUPTED = 130
_BAD_PATH = (errno.EACCES, errno.ENAMETOOLONG, errno.ELOOP, errno.ENOTDIR, errno.EISDIR)


def main() -> None:
    _leave_ascii_behind()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        _dispatch(sys.argv[1:])
    except CuratorError as error:
        from curator_tui.cli.output import complain

        complain(str(error))
        sys.exit(error.exit_code)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:
        _drop_unwritten_output()
        sys.exit(1)
    except OSError as error:
        # Any write can meet a full disk, and merely asking whether a path exists raises, if it
        # is too long or in a closed folder.
        if error.strerror is None:
            raise
        from curator_tui.cli.output import complain

        complain(f"{error.filename}: {error.strerror}" if error.filename else error.strerror)
        _drop_unwritten_output()
        sys.exit(2 if error.errno in _BAD_PATH else 1)


def _leave_ascii_behind() -> None:
    """Start again in UTF-8 mode, which only the interpreter's own flag can turn on.

    In ASCII the screens cannot be drawn, and no other letter of a path can be shown.
    """
    if sys.getfilesystemencoding() == "ascii" and "utf8" not in sys._xoptions:
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def _drop_unwritten_output() -> None:
    """Python flushes stdout again on the way out, and would report its failure again then."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _dispatch(arguments: list[str]) -> None:
    # Imported here so that the picker, the usual way in, draws without waiting for typer.
    if arguments or "_CURATOR_TUI_COMPLETE" in os.environ:
        from curator_tui.cli.commands import build_app

        # A shell that asks for completions passes the typed words in a variable.
        typed = os.environ.get("COMP_WORDS") or os.environ.get("_TYPER_COMPLETE_ARGS", "")
        build_app(arguments or typed.split())(arguments, prog_name="curator-tui")
    else:
        from curator_tui.cli.picker import open_picker

        open_picker()
