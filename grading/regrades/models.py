from django.db import models
from django.utils import timezone


class RegradeState(models.TextChoices):
    PROVING = "proving", "Proving its tasks"
    UNSOUND = "unsound", "Its tasks are not sound"
    PREVIEW = "preview", "Not applied yet"
    APPLIED = "applied", "Applied"
    DISCARDED = "discarded", "Discarded"
    UNDONE = "undone", "Undone"


class Regrade(models.Model):
    assignment = models.ForeignKey("courses.Assignment", models.PROTECT, related_name="regrades")
    student = models.ForeignKey("courses.User", models.PROTECT, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=RegradeState, default=RegradeState.PROVING)
    reason = models.TextField()  # for students
    redrawn = models.JSONField(default=list)  # tasks to run again though they have not changed
    # The assignment's fields as they would be, and as they were when it was asked for.
    terms = models.JSONField()
    old_terms = models.JSONField()
    actor = models.ForeignKey("courses.User", models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"regrade of {self.assignment}"
