"""Copies the examples to a folder."""

import argparse
import shutil
from pathlib import Path

from agentcore.examples import FLAWS, REFERENCE_AGENT, STARTER_TASKS


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m agentcore.examples", description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder that does not exist yet")
    folder = parser.parse_args().folder
    if folder.exists():
        parser.error(f"{folder} exists already")
    shutil.copytree(STARTER_TASKS, folder / "tasks")
    shutil.copy(REFERENCE_AGENT, folder)
    for name, flaw in FLAWS.items():
        (folder / f"{name}.py").write_text(flaw.source())
    print(f"The starter tasks, the reference agent and {len(FLAWS)} flawed ones are in {folder}")


if __name__ == "__main__":
    main()
