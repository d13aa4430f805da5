"""Finds the tasks in an upload, and reports every file that is wrong at once."""

import posixpath
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from agentcore import archives, documents, trees
from agentcore.errors import InputError
from agentcore.limits import MB, UploadLimits
from agentcore.tasks.formats import PlanFile, TaskFile
from agentcore.tasks.task import Facts, Plan, Task, TaskSet
from agentcore.trees import Kind, Tree

_TASK_FILES = ("task.yaml", "task.yml", "task.json")
_PLAN_FILES = ("plan.yaml", "plan.yml")


def read_tasks(path: Path, limits: UploadLimits) -> TaskSet:
    if path.is_file() and path.name.lower() in _TASK_FILES + _PLAN_FILES:
        path = path.parent
    name = path.resolve().name if path.is_dir() else path.name.partition(".")[0]
    return load_tasks(archives.read_path(path, limits), name, limits)


def load_tasks(tree: Tree, name: str, limits: UploadLimits) -> TaskSet:
    """`name` is that of the upload's top folder, which is the id of a task that stands alone."""
    upload = _Upload(trees.nested(tree, name or "tasks"))
    task_files, plan_path = upload.find_documents()
    plan = PlanFile()
    if plan_path:
        plan = documents.validate(PlanFile, plan_path, upload.parse(plan_path))
    sources = [
        *(_Source(path, posixpath.dirname(path)) for path in task_files),
        *_inline_sources(plan, plan_path),
    ]
    if not sources:
        raise InputError("There are no tasks here. Each task is a folder with a task.yaml in it.")
    if len(sources) > limits.max_tasks:
        raise InputError(f"{len(sources):,} tasks are past the limit of {limits.max_tasks:,}.")

    problems = list(_too_many_trials(plan_path, plan.trials, limits))
    tasks, public = [], set()
    for source in sources:
        try:
            fields = source.fields if source.inline else upload.parse(source.where)
            spec = documents.validate(TaskFile, source.where, fields)
            tasks.append(_build(upload, source, spec, plan))
        except InputError as error:
            problems += error.problems
            continue
        problems += _too_many_trials(source.where, spec.trials, limits)
        if spec.public:
            public.add(tasks[-1].id)
        # Tasks may share folders, so a small upload could otherwise be stored a thousand times.
        if upload.bytes_taken > limits.unpacked_mb * MB * 5:
            raise InputError(f"Together the tasks are past {limits.unpacked_mb * 5} MB.")
    problems += [
        f"{times} tasks have the id `{task_id}`. Give each its own."
        for task_id, times in Counter(task.id for task in tasks).items()
        if times > 1
    ]
    if problems:
        raise InputError(*problems)
    return TaskSet(
        Plan(trials=plan.trials, step_cap=plan.step_cap, time_limit=plan.time_limit),
        tuple(sorted(tasks, key=lambda task: task.id)),
        frozenset(public),
    )


class _Source(NamedTuple):
    where: str
    folder: str
    inline: bool = False
    fields: Any = None


