from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from courses import access
from courses.rosters.models import Role, word_searches

_SEARCHED = ("action", "subject", "details", "actor__name")


def activity(request: HttpRequest, course_id: int) -> HttpResponse:
    viewer = access.member(request, course_id, Role.INSTRUCTOR)
    wanted = word_searches(request.GET.get("q", ""), _SEARCHED)
    entries = viewer.course.activity.filter(*wanted).select_related("actor").order_by("-pk")
    page = Paginator(entries, 100).get_page(request.GET.get("page"))
    return render(request, "courses/activity.html", {"viewer": viewer, "page": page})
