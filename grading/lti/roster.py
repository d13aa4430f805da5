"""Brings a course's students in line with the LMS's, as importing a class list does."""

from collections.abc import Sequence

from django.db import transaction
from pylti1p3.names_roles import NamesRolesProvisioningService

from agentcore.errors import InputError
from courses.accounts.models import User
from courses.rosters.importing import Plan, import_roster, plan_import
from courses.rosters.models import Membership, Role
from courses.sheets.cells import MOST_PEOPLE
from courses.sheets.matching import Directory
from courses.sheets.people import Person, Roster, within_limit
from grading.lti import tool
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


def plan_sync(connection: Connection, members: Sequence[Member], actor: User) -> Plan:
    """Staff get their places by launching. Those who did, and have left the LMS, lose them here."""
    students = within_limit(list(_students(connection, members).values()), connection.title)
    plan = plan_import(connection.course, Roster(students), Role.STUDENT)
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
    places = connection.course.memberships.students().select_related("user")
    directory: Directory[Membership] = Directory((place.person, place) for place in places)
    seated = dict(connection.seats.values_list("subject", "membership"))
    taken, wanted = set(seated.values()), {}
    for subject, person in _students(connection, members).items():
        found = [] if subject in seated else directory.matches(person)
        if len(found) == 1 and found[0].pk not in taken:
            if found[0] in wanted:
                raise InputError(f"Two people in the LMS are both {person.email}. Mend that there.")
            wanted[found[0]] = subject
    Seat.objects.bulk_create(
        Seat(connection=connection, membership=place, subject=subject, role=Role.STUDENT)
        for place, subject in wanted.items()
    )
    return done
