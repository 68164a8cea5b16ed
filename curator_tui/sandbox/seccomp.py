"""The system calls that a run may make, as a seccomp filter. All others fail. Linux only."""

import errno
import fcntl
import os
import socket
import termios
from collections.abc import Iterator
from functools import cache

import pyseccomp as seccomp

from curator_tui.sandbox.inside.kernel import PID_PLACEHOLDER

# Landlock decides which files these reach. A name that an architecture lacks is passed over.
_FILES = """read write readv writev pread64 pwrite64 preadv pwritev close close_range lseek _llseek
    stat lstat fstat newfstatat statx stat64 lstat64 fstat64 fstatat64 access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat
    rename renameat renameat2 link linkat ftruncate ftruncate64 fsync fdatasync sendfile umask
    dup dup2 dup3 pipe pipe2 flock statfs fstatfs statfs64 fstatfs64 fadvise64"""
_MEMORY = "brk mmap mmap2 munmap mremap mprotect madvise msync membarrier mbind"
_WAITING = """futex futex_time64 poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait
    epoll_pwait eventfd2 nanosleep clock_nanosleep clock_nanosleep_time64 pause sched_yield
    sendto recvfrom getsockname restart_syscall"""
_ITSELF = """exit exit_group getpid getppid gettid getuid geteuid getgid getegid getgroups getrusage
    times getrlimit ugetrlimit setrlimit sched_getaffinity getcpu set_tid_address set_robust_list
    rseq arch_prctl rt_sigaction rt_sigprocmask rt_sigreturn sigreturn rt_sigsuspend rt_sigpending
    rt_sigtimedwait sigaltstack alarm setitimer getitimer clock_gettime clock_gettime64
    clock_getres gettimeofday time getrandom uname sysinfo"""
_BY_PROFILE = {
    "python": "",
    "program": "execve",
    "node": "execve capget",
    # Without setsid and setpgid, every child stays in the group that is killed.
    "compiler": "execve fork vfork clone wait4 waitid",
    # bubblewrap's namespaces keep these away from all other files, sockets and processes.
    "bubblewrap": """execve execveat fork vfork wait4 waitid kill tgkill pidfd_open
        setsid getsid setpgid getpgid getpgrp getpriority getresuid getresgid capget prlimit64
        timer_create timer_settime timer_delete socketpair bind listen accept accept4 connect
        shutdown getpeername getsockopt setsockopt sendmsg recvmsg open openat creat truncate fcntl
        fcntl64 chmod fchmod fchmodat utimensat symlink symlinkat mknod mknodat splice
        pidfd_send_signal""",
}
# The C library and `shutil` fall back on other calls only when these seem not to exist.
_ABSENT = {
    errno.ENOSYS: "clone3 openat2 copy_file_range fchmodat2",
    errno.ENOTSUP: "listxattr llistxattr flistxattr getxattr lgetxattr fgetxattr fallocate",
}
_CLONE_THREAD, _CLONE_NAMESPACES = 0x10000, 0x7E020000
_SET_THREAD_NAME, _GET_THREAD_NAME = 15, 16
_TRUNCATION_ABI = 3
_LAST_PLAIN_FCNTL = 7


@cache
def compile_filter(profile: str, landlock_abi: int) -> bytes:
    """`profile` is that of a job, or `bubblewrap`."""
    program = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    allowed = " ".join((_FILES, _MEMORY, _WAITING, _ITSELF, _BY_PROFILE[profile])).split()
    if landlock_abi >= _TRUNCATION_ABI:
        allowed.append("truncate")
    rules: list[tuple[int, str, tuple[object, ...]]]
    rules = [(seccomp.ALLOW, name, ()) for name in allowed]
    conditions = [(name, test) for name, test in _conditions(profile) if name not in allowed]
    rules += [(seccomp.ALLOW, name, (test,)) for name, test in conditions]
    # For asyncio. A stream pair reaches only itself, while a datagram could be sent anywhere.
    pair = (_equals(0, socket.AF_UNIX), seccomp.Arg(1, seccomp.MASKED_EQ, 0xF, socket.SOCK_STREAM))
    if "socketpair" not in allowed:
        rules.append((seccomp.ALLOW, "socketpair", pair))
    for number, names in _ABSENT.items():
        rules += [(seccomp.ERRNO(number), name, ()) for name in names.split()]
    for action, name, tests in rules:
        if (call := seccomp.resolve_syscall(seccomp.Arch.NATIVE, name)) >= 0:
            program.add_rule(action, call, *tests)
    # Not through a file, or a full disk would pass for a machine that cannot confine.
    sender, receiver = socket.socketpair()
    with receiver, receiver.makefile("rb") as exported:
        with sender:
            program.export_bpf(sender)
        return exported.read()


def _equals(argument: int, value: int) -> object:
    return seccomp.Arg(argument, seccomp.EQ, value)


def _conditions(profile: str) -> Iterator[tuple[str, object]]:
    """Calls that are allowed only with certain arguments."""
    if profile == "bubblewrap":
        yield "clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_NAMESPACES, 0)
        for family in (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6):
            yield "socket", _equals(0, family)
    else:
        yield "clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD)
    yield "prctl", _equals(0, _SET_THREAD_NAME)
    yield "prctl", _equals(0, _GET_THREAD_NAME)
    yield "kill", _equals(0, PID_PLACEHOLDER)
    yield "tgkill", _equals(0, PID_PLACEHOLDER)
    yield "prlimit64", _equals(0, 0)
    # Older Landlock lets a file that is opened for reading be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        yield name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_TRUNC, 0)
        for mode in (os.O_WRONLY, os.O_RDWR):
            yield name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode)
    # Not F_SETOWN and what follows it, which has the kernel signal another process.
    for name in ("fcntl", "fcntl64"):
        yield name, seccomp.Arg(1, seccomp.LE, _LAST_PLAIN_FCNTL)
        yield name, _equals(1, fcntl.F_DUPFD_CLOEXEC)
    for request in ("TCGETS", "TIOCGWINSZ", "FIONREAD", "FIONBIO", "FIOCLEX", "FIONCLEX"):
        yield "ioctl", _equals(1, getattr(termios, request))
