from django.db import transaction

from agentcore import scripted
from courses.accounts.models import User
from courses.assignments.actions import lock, require_budgets
from courses.assignments.models import Assignment, State
from courses.auditlog.actions import record
from grading.publishing.models import Proof
from grading.queue import leases
from grading.queue.models import UNSETTLED, Priority, WorkState


@transaction.atomic
def publish_assignment(assignment: Assignment, *, actor: User) -> None:
    """Students see it once workers have proved every task sound."""
    lock(assignment)
    if assignment.state != State.DRAFT:
        return
    require_budgets(assignment)
    version = assignment.task_set_version
    assignment.state = State.PROVING
    assignment.model = assignment.provider.model if assignment.provider else scripted.NAME
    assignment.stored_limits = assignment.planned_limits().model_dump()
    assignment.package_pins = {}
    assignment.save()
    assignment.proofs.all().delete()
    Proof.objects.bulk_create(
        Proof(assignment=assignment, revision_id=revision, priority=Priority.PROOF, turn=turn)
        for turn, revision in enumerate(version.listings.values_list("revision", flat=True))
    )
    if assignment.pypi_packages or assignment.npm_packages:
        assignment.proofs.create(priority=Priority.PROOF)
    record(
        "asked to publish", assignment, actor=actor, course=assignment.course, tasks=str(version)
    )
    leases.announce()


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
