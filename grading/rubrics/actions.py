from collections.abc import Sequence

from django.db import transaction

from agentcore.errors import InputError
from courses.accounts.models import User
from courses.assignments.actions import reread
from courses.assignments.models import Assignment
from courses.auditlog.actions import record
from grading.results.models import Grading
from grading.rubrics.impact import has_student_work, impact_of_rubric
from grading.rubrics.items import Item
from grading.rubrics.items.others import Manual
from grading.rubrics.rubric import out_of, require_fit, rubric_of, stored
from grading.rubrics.scoring import rescore
from grading.submissions.models import Submission


def change_rubric(
    assignment: Assignment, rubric: Sequence[Item], *, actor: User, reason: str = ""
) -> None:
    require_fit(rubric, assignment)
    # This is only for the log, and would hold up every other write for longer than all the rest.
    effect = impact_of_rubric(assignment, rubric).summary if reason.strip() else ""
    _change_rubric(assignment, rubric, actor, reason, effect)


@transaction.atomic
def _change_rubric(
    assignment: Assignment, rubric: Sequence[Item], actor: User, reason: str, effect: str
) -> None:
    reread(assignment)
    require_fit(rubric, assignment)
    if stored(rubric) == assignment.stored_rubric:
        return
    details: dict[str, object] = _differences(rubric_of(assignment), rubric)
    if has_student_work(assignment):
        if not reason.strip():
            raise InputError("Students have submitted, so say why the rubric changes.")
        details |= {"reason": reason, "effect": effect}
    assignment.stored_rubric, assignment.points = stored(rubric), out_of(rubric)
    assignment.save(update_fields=["stored_rubric", "points"])
    rescore(Grading.objects.filter(team__assignment=assignment), f"The rubric changed: {reason}")
    record("changed the rubric of", assignment, actor=actor, course=assignment.course, **details)


def _differences(old: Sequence[Item], new: Sequence[Item]) -> dict[str, object]:
    def in_full(item: Item) -> str:
        settings = item.model_dump(mode="json", exclude={"id", "title", "type"})
        said = (
            f"{name} {value}" for name, value in settings.items() if value not in (None, "", [])
        )
        return f"{item} ({', '.join(said)})"

    gone, come = ([in_full(one) for one in a if one not in b] for a, b in ((old, new), (new, old)))
    return {name: "; ".join(items) for name, items in (("was", gone), ("now", come)) if items}


@transaction.atomic
def mark_item(
    submission: Submission, item_id: str, points: float | None, *, actor: User, comment: str = ""
) -> None:
    """On an item that is not for a person, the mark replaces its points. None takes a mark back."""
    reread(assignment := submission.team.assignment)
    if not (item := next((one for one in rubric_of(assignment) if one.id == item_id), None)):
        raise InputError("The rubric has no such item.")
    if points is not None and not 0 <= points <= item.points:
        raise InputError(f"“{item}” is worth from 0 to {item.points:g} points.")
    if points is not None and not (isinstance(item, Manual) or comment.strip()):
        raise InputError(f"Say why “{item}” earns other points than its evidence gives.")
    digest = submission.grading.upload_digest
    submission.team.marks.create(
        upload_digest=digest,
        item=item.id,
        share=points and points / item.points,
        comment=comment,
        marker=actor,
    )
    rescore(submission.team.gradings.filter(upload_digest=digest), f"Staff marked “{item}”.")
    about = {"by": str(submission.uploader), "item": str(item), "points": points}
    record("marked", submission, actor=actor, course=assignment.course, **about)
