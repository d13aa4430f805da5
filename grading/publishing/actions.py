from django.db import transaction

from courses.accounts.models import User
from courses.assignments.actions import lock, require_budgets, require_parts
from courses.assignments.models import Assignment, State
from courses.auditlog.actions import record
from grading.publishing.models import Proof
from grading.queue import leases
from grading.queue.models import UNSETTLED, Priority, WorkState
from grading.rubrics.rubric import require_fit, rubric_of, stored


@transaction.atomic
def publish_assignment(assignment: Assignment, *, actor: User) -> None:
    """Students see it once workers have proved every task sound."""
    lock(assignment)
    if assignment.state != State.DRAFT:
        return
    require_parts(assignment)
    require_budgets(assignment)
    rubric = rubric_of(assignment)
    require_fit(rubric, assignment)
    assignment.stored_rubric = stored(rubric)
    assignment.model = assignment.model_name
    assignment.stored_limits = assignment.limits.model_dump()
    assignment.state = State.PROVING
    assignment.package_pins = {}
    assignment.save()
    assignment.proofs.all().delete()
    Proof.objects.bulk_create(
        Proof(assignment=assignment, revision_id=revision, priority=Priority.PROOF, turn=turn)
        for turn, revision in enumerate(assignment.listings.values_list("revision", flat=True))
    )
    if assignment.pypi_packages or assignment.npm_packages:
        assignment.proofs.create(priority=Priority.PROOF)
    tasks = {"tasks": str(assignment.task_set_version)} if assignment.task_set_version else {}
    record("asked to publish", assignment, actor=actor, course=assignment.course, **tasks)
    leases.announce()
    conclude_publishing(assignment)


def conclude_publishing(assignment: Assignment) -> None:
    lock(assignment)
    if assignment.state != State.PROVING or assignment.proofs.filter(state__in=UNSETTLED).exists():
        return
    sound = all(
        state == WorkState.DONE and not problems
        for state, problems in assignment.proofs.values_list("state", "problems")
    )
    assignment.state = State.PUBLISHED if sound else State.DRAFT
    assignment.save(update_fields=["state"])
    action = "published" if sound else "found unsound tasks in"
    record(action, assignment, actor=None, course=assignment.course)
