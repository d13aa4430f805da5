"""Loads the tasks in an upload, and reports every file that is wrong at once."""

import posixpath
from dataclasses import dataclass
from pathlib import Path

from agentcore import archives, documents, trees
from agentcore.errors import InputError
from agentcore.limits import MB, UploadLimits
from agentcore.tasks.checks import read_checks
from agentcore.tasks.formats import Labels, PlanFile, TaskFile
from agentcore.tasks.task import Facts, Plan, Task, TaskSet, kind_named
from agentcore.tasks.upload import (
    CHECK_FILES,
    HARBOR_FILE,
    PLAN_FILES,
    TASK_FILES,
    Source,
    Upload,
    inline_sources,
)
from agentcore.trees import Kind, Tree

NO_TASKS = "There are no tasks here. Each task is a folder with a task.yaml or task.toml in it."
_SIGNS = {"task.yaml": ("start", *CHECK_FILES), HARBOR_FILE: ("environment", "instruction.md")}


@dataclass(frozen=True)
class Gathered:
    task_set: TaskSet  # of those that load
    problems: list[str]  # with the plan, which is then left at its defaults
    unreadable: dict[str, list[str]]  # problems, by the task's file or folder
    paths: set[str]  # the files and folders of the upload that belong to tasks


def read_tasks(path: Path, limits: UploadLimits) -> TaskSet:
    return load_tasks(*read_task_files(path, limits), limits)


def read_task_files(path: Path, limits: UploadLimits) -> tuple[Tree, str]:
    """The files, and the name of their top folder."""
    if path.is_file() and path.name.lower() in (*TASK_FILES, *PLAN_FILES, HARBOR_FILE):
        path = path.parent
    tree = archives.read_path(path, limits)
    if path.is_dir():
        return tree, path.resolve().name
    if path.suffix.lower() == ".json":
        named = {path.stem, "start", "reference", "checks"}
        for folder in filter(Path.is_dir, path.parent.iterdir()):
            if folder.name in named or f'"{folder.name}"'.encode() in tree[path.name].data:
                files = archives.read_path(folder, limits) if any(folder.iterdir()) else {}
                tree |= trees.nested(files, folder.name) or {folder.name: trees.FOLDER}
    return tree, path.name.partition(".")[0]


def load_tasks(tree: Tree, name: str, limits: UploadLimits) -> TaskSet:
    gathered = gather_tasks(tree, name, limits)
    if problems := [
        one for some in (gathered.problems, *gathered.unreadable.values()) for one in some
    ]:
        raise InputError(*problems)
    if not gathered.task_set.tasks:
        raise InputError(NO_TASKS)
    return gathered.task_set


def gather_tasks(tree: Tree, name: str, limits: UploadLimits) -> Gathered:
    """`name` is that of the upload's top folder, which is the id of a task that stands alone."""
    upload = Upload(trees.nested(tree, name or "tasks"))
    task_files, plans = upload.find_documents()
    plan, problems, plan_path = PlanFile(), [], next(iter(plans), "")
    try:
        plan = _plan(upload, plans, limits)
    except InputError as error:
        problems = error.problems
    sources = [
        *task_files,
        *inline_sources(plan_path, plan.task),
        *inline_sources(plan_path, plan.tasks),
        *upload.json_tasks({source.folder for source in task_files}),
    ]
    if len(sources) > limits.max_tasks:
        raise InputError(f"{len(sources):,} tasks are past the limit of {limits.max_tasks:,}.")

    tasks: dict[str, Task] = {}
    unreadable, public = {}, set()
    check_files: dict[str, list[str]] = {}  # the tasks that use each
    for source in sources:
        try:
            if source.problem:
                raise InputError(source.problem)
            task, spec, paths = _read(upload, source, plan, limits)
            _limit_trials(source.where, spec.trials, limits)
            if tasks.setdefault(task.id, task) is not task:
                raise InputError(
                    f"{source.where}: another task has the id `{task.id}`. Give each its own."
                )
        except InputError as error:
            unreadable[source.where] = error.problems
        else:
            for path in sorted(paths):
                check_files.setdefault(path, []).append(task.id)
            public |= {task.id} if spec.public else set()
        # Tasks may share folders, so a small upload could otherwise be stored a thousand times.
        if upload.bytes_taken > limits.unpacked_mb * MB * 5:
            raise InputError(f"Together the tasks are past {limits.unpacked_mb * 5} MB.")
    own_folders = {source.folder for source in sources}
    for file, parts in _SIGNS.items():
        for folder in (one for one in upload.unclaimed_folders(*parts) if one not in own_folders):
            unreadable[folder] = [
                f"{folder} looks like a task, but has no {file}. Add one, or remove the folder."
            ]
    task_set = TaskSet(
        Plan(trials=plan.trials, step_cap=plan.step_cap, time_limit=plan.time_limit),
        tuple(tasks[task_id] for task_id in sorted(tasks)),
        frozenset(public),
        {path: ids for path, ids in check_files.items() if len(ids) > 1},
    )
    used = {*plans, *own_folders, *upload.taken, *unreadable, *check_files}
    used |= {source.document for source in sources}
    return Gathered(
        task_set, problems, unreadable, {path.partition("/")[2] for path in used} - {""}
    )