class _Upload:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.bytes_taken = 0
        self._paths = sorted(tree)
        self._folders = trees.folders(tree)
        self._by_lower_case = {path.lower(): path for path in (*self._folders, *tree)}

    def parse(self, path: str) -> Any:
        return documents.parse(path, self.tree[path].data)

    def find_documents(self) -> tuple[list[str], str]:
        """Task files and the plan. What lies inside a task's own folders is only its content."""
        tasks: dict[str, str] = {}
        plans = []
        for path in sorted(self.tree, key=lambda path: path.count("/")):
            folder, name = posixpath.split(path)
            if name.lower() not in _TASK_FILES + _PLAN_FILES or self._is_content(folder, tasks):
                continue
            if name.lower() in _PLAN_FILES:
                plans.append(path)
            elif tasks.setdefault(folder, path) != path:
                raise InputError(f"{folder} has more than one task file. Keep one.")
        if len(plans) > 1:
            raise InputError(f"There is more than one plan: {plans[0]} and {plans[1]}. Keep one.")
        return sorted(tasks.values()), plans[0] if plans else ""

    @staticmethod
    def _is_content(folder: str, tasks: dict[str, str]) -> bool:
        return any(parent in tasks for parent in trees.ancestors(folder)) or any(
            name in ("start", "reference", "checks") for name in folder.split("/")[2:]
        )

    def find(self, folder: str, *names: str) -> str | None:
        for name in names:
            path = posixpath.normpath(f"{folder}/{name}")
            if path in self.tree or path in self._folders:
                return path
            if found := self._by_lower_case.get(path.lower()):
                return found
        return None

    def locate(self, source: _Source, field: str, named: str | None, *usual: str) -> str | None:
        """A named path is tried from the task's folder, then from each folder above it."""
        if named is None:
            return self.find(source.folder, *usual)
        for folder in (source.folder, *trees.ancestors(source.folder), "."):
            if not named.startswith("/") and (found := self.find(folder, named)):
                return found
        raise InputError(f"{source.where}: `{field}` names {named}, which is not in the upload.")

    def take(self, source: _Source, folder: str | None) -> Tree:
        if folder is None:
            return {}
        if folder not in self._folders:
            raise InputError(f"{source.where}: {folder} must be a folder.")
        # "0" follows "/", so the slice is all that lies in the folder.
        first, end = (bisect_left(self._paths, folder + after) for after in "/0")
        taken = {path[len(folder) + 1 :]: self.tree[path] for path in self._paths[first:end]}
        self.bytes_taken += sum(len(entry.data) + 1024 for entry in taken.values())
        for path, entry in taken.items():
            if entry.kind is Kind.LINK and trees.leads_outside(taken, path):
                raise InputError(f"{folder}/{path} is a link that leaves {folder}. Copy the file.")
        return taken


def _inline_sources(plan: PlanFile, path: str) -> Iterator[_Source]:
    for given in (plan.task, plan.tasks):
        for number, fields in enumerate(given if isinstance(given, list) else [given], 1):
            if fields is None:
                continue
            where = f"{path}, task {number}"
            if not isinstance(fields, dict) or not isinstance(fields.get("id"), str):
                raise InputError(f"{where}: a task in the plan needs an `id` and a `goal`.")
            yield _Source(where, f"{posixpath.dirname(path)}/{fields['id']}", True, fields)


def _too_many_trials(where: str, trials: int | None, limits: UploadLimits) -> Iterator[str]:
    if where and trials and trials > limits.max_trials:
        yield f"{where}: {trials} trials are past the limit of {limits.max_trials}."


def _build(upload: _Upload, source: _Source, spec: TaskFile, plan: PlanFile) -> Task:
    where = source.where
    if spec.checks:
        raise InputError(f"{where}: a `checks` list cannot be run. Write it as check.py.")
    start = upload.locate(source, "start_state", spec.start_state, "start")
    check = upload.locate(source, "check", spec.check, "check.py", "check.sh", "check")
    reference = upload.locate(source, "reference_solution", spec.reference_solution, "reference")
    if not start:
        raise InputError(f"{where}: there is no start/ folder beside it. Add one, even if empty.")
    if not check or upload.tree.get(check, trees.FOLDER).kind is not Kind.FILE:
        raise InputError(f"{where}: there is no check script. Add check.py or check.sh beside it.")
    check_folder, check_name = posixpath.split(check)
    extras = upload.find(check_folder, "checks")
    for secret in (check, extras, reference, where.partition(", task ")[0]):
        if secret and start in (secret, *trees.ancestors(secret)):
            raise InputError(f"{where}: the agent would see {secret}, as it lies in {start}.")
    if reference and extras in (reference, *trees.ancestors(reference)):
        raise InputError(f"{where}: the check would see {reference}, as it lies in {extras}.")

    start_files = upload.take(source, start)
    known = start_files.keys() | trees.parents(start_files)
    for path in spec.reference_deletes:
        if path.rstrip("/") not in known:
            raise InputError(f"{where}: `reference_deletes` names {path}, which is not in {start}.")
    facts = Facts(
        id=spec.id or posixpath.basename(source.folder)[:100],
        kind=re.sub(r"[\s_]+", "-", spec.kind.lower()),
        goal=spec.goal.strip(),
        check=check_name,
        ignore=plan.ignore,
        **spec.model_dump(include=Facts.model_fields.keys() - {"id", "kind", "goal", "check"}),
    )
    check_files = trees.nested(upload.take(source, extras), "checks")
    check_files[check_name] = trees.runnable(upload.tree[check])
    return Task(facts, start_files, check_files, upload.take(source, reference))
