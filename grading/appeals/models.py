from django.db import models
from django.utils import timezone

from courses.history import AppendOnly


class AppealState(models.TextChoices):
    OPEN = "open", "Open"
    ASKED = "asked", "Waiting for the student"
    GRANTED = "granted", "Granted"
    DECLINED = "declined", "Declined"


class Appeal(models.Model):
    submission = models.ForeignKey("grading.Submission", models.PROTECT, related_name="appeals")
    item = models.CharField(max_length=40)
    title = models.TextField()  # the item's, which may since have left the rubric
    state = models.CharField(max_length=10, choices=AppealState, default=AppealState.OPEN)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["submission", "item"], name="one_appeal")]


class Remark(AppendOnly):
    appeal = models.ForeignKey(Appeal, models.PROTECT, related_name="remarks")
    author = models.ForeignKey("courses.User", models.PROTECT, related_name="+")
    by_staff = models.BooleanField()
    text = models.TextField()
    at = models.DateTimeField(default=timezone.now)
