"""The stored files of erased work. A file is named by its content, so others may have it too."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet

from courses.assignments.models import Assignment
from courses.files import delete_stored
from courses.tasksets.models import Listing, TaskRevision
from grading.models import Case, Grading, Proof, Regrade, Run, Submission


def files_of(submissions: QuerySet[Submission], gradings: QuerySet[Grading]) -> set[str]:
    found = set(submissions.values_list("digest", flat=True))
    for one in gradings:
        found |= {one.upload_digest, one.agent_digest, one.contents.code}
        found |= {task.digest for task in one.contents.suite}
    return found - {""}


def _digests_in(values: Iterable[object]) -> set[str]:
    found = set()
    for value in values:
        if isinstance(value, dict | list):
            found |= _digests_in(value.values() if isinstance(value, dict) else value)
        elif isinstance(value, str) and len(value) == 64:
            found.add(value)
    return found


@transaction.atomic
def delete_unused_files(digests: set[str]) -> None:
    unused = set(digests)
    for rows, column in (
        (Submission.objects, "digest"),
        (Grading.objects, "upload_digest"),
        (Grading.objects, "agent_digest"),
        *((model.objects, "revision__digest") for model in (Listing, Run, Proof, Case)),
    ):
        unused -= set(rows.filter(**{f"{column}__in": unused}).values_list(column, flat=True))
    for rows, column in (
        (Grading.objects, "stored_contents"),
        (Assignment.objects, "stored_materials"),
        (Regrade.objects, "terms"),
        (Regrade.objects, "old_terms"),
    ):
        unused -= (
            _digests_in(rows.values_list(column, flat=True).iterator(200)) if unused else set()
        )
    TaskRevision.objects.filter(digest__in=unused).delete()
    for digest in unused:
        delete_stored(digest)
