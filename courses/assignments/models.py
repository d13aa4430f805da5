from datetime import datetime

from django.db import models
from django.utils import timezone

from agentcore.limits import RunLimits


class State(models.TextChoices):
    DRAFT = "draft"
    PROVING = "proving"
    PUBLISHED = "published"


class Assignment(models.Model):
    course = models.ForeignKey("courses.Course", models.PROTECT, related_name="assignments")
    title = models.CharField(max_length=200)
    instructions = models.TextField(blank=True)
    due_at = models.DateTimeField()
    points = models.PositiveIntegerField(default=100)
    state = models.CharField(max_length=20, choices=State, default=State.DRAFT)
    released_at = models.DateTimeField(null=True)

    # These decide verdicts, so they are fixed once the assignment leaves the draft state.
    task_set_version = models.ForeignKey("courses.TaskSetVersion", models.PROTECT, related_name="+")
    provider = models.ForeignKey("courses.Provider", models.PROTECT, null=True, related_name="+")
    model = models.CharField(max_length=200, blank=True)
    trials = models.PositiveSmallIntegerField(default=3)
    stored_limits = models.JSONField(default=dict)

    def __str__(self) -> str:
        return self.title

    @property
    def limits(self) -> RunLimits:
        return RunLimits.model_validate(self.stored_limits)

    @property
    def is_scripted(self) -> bool:
        return self.provider_id is None

    @property
    def is_published(self) -> bool:
        return self.state == State.PUBLISHED

    def is_open(self, at: datetime | None = None) -> bool:
        return self.is_published and (at or timezone.now()) <= self.due_at
