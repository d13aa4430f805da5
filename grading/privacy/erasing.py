"""Erases a person, and the work that was theirs alone. Nobody else's grade moves.

Their account stays as a nameless row, since teammates' submissions and what they decided as staff
still point at it.
"""

import uuid
from collections.abc import Collection
from typing import Any

from allauth.account.models import EmailAddress
from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Greatest
from django.utils import timezone

from agentcore.errors import InputError
from courses.accounts import identities
from courses.accounts.models import User
from courses.assignments.models import Assignment
from courses.auditlog.actions import record
from courses.auditlog.models import AuditEntry
from courses.deadlines.models import Extension
from courses.rosters.models import Role
from courses.teams.models import Team, TeamMember
from grading import models
from grading.lti import launches
from grading.models import Attempt, Grading, Run, Submission
from grading.privacy.leftovers import delete_unused_files, files_of
from grading.queue.models import WorkState

ERASED = "Erased person"


def erase_person(user: User, *, actor: User) -> int:
    """Returns how many submissions stay, as their teammates'."""
    files = _erase_rows(user, actor)
    # Only now, since a file cannot be rolled back, and a backup may be reading the rows.
    delete_unused_files(files)
    return user.submissions.count()


@transaction.atomic
def _erase_rows(user: User, actor: User) -> set[str]:
    """Returns the digests of the files that they named."""
    _require_erasable(user)
    others = User.objects.filter(erased_at=None).exclude(pk=user.pk)
    shared = Submission.objects.filter(members=user).filter(members__in=others).values("pk")
    own = Submission.objects.filter(pk__in=_ids(user.submissions.exclude(pk__in=shared)))
    teams = _ids(Team.objects.filter(submissions__in=own))
    gradings = Grading.objects.filter(pk__in=_unshared_gradings(teams, own))
    if Run.objects.filter(grading__in=gradings, state=WorkState.RUNNING).exists():
        raise InputError("Some of their work is being graded this minute. Try again shortly.")
    files = files_of(own, gradings)

    _scrub_activity(user, own)
    _delete_grades(user, own)
    _delete_submissions(own)
    _delete_gradings(gradings)
    for rows in (models.Mark.objects.all(), models.Comment.objects.filter(attempt=None)):
        left = Grading.objects.filter(
            team=OuterRef("team"), upload_digest=OuterRef("upload_digest")
        )
        rows.filter(team__in=teams).exclude(Exists(left)).delete()
    models.Spend.objects.filter(team__in=teams, team__submissions=None).update(team=None)
    _delete_account(user)
    user.erased_at = timezone.now()
    user.save()
    record("erased a person", user, actor=actor, course=None)
    return files


def _ids(rows: "QuerySet[Any]") -> set[int]:
    return set(rows.values_list("pk", flat=True))


def _require_erasable(user: User) -> None:
    if user.is_administrator:
        raise InputError("An administrator cannot be erased.")
    for place in user.memberships.active().filter(role=Role.INSTRUCTOR):
        if place.course.memberships.active().filter(role=Role.INSTRUCTOR).count() == 1:
            raise InputError(f"They are the only instructor of {place.course}. Add another first.")


def _unshared_gradings(teams: Collection[int], own: QuerySet[Submission]) -> set[int]:
    """Not those of files that a teammate handed in too, or that their later work rests on."""
    staying = Submission.objects.filter(team=OuterRef("team")).exclude(pk__in=own)
    same_files = staying.filter(grading__upload_digest=OuterRef("upload_digest"))
    doomed = _ids(Grading.objects.filter(team__in=teams).exclude(Exists(same_files)))
    while needed := _ids(
        Grading.objects.filter(pk__in=doomed).filter(
            Q(pk__in=Grading.objects.exclude(pk__in=doomed).values("baseline"))
            | Q(pk__in=Grading.objects.exclude(pk__in=doomed).values("replaces"))
        )
    ):
        doomed -= needed
    return doomed


