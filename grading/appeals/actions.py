from django.db import transaction

from agentcore.errors import InputError
from courses.accounts.models import User
from courses.assignments.actions import reread
from courses.assignments.models import Assignment
from courses.auditlog.actions import record
from grading.appeals.models import Appeal, AppealState
from grading.review.models import Case, CaseKind
from grading.rubrics.actions import mark_item
from grading.rubrics.items import Item
from grading.rubrics.rubric import rubric_of
from grading.submissions.models import Submission

MOST_REMARKS = 20  # of a team, in one thread


def disputable(assignment: Assignment) -> list[Item]:
    """The items whose points students can see."""
    items = rubric_of(assignment) if assignment.takes_appeals else []
    return [item for item in items if assignment.released_at or not item.secret]


@transaction.atomic
def request_regrade(submission: Submission, item_id: str, *, actor: User, text: str) -> None:
    """Starts a thread, or adds to it and opens it again."""
    reread(assignment := submission.team.assignment)
    if not assignment.takes_appeals:
        raise InputError("This assignment takes no more regrade requests.")
    if not (item := next((one for one in disputable(assignment) if one.id == item_id), None)):
        raise InputError("Choose an item whose points you can see.")
    is_new = not submission.appeals.filter(item=item_id).exists()
    if is_new and not Submission.objects.in_play().filter(pk=submission.pk).exists():
        raise InputError("Ask on the submission that counts.")
    appeal, _ = submission.appeals.update_or_create(
        item=item_id, defaults={"title": str(item), "state": AppealState.OPEN}
    )
    if appeal.remarks.filter(by_staff=False).count() >= MOST_REMARKS:
        raise InputError(f"This request has reached its limit of {MOST_REMARKS} messages.")
    appeal.remarks.create(author=actor, by_staff=False, text=text)
    if is_new:
        Case.objects.create(
            assignment=assignment, kind=CaseKind.APPEAL, grading=submission.grading, appeal=appeal
        )
    about = {"in": assignment.title, "item": str(item)}
    record("requested a regrade of", submission, actor=actor, course=assignment.course, **about)


@transaction.atomic
def answer_appeal(
    appeal: Appeal, *, actor: User, text: str, state: str, points: float | None = None
) -> None:
    submission = appeal.submission
    if points is not None and state != AppealState.GRANTED:
        raise InputError("New points grant the request. Choose “Grant”, or leave them empty.")
    if points is not None:
        mark_item(submission, appeal.item, points, actor=actor, comment=text)
    appeal.remarks.create(author=actor, by_staff=True, text=text)
    Appeal.objects.filter(pk=appeal.pk).update(state=state)
    about = {"by": str(submission.uploader), "item": appeal.title, "answer": state}
    course = submission.team.assignment.course
    record("answered a regrade request on", submission, actor=actor, course=course, **about)
