from collections import Counter
from collections.abc import Mapping
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from agentcore.outcomes import Reason
from courses import access
from courses.assignments.models import Assignment
from courses.rosters.models import Membership, Role
from grading.gradebook.selection import DROPPED, SortKey, distribution, filters, select
from grading.gradebook.sheet import Sheet, published
from grading.gradebook.table import build_table, heat_rows, sort_keys
from grading.grades.models import Progress
from grading.lti.scores import statuses
from grading.operations.actions import stopped_runs
from grading.results.models import Purpose, Run
from grading.spending import ledger
from grading.spending.models import Spend

_PAGE, _MOST_CELLS = 50, 4000


def _sheet(request: HttpRequest, viewer: Membership, assignments: list[Assignment]) -> Sheet:
    return Sheet(viewer.course, assignments, dropped=request.GET.get("status") == DROPPED)


def _listing(
    request: HttpRequest, viewer: Membership, sheet: Sheet, keys: Mapping[str, SortKey], size: int
) -> dict[str, Any]:
    chosen = select(sheet, request.GET, keys)
    page = Paginator(chosen, size).get_page(request.GET.get("page"))
    everyone = len(sheet.students)
    return {
        "viewer": viewer,
        "chosen": chosen,
        "page": page,
        "everyone": everyone,
        **filters(sheet),
    }


def gradebook(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = access.assignment(request, assignment_id, Role.TA)
    sheet = _sheet(request, viewer, [assignment])
    keys = sort_keys(assignment, request.GET.get("sort", ""))
    context = _listing(request, viewer, sheet, keys, _PAGE)
    entries = [one.entries[0] for one in context["chosen"]]
    points = [entry.points for entry in entries if entry.points is not None]
    progress = Counter(entry.progress for entry in entries)
    undriven = Run.objects.filter(
        grading__submissions__grades__assignment=assignment,
        purpose=Purpose.TASK,
        stored_reason=Reason.MISSING_TOOL,
    )
    context |= {
        "assignment": assignment,
        "table": build_table(sheet, viewer, context["page"].object_list),
        "submitted": len(entries) - progress[Progress.MISSING],
        "scored": len(points),
        "being_graded": progress[Progress.QUEUED] + progress[Progress.OUTDATED],
        "deferred": progress[Progress.WAITING],
        "lucky": sum(bool(entry.could_cross) for entry in entries),
        "more_trials": 2 * (assignment.trials + assignment.extra_trials),
        "distribution": distribution(points, assignment.points),
        "undriven": progress[Progress.INCOMPLETE] and undriven.values("grading").distinct().count(),
        "passbacks": statuses([assignment]) if hasattr(viewer.course, "lms") else [],
        "still_open": assignment.is_published and assignment.anyone_may_upload(),
        "spent": assignment.provider
        and ledger.total(Spend.objects.filter(run__grading__team__assignment=assignment)),
        "budget_spent": assignment.is_published and ledger.course_budget_is_spent(assignment),
        "held": stopped_runs(assignment.runs.all())
        .values("last_fault")
        .annotate(runs=Count("pk"))
        .order_by("-runs")[:5],
    }
    return render(request, "grading/gradebook.html", context)


def heat_map(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = access.assignment(request, assignment_id, Role.TA)
    listed = assignment.listings.order_by("public", "revision__kind", "revision__name")
    tasks = list(listed.values_list("revision__name", "public"))
    size = max(min(_MOST_CELLS // max(len(tasks), 1), 2 * _PAGE), 10)
    keys = sort_keys(assignment, "")
    context = _listing(request, viewer, _sheet(request, viewer, [assignment]), keys, size)
    rows = heat_rows(context["page"].object_list, [name for name, _ in tasks])
    context |= {"assignment": assignment, "tasks": tasks, "rows": rows}
    return render(request, "grading/heat_map.html", context)


def course_gradebook(request: HttpRequest, course_id: int) -> HttpResponse:
    viewer = access.member(request, course_id, Role.TA)
    sheet = _sheet(request, viewer, published(viewer.course))
    totals = {one.user: sheet.total(one) for one in sheet.students}
    keys: dict[str, SortKey] = {"total": lambda one: totals[one.user].percent}
    for at, assignment in enumerate(sheet.assignments):
        keys[f"of-{assignment.pk}"] = lambda one, at=at: one.entries[at].points  # type: ignore[misc]
    context = _listing(request, viewer, sheet, keys, _PAGE)
    percents = (totals[one.user].percent for one in context["chosen"])
    context |= {
        "assignments": sheet.assignments,
        "rows": [(one, totals[one.user]) for one in context["page"]],
        "distribution": distribution([one for one in percents if one is not None], 100),
    }
    return render(request, "grading/course_gradebook.html", context)
