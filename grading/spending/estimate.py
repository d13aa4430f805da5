"""What an assignment on a live model is likely to cost, before it is published."""

from dataclasses import dataclass

from django.db.models import Avg, Count

from agentcore.gateway.meter import Spent
from courses.assignments.models import Assignment
from courses.budgets.amounts import Amount
from courses.providers.models import Provider
from grading.spending.ledger import most_for_a_run

UPLOADS = 5  # assumed for each student
SUITE_RUNS = 30  # assumed for each suite
_GUESS = Spent(tokens_in=10_000, tokens_out=1_000)
_ENOUGH_RUNS = 20


@dataclass(frozen=True)
class Estimate:
    students: int
    measured_runs: int  # 0 if the typical run is a guess
    typical_run: Amount
    # Each is a name, its runs, its typical cost and its most.
    rows: list[tuple[str, int, Amount, Amount]]
    uploads: int = UPLOADS
    suite_runs: int = SUITE_RUNS


def estimate(assignment: Assignment, provider: Provider) -> Estimate:
    seen = provider.spends.exclude(run=None).aggregate(
        runs=Count("pk"), tokens_in=Avg("tokens_in"), tokens_out=Avg("tokens_out")
    )
    measured = seen["runs"] if seen["runs"] >= _ENOUGH_RUNS else 0
    usual = (
        Spent(**{name: round(seen[name]) for name in Spent.model_fields}) if measured else _GUESS
    )
    most = most_for_a_run(provider, assignment.limits)
    typical = Amount(
        min(usual.tokens, most.tokens), min(provider.prices.microdollars(usual), most.microdollars)
    )
    listed = list(assignment.listings.values_list("public", flat=True))
    public, hidden = (listed.count(side) * assignment.trials for side in (True, False))
    public += SUITE_RUNS * assignment.runs_suite
    students = assignment.course.memberships.students().count()
    runs = {
        "One upload": public,
        "One student's hidden runs": hidden,
        "The whole class": students * (UPLOADS * public + hidden),
    }
    rows = [(name, number, typical * number, most * number) for name, number in runs.items()]
    return Estimate(students, measured, typical, rows)
