"""Inspect AI and Thrice read each other's logs, and compute the same figures."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from benchmarks.against_inspect import INSPECT
from tests.support.files import task_files, write

SIDE = Path(__file__).with_name("samples") / "with_inspect.py"


@pytest.fixture(scope="module")
def inspect(scratch_environment):
    programs = scratch_environment(INSPECT)

    def inspect(*words):
        variables = os.environ | {"HOME": str(programs.parent)}
        return json.loads(
            subprocess.check_output([programs / "python", SIDE, *words], env=variables)
        )

    return inspect


def test_inspect_reads_our_log_and_computes_the_same(inspect, thrice, tmp_path):
    write(tmp_path, task_files("tasks/other") | task_files("tasks/third"))
    thrice("run", "agent.py", "tasks", "--trials", "5", "--out", "out")
    log = tmp_path / "out/runs.jsonl"
    changed = {0: "fail", 1: "infra_error", 5: "indeterminate", 6: "timeout", 7: "stopped"}
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    lines = [line | {"outcome": changed.get(at, "pass")} for at, line in enumerate(lines)]
    log.write_text("".join(f"{json.dumps(line)}\n" for line in lines))

    report = json.loads(thrice("report", "out", "--json", "--inspect", "logs").stdout)
    (exported,) = (tmp_path / "logs").iterdir()
    assert json.loads(thrice("report", exported, "--json").stdout) == report
    found = inspect("read", tmp_path / "logs")
    assert found["computed"] == pytest.approx(found["written"])
    assert {k: found["computed"][f"pass_k_{k}"] for k in "1234"} == pytest.approx(
        report["pass_hat_k"]
    )
    assert {"assistant", "tool", "user"} <= {*found["roles"]}


@pytest.mark.parametrize("form", ["json", "eval"])
def test_we_read_inspects_logs(inspect, thrice, tmp_path, form):
    logs = inspect("write", tmp_path, form)

    def report(name, *options):
        return json.loads(thrice("report", logs[name], "--json", *options).stdout)

    clean = report("clean")
    assert (clean["tasks"], clean["tasks_passed"], clean["complete"]) == (4, 2, True)
    theirs = {name.removeprefix("pass_k_"): value for name, value in logs["figures"].items()}
    assert clean["pass_hat_k"] == pytest.approx(theirs)
    assert report("troubled")["outcomes"] == {"pass": 8, "fail": 2, "stopped": 1, "infra_error": 1}
    aborted = report("aborted")
    assert (aborted["tasks"], aborted["complete"], aborted["interval"]) == (4, False, None)

    refused = thrice("report", logs["two_scorers"])
    assert refused.returncode == 2 and "polite, right. Choose one" in refused.stderr
    assert report("two_scorers", "--scorer", "right") == clean
    assert thrice("gate", logs["clean"], logs["clean"], "--max-step-growth", "0").returncode == 0
    gate = thrice("gate", logs["clean"], logs["aborted"], "--json")
    assert "complete" in json.loads(gate.stdout)["failed"]
