from django.db import models
from django.utils import timezone


class WorkState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    HELD = "held"
    CANCELLED = "cancelled"


UNSETTLED = (WorkState.QUEUED, WorkState.RUNNING)


class Priority(models.IntegerChoices):
    """Lowest first: work that a person is watching goes before the rest."""

    PROOF = 10
    PUBLIC = 20
    HIDDEN = 30
    REGRADE = 40


class Work(models.Model):
    state = models.CharField(max_length=10, choices=WorkState, default=WorkState.QUEUED)
    priority = models.PositiveSmallIntegerField(choices=Priority)
    # How much its owner had waiting already, so that uploading often delays only oneself.
    turn = models.PositiveIntegerField(default=0)
    available_at = models.DateTimeField(default=timezone.now)
    lease = models.UUIDField(null=True)
    lease_expires_at = models.DateTimeField(null=True)
    leases_lost = models.PositiveSmallIntegerField(default=0)
    faults = models.PositiveSmallIntegerField(default=0)
    last_fault = models.TextField(blank=True)  # for staff only

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["state", "priority", "turn", "id"], name="%(class)s_order")]
