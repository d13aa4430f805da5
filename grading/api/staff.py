"""What a course's staff may do."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from ninja import File, Form, Router, Status, UploadedFile

from agentcore import archives
from agentcore.text import printable
from courses import access
from courses.assignments.actions import release_results
from courses.deadlines.fields import require_likely_year
from courses.rosters.models import Role
from grading.api import schemas
from grading.api.routing import Id, a_file, answers
from grading.exports import views as exports
from grading.gradebook.sheet import Sheet
from grading.grades.actions import grant_extension, override_grade
from grading.publishing.actions import proofs_of
from grading.pushing.actions import push_course
from grading.queue.models import UNSETTLED, WorkState

router = Router(tags=["Staff"])
_STUDENT = "assignments/{assignment_id}/students/{membership_id}/"
_DONE = answers(None, 204)


@router.get("assignments/{assignment_id}/grades", response=answers(list[schemas.Grade]))
def grades(request: HttpRequest, assignment_id: Id) -> list[schemas.Grade]:
    """One for each student, released or not."""
    viewer, assignment = access.assignment(request, assignment_id, Role.TA)
    receipts = dict(assignment.grades.values_list("user", "submission__receipt"))
    return [
        schemas.Grade(
            **one.person._asdict(),
            student=one.membership,
            status=one.entries[0].status,
            points=one.entries[0].points,
            days_late=one.entries[0].days_late,
            submission=receipts.get(one.user),
        )
        for one in Sheet(viewer.course, [assignment]).students
    ]


@router.get("courses/{course_id}/exports/{name}", **a_file("*/*"))
def export(
    request: HttpRequest, course_id: Id, name: str, assignment: Id | None = None
) -> HttpResponseBase:
    """A file of the Export page, such as `grades.csv`, of one assignment or of all."""
    return exports.export(request, course_id, name)


@router.post("assignments/{assignment_id}/release", response=_DONE)
def release(request: HttpRequest, assignment_id: Id, asked: schemas.Release) -> Status[Any]:
    viewer, assignment = access.assignment(request, assignment_id, Role.INSTRUCTOR)
    release_results(assignment, actor=viewer.user, while_open=asked.while_open)
    return Status(204, None)


@router.put(_STUDENT + "extension", response=_DONE)
def extension(
    request: HttpRequest, assignment_id: Id, membership_id: Id, asked: schemas.Extension
) -> Status[Any]:
    viewer, assignment, place = access.student(request, assignment_id, membership_id)
    due_at, reason = asked.due_at and require_likely_year(asked.due_at), printable(asked.reason)
    grant_extension(assignment, place.user, due_at, actor=viewer.user, reason=reason)
    return Status(204, None)


@router.put(_STUDENT + "override", response=_DONE)
def override(
    request: HttpRequest, assignment_id: Id, membership_id: Id, asked: schemas.Override
) -> Status[Any]:
    """With neither points nor an excuse, the grade is worked out as usual again."""
    viewer, assignment, place = access.student(request, assignment_id, membership_id)
    points, reason = asked.points and round(asked.points, 2), printable(asked.reason)
    override_grade(
        assignment,
        place.user,
        actor=viewer.user,
        reason=reason,
        points=points,
        excused=asked.excused,
    )
    return Status(204, None)


@router.post("courses/{course_id}/push", response=answers(schemas.Pushed))
def push(
    request: HttpRequest,
    course_id: Id,
    file: File[UploadedFile],
    dry_run: Form[bool] = False,
    reason: Form[str] = "",
) -> schemas.Pushed:
    """An archive of a course folder. All of it is applied, or none."""
    viewer = access.member(request, course_id, Role.INSTRUCTOR)
    folder = archives.read_upload(file.name or "", file, settings.UPLOAD_LIMITS)
    return push_course(
        viewer.course, folder, actor=viewer.user, dry_run=dry_run, reason=printable(reason)[:2000]
    )


@router.get("assignments/{assignment_id}/publishing", response=answers(schemas.Publishing))
def publishing(request: HttpRequest, assignment_id: Id) -> schemas.Publishing:
    """Its `state` is `proving` until every task has been tried."""
    _, assignment = access.assignment(request, assignment_id, Role.TA)
    proofs = list(proofs_of(assignment).select_related("revision").order_by("pk"))
    return schemas.Publishing(
        state=assignment.state,
        proofs=len(proofs),
        proofs_finished=sum(one.state not in UNSETTLED for one in proofs),
        problems=[
            f"{one.revision.name if one.revision else 'The packages'}: {problem}"
            for one in proofs
            for problem in ([one.last_fault] if one.state == WorkState.HELD else one.problems)
        ],
    )
