"""CPU and wall time of `thrice run` beside Inspect AI, on the same agents, tasks and model.

.venv/bin/python benchmarks/against_inspect.py [--tasks 20] [--repeats 3]
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import uv

from agentcore import examples
from agentcore.runtimes import ensure_runtime

INSPECT = "inspect-ai==0.3.299"
TRIALS = 3
CHECK = 'import sys\nsys.exit("timeout=30" not in open("settings.txt").read().split())\n'
# Four tool calls and a last word, in each agent's own tools.
SCRIPTS = {
    "list_files": [
        ("list_files", {"path": "."}),
        ("read_file", {"path": "README.md"}),
        ("read_file", {"path": "settings.txt"}),
        ("edit_file", {"path": "settings.txt", "old": "timeout=10", "new": "timeout=30"}),
    ],
    "ls": [
        ("ls", {}),
        ("read", {"file": "README.md"}),
        ("read", {"file": "settings.txt"}),
        ("write", {"file": "settings.txt", "text": "timeout=30\n"}),
    ],
}


class Model(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        step = sum(message["role"] == "tool" for message in request["messages"])
        message: dict[str, object] = {"role": "assistant", "content": "Done."}
        for name, given in SCRIPTS[request["tools"][0]["function"]["name"]][step : step + 1]:
            function = {"name": name, "arguments": json.dumps(given)}
            message["tool_calls"] = [{"id": f"c{step}", "type": "function", "function": function}]
        usage = {"prompt_tokens": 100, "completion_tokens": 10}
        body = json.dumps({"choices": [{"index": 0, "message": message}], "usage": usage}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def write_tasks(folder: Path, number: int) -> None:
    for task in (folder / f"task-{at}" for at in range(number)):
        (task / "start").mkdir(parents=True)
        (task / "task.yaml").write_text("goal: Set the timeout to 30\nallowed_changes: ['*.txt']")
        (task / "start" / "README.md").write_text(f"# Project {task.name}\n")
        (task / "start" / "settings.txt").write_text(f"name={task.name}\ntimeout=10\n")
        (task / "check.py").write_text(CHECK)


def measure(command: list[str | Path], **options: object) -> tuple[float, float, str]:
    """The CPU of the whole process tree. The model runs in this process, and is not counted."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    output = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2]), time.monotonic() - started, output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    ThreadingHTTPServer.request_queue_size = 256
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url, runs = f"http://127.0.0.1:{server.server_port}/v1", options.tasks * TRIALS

    with tempfile.TemporaryDirectory() as scratch:
        tasks, venv = Path(scratch, "tasks"), Path(scratch, "inspect")
        write_tasks(tasks, options.tasks)
        subprocess.run([uv.find_uv_bin(), "-q", "venv", "-p", sys.executable, venv], check=True)
        install = ["-q", "pip", "install", "--compile-bytecode", "-p", venv, INSPECT]
        subprocess.run([uv.find_uv_bin(), *install], check=True)
        environment = os.environ | {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none"}
        python = ensure_runtime().python / "bin" / "python"
        for name in ("reference", "no_sdk"):
            agent = examples.AGENTS / f"{name}.py"
            commands: dict[str, list[str | Path]] = {
                "Thrice": [Path(sys.executable).with_name("thrice"), "run", agent, tasks, "--json"],
                "Inspect": [venv / "bin/python", Path(__file__).with_name("inspect_side.py")],
            }
            commands["Thrice"] += ["--base-url", url, "--model", "m"]
            commands["Inspect"] += [python, agent, tasks, str(TRIALS)]
            medians = {}
            for tool, command in commands.items():
                samples = [
                    measure(command, cwd=scratch, env=environment) for _ in range(options.repeats)
                ]
                assert all(json.loads(output)["runs_passed"] == runs for *_, output in samples), (
                    tool
                )
                cpu, wall = (statistics.median(sample[at] for sample in samples) for at in (0, 1))
                medians[tool] = cpu
                print(f"{name:10} {tool:8} {runs} runs: {cpu:5.1f} s of CPU, {wall:5.1f} s of wall")
            print(
                f"{name:10} Thrice uses {medians['Inspect'] / medians['Thrice']:.1f} times less CPU"
            )


if __name__ == "__main__":
    main()
