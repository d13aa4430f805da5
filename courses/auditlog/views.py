from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from courses import access
from courses.rosters.models import Role


def activity(request: HttpRequest, course_id: int) -> HttpResponse:
    viewer = access.member(request, course_id, Role.INSTRUCTOR)
    entries = viewer.course.activity.select_related("actor").order_by("-pk")
    for word in request.GET.get("q", "").replace("\0", "").split()[:10]:
        fields = ("action", "subject", "details", "actor__name")
        entries = entries.filter(
            Q(**{f"{one}__icontains": word for one in fields}, _connector="OR")
        )
    page = Paginator(entries, 100).get_page(request.GET.get("page"))
    return render(request, "courses/activity.html", {"viewer": viewer, "page": page})
