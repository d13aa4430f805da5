from django.db import transaction

from agentcore.errors import InputError
from agentcore.outcomes import Outcome, Reason
from courses.accounts.models import User
from courses.auditlog.actions import record
from grading.results.actions import move_on
from grading.results.models import Grading, Run


@transaction.atomic
def decide_run(run: Run, *, actor: User, passed: bool, reason: str) -> None:
    """Settles an undecided run, or overturns a verdict, in every grading that shares it."""
    if not (attempt := run.result):
        raise InputError("This run has no result to decide on yet.")
    if not reason.strip():
        raise InputError("Say why.")
    attempt.decisions.create(passed=passed, reason=reason, decider=actor)
    own = attempt.unpack().verdict
    if own.outcome.decided and (own.outcome is Outcome.PASS) == passed:
        attempt.runs.update(stored_reason=own.reason, credit=own.credit)
    else:
        decided = Reason.PASSED_BY_STAFF if passed else Reason.FAILED_BY_STAFF
        attempt.runs.update(stored_reason=decided, credit=None)
    move_on(Grading.objects.filter(runs__result=attempt), "Staff decided one of its runs.")
    assignment = run.grading.team.assignment
    record(
        "decided a run in",
        assignment,
        actor=actor,
        course=assignment.course,
        run=f"{run.revision.name}, trial {run.trial}",
        of=", ".join(str(one.user) for one in run.grading.team.members.select_related("user")),
        verdict=f"{run.reason.outcome} to {Outcome.PASS if passed else Outcome.FAIL}",
        reason=reason,
    )
