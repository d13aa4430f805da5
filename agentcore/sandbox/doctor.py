"""Finds what this host lacks for running agents, by trying it."""

import asyncio
import platform
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from pydantic import BaseModel

from agentcore.errors import InfraError
from agentcore.limits import RunLimits
from agentcore.runtimes import ensure_runtime
from agentcore.sandbox import Job
from agentcore.sandbox.bubblewrap import bubblewrap
from agentcore.sandbox.seccomp import compiled_filter

_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_APPARMOR_FIX = (
    "AppArmor restricts user namespaces here. As root, put `profile bwrap /usr/bin/bwrap "
    "flags=(unconfined) { userns, }` in /etc/apparmor.d/bwrap and run `systemctl reload apparmor`."
)
_NAMESPACE_FIX = (
    "The sandbox needs user namespaces, or root. Set the sysctl `user.max_user_namespaces` above "
    "0; in a container, allow them or use a virtual machine."
)


class Finding(BaseModel, frozen=True):
    name: str
    ok: bool
    detail: str


def examine_host() -> list[Finding]:
    """Stops at the first thing lacking, since each test needs the ones before it."""
    tests: dict[str, Callable[[], str]] = {
        "bubblewrap": bubblewrap,
        "kernel": _kernel,
        "seccomp": lambda: f"a filter of {len(compiled_filter()) // 8} instructions",
        "runtime": lambda: str(ensure_runtime().python),
        "node (optional)": _node,
        "sandbox": _sandbox,
    }
    findings = []
    for name, test in tests.items():
        try:
            findings.append(Finding(name=name, ok=True, detail=test()))
        except InfraError as error:
            return [*findings, Finding(name=name, ok=False, detail=str(error))]
    return findings


def require_working_host() -> None:
    if not (last := examine_host()[-1]).ok:
        raise InfraError(last.detail)


def _kernel() -> str:
    release = platform.release()
    if [int(part) for part in re.findall(r"\d+", release)[:2]] < [5, 14]:
        raise InfraError(
            f"Linux {release} counts all runs' processes against one limit. Use 5.14 or later."
        )
    return release


def _node() -> str:
    found = shutil.which("node") and shutil.which("npm")
    return "found" if found else "not found; JavaScript and TypeScript agents need Node.js and npm"


def _sandbox() -> str:
    from agentcore.sandbox.host import Sandbox

    try:
        with Sandbox() as sandbox:
            job = Job(["python", "-c", "import httpx"], {}, {}, RunLimits())
            result = asyncio.run(sandbox.run(job))
    except InfraError as error:
        restricted = _APPARMOR.exists() and _APPARMOR.read_text().strip() == "1"
        raise InfraError(f"{error}\n{_APPARMOR_FIX if restricted else _NAMESPACE_FIX}") from error
    if result.exit_code:
        raise InfraError(
            f"The runtime's Python does not start in the sandbox:\n{result.output}\n"
            "Its installation must be readable by every user."
        )
    cold = ", started cold since namespaces cannot nest here, which is slower"
    return f"a program ran in it{cold if sandbox.cold else ''}"
