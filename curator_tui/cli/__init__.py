"""The command line. Each command is a module that parses arguments, calls one function and prints.

A command's module has an attribute `command`: a function, or a `typer.Typer` of subcommands.
"""

import errno
import io
import os
import sys

from curator_tui.errors import CuratorError

_INTERRUPTED = 130
_BAD_PATH = (errno.EACCES, errno.ENAMETOOLONG, errno.ELOOP, errno.ENOTDIR, errno.EISDIR)


def main() -> None:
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
        # Python flushes stdout again on the way out, and would report the closed pipe then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        # Merely asking whether a path exists raises, if it is too long or in a closed folder.
        if error.filename is None:
            raise
        from curator_tui.cli.output import complain

        complain(f"{error.filename}: {error.strerror}")
        sys.exit(2 if error.errno in _BAD_PATH else 1)


def _dispatch(arguments: list[str]) -> None:
    # Imported here so that the picker, the usual way in, draws without waiting for typer.
    if arguments:
        from curator_tui.cli.commands import build_app

        build_app(arguments)(arguments, prog_name="curator-tui")
    else:
        from curator_tui.cli.picker import open_picker

        open_picker()
