"""Builds each runtime once, and keeps it in a cache."""

import hashlib
import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import platformdirs

from agentcore.errors import InfraError
from agentcore.runtimes import installers
from agentcore.runtimes.packages import Packages

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Runtime:
    python: Path  # a virtual environment
    node: Path | None = None  # the folder that holds node_modules


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


@cache
def runtime_name() -> str:
    locks = _hash(installers.PYTHON_LOCK.read_text(), installers.NODE_LOCK.read_text())
    return f"python{sys.version_info.major}.{sys.version_info.minor}-{locks}"


def ensure_runtime(packages: Packages | None = None, node: bool = False) -> Runtime:
    """A host without Node.js has no Node runtime, and an agent that needs one is told."""
    packages = packages or Packages()
    python_key = _hash(
        runtime_name(), str(installers.INTERPRETER), packages.pypi_pins or packages.pypi
    )
    python = _cached(f"python-{python_key}", installers.install_python, packages)
    if not (node and shutil.which("node")):
        return Runtime(python)
    node_key = _hash(runtime_name(), packages.npm_pins or packages.npm)
    return Runtime(python, _cached(f"node-{node_key}", installers.install_node, packages))


def prepare(packages: Packages) -> Packages:
    """Pins the packages' versions, and proves that they install."""
    pinned = Packages(
        pypi=packages.pypi,
        npm=packages.npm,
        pypi_pins=installers.pin_python(packages) if packages.pypi else (),
        npm_pins=installers.pin_node(packages) if packages.npm else (),
    )
    ensure_runtime(pinned, node=bool(packages.npm))
    return pinned


def _cached(name: str, install: Callable[[Path, Packages], None], packages: Packages) -> Path:
    home = Path(os.environ.get("THRICE_CACHE") or platformdirs.user_cache_dir("thrice")).absolute()
    folder, ready = home / name, home / name / "ready"
    try:
        if ready.exists():
            return folder
        from filelock import FileLock

        home.mkdir(parents=True, exist_ok=True)
        with FileLock(home / f"{name}.lock"):
            if not ready.exists():
                logger.warning("Building the agents' runtime %s. This happens once.", name)
                shutil.rmtree(folder, ignore_errors=True)
                install(folder, packages)
                if os.name == "posix":
                    # Started by root, runs are another user, who must read it whatever the umask.
                    subprocess.run(["chmod", "-R", "a+rX,go-w", folder], check=False)
                ready.touch()
    except OSError as error:
        raise InfraError(
            f"The agents' runtime cannot be built: {error}. Set THRICE_CACHE to a writable folder."
        ) from error
    return folder
