"""Every change to a task set makes a new version."""

import io
import secrets
from collections.abc import Collection, Mapping, Sequence
from typing import IO, NamedTuple

from django.conf import settings
from django.db import transaction

from agentcore import archives, tasks, trees
from agentcore.errors import InputError
from agentcore.examples.drawing import draw_starter
from agentcore.tasks import Plan
from agentcore.tasks import TaskSet as Loaded
from agentcore.tasks.export import yaml_file
from agentcore.tasks.task import listing_digest
from agentcore.tasks.upload import HARBOR_FILE, LABELS_FILE
from agentcore.text import some
from agentcore.trees import Tree
from courses.accounts.models import User
from courses.auditlog.actions import record
from courses.files import store_tree
from courses.rosters.models import Course
from courses.tasksets.models import Listing, TaskRevision, TaskSet, TaskSetVersion

Listed = Mapping[TaskRevision, bool]  # whether each is public


class StoredSet(NamedTuple):
    """Its tasks are stored, and are in no course yet."""

    plan: Plan
    listed: Listed
    sharing: Mapping[str, Sequence[str]]


def read_task_set(tree: Tree, top: str) -> StoredSet:
    loaded = tasks.load_tasks(tree, top, settings.UPLOAD_LIMITS)
    _require_apart(loaded.sharing, loaded.public)
    return StoredSet(loaded.plan, _stored(loaded), loaded.sharing)


@transaction.atomic
def add_task_set(course: Course, name: str, stored: StoredSet, *, actor: User) -> TaskSetVersion:
    """A name that is in use gets a new version, unless nothing has changed."""
    task_set, _ = course.task_sets.get_or_create(name=name)
    return _add_version(task_set, *stored, actor, "uploaded")


def upload_task_set(
    course: Course, *, actor: User, name: str, file_name: str, stream: IO[bytes]
) -> TaskSetVersion:
    tree = archives.read_upload(file_name, stream, settings.UPLOAD_LIMITS)
    return add_task_set(course, name, read_task_set(tree, file_name.partition(".")[0]), actor=actor)


def draw_starter_set(course: Course, *, actor: User, name: str = "Starter tasks") -> TaskSetVersion:
    plan, listed = _draw()
    with transaction.atomic():
        task_set, _ = course.task_sets.get_or_create(name=name)
        _note_drawn(task_set, [one.digest for one, public in listed.items() if not public])
        return _add_version(task_set, plan, listed, {}, actor, "drew hidden tasks for")


def copy_version(
    version: TaskSetVersion, course: Course, *, actor: User, draw_again: bool
) -> TaskSetVersion:
    """Only drawn tasks that are still hidden and unchanged are drawn again."""
    old, listed = version.task_set, _listed(version)
    task_set, _ = course.task_sets.get_or_create(name=old.name)
    drawn = [one for one, public in listed.items() if one.digest in old.drawn and not public]
    if drawn and draw_again:
        names = {one.name for one in listed.keys() - drawn}
        fresh = [one for one, public in _draw()[1].items() if not (public or one.name in names)]
        for at, stale in enumerate(drawn):
            drawn[at] = next((one for one in fresh if one.kind == stale.kind), stale)
            fresh = [one for one in fresh if one != drawn[at]]
            listed[drawn[at]] = listed.pop(stale)
    _note_drawn(task_set, [one.digest for one in drawn])
    return _add_version(task_set, version.plan, listed, version.sharing, actor, "copied")


def _draw() -> tuple[Plan, Listed]:
    """The seed is kept nowhere."""
    loaded = tasks.load_tasks(draw_starter(secrets.token_bytes(32)), "", settings.UPLOAD_LIMITS)
    return loaded.plan, _stored(loaded)


def _note_drawn(task_set: TaskSet, digests: list[str]) -> None:
    task_set.drawn += digests
    task_set.save(update_fields=["drawn"])


