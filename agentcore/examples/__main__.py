"""Copies the examples to a folder."""

import argparse
import shutil
from pathlib import Path

from agentcore import archives
from agentcore.examples import STARTER_TASKS, agent_sources
from agentcore.examples.suites import sample_suites


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m agentcore.examples", description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder that does not exist yet")
    folder = parser.parse_args().folder
    if folder.exists():
        parser.error(f"{folder} exists already")
    shutil.copytree(STARTER_TASKS, folder / "tasks", ignore=shutil.ignore_patterns("__pycache__"))
    for name, source in agent_sources().items():
        (folder / f"{name}.py").write_text(source, "utf-8")
    (folder / "suites").mkdir()
    for name, suite in sample_suites().items():
        (folder / "suites" / f"{name}.zip").write_bytes(archives.pack(suite))
    print(f"The starter tasks, the example agents and the sample suites are in {folder}")


if __name__ == "__main__":
    main()
