"""The jails in which a Harbor task's two scripts run."""

import json
from dataclasses import replace

from agentcore import roots, trees
from agentcore.checks.jobs import program
from agentcore.limits import RunLimits
from agentcore.sandbox import Job
from agentcore.tasks.task import Harbor, Task
from agentcore.text import shorten
from agentcore.trees import Kind, Tree

SOLVE = f"{roots.SOLUTION}/solve.sh"
_STAND_INS = "apt apt-get curl pip pip3 uv uvx pytest python python3".split()


def solution_job(task: Task, harbor: Harbor, limits: RunLimits) -> Job:
    job = _job(SOLVE, task.source, harbor.solution_env, limits.at_most(harbor.agent_seconds))
    return replace(job, work=task.start, rooted_in=harbor.workdir, keep_work=True)


def verifier_job(task: Task, harbor: Harbor, final: Tree, limits: RunLimits) -> Job:
    """It exits 0 only on a full reward, written in this jail."""
    if harbor.artifacts is not None:
        left = trees.all_paths(final).intersection(harbor.artifacts)
        # As in Harbor, each that the agent left takes the place of the verifier's own.
        final = {
            path: entry
            for tree, is_the_agents in ((task.check_files, False), (final, True))
            for path, entry in tree.items()
            if trees.lies_in_any(path, left) == is_the_agents
        }
    work = {path: entry for path, entry in final.items() if not trees.lies_in(path, roots.REWARDS)}
    work = trees.without_implied_folders(work | {roots.REWARDS: trees.FOLDER})
    limits = limits.at_most(harbor.verifier_seconds)
    job = _job(task.facts.check, task.check_files, harbor.verifier_env, limits)
    return replace(
        job,
        command=[*job.command, f"/{roots.REWARDS}"],
        work={"tmp": trees.FOLDER} | work,
        rooted_in=harbor.verifier_workdir,
    )


def why_no_reward(output: str) -> str:
    """Our own last line, and then the script's last words, which say more."""
    lines = [line.strip("=! ") for line in output[-5000:].splitlines() if line.strip("=! ")]
    return " ".join(shorten(line, 200) for line in (*lines[-1:], *lines[-3:-1]))


def _job(script: str, files: Tree, variables: dict[str, str], limits: RunLimits) -> Job:
    folder = script.partition("/")[0]
    own = {
        path: trees.runnable(entry) if path.endswith(".sh") and entry.kind is Kind.FILE else entry
        for path, entry in trees.subtree(files, folder).items()
    }
    stand_in = trees.runnable(program("stand_in.sh"))
    return Job(
        command=["python", "/check/harbor.py", f"/{script}"],
        work={},
        folders={
            f"/{folder}": own,
            "/check": {
                "harbor.py": program("harbor.py"),
                "plugins/thrice_pytest.py": program("thrice_pytest.py"),
                "plugins/sitecustomize.py": program("sitecustomize.py"),
                **{f"bin/{name}": stand_in for name in _STAND_INS},
            },
        },
        limits=limits,
        stdin=json.dumps(variables).encode(),
    )
