"""Brings a course's people in line with a list: first as a plan to look at, then for good."""

import hashlib
import uuid
from dataclasses import dataclass, field

from django.db import transaction

from agentcore.errors import InputError
from agentcore.text import count, some
from courses.accounts.models import User
from courses.auditlog.actions import audit_entry
from courses.auditlog.models import AuditEntry
from courses.deadlines.models import Extension
from courses.rosters.actions import add_people
from courses.rosters.models import Course, Membership, Role, Standing
from courses.sheets.matching import Directory
from courses.sheets.people import Person, Roster, is_email
from courses.teams.models import TeamMember

_DETAILS = ("name", "login", "student_id", "sections")


@dataclass(frozen=True)
class Change:
    place: Membership
    new: dict[str, object]

    @property
    def description(self) -> str:
        def shown(value: object) -> str:
            return (", ".join(value) if isinstance(value, list) else str(value)) or "none"

        old = self.place.person._asdict() | {"sections": self.place.sections}
        return "; ".join(
            f"{name.replace('_', ' ')} from {shown(old[name])} to {shown(value)}"
            for name, value in self.new.items()
        )


@dataclass
class Plan:
    added: list[Person] = field(default_factory=list)
    changed: list[Change] = field(default_factory=list)
    absent: list[Membership] = field(default_factory=list)  # students who are not in the list
    unchanged: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def fingerprint(self) -> str:
        changes = [(change.place.pk, change.new) for change in self.changed]
        parts = self.added, changes, [place.pk for place in self.absent]
        return hashlib.sha256(repr(parts).encode()).hexdigest()


def plan_import(course: Course, roster: Roster, role: Role, domain: str = "") -> Plan:
    """`domain` makes addresses of logins, for a list that has none."""
    places = list(course.memberships.select_related("user").order_by("pk"))
    directory = Directory((place.person, place) for place in places)
    plan = Plan(notes=[f"{one} is left out." for one in roster.left_out])
    seen: dict[int | str, Person] = {}
    problems, without_address = [], []
    for person in roster.people:
        found = directory.matches(person)
        if not found and not person.email and is_email(guess := f"{person.login}@{domain}".lower()):
            found = directory.matches(person := person._replace(email=guess))
        if len(found) > 1:
            names = " and ".join(place.user.email for place in found)
            problems.append(f"{person} has the id, login or address of two people here: {names}.")
        elif not (found or person.email):
            without_address.append(str(person))
        elif (other := seen.setdefault(found[0].pk if found else person.email, person)) != person:
            problems.append(f"{other} and {person} would be the same person here.")
        elif found:
            _compare(plan, found[0], person, role, roster.has_sections)
        else:
            plan.added.append(person)
    if without_address:
        problems.append(
            f"There is no email address for {some(without_address)}. If each address is the "
            "login at your school's domain, give the domain. Otherwise add an Email column."
        )
    if problems:
        raise InputError(*problems)
    students = (one for one in places if one.role == role == Role.STUDENT and not one.is_dropped)
    plan.absent = [place for place in students if place.pk not in seen]
    return plan


def _compare(plan: Plan, place: Membership, person: Person, role: Role, sections: bool) -> None:
    old = place.person
    new: dict[str, object] = {
        name: value
        for name in ("name", "login", "student_id")
        if (value := getattr(person, name)) and value != getattr(old, name)
    }
    if person.student_id.lstrip("0").casefold() == old.student_id.lstrip("0").casefold():
        # A spreadsheet drops zeros, and never adds them.
        new = {
            k: v for k, v in new.items() if k != "student_id" or len(str(v)) > len(old.student_id)
        }
    if sections and sorted(person.sections) != sorted(old.sections):
        new["sections"] = list(person.sections)
    if person.email not in ("", old.email):
        if place.standing == Standing.INVITED and (
            _may_rename(place.user, person.email) or not _has_records(place)
        ):
            new["email"] = person.email
        else:
            plan.notes.append(f"{old} goes on signing in as {old.email}, not {person.email}.")
    if place.user.joined_by_code and new.keys() & {"login", "student_id"}:
        plan.notes.append(
            f"{old.email} joined by code, as “{place.user.name}”, and nobody has checked that "
            f"address. Make sure that this is {person}."
        )
    if place.is_dropped:
        plan.added.append(old._replace(**{name: getattr(person, name) for name in new}))
    elif place.role != role:
        plan.notes.append(f"{old} stays in the role {place.get_role_display()}.")
    elif new:
        plan.changed.append(Change(place, new))
    else:
        plan.unchanged += 1


def _may_rename(user: User, email: str) -> bool:
    """An account that nobody has used, and that only this course knows of."""
    is_used = user.has_joined or user.may_create_courses or user.memberships.count() > 1
    return not (is_used or User.objects.filter(email=email).exists())


def _has_records(place: Membership) -> bool:
    own = {"assignment__course": place.course_id, "user": place.user}
    rows = (place.user.grades, Extension.objects, TeamMember.objects)
    return any(some.filter(**own).exists() for some in rows)


@transaction.atomic
def import_roster(course: Course, plan: Plan, role: Role, *, actor: User, drop: bool) -> str:
    """Returns what it did."""
    entries = [
        audit_entry("changed", one.place.user, actor=actor, course=course, details=one.description)
        for one in plan.changed
    ]
    readdressed = []
    for change in plan.changed:
        for name in change.new.keys() & _DETAILS:
            setattr(change.place, name, change.new[name])
        if (email := change.new.get("email")) and _may_rename(change.place.user, str(email)):
            User.objects.filter(pk=change.place.user_id).update(email=email)
            change.place.invitation, change.place.emailed_at = uuid.uuid4(), None
        elif email:
            readdressed.append(change.place.person._replace(email=str(email)))
            change.place.delete()  # It had not been used, and its link ends with it.
    dropped = plan.absent if drop else []
    for place in dropped:
        place.standing = Standing.DROPPED
        entries.append(audit_entry("removed", place.user, actor=actor, course=course, role=role))
    kept = [change.place for change in plan.changed if change.place.pk]
    Membership.objects.bulk_create(
        kept + dropped,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=[*_DETAILS, "standing", "invitation", "emailed_at"],
    )
    AuditEntry.objects.bulk_create(entries)
    add_people(course, plan.added + readdressed, role, actor=actor)
    added = count(len(plan.added), "person").replace("persons", "people")
    return f"Added {added}, changed {len(plan.changed)} and dropped {len(dropped)}."
