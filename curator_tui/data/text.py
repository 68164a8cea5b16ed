"""Bytes to lines: any format, byte-order marks, UTF-16 and every kind of line ending."""

import io
import json
import os
import re
import select
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from curator_tui.base.errors import InputError
from curator_tui.data.content import Content
from curator_tui.data.formats import as_stream, unpack, unpack_stream
from curator_tui.data.size_limits import MAX_BLANK_LINES, MAX_LINE_CHARS

_MAX_DOCUMENT_CHARS = 64 << 20
_MAX_DOCUMENT_LINES = 5_000_000
PIPE_SECONDS = 3

_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


def read_lines(path: Path, content: Content | None = None) -> Iterator[tuple[int, str]]:
    """Stream numbered lines, each ending in a line feed. With `content`, the path only names it."""
    number = blank = 0
    try:
        with ExitStack() as stack:
            stream = _open_text(path, content, stack)
            while line := stream.readline(MAX_LINE_CHARS + 1):
                number += 1
                _check_line(line, path, number)
                blank = blank + 1 if line.isspace() else 0
                if blank > MAX_BLANK_LINES:
                    cause = f"is over the limit of {MAX_BLANK_LINES:,} blank lines in a row"
                    raise InputError(cause, path, number)
                yield number, line
    except UnicodeError:
        raise InputError("the text is damaged; save it as UTF-8", path, number + 1) from None
    except InputError as error:
        if error.source is None:
            raise InputError(error.cause, path, number + 1) from None
        raise
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}", path) from None


def read_text(path: Path, max_chars: int = _MAX_DOCUMENT_CHARS) -> str:
    return join_lines(read_lines(path), path, max_chars)


def join_lines(
    lines: Iterable[tuple[int, str]], path: Path, max_chars: int = _MAX_DOCUMENT_CHARS
) -> str:
    text = io.StringIO()
    for number, line in lines:
        text.write(line)
        if number > _MAX_DOCUMENT_LINES:
            raise InputError(f"is over the limit of {_MAX_DOCUMENT_LINES:,} lines", path)
        if text.tell() > max_chars:
            raise InputError(f"is over the limit of {max_chars:,} characters", path)
    return text.getvalue()


def open_bytes(path: Path) -> io.BufferedReader:
    if not path.is_fifo():
        return path.open("rb")
    # Opened the usual way, a named pipe that nothing writes to would be waited on for ever.
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    stream = os.fdopen(descriptor, "rb")
    was_written_to = select.poll()
    was_written_to.register(descriptor, select.POLLIN)
    is_ready = was_written_to.poll(PIPE_SECONDS * 1000)
    os.set_blocking(descriptor, True)
    if not is_ready and not stream.peek(1):
        stream.close()
        raise InputError("is a pipe that nothing writes to", path)
    return stream


def _open_text(path: Path, content: Content | None, stack: ExitStack) -> io.TextIOWrapper:
    chunks = unpack(content) if content else unpack_stream(stack.enter_context(open_bytes(path)))
    stream = as_stream(chunks)
    encoding = json.detect_encoding(stream.peek(4)[:4])
    # Escaping lets a bad byte be blamed on its own line, not on the block it was read with.
    errors = "surrogateescape" if encoding.startswith("utf-8") else "strict"
    return stack.enter_context(io.TextIOWrapper(stream, encoding, errors))


def _check_line(line: str, path: Path, number: int) -> None:
    if len(line) > MAX_LINE_CHARS:
        raise InputError(
            f"the line is over the limit of {MAX_LINE_CHARS:,} characters", path, number
        )
    if not line.isascii() and (found := _UNDECODED_BYTE.search(line)):
        byte = ord(found[0]) - 0xDC00
        raise InputError(f"byte 0x{byte:02X} is not UTF-8; save the file as UTF-8", path, number)