def _delete_grades(user: User, own: QuerySet[Submission]) -> None:
    grades = models.Grade.objects.filter(
        Q(user=user) | Q(submission__in=own) | Q(unconfirmed__in=own)
    )
    models.GradeChange.objects.filter(grade__in=grades).delete()
    grades.delete()
    # A team's deadline, and which of its uploads is best, go by every member's.
    teamwork = user.submissions.exclude(pk__in=own).values("team__assignment")
    Extension.objects.filter(user=user).exclude(assignment__in=teamwork).delete()
    models.Override.objects.filter(user=user).delete()
    models.Regrade.objects.filter(student=user).update(reason="")


def _delete_submissions(own: QuerySet[Submission]) -> None:
    appeals = models.Appeal.objects.filter(submission__in=own)
    models.Case.objects.filter(appeal__in=appeals).delete()
    models.Remark.objects.filter(appeal__in=appeals).delete()
    appeals.delete()
    models.Pick.objects.filter(submission__in=own).delete()
    own.delete()


def _delete_gradings(gradings: QuerySet[Grading]) -> None:
    runs = Run.objects.filter(grading__in=gradings)
    adopters = Run.objects.filter(result__run__in=runs).exclude(grading__in=gradings)
    for attempt, run in dict(adopters.values_list("result", "pk")).items():
        Attempt.objects.filter(pk=attempt).update(run=run)
    attempts = Attempt.objects.filter(run__in=runs)
    judgements = models.Judgement.objects.filter(attempt__in=attempts)
    # A judge has not become less trustworthy because its sample lost these.
    sampled = judgements.filter(in_sample=True, judge__retired=False)
    for assignment, lost in sampled.values_list("judge__assignment").annotate(Count("pk")):
        Assignment.objects.filter(pk=assignment).update(
            judge_sample=Greatest(F("judge_sample") - lost, 1)
        )
    filings = models.Filing.objects.filter(grading__in=gradings)
    groups = _ids(models.Case.objects.filter(filings__in=filings))
    filings.delete()
    models.Case.objects.filter(
        Q(grading__in=gradings) | Q(judgement__in=judgements) | Q(pk__in=groups, filings=None)
    ).delete()
    for said in (models.Judgement, models.Decision, models.Cause, models.Comment):
        said.objects.filter(attempt__in=attempts).delete()
    models.Spend.objects.filter(run__in=runs).update(run=None)
    runs.update(result=None)
    attempts.only("pk").delete()
    runs.delete()
    for summed in (models.Score, models.Abstract):
        summed.objects.filter(grading__in=gradings).delete()
    gradings.update(baseline=None, replaces=None)
    gradings.delete()


def _scrub_activity(user: User, own: QuerySet[Submission]) -> None:
    about = Q(subject_type=user._meta.label_lower, subject_id=user.pk)
    about |= Q(subject_type=Submission._meta.label_lower, subject_id__in=own.values("pk"))
    AuditEntry.objects.filter(about | Q(actor=user, subject_type="courses.token")).delete()
    namesakes = User.objects.filter(name=str(user)).exclude(pk=user.pk)
    shared_in = set(namesakes.values_list("memberships__course", flat=True))
    naming = ("by", "of", "for", "members")
    for entry in AuditEntry.objects.filter(
        course__memberships__user=user, details__has_any_keys=naming
    ):
        details = dict(entry.details)
        # A name that a classmate has too says nothing of them, and may mean the classmate.
        names = {user.email} if entry.course_id in shared_in else {user.email, str(user)}
        for key in details.keys() & naming:
            for name in names:
                details[key] = f", {details[key]}, ".replace(f", {name}, ", f", {ERASED}, ")[2:-2]
        if details != entry.details:
            if "for" in details:  # A regrade for them alone, whose reason is about them.
                details["reason"] = ""
            AuditEntry.objects.filter(pk=entry.pk).update(details=details)


def _delete_account(user: User) -> None:
    models.Letter.objects.filter(user=user).delete()
    models.Remark.objects.filter(author=user, by_staff=False).update(text="(Erased)")
    launches.forget(user)
    TeamMember.objects.filter(user=user).delete()
    EmailAddress.objects.filter(user=user).delete()
    user.memberships.all().delete()
    identities.end_other_ways_in(user)
    user.email, user.name = f"{uuid.uuid4().hex}@erased.invalid", ERASED
    user.password, user.last_login, user.joined_through = make_password(None), None, None
    user.is_instructor = False
