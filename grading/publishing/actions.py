from django.db import transaction
from django.db.models import ProtectedError, Q, QuerySet

from agentcore.errors import InputError
from courses.accounts.models import User
from courses.assignments.actions import require_budgets, require_parts, reread
from courses.assignments.models import Assignment, State
from courses.auditlog.actions import record
from grading.lti.models import Column
from grading.publishing.models import Proof
from grading.queue import leases
from grading.queue.models import UNSETTLED, Priority, WorkState
from grading.rubrics.rubric import require_fit, rubric_of, stored


@transaction.atomic
def publish_assignment(assignment: Assignment, *, actor: User) -> None:
    """Students see it once workers have proved every task sound."""
    reread(assignment)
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
    queue_proofs(assignment)
    if assignment.pypi_packages or assignment.npm_packages:
        assignment.proofs.create(priority=Priority.PROOF)
    tasks = {"tasks": str(assignment.task_set_version)} if assignment.task_set_version else {}
    record("asked to publish", assignment, actor=actor, course=assignment.course, **tasks)
    conclude_publishing(assignment)


@transaction.atomic
def delete_draft(assignment: Assignment, *, actor: User) -> None:
    reread(assignment)
    if assignment.state != State.DRAFT:
        raise InputError("Only a draft can be deleted.")
    record("deleted the draft", assignment, actor=actor, course=assignment.course)
    for rows in (Proof, Column):
        rows.objects.filter(assignment=assignment).delete()
    try:
        assignment.delete()
    except ProtectedError:
        raise InputError(
            f"{assignment} stays, since it has sample uploads, teams, extensions or a judge, or "
            "another assignment follows it."
        ) from None


def proofs_of(assignment: Assignment) -> QuerySet[Proof]:
    """Of its present tasks, and of its packages."""
    listed = Q(revision__in=assignment.listings.values("revision"))
    return Proof.objects.filter(listed | Q(revision=None), assignment=assignment.pk)


def queue_proofs(assignment: Assignment) -> None:
    """For each of its tasks that has not been proved sound under these limits."""
    limits = assignment.limits.model_dump()
    of_tasks = proofs_of(assignment).exclude(revision=None)
    of_tasks.exclude(state=WorkState.DONE, problems=[], stored_limits=limits).delete()
    unproved = assignment.listings.exclude(revision__in=of_tasks.values("revision"))
    Proof.objects.bulk_create(
        Proof(
            assignment=assignment,
            revision_id=revision,
            stored_limits=limits,
            priority=Priority.PROOF,
            turn=turn,
        )
        for turn, revision in enumerate(unproved.values_list("revision", flat=True))
    )
    leases.announce()


def soundness_of(assignment: Assignment) -> bool | None:
    found = list(proofs_of(assignment).values_list("state", "problems"))
    if any(state in UNSETTLED for state, _ in found):
        return None
    return all(state == WorkState.DONE and not problems for state, problems in found)


def conclude_publishing(assignment: Assignment) -> None:
    reread(assignment)
    if assignment.state != State.PROVING or (sound := soundness_of(assignment)) is None:
        return
    assignment.state = State.PUBLISHED if sound else State.DRAFT
    assignment.save(update_fields=["state"])
    action = "published" if sound else "found unsound tasks in"
    record(action, assignment, actor=None, course=assignment.course)
