import uuid
from collections.abc import Sequence
from datetime import datetime
from typing import Self
from zoneinfo import ZoneInfo

from django.db import models
from django.db.models.functions import Coalesce, Lower, NullIf
from django.utils import dateformat, timezone

from courses.sheets.people import Person


def usual_grade_lines() -> list[float]:
    return [60, 70, 80, 90]


class Course(models.Model):
    name = models.CharField(max_length=200)
    time_zone = models.CharField(max_length=64, default="UTC")
    slip_days = models.PositiveSmallIntegerField(default=0)  # for each student
    grade_lines = models.JSONField(default=usual_grade_lines)  # in percent
    join_code = models.CharField(max_length=10, null=True, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    archived_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def clock(self, moment: datetime | None) -> str:
        return (
            dateformat.format(moment.astimezone(self.zone), "D j M Y, H:i T") if moment else "none"
        )


class Role(models.TextChoices):
    """Each may do all that those before it may."""

    STUDENT = "student", "Student"
    TA = "ta", "TA"
    INSTRUCTOR = "instructor", "Instructor"

    @property
    def rank(self) -> int:
        return Role.values.index(self)


class Standing(models.TextChoices):
    INVITED = "invited"
    ACTIVE = "active"
    DROPPED = "dropped"


def word_searches(text: str, fields: Sequence[str]) -> list[models.Q]:
    """One for each word, which may be in any of the fields."""
    return [
        models.Q(**{f"{field}__icontains": word for field in fields}, _connector="OR")
        for word in text.replace("\0", "").split()[:10]
    ]


class MembershipQuerySet(models.QuerySet["Membership"]):
    def active(self) -> Self:
        return self.filter(standing=Standing.ACTIVE)

    def enrolled(self) -> Self:
        return self.exclude(standing=Standing.DROPPED)

    def students(self) -> Self:
        return self.enrolled().filter(role=Role.STUDENT)

    def by_name(self) -> Self:
        names = (NullIf(name, models.Value("")) for name in ("name", "user__name"))
        shown = Coalesce(*names, "user__email", output_field=models.CharField())
        return self.select_related("user").order_by(Lower(shown), "pk")

    def searched(self, text: str) -> Self:
        fields = ("name", "user__name", "user__email", "login", "student_id")
        return self.filter(*word_searches(text, fields))


class Membership(models.Model):
    course = models.ForeignKey(Course, models.PROTECT, related_name="memberships")
    user = models.ForeignKey("courses.User", models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)
    standing = models.CharField(max_length=20, choices=Standing)
    invitation = models.UUIDField(default=uuid.uuid4)  # changed to end the links made so far
    emailed_at = models.DateTimeField(null=True)
    email_fault = models.TextField(blank=True)
    # As the course's own list has them. Staff cannot rename an account, which other courses share.
    name = models.CharField(max_length=200, blank=True)
    login = models.CharField(max_length=200, blank=True)
    student_id = models.CharField(max_length=200, blank=True)
    sections = models.JSONField(default=list)

    is_pretending = False  # Staff who view the course as a student get its role, unsaved.

    objects = MembershipQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "user"], name="one_membership")]

    def __str__(self) -> str:
        return str(self.person)

    @property
    def person(self) -> Person:
        name = self.name or self.user.name
        return Person(self.user.email, name, self.login, self.student_id, tuple(self.sections))

    @property
    def is_dropped(self) -> bool:
        return self.standing == Standing.DROPPED

    @property
    def is_staff(self) -> bool:
        return self.role != Role.STUDENT

    @property
    def is_instructor(self) -> bool:
        return self.role == Role.INSTRUCTOR
