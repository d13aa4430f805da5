from decimal import Decimal

from django.db import transaction

from agentcore.errors import InputError
from courses.accounts.models import User
from courses.assignments.actions import require_budgets_still_hold
from courses.auditlog.actions import record
from courses.budgets.models import Budget
from courses.rosters.models import Course


@transaction.atomic
def set_course_budget(
    course: Course, *, actor: User, tokens: int | None, dollars: Decimal | None
) -> Budget:
    budget = Budget.objects.get(course=course)
    budget.tokens, budget.dollars = tokens, dollars
    if not budget.cap:
        raise InputError("Give a number of tokens, an amount of money, or both.")
    budget.save(update_fields=["tokens", "dollars"])
    require_budgets_still_hold(course.pk)
    record("set the course budget", budget, actor=actor, course=course)
    return budget
