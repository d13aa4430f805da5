"""Finds the suite in an upload, and the run log that goes with it."""

import posixpath
import re
from dataclasses import dataclass, field
from typing import Any

from agentcore import trees
from agentcore.audit.logs import LogReview, review_log
from agentcore.audit.suite import list_tasks
from agentcore.errors import InputError
from agentcore.kit import ASSIGNMENT_FILE
from agentcore.limits import MB, UploadLimits
from agentcore.reports.runlog import numbered_lines
from agentcore.tasks import Plan, TaskSet
from agentcore.tasks.loader import NO_TASKS, gather_tasks
from agentcore.text import some
from agentcore.trees import Tree
from courses.files import store_tree
from courses.tasksets.models import TaskRevision

_LARGEST_LOG_MB = 5
_TOP = "suite"
_TABLE = re.compile(r".*\.(jsonl|ndjson|csv|tsv)", re.IGNORECASE)
_LOG_NAME = re.compile(r"runs|run.?log", re.IGNORECASE)


@dataclass(frozen=True)
class Suite:
    task_set: TaskSet = field(default_factory=lambda: TaskSet(Plan(), (), frozenset()))
    unreadable: dict[str, list[str]] = field(default_factory=dict)
    paths: frozenset[str] = frozenset()  # of the upload's files and folders that are the suite's
    problems: tuple[str, ...] = ()
    log: LogReview | None = None
    log_problem: str = ""


def read_suite(upload: Tree, limits: UploadLimits) -> Suite:
    try:
        gathered = gather_tasks(_without_kit_tasks(upload), _TOP, limits)
    except InputError as error:
        return Suite(problems=tuple(map(_as_uploaded, error.problems)))
    task_set = gathered.task_set
    _require_within(task_set, limits)
    outside = {
        path: entry
        for path, entry in upload.items()
        if gathered.paths.isdisjoint([path, *trees.ancestors(path)])
    }
    log, log_path, log_problem = None, "", ""
    try:
        if log_path := _find_log(outside):
            if len(data := upload[log_path].data) > _LARGEST_LOG_MB * MB:
                raise InputError(f"{log_path} is past the limit of {_LARGEST_LOG_MB} MB.")
            log = review_log((line for _, line in numbered_lines(log_path, data)), task_set)
    except InputError as error:
        log_problem = str(error)
    return Suite(
        task_set,
        {
            _as_uploaded(where): list(map(_as_uploaded, problems[:5]))
            for where, problems in gathered.unreadable.items()
        },
        frozenset(gathered.paths | {log_path}),
        () if task_set.tasks or gathered.unreadable else (NO_TASKS,),
        log,
        log_problem,
    )


def store_suite(suite: Suite) -> dict[str, Any]:
    """Returns the fields of `Contents` that describe it."""
    for task in suite.task_set.tasks:
        store_tree(task.to_tree())
    TaskRevision.objects.of(suite.task_set.tasks)
    return {
        "suite": list_tasks(suite.task_set),
        "plan": suite.task_set.plan,
        **{name: getattr(suite, name) for name in ("unreadable", "log", "log_problem")},
    }


def _without_kit_tasks(upload: Tree) -> Tree:
    """In a starter kit that has both, `tasks` holds the instructor's and `suite` the student's."""
    if not all(f"{folder}/{ASSIGNMENT_FILE}" in upload for folder in ("tasks", "suite")):
        return upload
    return {path: entry for path, entry in upload.items() if not path.startswith("tasks/")}


def _as_uploaded(text: str) -> str:
    return text.removeprefix(f"{_TOP}/")


def _require_within(task_set: TaskSet, limits: UploadLimits) -> None:
    if (runs := sum(map(task_set.trials_of, task_set.tasks))) > limits.suite_runs:
        raise InputError(
            f"This suite's tasks and trials come to {runs:,} runs, past the limit of "
            f"{limits.suite_runs:,}. Leave out tasks, or lower `trials`."
        )
    size = sum(len(entry.data) for task in task_set.tasks for entry in task.to_tree().values())
    if size > limits.unpacked_mb * MB:
        raise InputError(f"Together the tasks are past the limit of {limits.unpacked_mb} MB.")


def _find_log(files: Tree) -> str:
    """One that is named as a log, or else any table with a log's columns. The nearest the top."""
    tables = [path for path in files if _TABLE.fullmatch(path)]
    found = [path for path in tables if _LOG_NAME.match(posixpath.basename(path))] or [
        path
        for path in tables
        if (head := files[path].data[:4000].replace(b"\0", b"").lower())
        and all(column in head for column in (b"task", b"trial"))
    ]
    depth = min((path.count("/") for path in found), default=0)
    nearest = sorted(path for path in found if path.count("/") == depth)
    if len({files[path].data for path in nearest}) > 1:
        raise InputError(f"The run log could be any of {some(nearest)}. Hand in one.")
    return nearest[0] if nearest else ""
