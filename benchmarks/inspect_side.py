"""The same work in Inspect AI: the agent as a subprocess, with no isolation and no transcript."""

import json
import sys
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, Scorer, Target, accuracy, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import sandbox

PYTHON, AGENT, TASKS, TRIALS, AT_ONCE = sys.argv[1:]


@solver
def run_agent() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        await sandbox().exec(
            [PYTHON, AGENT, state.input_text], env={"MODEL": "m", "STEP_CAP": "20"}
        )
        return state

    return solve


@scorer(metrics=[accuracy()])
def run_check() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        return Score(value=int((await sandbox().exec([PYTHON, target.text])).success))

    return score


samples = [
    Sample(
        input="Set the timeout to 30",
        target=str(task / "check.py"),
        files={file.name: str(file) for file in (task / "start").iterdir()},
    )
    for task in sorted(Path(TASKS).iterdir())
]
task = inspect_ai.Task(
    samples, solver=run_agent(), scorer=run_check(), sandbox="local", epochs=int(TRIALS)
)
# By default it runs one subprocess for each core, which would leave them idle behind a slow model.
at_once = dict.fromkeys(["max_samples", "max_subprocesses"], int(AT_ONCE) or None)
(log,) = inspect_ai.eval(task, model="mockllm/model", display="none", **at_once)
print(json.dumps({"runs_passed": sum(one.scores["run_check"].value for one in log.samples)}))
