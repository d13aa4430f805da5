"""The steps that shut a run in. Each raises if it cannot be completed."""

import ctypes
import fcntl
import os
import resource
import signal
import socket
import struct
import sys
from typing import Any

from . import AGENT_ID, COLD_CAPABILITIES

_libc = ctypes.PyDLL(None, use_errno=True)
_NOBODY = 65534
_CLONE3 = 435  # on every architecture
_PAGE = resource.getpagesize()
# CLONE_NEWNS, NEWUTS, NEWIPC, NEWUSER, NEWPID and NEWNET.
_NEW_MOUNTS = 0x20000
_NAMESPACES = _NEW_MOUNTS | 0x4000000 | 0x8000000 | 0x10000000 | 0x20000000 | 0x40000000
_READ_ONLY, _NO_SUID, _NO_DEVICES, _NO_EXEC, _REMOUNT, _BIND = 1, 2, 4, 8, 32, 4096
_RECURSIVE, _PRIVATE, _DETACH = 1 << 14, 1 << 18, 2
_SAFE = _NO_SUID | _NO_DEVICES
_SET_DUMPABLE, _SET_SECCOMP, _DROP_BOUNDING, _NO_NEW_PRIVILEGES = 4, 22, 24, 38
_KEEP_CAPABILITIES, _AMBIENT, _RAISE = 8, 47, 2

# Path, kind, content and whether it is executable.
Files = list[tuple[str, str, bytes, bool]]


def _call(name: str, *arguments: Any) -> int:
    words = [ctypes.c_ulong(value) if isinstance(value, int) else value for value in arguments]
    result: int = getattr(_libc, name)(*words)
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"{name}: {os.strerror(code)}")
    return result


def _mount(source: str, target: str, kind: str, flags: int, options: str = "") -> None:
    _call("mount", source.encode(), target.encode(), kind.encode(), flags, options.encode())


def _write(path: str, data: bytes, mode: int = 0o644) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, mode), "wb") as file:
        file.write(data)


def set_inspectable(inspectable: bool) -> None:
    """Whether other processes of this user may look into this one through /proc."""
    _call("prctl", _SET_DUMPABLE, int(inspectable), 0, 0, 0)


def _set_capabilities(mask: int) -> None:
    version_3 = 0x20080522
    _call("capset", struct.pack("Ii", version_3, 0), struct.pack("3I12x", mask, mask, mask))


def leave_root(cold_user: int) -> None:
    # Bubblewrap covers parts of /proc, and the kernel refuses a nested /proc unless one is whole.
    _mount("proc", "/proc", "proc", _SAFE | _NO_EXEC)
    user, kept = (cold_user, list(COLD_CAPABILITIES.values())) if cold_user else (_NOBODY, [])
    _call("prctl", _KEEP_CAPABILITIES, 1, 0, 0, 0)
    os.setgroups([])
    os.setresgid(user, user, user)
    os.setresuid(user, user, user)
    _set_capabilities(sum(1 << capability for capability in kept))
    for capability in kept:
        _call("prctl", _AMBIENT, _RAISE, capability, 0, 0)


def fork_into_namespaces() -> int:
    """Like `os.fork`, but the child is process 1 of new namespaces, and must call `take_identity`.

    With `unshare` that takes two forks, and forking is most of what a short run costs. Skipping
    the C library's fork is safe, as the caller has one thread, and the program gets a real fork.
    """
    arguments = struct.pack("8Q", _NAMESPACES, 0, 0, 0, signal.SIGCHLD, 0, 0, 0)
    return _call("syscall", _CLONE3, arguments, len(arguments))


def take_identity(user: int, group: int) -> None:
    """Appear as an ordinary user, who outside is still `user` and `group`."""
    set_inspectable(True)
    _write("/proc/self/setgroups", b"deny")
    _write("/proc/self/uid_map", b"%d %d 1" % (AGENT_ID, user))
    _write("/proc/self/gid_map", b"%d %d 1" % (AGENT_ID, group))


