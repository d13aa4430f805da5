from django.db import models
from django.utils import timezone

from courses.history import AppendOnly


class Decision(AppendOnly):
    """A person's verdict on an attempt, whose own verdict is kept. The latest stands."""

    attempt = models.ForeignKey("grading.Attempt", models.PROTECT, related_name="decisions")
    passed = models.BooleanField()
    reason = models.TextField()
    decider = models.ForeignKey("courses.User", models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
