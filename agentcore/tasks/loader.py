"""Loads the tasks in an upload, and reports every file that is wrong at once."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from agentcore import archives, documents, trees
from agentcore.errors import InputError
from agentcore.limits import MB, UploadLimits
from agentcore.tasks.formats import PlanFile, TaskFile
from agentcore.tasks.task import Facts, Plan, Task, TaskSet
from agentcore.tasks.upload import CHECK_FILES, PLAN_FILES, TASK_FILES, Source, Upload
from agentcore.trees import Kind, Tree


def read_tasks(path: Path, limits: UploadLimits) -> TaskSet:
    if path.is_file() and path.name.lower() in TASK_FILES + PLAN_FILES:
        path = path.parent
    name = path.resolve().name if path.is_dir() else path.name.partition(".")[0]
    return load_tasks(archives.read_path(path, limits), name, limits)


def load_tasks(tree: Tree, name: str, limits: UploadLimits) -> TaskSet:
    """`name` is that of the upload's top folder, which is the id of a task that stands alone."""
    upload = Upload(trees.nested(tree, name or "tasks"))
    task_files, plan_path = upload.find_documents()
    plan = PlanFile()
    if plan_path:
        plan = documents.validate(PlanFile, plan_path, upload.parse(plan_path))
    sources = [
        *(Source(path, posixpath.dirname(path)) for path in task_files),
        *_inline_sources(plan, plan_path),
    ]
    if not sources:
        raise InputError("There are no tasks here. Each task is a folder with a task.yaml in it.")
    if len(sources) > limits.max_tasks:
        raise InputError(f"{len(sources):,} tasks are past the limit of {limits.max_tasks:,}.")

    problems = list(_too_many_trials(plan_path, plan.trials, limits))
    tasks, public, checks = [], set(), {}
    for source in sources:
        try:
            fields = source.fields if source.inline else upload.parse(source.where)
            spec = documents.validate(TaskFile, source.where, fields)
            task, checks[source.where] = _build(upload, source, spec, plan)
            tasks.append(task)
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
    problems = problems or [
        f"{folder} looks like a task, but has no task.yaml. Add one, or remove the folder."
        for folder in upload.unclaimed_folders()
    ]
    if problems:
        raise InputError(*problems)
    seen_by: list[set[str]] = [set(), set()]
    for task, paths in zip(tasks, checks.values(), strict=True):
        seen_by[task.id in public] |= paths
    return TaskSet(
        Plan(trials=plan.trials, step_cap=plan.step_cap, time_limit=plan.time_limit),
        tuple(sorted(tasks, key=lambda task: task.id)),
        frozenset(public),
        tuple(sorted(seen_by[False] & seen_by[True])),
    )


def _inline_sources(plan: PlanFile, path: str) -> Iterator[Source]:
    for given in (plan.task, plan.tasks):
        for number, fields in enumerate(given if isinstance(given, list) else [given], 1):
            if fields is None:
                continue
            where = f"{path}, task {number}"
            if not isinstance(fields, dict) or not isinstance(fields.get("id"), str):
                raise InputError(f"{where}: a task in the plan needs an `id` and a `goal`.")
            yield Source(where, f"{posixpath.dirname(path)}/{fields['id']}", True, fields)


def _too_many_trials(where: str, trials: int | None, limits: UploadLimits) -> Iterator[str]:
    if where and trials and trials > limits.max_trials:
        yield f"{where}: {trials} trials are past the limit of {limits.max_trials}."


def _build(upload: Upload, source: Source, spec: TaskFile, plan: PlanFile) -> tuple[Task, set[str]]:
    """The task, and where in the upload its check's files are."""
    where = source.where
    if spec.checks:
        raise InputError(f"{where}: a `checks` list cannot be run. Write it as check.py.")
    start = upload.locate(source, "start_state", spec.start_state, "start")
    check = upload.locate(source, "check", spec.check, *CHECK_FILES)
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
    task = Task(facts, start_files, check_files, upload.take(source, reference))
    return task, {check, extras or check}
