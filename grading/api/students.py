"""What anyone in a course may do."""

from typing import Any
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponseBase
from ninja import File, Form, Router, Status, UploadedFile

from courses import access as course_access
from grading import access
from grading.api import schemas, shown
from grading.api.routing import Id, a_file, answers
from grading.grades.actions import pick_submission
from grading.grades.shown import places_of
from grading.submissions import actions, views
from grading.transcripts.shown import attempt_of

router = Router(tags=["Everyone"])


@router.get("me", response=answers(schemas.Me))
def me(request: HttpRequest) -> schemas.Me:
    """The token's owner, and their courses."""
    user = course_access.signed_in(request)
    places = user.memberships.active().select_related("course").order_by("-course")
    return schemas.Me(email=user.email, name=user.name, courses=[*map(shown.show_course, places)])


@router.get("courses/{course_id}/assignments", response=answers(list[schemas.Assignment]))
def assignments(request: HttpRequest, course_id: Id) -> list[schemas.Assignment]:
    """In order of due date, each with where you stand in it."""
    viewer = course_access.member(request, course_id)
    every = viewer.course.assignments.order_by("due_at", "pk")
    found = list(every if viewer.is_staff else every.visible())
    return list(map(shown.show_assignment, places_of(viewer.user, found, viewer.is_staff)))


@router.get("assignments/{assignment_id}", response=answers(schemas.AssignmentInFull))
def assignment(request: HttpRequest, assignment_id: Id) -> schemas.AssignmentInFull:
    viewer, found = course_access.assignment(request, assignment_id)
    (place,) = places_of(viewer.user, [found], viewer.is_staff)
    own = viewer.user.submissions.filter(team__assignment=found).order_by("-uploaded_at", "-pk")
    return schemas.AssignmentInFull(
        **dict(shown.show_assignment(place)),
        instructions=found.instructions,
        public_tasks=[
            schemas.Task(id=one.name, kind=one.kind, goal=one.goal) for one in found.public_tasks
        ],
        submissions=list(map(schemas.Receipt.model_validate, own)),
    )


@router.get("assignments/{assignment_id}/starter-kit", **a_file("application/zip"))
def starter_kit(request: HttpRequest, assignment_id: Id) -> HttpResponseBase:
    return views.kit(request, assignment_id)


@router.post("assignments/{assignment_id}/submissions", response=answers(schemas.Submission, 201))
def submit(
    request: HttpRequest, assignment_id: Id, file: File[UploadedFile], confirm: Form[bool] = False
) -> Status[Any]:
    """One source file or an archive. `confirm` lets a late upload replace an earlier one."""
    viewer, found = course_access.assignment(request, assignment_id)
    made = actions.submit(
        found,
        actor=viewer.user,
        file_name=file.name or "",
        stream=file,
        confirmed=confirm,
        as_sample=viewer.is_staff,
    )
    return Status(201, submission(request, made.receipt))


@router.get("submissions/{receipt}", response=answers(schemas.Submission))
def submission(request: HttpRequest, receipt: UUID) -> schemas.Submission:
    """Ask again until its `state` is `finished`."""
    viewer, assignment, found = access.submission(request, receipt)
    return shown.show_submission(found, viewer, assignment)


@router.post("submissions/{receipt}/pick", response=answers(schemas.Submission))
def pick(request: HttpRequest, receipt: UUID) -> schemas.Submission:
    """Confirms a late upload, or chooses the one that counts where students may."""
    viewer, _, found = access.submission(request, receipt)
    pick_submission(found, actor=viewer.user, for_staff=viewer.is_staff)
    return submission(request, receipt)


@router.get("submissions/{receipt}/files", **a_file("application/zip"))
def files(request: HttpRequest, receipt: UUID) -> HttpResponseBase:
    return views.download(request, receipt)


@router.get("submissions/{receipt}/runs/{run_key}", response=answers(schemas.Run))
def run(request: HttpRequest, receipt: UUID, run_key: UUID) -> schemas.Run:
    """A report's failures give these addresses, as `transcript`."""
    viewer, _, owner = access.submission(request, receipt)
    found = access.run(viewer, owner, run_key)
    if not (attempt := attempt_of(viewer, found)):
        raise Http404
    return shown.show_run(found, attempt)
