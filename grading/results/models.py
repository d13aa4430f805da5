import uuid
import zlib

from django.db import models
from django.utils import timezone

from agentcore.gateway.meter import Meter
from agentcore.limits import RunLimits
from agentcore.outcomes import Outcome, Reason
from agentcore.runs.environment import Environment
from agentcore.runs.records import RunRecord
from courses.history import AppendOnly
from courses.providers.models import Provider
from grading.queue.models import Work


class Hidden(models.TextChoices):
    """Where a grading's hidden tasks stand. They always follow its public ones."""

    NOT_WANTED = "not wanted"
    WANTED = "wanted"
    QUEUED = "queued"


class Grading(models.Model):
    """An agent's runs under frozen settings. Uploads of the same files by one team share it."""

    team = models.ForeignKey("courses.Team", models.PROTECT, related_name="gradings")
    agent_digest = models.CharField(max_length=64)
    task_set_version = models.ForeignKey("courses.TaskSetVersion", models.PROTECT, related_name="+")
    provider = models.ForeignKey("courses.Provider", models.PROTECT, null=True, related_name="+")
    model = models.CharField(max_length=200)
    runtime = models.CharField(max_length=100)
    trials = models.PositiveSmallIntegerField()
    stored_limits = models.JSONField()
    stored_environment = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)

    hidden = models.CharField(max_length=20, choices=Hidden, db_index=True)
    # Drawn from the runs once none is waiting, so that a gradebook need not read them.
    public_summary = models.JSONField(null=True)
    hidden_summary = models.JSONField(null=True)
    feedback = models.JSONField(default=dict)
    reached_model = models.BooleanField(default=True)  # until its public runs show otherwise

    @property
    def limits(self) -> RunLimits:
        return RunLimits.model_validate(self.stored_limits)

    @property
    def environment(self) -> Environment:
        return Environment.model_validate(self.stored_environment)


class Purpose(models.TextChoices):
    TASK = "task"
    PROBE = "probe"
    AUDIT = "audit"


class Run(Work):
    # Pages name a run by this, since gaps between numbers would count the hidden ones.
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    grading = models.ForeignKey(Grading, models.PROTECT, related_name="runs")
    purpose = models.CharField(max_length=10, choices=Purpose, default=Purpose.TASK)
    agent_digest = models.CharField(max_length=64)
    revision = models.ForeignKey("courses.TaskRevision", models.PROTECT, related_name="+")
    trial = models.PositiveSmallIntegerField()
    public = models.BooleanField()
    stored_reason = models.CharField(max_length=30, blank=True)  # of the latest attempt

    meter: Meter | None = None  # while this process is running it on a live model

    class Meta(Work.Meta):
        constraints = [
            models.UniqueConstraint(
                fields=["grading", "purpose", "agent_digest", "revision", "trial"], name="one_run"
            )
        ]

    @property
    def live_provider(self) -> Provider | None:
        return self.grading.provider if self.purpose == Purpose.TASK else None

    @property
    def reason(self) -> Reason:
        """A run that has no result yet is undecided through no fault of the agent's."""
        return Reason(self.stored_reason or Reason.INFRASTRUCTURE)


class Attempt(AppendOnly):
    run = models.ForeignKey(Run, models.PROTECT, related_name="attempts")
    ended_at = models.DateTimeField(default=timezone.now)
    outcome = models.CharField(max_length=20)
    steps = models.PositiveIntegerField()
    tool_calls = models.PositiveIntegerField()
    tokens_in = models.PositiveBigIntegerField()
    tokens_out = models.PositiveBigIntegerField()
    # Here and not in a file, so that a verdict and its evidence are saved together or not at all.
    packed_record = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["run"],
                condition=~models.Q(outcome=Outcome.INFRA_ERROR.value),
                name="one_result_a_run",
            )
        ]

    @classmethod
    def of(cls, run: Run, record: RunRecord) -> "Attempt":
        packed = zlib.compress(record.model_dump_json(exclude_defaults=True).encode())
        return cls(run=run, outcome=record.verdict.outcome, packed_record=packed, **record.usage())

    def unpack(self) -> RunRecord:
        return RunRecord.model_validate_json(zlib.decompress(self.packed_record))
