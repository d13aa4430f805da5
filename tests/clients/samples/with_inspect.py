"""Run by a Python that has inspect_ai. It prints one JSON document."""

import json
import sys

from inspect_ai import Epochs, Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import list_eval_logs, read_eval_log, recompute_metrics
from inspect_ai.model import ChatMessageAssistant
from inspect_ai.scorer import Score, accuracy, scorer
from inspect_ai.solver import solver
from inspect_ai.util import LimitExceededError


def figures(log):
    return {one.reducer: one.metrics["accuracy"].value for one in log.results.scores}


def read(folder):
    (listed,) = list_eval_logs(folder)
    log = read_eval_log(listed)
    written, log.results = figures(log), None
    recompute_metrics(log)
    roles = sorted({message.role for sample in log.samples for message in sample.messages})
    return {"written": written, "computed": figures(log), "roles": roles}


@solver
def acts(troubled):
    async def solve(state, generate):
        state.messages.append(ChatMessageAssistant(content="Done."))
        if troubled and (state.sample_id, state.epoch) == (2, 1):
            raise RuntimeError("The provider is down.")
        if troubled and (state.sample_id, state.epoch) == (1, 3):
            raise LimitExceededError("message", value=9, limit=9)
        return state

    return solve


@scorer(metrics=[accuracy()])
def right():
    async def score(state, target):
        return Score(value="C" if state.epoch <= state.sample_id + 1 else "P")

    return score


@scorer(metrics=[accuracy()])
def polite():
    async def score(state, target):
        return Score(value=True)

    return score


def write(folder, form):
    def run(troubled=False, scorers=(right,), **options):
        task = Task(
            dataset=[Sample(id=at, input="Go.") for at in range(5)],
            solver=acts(troubled),
            scorer=[one() for one in scorers],
            epochs=Epochs(3, ["pass_k_1", "pass_k_2", "pass_k_3"]),
        )
        settings = {"log_dir": folder, "log_format": form, "display": "none", "limit": 4}
        (log,) = eval(task, model="mockllm/model", **settings, **options)
        return log

    clean = run()
    return {
        "figures": figures(clean),
        "clean": clean.location,
        "troubled": run(True, fail_on_error=False).location,
        "aborted": run(True, max_samples=1).location,
        "two_scorers": run(scorers=(right, polite)).location,
    }


print(json.dumps({"read": read, "write": write}[sys.argv[1]](*sys.argv[2:])))
