from typing import IO

from django.conf import settings
from django.db import transaction

from agentcore import archives, tasks
from agentcore.errors import InputError
from agentcore.text import some
from courses.accounts.models import User
from courses.auditlog.actions import record
from courses.files import store_tree
from courses.rosters.models import Course
from courses.tasksets.models import Listing, TaskRevision, TaskSet, TaskSetVersion


def upload_task_set(
    course: Course, *, actor: User, name: str, file_name: str, stream: IO[bytes]
) -> TaskSetVersion:
    """A name that is in use gets a new version, unless nothing has changed."""
    limits = settings.UPLOAD_LIMITS
    tree = archives.read_upload(file_name, stream, limits)
    loaded = tasks.load_tasks(tree, file_name.partition(".")[0], limits)
    if loaded.shared_checks:
        raise InputError(
            f"Public and hidden tasks share {some(loaded.shared_checks)}. Students download the "
            "checks of public tasks, so give hidden tasks their own."
        )
    for task in loaded.tasks:
        store_tree(task.to_tree())

    with transaction.atomic():
        task_set, _ = TaskSet.objects.select_for_update().get_or_create(course=course, name=name)
        latest = task_set.versions.order_by("number").last()
        if latest and latest.digest == loaded.digest:
            return latest
        version = task_set.versions.create(
            number=latest.number + 1 if latest else 1,
            digest=loaded.digest,
            stored_plan=loaded.plan.model_dump(),
        )
        Listing.objects.bulk_create(
            Listing(version=version, revision=revision, public=revision.name in loaded.public)
            for revision in TaskRevision.objects.of(loaded.tasks)
        )
        record("uploaded", version, actor=actor, course=course, tasks=len(loaded.tasks))
    return version
