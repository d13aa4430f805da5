"""The one definition of what a jailed program can see."""

import os
import shutil
import site
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from agentcore.runtimes import Runtime
from agentcore.runtimes.installers import INTERPRETER
from agentcore.sandbox.bubblewrap import bubblewrap
from agentcore.sandbox.launcher import AGENT_ID, COLD_CAPABILITIES

ENVIRONMENT = {
    "PATH": "/runtime/bin:/node_modules/.bin:/opt/bin:/usr/local/bin:/usr/bin:/bin",
    "HOME": "/home/agent",
    "USER": "agent",
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    # Output survives a kill, and the two streams stay in order.
    "PYTHONUNBUFFERED": "1",
    # There is nothing to verify in here, and loading the roots costs each HTTP client 20 ms.
    "SSL_CERT_DIR": "/etc/ssl/certs",
}
_LAUNCHER = "/opt/thrice_launcher"
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_MOUNT_POINTS = (
    "/work /agent /check /start /reply /tests /solution /tmp /home/agent /dev/pts /dev/shm".split()
)
_DEVICE_LINKS = {
    "ptmx": "pts/ptmx",
    "fd": "/proc/self/fd",
    **{name: f"/proc/self/fd/{at}" for at, name in enumerate(("stdin", "stdout", "stderr"))},
}
_UNUSED_IDS = range(60_600, 61_184)
_PYTHON = Path(sys.base_prefix).resolve()
_PACKAGE = Path(__file__).resolve().parents[1]


def reserve_user(reservation: socket.socket) -> int:
    """Who a run with a jail of its own is, if root builds that jail and so needs no namespace.

    The kernel counts processes by user, so each is another, from a range that no account has. It
    is this run's, among all on the host, until the socket closes.
    """
    for user in _UNUSED_IDS:
        with suppress(OSError):
            reservation.bind(f"\0thrice-user-{user}")
            return user
    raise OSError("too many runs have started cold")


def files(user: int | None) -> dict[str, bytes]:
    """These are copied in, so that they are readable whoever installed Thrice."""
    agent = user or AGENT_ID
    sources = (_PACKAGE / "sandbox" / "launcher").glob("*.py")
    return {
        "/etc/passwd": b"agent:x:%d:%d::/home/agent:/bin/sh\n" % (agent, agent)
        + b"nobody:x:65534:65534::/:/bin/false\n",
        "/etc/group": b"agent:x:%d:\nnogroup:x:65534:\n" % agent,
        "/etc/hosts": b"127.0.0.1 localhost sandbox\n",
        **{f"{_LAUNCHER}/{path.name}": path.read_bytes() for path in sources},
    }


def command(
    runtime: Runtime, private: Sequence[Path], opened: dict[str, int], cold: bool, user: int | None
) -> list[str]:
    """Bubblewrap's command line, up to the launcher's arguments. `opened` holds `files()`.

    A cold launcher lays its one run out in these namespaces, and so starts with the right to.
    """
    words = [bubblewrap(), "--new-session", "--as-pid-1", "--hostname", "sandbox"]
    words += [f"--unshare-{name}" for name in ("pid", "net", "ipc", "uts", "cgroup-try")]
    start = ["/runtime/bin/python", "-m", "thrice_launcher"]
    capabilities = list(COLD_CAPABILITIES) if cold else []
    if os.geteuid() == 0:
        # In a user namespace root would stay root to the kernel, above the process limit. So root
        # builds the jail, and its first program becomes someone else.
        start[:0] = [str(INTERPRETER), "-S", "-m", "thrice_launcher.leave_root", str(user or 0)]
        capabilities += ["SETUID", "SETGID", "SYS_ADMIN", "DAC_READ_SEARCH"]
    else:
        words += ["--unshare-user", "--uid", str(AGENT_ID), "--gid", str(AGENT_ID)]
    words += ["--cap-drop", "ALL"]
    for capability in capabilities:
        words += ["--cap-add", f"CAP_{capability}"]
    for point in (*_MOUNT_POINTS, "/etc/ssl/certs", "/opt/bin", _LAUNCHER):
        words += _folder(Path(point))
    words += _programs(runtime, private)
    for path, descriptor in opened.items():
        words += ["--perms", "0644", "--file", str(descriptor), path]
    # Not with --dev, for which bubblewrap itself nests a user namespace.
    for name in ("null", "zero", "full", "random", "urandom", "tty"):
        words += ["--dev-bind", f"/dev/{name}", f"/dev/{name}"]
    for name, target in _DEVICE_LINKS.items():
        words += ["--symlink", target, f"/dev/{name}"]
    return [*words, "--proc", "/proc", "--remount-ro", "/", "--chdir", "/opt", *start]


def _folder(path: Path) -> Iterator[str]:
    for folder in (*reversed(path.parents[:-1]), path):
        yield from ("--dir", str(folder))


def python_folders() -> list[Path]:
    """Those that are shown besides the system's."""
    return [] if _PYTHON.is_relative_to("/usr") else [_PYTHON / "bin", _PYTHON / "lib"]


def _programs(runtime: Runtime, private: Sequence[Path]) -> Iterator[str]:
    shown = [Path(path) for path in _SYSTEM if os.path.isdir(path) and not os.path.islink(path)]
    shown += python_folders()
    for path in shown:
        yield from (*_folder(path), "--ro-bind", str(path), str(path))
    for link in filter(os.path.islink, _SYSTEM):
        yield from ("--symlink", os.readlink(link), link)
    for name in ("/etc/ld.so.cache", "/etc/alternatives"):
        yield from ("--ro-bind-try", name, name)
    yield from ("--ro-bind", str(runtime.python), "/runtime")
    if (node := shutil.which("node")) and not os.path.realpath(node).startswith("/usr/bin/"):
        yield from ("--ro-bind", os.path.realpath(node), "/opt/bin/node")
    if runtime.node:
        # At the top, where both kinds of module look last. ES modules ignore NODE_PATH.
        yield from ("--ro-bind", str(runtime.node / "node_modules"), "/node_modules")

    # Thrice, with its example solutions, or its data may be installed among the system's programs.
    installed = map(Path, site.getsitepackages([str(_PYTHON)]))
    covered: list[Path] = []
    for path in sorted({path.resolve() for path in (_PACKAGE, *installed, *private)}):
        visible = any(path.is_relative_to(top) for top in shown)
        if not visible or not path.exists() or any(map(path.is_relative_to, covered)):
            continue
        covered.append(path)
        if path.is_dir():
            yield from ("--tmpfs", str(path), "--remount-ro", str(path))
        else:
            yield from ("--ro-bind", "/dev/null", str(path))
