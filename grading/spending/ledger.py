"""Unfinished work counts at the most that it can cost, so budgets hold under concurrency."""

from collections.abc import Iterable

from django.db.models import F, QuerySet, Sum

from agentcore.errors import InputError
from agentcore.gateway.meter import Spent
from agentcore.limits import RunLimits
from courses.assignments.models import Assignment
from courses.budgets.amounts import Amount
from courses.budgets.models import Budget
from courses.providers.models import Provider
from courses.teams.models import Team
from grading.queue.models import UNSETTLED
from grading.results.models import Run
from grading.spending.models import Spend


def bill(
    provider: Provider, spent: Spent, run: Run | None = None, team_id: int | None = None
) -> None:
    if spent.tokens:
        _charge(provider, spent, provider.prices.microdollars(spent), run=run, team_id=team_id)


def bill_unknown(provider: Provider, limits: RunLimits) -> None:
    """For a run whose worker fell silent, the course pays the most that it could have cost."""
    most = most_for_a_run(provider, limits)
    _charge(provider, Spent(tokens_in=most.tokens), most.microdollars)


def _charge(provider: Provider, spent: Spent, cost: int, **owner: object) -> None:
    provider.spends.create(microdollars=cost, **dict(spent), **owner)
    Budget.objects.filter(course=provider.course_id).update(
        spent_tokens=F("spent_tokens") + spent.tokens,
        spent_microdollars=F("spent_microdollars") + cost,
    )


def total(spends: QuerySet[Spend]) -> Amount:
    sums = spends.aggregate(
        tokens=Sum(F("tokens_in") + F("tokens_out"), default=0), cost=Sum("microdollars", default=0)
    )
    return Amount(sums["tokens"], sums["cost"])


def most_for_a_run(provider: Provider, limits: RunLimits) -> Amount:
    return Amount(limits.run_tokens, provider.prices.most_microdollars(limits))


def most_for(runs: Iterable[Run]) -> Amount:
    live = ((run.live_provider, run.grading.limits) for run in runs)
    return sum(
        (most_for_a_run(provider, limits) for provider, limits in live if provider), Amount()
    )


def require_student_budget(team: Team, assignment: Assignment) -> None:
    """Call it in a transaction. An accepted grading is never stopped, so it may go past."""
    if assignment.is_scripted:
        return
    cap, spent = assignment.student_cap, total(team.spends.all())
    if cap.is_spent_by(spent):
        raise InputError(
            f"Your budget of {cap} is spent, so this upload was not accepted. Your earlier "
            "submissions stand. Ask your instructor if you need more."
        )
    pending = Run.objects.filter(
        team=team,
        grading__replaces=None,
        public=True,
        live=True,
        state__in=UNSETTLED,
    )
    if cap.is_spent_by(spent + most_for(pending.select_related("grading__provider"))):
        raise InputError(
            "Your earlier uploads are still being graded, and could use the rest of your budget, "
            "so this one was not accepted. Upload it again when they have finished."
        )


def course_budget_is_spent(assignment: Assignment) -> bool:
    """Whether what is left could not pay for one more of this assignment's runs."""
    if not assignment.provider:
        return False
    budget = assignment.course.budget
    return not budget.cap.covers(
        budget.spent + most_for_a_run(assignment.provider, assignment.limits)
    )


def is_paused(assignment: Assignment) -> bool:
    return (
        assignment.paused
        or bool(assignment.provider and assignment.provider.trouble)
        or course_budget_is_spent(assignment)
    )
