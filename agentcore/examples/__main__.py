"""Copies the examples to a folder."""

import argparse
import shutil
from pathlib import Path

from agentcore.examples import STARTER_TASKS, agent_sources


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m agentcore.examples", description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder that does not exist yet")
    folder = parser.parse_args().folder
    if folder.exists():
        parser.error(f"{folder} exists already")
    shutil.copytree(STARTER_TASKS, folder / "tasks", ignore=shutil.ignore_patterns("__pycache__"))
    for name, source in agent_sources().items():
        (folder / f"{name}.py").write_text(source, "utf-8")
    print(f"The starter tasks and the example agents are in {folder}")


if __name__ == "__main__":
    main()
