"""uv and npm, held to downloading: no package's own code runs outside the sandbox."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from agentcore.errors import InfraError
from agentcore.runtimes.packages import HERE, Packages

INTERPRETER = Path(sys.executable).resolve()
PYTHON_LOCK = HERE / "python.lock"
NODE_LOCK = HERE / "node" / "package-lock.json"
_WHEELS_ONLY = ("--only-binary", ":all:")
_PATIENCE = 1800


def pin_python(packages: Packages) -> tuple[str, ...]:
    with tempfile.TemporaryDirectory() as folder:
        wanted, pins = Path(folder, "wanted.in"), Path(folder, "pins.txt")
        wanted.write_text("\n".join(packages.python_names))
        # uv keeps the versions in an existing output file wherever it can.
        shutil.copy(PYTHON_LOCK, pins)
        plain = ("--no-header", "--no-annotate", "--universal", *_WHEELS_ONLY)
        _uv("pip", "compile", *plain, "--python", INTERPRETER, wanted, "--output-file", pins)
        return tuple(pins.read_text().splitlines())


def install_python(folder: Path, packages: Packages) -> None:
    _uv("venv", "--relocatable", "--no-project", "--python", INTERPRETER, folder)
    requirements: Sequence[str | Path] = ["--require-hashes", PYTHON_LOCK]
    if packages.pypi:
        requirements = [listing := folder / "pins.txt"]
        listing.write_text("\n".join(packages.pypi_pins or pin_python(packages)))
    # Copies, not links into uv's cache, since their modes are changed afterwards.
    _uv("pip", "sync", *_WHEELS_ONLY, "--link-mode=copy", "--python", folder, *requirements)
    # Runs see the folder read-only, so they could never save bytecode. The runtime's own Python
    # would run packages' start-up files, and some packages hold files that do not compile.
    compiling = [str(INTERPRETER), "-I", "-S", "-m", "compileall", "-qq", "-j0", str(folder)]
    subprocess.run(compiling, capture_output=True, check=False)


def pin_node(packages: Packages) -> tuple[str, ...]:
    with tempfile.TemporaryDirectory() as folder:
        _npm(Path(folder), "install", "--package-lock-only", *packages.npm)
        chosen = json.loads(Path(folder, "package.json").read_text())["dependencies"]
    return tuple(f"{name}@{version}" for name, version in chosen.items())


def install_node(folder: Path, packages: Packages) -> None:
    folder.mkdir()
    extra = packages.npm_pins or packages.npm
    _npm(folder, *(["install", *extra] if extra else ["ci"]))


def _uv(*arguments: str | Path) -> None:
    import uv

    _run([uv.find_uv_bin(), "--quiet", *arguments], Path(INTERPRETER.anchor))


def _npm(folder: Path, *arguments: str) -> None:
    if not (npm := shutil.which("npm")):
        raise InfraError("JavaScript packages need npm. Install it beside Node.js.")
    for name in ("package.json", NODE_LOCK.name):
        shutil.copy(NODE_LOCK.with_name(name), folder)
    quiet = ("--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error", "--save-exact")
    # A dependency on a git repository would be built, whatever is said about scripts.
    _run([npm, *arguments, *quiet, "--ignore-scripts", "--git=false"], folder)


def _run(command: Sequence[str | Path], folder: Path) -> None:
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=_PATIENCE
        )
    except subprocess.TimeoutExpired:
        raise InfraError("Installing the agents' packages took too long.") from None
    if done.returncode:
        raise InfraError(f"The agents' packages cannot be installed.\n{done.stderr.strip()[:1500]}")