def _plan(upload: Upload, paths: list[str], limits: UploadLimits) -> PlanFile:
    if not paths:
        return PlanFile()
    if len(paths) > 1:
        raise InputError(f"There is more than one plan: {paths[0]} and {paths[1]}. Keep one.")
    plan = documents.validate(PlanFile, paths[0], upload.parse(paths[0]))
    _limit_trials(paths[0], plan.trials, limits)
    return plan


def _limit_trials(where: str, trials: int | None, limits: UploadLimits) -> None:
    if trials and trials > limits.max_trials:
        raise InputError(f"{where}: {trials} trials are past the limit of {limits.max_trials}.")


def _read(
    upload: Upload, source: Source, plan: PlanFile, limits: UploadLimits
) -> tuple[Task, Labels, set[str]]:
    if source.is_harbor:
        # Here, so that a run of other tasks starts no later for it.
        from agentcore.tasks.harbor.folder import read_harbor_task

        return *read_harbor_task(upload, source, plan.ignore, limits), set()
    fields = source.fields if source.inline else upload.parse(source.where)
    spec = documents.validate(TaskFile, source.where, fields)
    task, paths = _build(upload, source, spec, plan)
    return task, spec, paths


def _build(upload: Upload, source: Source, spec: TaskFile, plan: PlanFile) -> tuple[Task, set[str]]:
    """The task, and where in the upload its check's files are."""
    where = source.where
    start = upload.locate(source, "start_state", spec.start_state, "start")
    check = upload.locate(source, "check", spec.check, *CHECK_FILES)
    reference = upload.locate(source, "reference_solution", spec.reference_solution, "reference")
    # A task that lists its checks may have no files. Another folder is a start that is misnamed.
    others = set(upload.folders_in(source.folder)) - {
        reference,
        upload.find(source.folder, "checks"),
    }
    if not start and (others or not spec.checks):
        raise InputError(f"{where}: there is no start/ folder beside it. Add one, even if empty.")
    if (check or not spec.checks) and upload.tree.get(check or "", trees.FOLDER).kind != Kind.FILE:
        raise InputError(
            f"{where}: there is no check script. Add check.py or check.sh beside it, or a list "
            "of `checks`."
        )
    check_folder, check_name = posixpath.split(check) if check else (source.folder, "")
    extras = upload.find(check_folder, "checks")
    for secret in (check, extras, reference, source.document):
        if secret and start and trees.lies_in(secret, start):
            raise InputError(f"{where}: the agent would see {secret}, as it lies in {start}.")
    if reference and extras and trees.lies_in(reference, extras):
        raise InputError(f"{where}: the check would see {reference}, as it lies in {extras}.")

    start_files = upload.take(source, start)
    known = trees.all_paths(start_files)
    for path in spec.reference_deletes:
        if path.rstrip("/") not in known:
            raise InputError(f"{where}: `reference_deletes` names {path}, which is not in {start}.")
    check_files = trees.nested(upload.take(source, extras), "checks")
    facts = Facts(
        id=spec.id or posixpath.basename(source.folder)[:100],
        kind=kind_named(spec.kind),
        goal=spec.goal.strip(),
        check=check_name,
        checks=read_checks(where, spec.checks, check_files),
        ignore=plan.ignore,
        **spec.model_dump(
            include=Facts.model_fields.keys() - {"id", "kind", "goal", "check", "checks"}
        ),
    )
    if check:
        check_files[check_name] = trees.runnable(upload.tree[check])
    task = Task(facts, start_files, check_files, upload.take(source, reference))
    return task, set(filter(None, (check, extras)))
