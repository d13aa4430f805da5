"""Brings a course's students in line with the LMS's, as importing a class list does."""

from collections.abc import Mapping, Sequence

from django.db import transaction
from pylti1p3.names_roles import NamesRolesProvisioningService

from agentcore.errors import InputError
from courses.accounts.models import User
from courses.rosters.importing import Plan, import_roster, plan_import
from courses.rosters.models import Membership, Role
from courses.sheets.cells import MOST_PEOPLE
from courses.sheets.matching import Directory, ids_differ
from courses.sheets.people import Person, Roster, within_limit
from grading.lti import tool
from grading.lti.admission import follow_role
from grading.lti.claims import Member
from grading.lti.models import Connection, Seat


def fetch_members(connection: Connection) -> list[Member]:
    """Those who have a role in the course now."""
    if not (url := connection.members_url):
        raise InputError(
            "The LMS does not share its class list. Its administrator must allow Thrice the Names "
            "and Role Provisioning service. Then open Thrice from the LMS once."
        )
    members: dict[str, Member] = {}
    seen: set[str] = set()
    try:
        with tool.calling(tool.registration(connection.platform)) as connector:
            service = NamesRolesProvisioningService(connector, {"context_memberships_url": url})
            while url:
                seen.add(url)
                page, following = service.get_members_page(url)
                for one in map(Member.model_validate, page):
                    if one.role and one.status.lower() in ("", "active"):
                        members[one.subject] = one
                url = following or ""
                if url in seen or max(len(members), len(seen)) > MOST_PEOPLE:
                    raise InputError(f"The LMS's list does not end within {MOST_PEOPLE:,} people.")
    except tool.LmsError as error:
        raise InputError(f"Nothing was changed. {error}") from None
    return list(members.values())


def _students(connection: Connection, members: Sequence[Member]) -> dict[str, Person]:
    """By subject. One whom Thrice knows keeps their address here, whatever it is there."""
    provider = connection.platform.provider
    linked = User.objects.filter(socialaccount__provider=provider)
    known = dict(linked.values_list("socialaccount__uid", "email"))
    known |= connection.seats.values_list("subject", "membership__user__email")
    people = {one.subject: one.person(provider) for one in members if one.role == Role.STUDENT}
    return {
        subject: person._replace(email=known.get(subject, person.email))
        for subject, person in people.items()
    }


def _doubtful(connection: Connection, students: Mapping[str, Person]) -> dict[str, Membership]:
    """Those with the address of someone who has joined, but another id. They must sign in."""
    joined = connection.course.memberships.active().filter(seat=None).exclude(student_id="")
    places = {place.user.email: place for place in joined.select_related("user")}
    return {
        subject: place
        for subject, person in students.items()
        if (place := places.get(person.email)) and ids_differ(person, place.person)
    }


def _demoted(connection: Connection, members: Sequence[Member]) -> dict[Seat, Role]:
    roles = {one.subject: one.role for one in members}
    staff = connection.seats.exclude(role=Role.STUDENT).select_related("membership__user")
    return {
        seat: role
        for seat in staff.exclude(membership__role=Role.STUDENT)
        if (role := roles.get(seat.subject)) and role.rank < Role(seat.role).rank
    }


def plan_sync(connection: Connection, members: Sequence[Member], actor: User) -> Plan:
    """Staff get their places by launching, and lose them here if the LMS has taken them away."""
    students, demoted = _students(connection, members), _demoted(connection, members)
    doubtful = _doubtful(connection, students)
    notes = [
        f"{students[subject]} has the address of {place} but another id, so they are sent no "
        "score until they open Thrice from the LMS and sign in."
        for subject, place in doubtful.items()
    ]
    students |= {subject: place.person for subject, place in doubtful.items()}
    for seat, role in demoted.items():
        students.pop(seat.subject, None)
        notes.append(f"{seat.membership} gets the role {role.label}, as in the LMS.")
    listed = Roster(within_limit(list(students.values()), connection.title))
    plan = plan_import(connection.course, listed, Role.STUDENT)
    plan.notes[:0] = notes
    there = {one.subject for one in members}
    staff = connection.course.memberships.enrolled().exclude(role=Role.STUDENT).exclude(user=actor)
    seated = staff.filter(seat__isnull=False).select_related("seat", "user")
    plan.absent += [place for place in seated if place.seat.subject not in there]
    return plan


@transaction.atomic
def sync_roster(
    connection: Connection, members: Sequence[Member], plan: Plan, *, actor: User, drop: bool
) -> str:
    """Returns what it did."""
    done = import_roster(connection.course, plan, Role.STUDENT, actor=actor, drop=drop)
    for seat, role in _demoted(connection, members).items():
        follow_role(seat.membership, role)
        connection.seats.filter(pk=seat.pk).update(role=role)
    places = connection.course.memberships.students().select_related("user")
    directory: Directory[Membership] = Directory((place.person, place) for place in places)
    seated = dict(connection.seats.values_list("subject", "membership"))
    taken, wanted = set(seated.values()), {}
    students = _students(connection, members)
    doubtful = _doubtful(connection, students)
    for subject, person in students.items():
        found = [] if subject in seated or subject in doubtful else directory.matches(person)
        if len(found) == 1 and found[0].pk not in taken:
            if found[0] in wanted:
                raise InputError(f"Two people in the LMS are both {person.email}. Mend that there.")
            wanted[found[0]] = subject
    Seat.objects.bulk_create(
        Seat(connection=connection, membership=place, subject=subject, role=Role.STUDENT)
        for place, subject in wanted.items()
    )
    return done
