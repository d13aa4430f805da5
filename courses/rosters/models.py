import uuid
from typing import Self
from zoneinfo import ZoneInfo

from django.db import models
from django.utils import timezone


class Course(models.Model):
    name = models.CharField(max_length=200)
    time_zone = models.CharField(max_length=64, default="UTC")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)


class Role(models.TextChoices):
    """Each may do all that those before it may."""

    STUDENT = "student", "Student"
    TA = "ta", "TA"
    INSTRUCTOR = "instructor", "Instructor"


class Standing(models.TextChoices):
    INVITED = "invited"
    ACTIVE = "active"
    DROPPED = "dropped"


class MembershipQuerySet(models.QuerySet["Membership"]):
    def active(self) -> Self:
        return self.filter(standing=Standing.ACTIVE)

    def enrolled(self) -> Self:
        return self.exclude(standing=Standing.DROPPED)


class Membership(models.Model):
    course = models.ForeignKey(Course, models.PROTECT, related_name="memberships")
    user = models.ForeignKey("courses.User", models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)
    standing = models.CharField(max_length=20, choices=Standing)
    invitation = models.UUIDField(default=uuid.uuid4)  # changed to end the links made so far

    objects = MembershipQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "user"], name="one_membership")]

    @property
    def is_staff(self) -> bool:
        return self.role != Role.STUDENT

    @property
    def is_instructor(self) -> bool:
        return self.role == Role.INSTRUCTOR
