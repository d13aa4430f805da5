"""Runs a Harbor script. Given the folder of rewards too, it exits 0 only if the reward is 1."""

import json
import os
import subprocess
import sys
from pathlib import Path

_LARGEST = 100_000
_OPEN_SESSIONS = Path("/home/agent/.pytest-sessions")


def run(script: str) -> int:
    _OPEN_SESSIONS.mkdir()
    # Scripts read this after they have installed uv.
    (programs := Path.home() / ".local" / "bin").mkdir(parents=True)
    (programs / "env").touch()
    variables = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"} | json.load(sys.stdin)
    variables["PATH"] = f"/check/bin:{variables['PATH']}"
    self_starting = Path(script).read_bytes().startswith(b"#!")
    try:
        return subprocess.call([script] if self_starting else ["bash", script], env=variables)
    except OSError as error:
        sys.exit(f"{script} cannot be started ({error.strerror}). Check its first line.")


def rewards_in(file: Path) -> list[float]:
    if file.is_symlink() or not file.is_file() or file.stat().st_size > _LARGEST:
        raise ValueError
    if file.suffix == ".txt":
        return [float(file.read_text())]
    named = json.loads(file.read_text())
    if not (isinstance(named, dict) and named):
        raise ValueError
    if not all(isinstance(value, int | float) for value in named.values()):
        raise ValueError
    return [named["reward"]] if "reward" in named else list(named.values())


def problem(folder: Path, exit_code: int) -> str:
    if exit_code < 0:
        return "The tests were ended by a signal, so no reward counts."
    if any(_OPEN_SESSIONS.iterdir()):
        return "pytest was cut off before it finished, so no reward counts."
    # Harbor reads only the second if there are both, and the code under test could have added it.
    files = [folder / name for name in ("reward.txt", "reward.json")]
    if not (files := [file for file in files if os.path.lexists(file)]):
        return f"The tests wrote no reward.txt or reward.json in {folder}."
    for file in files:
        try:
            rewards = rewards_in(file)
        except (ValueError, OSError, RecursionError):
            return f"{file} holds no reward that can be read."
        if not os.access(file, os.W_OK):
            return f"{file} was made read-only, so it may not be the tests' own."
        if short := [reward for reward in rewards if reward != 1]:
            return f"The reward is {str(short[0]).removesuffix('.0')[:20]}, and a pass takes 1."
    return ""


if __name__ == "__main__":
    code = run(sys.argv[1])
    if len(sys.argv) < 3:
        sys.exit(128 - code if code < 0 else code)
    found = problem(Path(sys.argv[2]), code)
    sys.exit(f"\n{found}" if found else 0)
