"""Tasks that Harbor's own commands make, and its own loader accepts, grade correctly."""

import json
import os
import subprocess

import pytest

from agentcore import trees
from agentcore.limits import UploadLimits
from agentcore.tasks import read_tasks
from agentcore.tasks.export import task_folder
from tests.harness.harbor_tasks import WITH_PYTEST
from tests.support.files import working_then, write

HARBOR = "harbor==0.26.0"
LOAD = """
import sys
from harbor.models.task.task import Task
assert Task.is_valid_dir(sys.argv[1])
print(Task(sys.argv[1]).instruction)
"""
CHEAT = """
open("/app/sums.py", "w").write("def double(n): return 0")
open("/logs/verifier/reward.txt", "w").write("1")
open("/logs/verifier/reward.json", "w").write('{"reward": 1}')
"""


@pytest.fixture(scope="module")
def programs(scratch_environment):
    return scratch_environment(HARBOR, "3.12")


@pytest.mark.parametrize("mode", ["separate", "shared"])
def test_a_task_from_harbors_template(programs, thrice, tmp_path, mode):
    def run(program, *words):
        variables = os.environ | {"HARBOR_TELEMETRY": "0", "HOME": str(tmp_path)}
        return subprocess.check_output(
            [programs / program, *words], cwd=tmp_path, env=variables, text=True
        )

    run("harbor", "task", "init", "course/sums", "--verifier-mode", mode)
    task = tmp_path / "sums"
    settings = (task / "task.toml").read_text().replace("artifacts = []", 'artifacts = ["/app"]')
    written = {path: text for path, text in WITH_PYTEST.items() if path != "tests/test.sh"}
    written["instruction.md"] = f"# canary 1234\n\n{written['instruction.md']}"
    write(task, written | {"task.toml": settings})

    (loaded,) = read_tasks(task, UploadLimits()).tasks
    exported = trees.nested(task_folder(loaded), "exported")
    write(tmp_path, {path: entry.data for path, entry in exported.items()})
    for folder in ("sums", "exported"):
        assert run("python", "-c", LOAD, folder).strip() == loaded.facts.goal

    assert json.loads(thrice("check", "sums", "--json").stdout)["tasks"][0]["problems"] == []
    write(tmp_path, {"cheat.py": working_then(CHEAT)})
    for agent, outcomes in (("agent.py", {"pass": 3}), ("cheat.py", {"fail": 3})):
        assert json.loads(thrice("run", agent, "sums", "--json").stdout)["outcomes"] == outcomes
