"""`thrice run` beside Inspect AI, on the same agents, tasks and model."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import uv

from agentcore import examples
from agentcore.runtimes import ensure_runtime
from benchmarks.measuring import measure, median
from benchmarks.workload import TRIALS, model, task_files
from tests.support.files import write
from tests.support.site import THRICE

INSPECT = "inspect-ai==0.3.299"


def main(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        tasks = write(Path(scratch, "tasks"), task_files(options.tasks))
        venv, python = Path(scratch, "inspect"), ensure_runtime().python / "bin" / "python"
        subprocess.run([uv.find_uv_bin(), "-q", "venv", "-p", sys.executable, venv], check=True)
        install = ["-q", "pip", "install", "--compile-bytecode", "-p", venv, INSPECT]
        subprocess.run([uv.find_uv_bin(), *install], check=True)
        side = Path(__file__).with_name("inspect_side.py")
        for name, delay in (("reference", 0), ("no_sdk", 0), ("reference", 1)):
            agent, costs = examples.AGENTS / f"{name}.py", {}
            with model(delay) as url:
                commands = {
                    "Thrice": [
                        THRICE,
                        "run",
                        agent,
                        tasks,
                        "--json",
                        "--base-url",
                        url,
                        "--model=m",
                    ],
                    "Inspect": [
                        venv / "bin/python",
                        side,
                        python,
                        agent,
                        tasks,
                        str(TRIALS),
                        str(64 * delay),
                    ],
                }
                env = os.environ | {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none"}
                samples: dict[str, list] = {tool: [] for tool in commands}
                for tool in [*commands] * options.repeats:
                    cost = measure(commands[tool], bool(delay), cwd=scratch, env=env)
                    assert json.loads(cost.output)["runs_passed"] == options.tasks * TRIALS, tool
                    samples[tool].append(cost)
                costs = {tool: median(some) for tool, some in samples.items()}
            print(f"  {name}, {delay} s a call")
            for at, what in enumerate(("s of CPU", "s of wall", "MB at most")[: 2 + delay]):
                ours, theirs = costs["Thrice"][at], costs["Inspect"][at]
                print(
                    f"    {what}: {ours:.1f} against {theirs:.1f}, {theirs / ours:.2f} times less"
                )
