"""The few system calls that the standard library lacks. Linux only."""

import ctypes
import os
import struct

PID_PLACEHOLDER = 0x7EC0DE51
"""Stands for a run's own process id in a seccomp filter, which is compiled before it has one."""

# System calls this recent have one number on all architectures.
_PIDFD_SEND_SIGNAL, _PIDFD_OPEN = 424, 434
_LANDLOCK_ADD_RULE, _LANDLOCK_RESTRICT_SELF = 445, 446
_SET_PDEATHSIG, _SET_SECCOMP, _SET_NO_NEW_PRIVS = 1, 22, 38
_SIGKILL, _MODE_FILTER, _INSTRUCTION_BYTES = 9, 2, 8
_CAPABILITY_VERSION, _CAP_DAC_READ_SEARCH = 0x20080522, 1 << 2
_RULE_PATH_BENEATH, _READ_FILE = 1, 1 << 2
_SEMAPHORE_BYTES = 128

_libc = ctypes.CDLL(None, use_errno=True)
_syscall, _prctl = _libc.syscall, _libc.prctl
_syscall.argtypes = [ctypes.c_long, ctypes.c_long, ctypes.c_long, ctypes.c_char_p, ctypes.c_long]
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
    return _checked(_syscall(_PIDFD_OPEN, pid, 0, None, 0))


def kill_by_pidfd(descriptor: int) -> None:
    _checked(_syscall(_PIDFD_SEND_SIGNAL, descriptor, _SIGKILL, None, 0))


def allow_reading(ruleset: int, descriptor: int) -> None:
    rule = struct.pack("=Qi", _READ_FILE, descriptor)
    _checked(_syscall(_LANDLOCK_ADD_RULE, ruleset, _RULE_PATH_BENEATH, rule, 0))


def make_semaphore(value: int) -> "ctypes.Array[ctypes.c_char]":
    """A POSIX semaphore for this process's threads, which needs no file."""
    memory = ctypes.create_string_buffer(_SEMAPHORE_BYTES)
    _checked(_libc.sem_init(memory, 0, value))
    return memory


def die_with_parent() -> None:
    _checked(_prctl(_SET_PDEATHSIG, _SIGKILL, None, 0, 0))


def enforce_ruleset(descriptor: int) -> None:
    _checked(_syscall(_LANDLOCK_RESTRICT_SELF, descriptor, 0, None, 0))


def enforce_filter(program: bytes) -> None:
    program = program.replace(struct.pack("I", PID_PLACEHOLDER), struct.pack("I", os.getpid()))
    pointer = ctypes.c_char_p(program)
    header = struct.pack("HP", len(program) // _INSTRUCTION_BYTES, *struct.unpack("P", pointer))
    _checked(_prctl(_SET_SECCOMP, _MODE_FILTER, header, 0, 0))
