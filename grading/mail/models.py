from django.db import models
from django.utils import timezone

from grading.queue.models import Work


class Letter(Work):
    """An invitation or, with no membership, a reset. Its link is made only as it is sent."""

    user = models.ForeignKey("courses.User", models.PROTECT, related_name="+")
    membership = models.ForeignKey(
        "courses.Membership", models.CASCADE, null=True, related_name="+"
    )
    asked_at = models.DateTimeField(default=timezone.now)
