from django.db import models
from django.utils import timezone

from agentcore.sandbox.watch import Demand


class WorkState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    HELD = "held"
    CANCELLED = "cancelled"


UNSETTLED = (WorkState.QUEUED, WorkState.RUNNING)
STOPPED = (WorkState.HELD, WorkState.CANCELLED)  # until staff retry it


class Priority(models.IntegerChoices):
    """Lowest first: work that a person is watching goes before the rest."""

    PROOF = 10
    PUBLIC = 20
    SUPERSEDED_PUBLIC = 25
    HIDDEN = 30
    SUPERSEDED_HIDDEN = 35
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

    demand: Demand | None = None  # while this process is running it

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["state", "priority", "turn", "id"], name="%(class)s_order")]


class Worker(models.Model):
    """What a worker last said of itself. Nothing is decided by it."""

    name = models.CharField(max_length=200, unique=True)
    seen_at = models.DateTimeField()
    cores = models.PositiveSmallIntegerField()
    slots = models.PositiveSmallIntegerField()
    running = models.PositiveSmallIntegerField()
    free_mb = models.PositiveIntegerField()
    starts_cold = models.BooleanField()
