"""The system calls that a jailed program may not make."""

import errno
import os
import socket
from functools import cache

from agentcore.errors import InfraError

_FORBIDDEN = """
    unshare setns mount umount2 pivot_root chroot open_tree move_mount fsopen fsconfig fsmount
    fspick mount_setattr ptrace process_vm_readv process_vm_writev pidfd_getfd keyctl add_key
    request_key bpf perf_event_open userfaultfd syslog
"""
# "Not implemented" makes libraries fall back. The flags of clone3 and the work of io_uring cannot
# be filtered, and the rest hold memory that is charged to no process.
_ABSENT = "clone3 io_uring_setup memfd_create memfd_secret shmget msgget semget"
# CLONE_NEWNS, NEWCGROUP, NEWUTS, NEWIPC, NEWUSER, NEWPID and NEWNET.
_NAMESPACE_FLAGS = (0x20000, *(1 << bit for bit in range(25, 31)))
_SOCKET_FAMILIES = (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, 16)  # 16 is netlink


@cache
def compiled_filter() -> bytes:
    try:
        import pyseccomp
    except (RuntimeError, OSError) as error:
        raise InfraError(
            "The sandbox needs libseccomp. Install it with `apt install libseccomp2` or "
            "`dnf install libseccomp`."
        ) from error

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    refuse, argument = pyseccomp.ERRNO(errno.EPERM), pyseccomp.Arg
    for name in _FORBIDDEN.split():
        rules.add_rule(refuse, name)
    for name in _ABSENT.split():
        rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), name)
    for flag in _NAMESPACE_FLAGS:
        rules.add_rule(refuse, "clone", argument(0, pyseccomp.MASKED_EQ, flag, flag))
    # Some families, such as vsock, reach past a network namespace.
    no_family = pyseccomp.ERRNO(errno.EAFNOSUPPORT)
    rules.add_rule(no_family, "socket", argument(0, pyseccomp.GT, max(_SOCKET_FAMILIES)))
    for family in set(range(max(_SOCKET_FAMILIES))) - set(_SOCKET_FAMILIES):
        rules.add_rule(no_family, "socket", argument(0, pyseccomp.EQ, family))
    # Lowering the limits of process 1 would break it, which would look like our fault.
    rules.add_rule(refuse, "prlimit64", argument(0, pyseccomp.NE, 0), argument(2, pyseccomp.NE, 0))

    with open(os.memfd_create("filter"), "w+b") as exported:
        rules.export_bpf(exported)
        exported.seek(0)
        return exported.read()
