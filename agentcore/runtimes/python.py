"""Builds the runtime once, with uv, from the lock beside this file."""

import fcntl
import hashlib
import logging
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import platformdirs

from agentcore.errors import InfraError

logger = logging.getLogger(__name__)
LOCK = Path(__file__).with_name("python.lock")


@dataclass(frozen=True)
class Runtime:
    folder: Path
    base_prefix: Path  # the installation that holds the interpreter and the standard library


@cache
def runtime_name() -> str:
    lock = hashlib.sha256(LOCK.read_bytes()).hexdigest()[:12]
    return f"python{sys.version_info.major}.{sys.version_info.minor}-{lock}"


def ensure_runtime() -> Runtime:
    interpreter = Path(sys.executable).resolve()
    cache_folder = Path(os.environ.get("THRICE_CACHE") or platformdirs.user_cache_dir("thrice"))
    place = hashlib.sha256(bytes(interpreter)).hexdigest()[:8]
    folder = cache_folder.absolute() / f"{runtime_name()}-{place}"
    try:
        if not (folder / "ready").exists():
            cache_folder.mkdir(parents=True, exist_ok=True)
            with (cache_folder / "building.lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not (folder / "ready").exists():
                    _build(folder, interpreter)
    except OSError as error:
        raise InfraError(
            f"The agents' runtime cannot be built: {error}. Set THRICE_CACHE to a writable folder."
        ) from error
    return Runtime(folder, Path(sys.base_prefix).resolve())


def _build(folder: Path, interpreter: Path) -> None:
    logger.warning("Building the agents' runtime. This happens once.")
    shutil.rmtree(folder, ignore_errors=True)
    _uv("venv", "--relocatable", "--no-project", "--python", interpreter, folder)
    # Runs see the folder read-only, so they could never save bytecode themselves. Copies, not
    # links into uv's cache, since their modes change below.
    _uv(
        *("pip", "sync", "--require-hashes", "--compile-bytecode", "--link-mode=copy"),
        *("--python", folder / "bin" / "python", LOCK),
    )
    # Started by root, runs are another user, who must be able to read it whatever the umask.
    subprocess.run(["chmod", "-R", "a+rX,go-w", folder], check=True)
    (folder / "ready").touch()


def _uv(*arguments: str | Path) -> None:
    import uv

    result = subprocess.run(
        [uv.find_uv_bin(), "--quiet", *arguments], capture_output=True, text=True, cwd="/"
    )
    if result.returncode:
        raise InfraError(
            f"The agents' runtime cannot be built. It needs PyPI once.\n{result.stderr.strip()}"
        )
