from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from courses import access
from courses.budgets.actions import set_course_budget
from courses.budgets.forms import BudgetForm
from courses.forms import act_on, posted
from courses.rosters.models import Role
from grading.providers.actions import ask_for_test
from grading.queue.models import UNSETTLED
from grading.spending.ledger import total


def providers(request: HttpRequest, course_id: int) -> HttpResponse:
    viewer = access.member(request, course_id, Role.INSTRUCTOR)

    def save(fields: dict[str, Any]) -> HttpResponse:
        saved = set_course_budget(viewer.course, actor=viewer.user, **fields)
        messages.success(request, f"The course's budget is {saved}.")
        return redirect("providers", course_id)

    budget, listed = viewer.course.budget, viewer.course.providers.select_related("test")
    form = BudgetForm(
        **posted(request), initial={"tokens": budget.tokens, "dollars": budget.dollars}
    )
    context = {
        "viewer": viewer,
        "form": form,
        "budget": budget,
        "providers": [(one, total(one.spends.all())) for one in listed.order_by("pk")],
        "testing": set(listed.filter(test__state__in=UNSETTLED)),
    }
    return act_on(form, save) or render(request, "grading/providers.html", context)


@require_POST
def test(request: HttpRequest, course_id: int, provider_id: int) -> HttpResponse:
    viewer, provider = access.provider(request, course_id, provider_id)
    ask_for_test(provider, actor=viewer.user)
    return redirect("providers", course_id)
