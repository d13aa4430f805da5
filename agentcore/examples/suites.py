"""Sample suites: a strong one, and four that only look like it. Their run logs are made up."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from agentcore import trees
from agentcore.audit.edits import edits_of
from agentcore.examples import STARTER_TASKS
from agentcore.limits import UploadLimits
from agentcore.tasks import Task, read_tasks
from agentcore.tasks.export import task_folder, yaml_file
from agentcore.trees import Entry, Tree

_TASKS = """
    count-last-page reschedule-backup lower-free-delivery raise-upload-timeout rename-function
    move-wiki-port extend-missing-coupon keep-two-weeks-of-logs
""".split()
_TRIALS = 3
_SAME_BYTES = """\
from pathlib import Path

expected = Path(__file__).parent / "checks"
for file in filter(Path.is_file, expected.rglob("*")):
    assert file.relative_to(expected).read_bytes() == file.read_bytes(), "It differs."
"""


def sample_suites() -> dict[str, Tree]:
    starter = {task.id: task for task in read_tasks(STARTER_TASKS, UploadLimits()).tasks}
    strong = [starter[name] for name in _TASKS]

    def each(change: Callable[[Task], Task]) -> list[Task]:
        return [change(task) for task in strong]

    return {
        "strong": _suite(strong, _log(strong)),
        "shallow": _suite(each(_shallow), _log(strong, cause="")),
        "padded": _suite(padded := _padded(strong), _log(padded[:3])),
        "byte-comparing": _suite(each(_byte_comparing), _log(strong)),
        "always-failing": _suite(each(_always_failing), _log(strong, fails=lambda *_: True)),
    }


def _checked_by(task: Task, script: str, beside: Tree | None = None, **facts: Any) -> Task:
    files = {"check.py": Entry(script.encode(), executable=True)}
    return replace(
        task,
        facts=task.facts.model_copy(update={"check": "check.py", **facts}),
        check_files=files | trees.nested(beside or {}, "checks"),
    )


def _shallow(task: Task) -> Task:
    """It looks for the new value somewhere in one file, and lets anything change."""
    if task.negative:
        return _checked_by(task, "pass\n")
    edit = edits_of(task)[0]
    new = next(line.strip() for line, is_new in edit.lines if is_new and line.strip())
    value = next((token for token in edit.new_tokens if token not in edit.before), new)
    script = f"assert {value!r} in open({edit.path!r}).read()\n"
    return _checked_by(task, script, allowed_changes=("**",))


def _byte_comparing(task: Task) -> Task:
    return _checked_by(task, _SAME_BYTES, task.reference or task.start)


def _always_failing(task: Task) -> Task:
    return _checked_by(task, 'raise SystemExit("Not good enough.")\n')


def _padded(tasks: Sequence[Task]) -> list[Task]:
    """Three tasks, made to look like nine by copying and rewording."""
    own = [tasks[1], tasks[3], tasks[6]]

    def again(task: Task, number: int, goal: str) -> Task:
        facts = {"id": f"{task.id}-{number}", "goal": goal}
        return replace(task, facts=task.facts.model_copy(update=facts))

    copies = [again(task, number, task.facts.goal) for task in own for number in (2, 3)]
    return [*own, *copies[1:], again(own[0], 2, f"{own[0].facts.goal} Please.")]


def _log(
    tasks: Sequence[Task],
    cause: str = "Sample cause: it edited the first match without reading the rest of the file.",
    fails: Callable[[int, int], bool] = lambda at, trial: (at, trial) in ((2, 2), (4, 1), (4, 3)),
) -> str:
    lines = (
        {"task": task.id, "trial": trial, "steps": 4 + (at + trial) % 3}
        | ({"outcome": "fail", "cause": cause} if fails(at, trial) else {"outcome": "pass"})
        for at, task in enumerate(tasks)
        for trial in range(1, _TRIALS + 1)
    )
    return "".join(f"{json.dumps(line)}\n" for line in lines)


def _suite(tasks: Sequence[Task], log: str) -> Tree:
    suite = {"plan.yaml": yaml_file({"trials": _TRIALS}), "runs.jsonl": Entry(log.encode())}
    for task in tasks:
        suite |= trees.nested(task_folder(task), task.id)
    return suite
