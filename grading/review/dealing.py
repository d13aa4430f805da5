"""Who works on which case."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from agentcore.errors import InputError
from courses.accounts.models import User
from courses.assignments.actions import reread
from courses.assignments.models import Assignment, Split
from courses.auditlog.actions import record, set_fields
from courses.rosters.models import Role
from grading.review.models import Case
from grading.review.queue import Entry, entries_of, live_filings

HOLD = timedelta(minutes=3)  # An open page renews it every minute.


@transaction.atomic
def arrange_review(assignment: Assignment, *, actor: User, **fields: Any) -> None:
    """A new split deals again all that is not done."""
    reread(assignment)
    if fields["review_split"] != Split.NONE and not fields["reviewers"]:
        raise InputError("Choose who shares the work.")
    if changes := set_fields(assignment, assignment.course, fields):
        record(
            "arranged the review of", assignment, actor=actor, course=assignment.course, **changes
        )
    if changes.keys() & {"review split", "reviewers"}:
        left = [one.id for one in entries_of(assignment) if one.left]
        assignment.cases.filter(pk__in=left).update(assignee=None)


def dealt_entries(assignment: Assignment) -> list[Entry]:
    """The queue, once what is new, or belonged to someone who has left, has been dealt."""
    entries = entries_of(assignment)
    staff = assignment.course.memberships.active().exclude(role=Role.STUDENT)
    sections = dict(staff.values_list("user", "sections"))
    for entry in entries:
        entry.assignee = entry.assignee if entry.assignee in sections else None
    reviewers = {user: sections[user] for user in assignment.reviewers if user in sections}
    undealt = [one for one in entries if one.left and not one.assignee]
    if assignment.review_split == Split.NONE or not (reviewers and undealt):
        return entries
    by_section = assignment.review_split == Split.SECTIONS
    of_cases = _commonest_sections(assignment, undealt) if by_section else {}
    load = Counter(one.assignee for one in entries)
    hands = defaultdict(list)
    for entry in undealt:
        theirs = [user for user, own in reviewers.items() if of_cases.get(entry.id) in own]
        entry.assignee = min(theirs or reviewers, key=load.__getitem__)
        load[entry.assignee] += 1
        hands[entry.assignee].append(entry.id)
    with transaction.atomic():
        for user, cases in hands.items():
            assignment.cases.filter(pk__in=cases).update(assignee=user)
    return entries


def _commonest_sections(assignment: Assignment, entries: Sequence[Entry]) -> dict[int, str]:
    """A group of failures stays whole, and goes where most of its runs come from."""
    of_users = dict(assignment.course.memberships.students().values_list("user", "sections"))
    of_gradings: dict[int, list[str]] = defaultdict(list)
    for grading, user in assignment.teams.values_list("gradings", "members__user"):
        of_gradings[grading] += of_users.get(user, [])
    found = {one.id: Counter(of_gradings[one.grading] if one.grading else ()) for one in entries}
    groups = [one.id for one in entries if not one.grading]
    for case, grading in (
        live_filings(assignment).filter(case__in=groups).values_list("case", "grading")
    ):
        found[case].update(of_gradings[grading])
    return {case: counts.most_common(1)[0][0] for case, counts in found.items() if counts}


def hold(case: Case, user: User, take_over: bool = False) -> User | None:
    """Returns whoever else is working on it, and otherwise makes it this person's one case."""
    now = timezone.now()
    free = Q() if take_over else Q(holder=None) | Q(holder=user) | Q(held_until__lt=now)
    with transaction.atomic():
        if not Case.objects.filter(free, pk=case.pk).update(holder=user, held_until=now + HOLD):
            return Case.objects.select_related("holder").get(pk=case.pk).holder
        Case.objects.filter(holder=user).exclude(pk=case.pk).update(holder=None)
    return None


def finish_with(case: Case, user: User) -> None:
    Case.objects.filter(pk=case.pk).update(worked_by=user)
