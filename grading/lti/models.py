import uuid

from django.db import models
from django.utils import timezone

from grading.queue.models import Work


class ToolKey(models.Model):
    """The site's one key, with which it signs what it sends to any platform."""

    sealed = models.TextField()


class Platform(models.Model):
    name = models.CharField(max_length=100)
    issuer = models.CharField(max_length=255)
    client_id = models.CharField(max_length=255)
    deployments = models.JSONField(default=list)
    login_url = models.CharField(max_length=500)
    token_url = models.CharField(max_length=500)
    keys_url = models.CharField(max_length=500)
    audience = models.CharField(max_length=500, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "client_id"], name="one_platform")]

    def __str__(self) -> str:
        return self.name

    @property
    def provider(self) -> str:
        """What its people's identities are filed under."""
        return f"lms-{self.pk}"


class Launch(models.Model):
    """One that was accepted. The row spends its nonce, and holds it until its person is let in."""

    nonce = models.CharField(max_length=64, unique=True)
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    platform = models.ForeignKey(Platform, models.CASCADE, related_name="+")
    stored_claims = models.JSONField(null=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)


class Connection(models.Model):
    """Between a course of ours and one in an LMS."""

    course = models.OneToOneField("courses.Course", models.PROTECT, related_name="lms")
    platform = models.ForeignKey(Platform, models.PROTECT, related_name="connections")
    context = models.CharField(max_length=255)
    title = models.TextField()
    # As the latest launch gave them.
    members_url = models.TextField(blank=True)
    line_items_url = models.TextField(blank=True)
    scopes = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["platform", "context"], name="one_context")]

    def __str__(self) -> str:
        return f"{self.title} in {self.platform}"


class Seat(models.Model):
    connection = models.ForeignKey(Connection, models.CASCADE, related_name="seats")
    membership = models.OneToOneField("courses.Membership", models.CASCADE, related_name="seat")
    subject = models.CharField(max_length=255)  # their id in the LMS
    role = models.CharField(max_length=20)  # as the LMS last said

    class Meta:
        constraints = [models.UniqueConstraint(fields=["connection", "subject"], name="one_seat")]


class Column(models.Model):
    """An assignment's line item in the LMS's gradebook."""

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="columns")
    assignment = models.OneToOneField("courses.Assignment", models.PROTECT, related_name="column")
    url = models.TextField(blank=True)  # empty until a launch names it or a worker finds it
    compared_at = models.DateTimeField(null=True)  # with the grades
    was_released = models.BooleanField(default=False)  # at that time


class Passback(Work):
    """What the LMS should show for one student. It is done once the LMS has taken it."""

    column = models.ForeignKey(Column, models.CASCADE, related_name="passbacks")
    seat = models.ForeignKey(Seat, models.CASCADE, related_name="passbacks")
    points = models.FloatField(null=True)  # None clears the score.
    out_of = models.FloatField()
    sent_to = models.TextField(blank=True)  # the line item

    class Meta(Work.Meta):
        constraints = [models.UniqueConstraint(fields=["column", "seat"], name="one_passback")]
