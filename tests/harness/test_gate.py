import argparse
import json

import pytest

from agentcore.cli import gate as command

OLD = "1/4 1/4 1/5, 1/5 0/6 1/5, 0/6 0/7 1/6, 1/4 1/4 1/4, 1/5 1/5 0/5, 0/7 0/7 0/6"
NEW = "1/4 1/4 1/4, 1/5 1/5 1/6, 1/6 0/7 1/6, 1/5 0/5 1/5, 1/5 1/5 1/5, 0/7 1/7 0/7"
OPTIONS = ("--min-rate", 70, "--max-step-growth", 20, "--must-pass", "t4")
OUTCOMES = {"1": "pass", "0": "fail", "x": "infra_error"}


@pytest.fixture
def gate(tmp_path, capsys):
    """Logs are written as outcome/steps for each run, or outcome/steps/hash."""

    def gate(old, new, *options):
        for name, log in (("old", old), ("new", new)):
            rows = ["task,trial,outcome,steps,task_hash"]
            for task, runs in enumerate(log.split(","), 1):
                for trial, run in enumerate(runs.split(), 1):
                    rows.append(f"t{task},{trial},{OUTCOMES[run[0]]}{run[1:].replace('/', ',')}")
            (tmp_path / name).write_text("\n".join(rows))
        command.configure(parser := argparse.ArgumentParser())
        arguments = (tmp_path / "old", tmp_path / "new", *options, "--json")
        code = command.execute(parser.parse_args(list(map(str, arguments))))
        return code, json.loads(capsys.readouterr().out)

    return gate


def test_one_lost_must_pass_run_fails_an_otherwise_better_agent(gate, thrice):
    code, found = gate(OLD, NEW, *OPTIONS)
    assert (code, found["failed"], found["better"], found["worse"]) == (1, ["must_pass"], 4, 1)
    assert found["p_value"] == pytest.approx(0.375)
    done = thrice("gate", "old", "new", *OPTIONS, "--json")
    assert (done.returncode, json.loads(done.stdout)) == (code, found)
    text = thrice("gate", "old", "new", *OPTIONS).stdout
    assert "14 of 18 runs passed" in text
    assert "98 steps against 95" in text
    assert gate(OLD, NEW.replace("0/5", "1/5"), *OPTIONS)[0] == 0


@pytest.mark.parametrize(
    ("old", "new", "options", "failed"),
    [
        ("1/5", "1/6", ["--max-step-growth", "20%"], []),
        ("1/5", "1/6", ["--max-step-growth", "19.9"], ["steps"]),
        ("1/5", "1", ["--max-step-growth", "20"], ["steps"]),
        ("1/5", "1/5 1/5", ["--max-step-growth", "0"], []),
        ("1/5 1/5", "1/5 x/50", ["--max-step-growth", "0"], ["complete"]),
        ("1", "x", ["--min-rate", "70"], ["complete", "state_rate"]),
        ("1," * 6, "1 0," * 6, [], ["not_worse"]),
        ("1", "1 " * 7 + "0 " * 3, ["--min-rate", "70"], []),
        ("1", "1 " * 7 + "0 " * 3, ["--min-rate", "70.1"], ["state_rate"]),
        ("1," * 5, "0," * 5, [], []),
        ("1," * 6, "0," * 6, [], ["not_worse"]),
        ("0," * 6, "1," * 6, [], []),
        ("1", "1, 0", [], []),
        ("1", "1", ["--must-pass", "t1", "--must-pass", "typo"], ["must_pass"]),
    ],
)
def test_each_gate_at_its_line(gate, old, new, options, failed):
    code, found = gate(old, new, *options)
    assert (code, found["failed"]) == (bool(failed), failed)


@pytest.mark.parametrize(
    ("old", "new", "name", "evidence"),
    [
        ("1 1, 1 1", "1 1, 0 x", "complete", "Undecided runs in the new log: t2."),
        ("x, 1", "1, 1", "complete", "Undecided runs in the old log: t1."),
        ("1 1, 1 1", "1 1, 1", "complete", "Fewer trials than before: t2."),
        ("1, 0", "1", "same_tasks", "Removed: t2."),
        ("1/1/a, 1/1/b", "1/1/a, 1/1/c", "same_tasks", "Changed: t2."),
    ],
)
def test_logs_that_cannot_be_compared_do_not_pass(gate, old, new, name, evidence):
    code, found = gate(old, new)
    assert (code, found["failed"], found["gates"][name]["evidence"]) == (1, [name], evidence)


@pytest.mark.parametrize("rate", ["0.7", "101", "-1", "most"])
def test_a_rate_that_is_not_plainly_a_percentage_is_bad_input(thrice, tmp_path, rate):
    (tmp_path / "runs").write_text("task,trial,outcome\nt1,1,pass")
    done = thrice("gate", "runs", "runs", "--min-rate", rate)
    assert (done.returncode, "--min-rate" in done.stderr) == (2, True)