def mount_folders(
    writable: dict[str, Files], read_only: dict[str, Files], disk: int, new_files: int
) -> None:
    os.umask(0o022)
    _mount("proc", "/proc", "proc", _SAFE | _NO_EXEC)
    _mount("devpts", "/dev/pts", "devpts", _NO_SUID | _NO_EXEC, "newinstance,ptmxmode=666,max=16")
    for point, files in read_only.items():
        _mount("tmpfs", point, "tmpfs", _SAFE, "mode=755")
        _lay_out(point, files)
        _mount("", point, "", _REMOUNT | _BIND | _READ_ONLY | _SAFE)
    # One file system holds everything writable, so that one limit covers it all.
    _mount("tmpfs", "/tmp", "tmpfs", _SAFE, "size=100%,nr_inodes=1m")
    points = [*writable, "/home/agent", "/dev/shm", "/tmp"]
    for number, point in enumerate(points):
        os.mkdir(f"/tmp/{number}")
        _lay_out(f"/tmp/{number}", writable.get(point, []), 0o644 if point == "/work" else 0o444)
    used = os.statvfs("/tmp")
    size = (used.f_blocks - used.f_bfree) * _PAGE + disk
    inodes = used.f_files - used.f_ffree + new_files
    _mount("", "/tmp", "", _REMOUNT | _SAFE, f"size={size},nr_inodes={inodes}")
    for number, point in enumerate(points):
        _mount(f"/tmp/{number}", point, "", _BIND)


def _lay_out(top: str, files: Files, mode: int = 0o644) -> None:
    """`files` lists each folder before what is in it."""
    for name, kind, data, executable in files:
        path = f"{top}/{name}"
        if kind == "folder":
            os.mkdir(path)
        elif kind == "link":
            os.symlink(data, path)
        else:
            _write(path, data, mode | 0o111 * executable)


def make_root(top: str, shown: list[str]) -> None:
    """Makes `top` the root, with those of `shown` that exist in their places.

    Only for this process: process 1 keeps capabilities, so it must not live where a program writes.
    """
    _call("unshare", _NEW_MOUNTS)
    _mount("", "/", "", _RECURSIVE | _PRIVATE)
    for path in filter(os.path.isdir, shown):
        os.makedirs(os.path.dirname(top + path), exist_ok=True)
        if os.path.islink(path):
            os.symlink(os.readlink(path), top + path)
        else:
            os.mkdir(top + path)
            _mount(path, top + path, "", _BIND | _RECURSIVE)
    sys.path[0] = os.devnull  # It named a folder that is about to be the program's own.
    os.chdir(top)
    _call("pivot_root", b".", b".")
    _call("umount2", b".", _DETACH)


def open_port(port: int, is_down: bool) -> socket.socket:
    listener = socket.socket()
    set_flags, up = 0x8914, 1
    if is_down:
        fcntl.ioctl(listener, set_flags, struct.pack("16sH22x", b"lo", up))
    listener.bind(("127.0.0.1", port))
    listener.listen(128)
    return listener


def confine(limits: dict[str, int], seccomp_filter: bytes) -> None:
    # The worker comes first, for the processor and when the host runs out of memory. So this is no
    # new session, which the kernel may give a whole share of the processor however nice it is.
    os.setpgid(0, 0)
    os.nice(5)
    set_inspectable(True)
    _write("/proc/self/oom_score_adj", b"1000")
    # Read-only, so that the code under test cannot write into its check's memory.
    _mount("", "/proc", "", _REMOUNT | _BIND | _READ_ONLY | _SAFE | _NO_EXEC)
    for name, wanted in limits.items():
        which = getattr(resource, f"RLIMIT_{name}")
        ceiling = resource.getrlimit(which)[1]
        value = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(which, (value, value))

    with open("/proc/sys/kernel/cap_last_cap", "rb") as last:
        for capability in range(int(last.read()) + 1):
            _call("prctl", _DROP_BOUNDING, capability, 0, 0, 0)
    _set_capabilities(0)
    _call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    rules = ctypes.create_string_buffer(seccomp_filter)
    program = struct.pack("HP", len(seccomp_filter) // 8, ctypes.addressof(rules))
    _call("prctl", _SET_SECCOMP, 2, program, 0, 0)
