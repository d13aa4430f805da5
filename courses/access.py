"""Who may see what. An outsider gets 404; a member without the right gets a 403 that explains."""

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from courses.accounts.models import User
from courses.assignments.models import Assignment
from courses.providers.models import Provider
from courses.rosters.models import Membership, Role
from courses.tasksets.models import TaskSetVersion

AS_STUDENT = "viewing as a student"  # in the session, with the course
_ONLY = {
    Role.TA: "Only this course's staff can open this page.",
    Role.INSTRUCTOR: "Only this course's instructors can do this.",
}


def signed_in(request: HttpRequest) -> User:
    assert isinstance(request.user, User)  # The middleware lets nobody else this far.
    return request.user


def administrator(request: HttpRequest) -> User:
    if not (user := signed_in(request)).is_administrator:
        raise PermissionDenied("Only this site's administrators can open this page.")
    return user


def course_creator(request: HttpRequest) -> User:
    if not (user := signed_in(request)).may_create_courses:
        raise PermissionDenied("An administrator must make you an instructor first.")
    return user


def to_change(request: HttpRequest, role: Role) -> Role:
    """For a page that takes this role to send its forms, and the one below to read."""
    return role if request.method == "POST" else Role(Role.values[role.rank - 1])


def member(
    request: HttpRequest, course_id: int, at_least: Role = Role.STUDENT, *, archived: bool = False
) -> Membership:
    """`archived` is for a form that an archived course still takes."""
    memberships = Membership.objects.active().select_related("course", "user")
    found = get_object_or_404(memberships, course_id=course_id, user=signed_in(request))
    if found.is_staff and request.session.get(AS_STUDENT) == course_id:
        found.role, found.is_pretending = Role.STUDENT, True
    _require(found, at_least)
    if found.course.archived_at and not (archived or request.method in ("GET", "HEAD")):
        raise PermissionDenied("This course is archived. An instructor can reopen it in Settings.")
    return found


def assignment(
    request: HttpRequest, assignment_id: int, at_least: Role = Role.STUDENT
) -> tuple[Membership, Assignment]:
    found = get_object_or_404(Assignment.objects.select_related("provider"), pk=assignment_id)
    viewer = member(request, found.course_id)
    if not (found.is_visible or viewer.is_staff):
        raise Http404
    _require(viewer, at_least)
    found.course = viewer.course
    return viewer, found


def task_set_version(
    request: HttpRequest, course_id: int, version_id: int, at_least: Role = Role.TA
) -> tuple[Membership, TaskSetVersion]:
    viewer = member(request, course_id, at_least)
    return viewer, get_object_or_404(TaskSetVersion, task_set__course=viewer.course, pk=version_id)


def provider(request: HttpRequest, course_id: int, provider_id: int) -> tuple[Membership, Provider]:
    viewer = member(request, course_id, Role.INSTRUCTOR)
    return viewer, get_object_or_404(viewer.course.providers, pk=provider_id)


def membership(
    request: HttpRequest, course_id: int, membership_id: int
) -> tuple[Membership, Membership]:
    viewer = member(request, course_id, Role.INSTRUCTOR)
    return viewer, get_object_or_404(viewer.course.memberships, pk=membership_id)


def student(
    request: HttpRequest, assignment_id: int, membership_id: int
) -> tuple[Membership, Assignment, Membership]:
    viewer, found = assignment(request, assignment_id, Role.TA)
    students = viewer.course.memberships.filter(role=Role.STUDENT).select_related("user")
    return viewer, found, get_object_or_404(students, pk=membership_id)


def _require(viewer: Membership, at_least: Role) -> None:
    if Role(viewer.role).rank < at_least.rank:
        hint = " You are viewing the course as a student: end that on its first page."
        raise PermissionDenied(_ONLY[at_least] + hint * viewer.is_pretending)
