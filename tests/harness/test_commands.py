import json
import threading

import pytest

from agentcore import examples
from agentcore.outcomes import Reason
from tests.support.files import AGENTS, task_files, write
from tests.support.provider import KEY


def test_the_reference_agent_passes_the_starter_set(thrice, tmp_path):
    done = thrice("run", examples.REFERENCE_AGENT, examples.STARTER_TASKS, "--json", "--out", "out")
    report = json.loads(done.stdout)
    assert done.returncode == 0
    assert (report["tasks"], report["tasks_passed"], report["runs_passed"]) == (20, 20, 60)
    assert report["pass_hat_k"] == {"1": 1, "2": 1, "3": 1}
    assert json.loads(thrice("report", "out/runs.jsonl", "--json").stdout) == report
    assert json.loads((tmp_path / "out/report.json").read_text()) == report
    lines = [json.loads(line) for line in (tmp_path / "out/runs.jsonl").read_text().splitlines()]
    assert len({line["transcript"] for line in lines}) == 60
    assert json.loads((tmp_path / "out" / lines[0]["transcript"]).read_text())["transcript"][
        "calls"
    ]


@pytest.mark.parametrize("name", ["no_sdk", "streaming", *examples.TASK_FLAWS])
def test_each_example_passes_or_fails_for_its_own_reason(thrice, tmp_path, name):
    write(tmp_path, {"agent.py": AGENTS[name]})
    trials = 3 if name == "loses_writes" else 1
    done = thrice("run", "agent.py", examples.STARTER_TASKS, "--trials", trials, "--json")
    reasons = {Reason(failure["reason"]) for failure in json.loads(done.stdout)["failures"]}
    assert reasons == {*examples.TASK_FLAWS.get(name, ())[:1]}


def test_the_starter_set_is_sound(thrice):
    done = thrice("check", examples.STARTER_TASKS)
    assert (done.returncode, done.stdout) == (0, "20 of 20 tasks sound.\n")


def test_check_lists_problems_and_exits_1(thrice, tmp_path):
    write(tmp_path, task_files("tasks/lax", {"check.py": "pass"}))
    done = thrice("check", "tasks", "--json")
    lax, sound = json.loads(done.stdout)["tasks"]
    assert (done.returncode, lax["id"], lax["valid"], len(lax["problems"])) == (1, "lax", False, 1)
    assert sound == {"id": "timeout", "valid": True, "problems": []}


def test_run_on_a_live_model_retries_a_void_attempt(thrice, tmp_path, provider):
    trouble, healthy = [(401, {}), (401, {})], provider.answer
    provider.answer = lambda request: trouble.pop() if trouble else healthy(request)
    live = ("--base-url", provider.url, "--model", "m", "--trials", 1)
    done = thrice("run", "agent.py", "tasks", *live, OPENAI_API_KEY=KEY)
    assert done.stdout.startswith("1 of 1 task passed (21% to 100%).")
    log = (tmp_path / "thrice-results/1/runs.jsonl").read_text().splitlines()
    assert [json.loads(line)["outcome"] for line in log] == ["infra_error", "pass"]
    assert provider.seen[0][1] == f"Bearer {KEY}"


def test_runs_of_a_grading_go_at_once(thrice, provider):
    everyone, healthy = threading.Barrier(12, timeout=60), provider.answer
    provider.answer = lambda request: (everyone.wait(), healthy(request))[1]
    live = ("--base-url", provider.url, "--model", "m", "--trials", 12, "--json")
    assert json.loads(thrice("run", "agent.py", "tasks", *live).stdout)["runs_passed"] == 12


def test_earlier_results_are_never_overwritten(thrice):
    assert thrice("run", "agent.py", "tasks", "--out", "out").returncode == 0
    again = thrice("run", "agent.py", "tasks", "--out", "out")
    assert (again.returncode, "already holds results" in again.stderr) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "missing.py", "tasks"], "missing.py cannot be read"),
        (["run", "agent.py", "agent.py"], "no tasks here"),
        (["run", "agent.py", "tasks", "--model", "m"], "together"),
        (["run", "agent.py", "tasks", "--model", "m", "--base-url", "host"], "must look like"),
        (["run", "agent.py", "tasks", "--trials", "21"], "limit of 20"),
        (["report", "agent.py"], "not a run log"),
    ],
)
def test_bad_input_exits_2_with_one_json_document(thrice, arguments, cause):
    done = thrice(*arguments, "--json")
    assert done.returncode == 2
    assert cause in done.stderr
    assert cause in json.loads(done.stdout)["error"]


def test_run_loads_no_server_or_scipy(thrice):
    imports = thrice("run", "agent.py", "tasks", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "aiohttp" in imports
    assert not [name for name in ("django", "celery", "scipy", "pandas") if f" {name}" in imports]


def test_doctor_names_what_is_lacking_and_the_fix(thrice):
    assert json.loads(thrice("doctor", "--json").stdout)["ok"]
    done = thrice("doctor", PATH="/nowhere")
    assert (done.returncode, "apt install bubblewrap" in done.stdout) == (1, True)