def set_visibility(
    version: TaskSetVersion, public: Collection[str], *, actor: User
) -> TaskSetVersion:
    listed = {revision: revision.name in public for revision in _listed(version)}
    return _revise(version, listed, actor, "changed which tasks are public in")


def drop_task(version: TaskSetVersion, revision: TaskRevision, *, actor: User) -> TaskSetVersion:
    listed = {other: public for other, public in _listed(version).items() if other != revision}
    if not listed:
        raise InputError("This is the set's only task.")
    return _revise(version, listed, actor, "dropped a task from")


def fix_task(
    version: TaskSetVersion, revision: TaskRevision, folder: Tree, *, actor: User
) -> TaskSetVersion:
    """`folder` is the task as `task_folder` writes it, with the instructor's edits."""
    plan = {"plan.yaml": yaml_file({"ignore": list(revision.load().facts.ignore)})}
    # Through an archive, so that its paths pass the rules that an upload's do.
    packed = io.BytesIO(archives.pack(trees.nested(folder, "task") | plan))
    tree = archives.read_upload("task.zip", packed, settings.UPLOAD_LIMITS)
    loaded = tasks.load_tasks(tree, "edited", settings.UPLOAD_LIMITS)
    if [task.id for task in loaded.tasks] != [revision.name]:
        file = LABELS_FILE if HARBOR_FILE in folder else "task.yaml"
        raise InputError(f"Keep `id: {revision.name}` in {file}.")
    listed = {other: public for other, public in _listed(version).items() if other != revision}
    return _revise(version, listed | _stored(loaded), actor, "fixed a task in")


def _listed(version: TaskSetVersion) -> dict[TaskRevision, bool]:
    return {one.revision: one.public for one in version.listings.select_related("revision")}


def _stored(loaded: Loaded) -> dict[TaskRevision, bool]:
    for task in loaded.tasks:
        store_tree(task.to_tree())
    return {one: one.name in loaded.public for one in TaskRevision.objects.of(loaded.tasks)}


def _require_apart(sharing: Mapping[str, Sequence[str]], public: Collection[str]) -> None:
    if mixed := [path for path, ids in sharing.items() if len({one in public for one in ids}) > 1]:
        raise InputError(
            f"Public and hidden tasks share {some(mixed)}. Students download the checks of public "
            "tasks, so give hidden tasks their own."
        )


@transaction.atomic
def _revise(version: TaskSetVersion, listed: Listed, actor: User, action: str) -> TaskSetVersion:
    task_set = TaskSet.objects.get(pk=version.task_set_id)
    if task_set.versions.filter(number__gt=version.number).exists():
        raise InputError("This set has a newer version. Make the change there.")
    names = {revision.name for revision in listed}
    # A dropped task's answers are no longer secret.
    sharing = {path: [one for one in ids if one in names] for path, ids in version.sharing.items()}
    _require_apart(sharing, {revision.name for revision, public in listed.items() if public})
    return _add_version(task_set, version.plan, listed, sharing, actor, action)


def _add_version(
    task_set: TaskSet,
    plan: Plan,
    listed: Listed,
    sharing: Mapping[str, Sequence[str]],
    actor: User,
    action: str,
) -> TaskSetVersion:
    task_set = TaskSet.objects.get(pk=task_set.pk)
    ordered = sorted(listed, key=lambda revision: revision.name)
    digest = listing_digest(plan, [(revision.digest, listed[revision]) for revision in ordered])
    latest = task_set.versions.order_by("number").last()
    if latest and latest.digest == digest:
        return latest
    version = task_set.versions.create(
        number=latest.number + 1 if latest else 1,
        digest=digest,
        stored_plan=plan.model_dump(),
        sharing=sharing,
    )
    Listing.objects.bulk_create(
        Listing(version=version, revision=revision, public=listed[revision]) for revision in ordered
    )
    record(action, version, actor=actor, course=task_set.course, tasks=len(listed))
    return version
