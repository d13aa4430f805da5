"""Finds the suite in an upload, and the run log that goes with it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from agentcore import trees
from agentcore.audit.likeness import fingerprint
from agentcore.audit.logs import LogReview, review_log
from agentcore.audit.suite import list_tasks
from agentcore.errors import InputError
from agentcore.kit import ASSIGNMENT_FILE
from agentcore.limits import MB, UploadLimits
from agentcore.reports.runlog import numbered_lines
from agentcore.tasks import Plan, Task, TaskSet
from agentcore.tasks.export import file_name
from agentcore.tasks.loader import NO_TASKS, gather_tasks
from agentcore.tasks.upload import HARBOR_FILE, TASK_FILES
from agentcore.text import some
from agentcore.trees import Tree
from courses.files import store_tree
from courses.tasksets.models import TaskRevision

_LARGEST_LOG_MB = 5
_TOP = "uploaded-suite"
_TABLE = re.compile(r".*\.(jsonl|ndjson|csv|tsv)", re.IGNORECASE)
_TRIAL = re.compile(rb"trial(?!s)")
_LOG_NAME = re.compile(r"runs|run.?log", re.IGNORECASE)


@dataclass(frozen=True)
class Suite:
    task_set: TaskSet = field(default_factory=lambda: TaskSet(Plan(), (), frozenset()))
    unreadable: dict[str, list[str]] = field(default_factory=dict)
    paths: frozenset[str] = frozenset()  # of the upload's files and folders that are the suite's
    problems: tuple[str, ...] = ()
    log: LogReview | None = None
    log_problem: str = ""


def read_suite(upload: Tree, instructors: Sequence[Task], limits: UploadLimits) -> Suite:
    """`instructors` are the assignment's public tasks, which come in the starter kit."""
    kit = _kit_folders(upload, instructors)
    upload = {
        path: entry for path, entry in upload.items() if kit.isdisjoint(trees.ancestors(path))
    }
    gathered = gather_tasks(upload, _TOP, limits)
    theirs = set(map(fingerprint, instructors))
    taken = {task.id for task in gathered.task_set.tasks if fingerprint(task) in theirs}
    own = tuple(task for task in gathered.task_set.tasks if task.id not in taken)
    task_set = replace(gathered.task_set, tasks=own)
    _require_within(task_set, limits)
    unreadable = {
        _as_uploaded(where): list(map(_as_uploaded, problems[:5]))
        for where, problems in gathered.unreadable.items()
    }
    unreadable |= {name: [f"{name} is one of the assignment's own tasks."] for name in taken}
    outside = {
        path: entry for path, entry in upload.items() if not trees.lies_in_any(path, gathered.paths)
    }
    log, log_path, log_problem = None, "", ""
    try:
        if log_path := _find_log(outside):
            if len(data := upload[log_path].data) > _LARGEST_LOG_MB * MB:
                raise InputError(f"{log_path} is past the limit of {_LARGEST_LOG_MB} MB.")
            lines = (line for _, line in numbered_lines(log_path, data))
            broken = {
                name for where in unreadable for name in where.removesuffix(".json").split("/")
            }
            broken -= {task.id for task in own}
            log = review_log((line for line in lines if line.task not in broken), task_set)
    except InputError as error:
        log_problem = str(error)
    problems = [f"{_as_uploaded(one)} The plan's defaults were used." for one in gathered.problems]
    problems = problems or [NO_TASKS] * (not (own or unreadable))
    paths = frozenset(gathered.paths | kit | {log_path})
    return Suite(task_set, unreadable, paths, tuple(problems), log, log_problem)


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


def _kit_folders(upload: Tree, instructors: Sequence[Task]) -> set[str]:
    """Those that hold the instructor's tasks and none of the student's."""
    names = set(map(file_name, instructors))
    held = defaultdict(set)
    for path in upload:
        if posixpath.basename(path).lower() in (*TASK_FILES, HARBOR_FILE):
            folder, name = posixpath.split(posixpath.dirname(path))
            held[folder].add(name)
    return {one for one in held if held[one] <= names and f"{one}/{ASSIGNMENT_FILE}" in upload}


def _as_uploaded(text: str) -> str:
    return text.replace(f"{_TOP}/", "")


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
    """Of the tables with a log's columns, one that is named as a log, nearest the top."""
    tables = [path for path in files if _TABLE.fullmatch(path)]
    heads = {path: files[path].data[:4000].replace(b"\0", b"").lower() for path in tables}
    fitting = {path for path in tables if b"task" in heads[path] and _TRIAL.search(heads[path])}
    named = {path for path in tables if _LOG_NAME.match(posixpath.basename(path))}
    found = fitting & named or fitting or named
    depth = min((path.count("/") for path in found), default=0)
    nearest = sorted(path for path in found if path.count("/") == depth)
    if len({files[path].data for path in nearest}) > 1:
        raise InputError(f"The run log could be any of {some(nearest)}. Hand in one.")
    return nearest[0] if nearest else ""
