"""The few system calls that the standard library lacks. Linux only."""

import ctypes
import os
import struct

PID_PLACEHOLDER = 0x7EC0DE51
"""Stands for a run's own process id in a seccomp filter, which is compiled before it has one."""

# System calls this recent have one number on all architectures.
_PIDFD_OPEN, _LANDLOCK_RESTRICT_SELF = 434, 446
_SET_PDEATHSIG, _SET_SECCOMP, _SET_NO_NEW_PRIVS = 1, 22, 38
_SIGKILL, _MODE_FILTER, _INSTRUCTION_BYTES = 9, 2, 8
_CAPABILITY_VERSION, _CAP_DAC_READ_SEARCH = 0x20080522, 1 << 2
_POPULATE_WRITE = 23

_libc = ctypes.CDLL(None, use_errno=True)
_syscall, _prctl, _madvise = _libc.syscall, _libc.prctl, _libc.madvise
_madvise.argtypes = [ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int]
_syscall.argtypes = [ctypes.c_long] * 3
_prctl.argtypes = [ctypes.c_int, ctypes.c_ulong, ctypes.c_char_p, ctypes.c_ulong, ctypes.c_ulong]


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def drop_privileges() -> None:
    """Give up root's powers for good, but for reading past file modes, which Landlock bounds."""
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION, 0))
    held = ctypes.create_string_buffer(24)
    _checked(_libc.capget(header, held))
    kept = struct.unpack("6I", held.raw)[0] & _CAP_DAC_READ_SEARCH
    _checked(_libc.capset(header, struct.pack("6I", kept, kept, 0, 0, 0, 0)))
    _checked(_prctl(_SET_NO_NEW_PRIVS, 1, None, 0, 0))


def open_pidfd(pid: int) -> int:
    return _checked(_syscall(_PIDFD_OPEN, pid, 0))


def copy_now(start: int, length: int) -> None:
    """Copy in one go the pages that writes would copy one by one. Needs Linux 5.14 to do so."""
    _madvise(start, length, _POPULATE_WRITE)


def die_with_parent() -> None:
    _checked(_prctl(_SET_PDEATHSIG, _SIGKILL, None, 0, 0))


def enforce_ruleset(descriptor: int) -> None:
    _checked(_syscall(_LANDLOCK_RESTRICT_SELF, descriptor, 0))


def enforce_filter(program: bytes) -> None:
    program = program.replace(struct.pack("I", PID_PLACEHOLDER), struct.pack("I", os.getpid()))
    pointer = ctypes.c_char_p(program)
    header = struct.pack("HP", len(program) // _INSTRUCTION_BYTES, *struct.unpack("P", pointer))
    _checked(_prctl(_SET_SECCOMP, _MODE_FILTER, header, 0, 0))
