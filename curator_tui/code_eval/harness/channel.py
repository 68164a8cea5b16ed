"""What every Python process of the harness starts with: its line to the engine, and its program."""

import os
import sys
from types import CodeType
from typing import Any

MODULE = "solution"
_LOAD_FAILED = 70
"""The exit code when the program raised as it was loaded."""


class Channel:
    """Takes over standard input and output, so that the code being run cannot disturb them."""

    def __init__(self) -> None:
        self.shows_prints = "--show-prints" in sys.argv
        self._input, self._output = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115, PTH123
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, 0)
        os.dup2(2 if self.shows_prints else nothing, 1)
        sys.stderr = sys.stderr if self.shows_prints else sys.stdout
        sys.set_int_max_str_digits(0)

    def send(self, frame: bytes) -> None:
        self._output.write(len(frame).to_bytes(4) + frame)
        self._output.flush()

    def receive(self) -> bytes:
        return self._input.read(int.from_bytes(self._input.read(4))) or os._exit(0)


def load_program(code: CodeType) -> dict[str, Any]:
    """Run the program as an imported module, and give its globals."""
    sys.argv = [f"{MODULE}.py"]
    sys.modules["__main__"] = type(sys)("__main__")  # `doctest.testmod()` would read the harness.
    module = sys.modules[MODULE] = type(sys)(MODULE)
    try:
        exec(code, vars(module))
    except Exception as error:
        sys.stderr = sys.__stderr__
        show_traceback(error)
        os._exit(_LOAD_FAILED)
    return vars(module)


def show_traceback(error: BaseException) -> None:
    """Print it from the program's first frame on. Nothing, if it never reached the program."""
    traceback = error.__traceback__
    while traceback and traceback.tb_frame.f_globals.get("__package__") == __package__:
        traceback = traceback.tb_next
    if traceback:
        sys.__excepthook__(type(error), error.with_traceback(traceback), traceback)
