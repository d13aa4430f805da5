import uuid
import zlib
from functools import cached_property

from django.db import models
from django.utils import timezone

from agentcore.gateway.meter import Meter
from agentcore.limits import RunLimits
from agentcore.outcomes import Outcome, Reason
from agentcore.runs.environment import Environment
from agentcore.runs.records import RunRecord
from courses.assignments.models import Assignment
from courses.history import AppendOnly
from courses.providers.models import Provider
from grading.queue.models import Work
from grading.results.contents import Contents


class Hidden(models.TextChoices):
    """Where a grading's hidden tasks stand. They always follow its public ones."""

    NOT_WANTED = "not wanted"
    WANTED = "wanted"
    QUEUED = "queued"


class Grading(models.Model):
    """An upload's runs under frozen settings. Uploads of the same files by one team share it."""

    team = models.ForeignKey("courses.Team", models.PROTECT, related_name="gradings")
    upload_digest = models.CharField(max_length=64, default="")
    agent_digest = models.CharField(max_length=64)  # empty if there is no agent
    stored_contents = models.JSONField(default=dict)
    # The same student's grading in the earlier assignment, for its agent and for gates.
    baseline = models.ForeignKey("self", models.PROTECT, null=True, related_name="followers")
    task_set_version = models.ForeignKey(
        "courses.TaskSetVersion", models.PROTECT, null=True, related_name="+"
    )
    provider = models.ForeignKey("courses.Provider", models.PROTECT, null=True, related_name="+")
    model = models.CharField(max_length=200)
    runtime = models.CharField(max_length=100)
    trials = models.PositiveSmallIntegerField()
    extra_trials = models.PositiveSmallIntegerField(default=0)
    edition = models.PositiveBigIntegerField(default=0)  # its assignment's, unless it is outdated
    replaces = models.ForeignKey("self", models.PROTECT, null=True, related_name="replacements")
    regrade = models.ForeignKey(
        "grading.Regrade", models.PROTECT, null=True, related_name="gradings"
    )
    redrawn = models.JSONField(default=list)  # tasks for which it adopts no earlier run
    stored_limits = models.JSONField()
    stored_environment = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)

    planned = models.BooleanField(default=True)  # Its public runs have been queued.
    cancelled = models.TextField(blank=True)  # why, from when staff cancel it until they retry
    # Set while it is left for a worker to move on, which then gives students this reason.
    due_at = models.DateTimeField(null=True, db_index=True)
    due_why = models.TextField(blank=True)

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

    @cached_property
    def contents(self) -> Contents:
        return Contents.model_validate(self.stored_contents)

    def setting_for(self, purpose: str) -> tuple[RunLimits, Environment]:
        limits, environment = self.limits, self.environment
        if purpose in (Purpose.SUITE, Purpose.AUDIT):
            limits = self.contents.plan.within(limits)
        if purpose == Purpose.SUITE and self.contents.borrows_agent and self.baseline:
            environment = self.baseline.environment
        return limits, environment


class Purpose(models.TextChoices):
    TASK = "task"
    PROBE = "probe"
    TESTS = "tests"  # one group of hidden tests, on the student's code
    # These are of the tasks in a student's suite.
    AUDIT = "audit"  # its examination, which has no agent
    SUITE = "suite"
    FLAWED = "flawed"  # by one of the course's flawed agents, or by the working one beside them


LIVE_PURPOSES = (Purpose.TASK, Purpose.SUITE)


class Run(Work):
    # Pages name a run by this, since gaps between numbers would count the hidden ones.
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    grading = models.ForeignKey(Grading, models.PROTECT, related_name="runs")
    # These three follow from the grading, and are here so that the queue needs no join.
    team = models.ForeignKey("courses.Team", models.PROTECT, related_name="+", db_index=False)
    assignment = models.ForeignKey(
        "courses.Assignment", models.PROTECT, related_name="runs", db_index=False
    )
    live = models.BooleanField(default=False)
    purpose = models.CharField(max_length=10, choices=Purpose, default=Purpose.TASK)
    agent_digest = models.CharField(max_length=64)
    revision = models.ForeignKey("courses.TaskRevision", models.PROTECT, related_name="+")
    trial = models.PositiveSmallIntegerField()
    public = models.BooleanField()
    # Names all that decides its verdict. A team's runs that share one share their result.
    fingerprint = models.CharField(max_length=64, default="")
    result = models.ForeignKey("grading.Attempt", models.PROTECT, null=True, related_name="runs")
    stored_reason = models.CharField(max_length=30, blank=True)  # the latest attempt's, or staff's
    credit = models.FloatField(null=True)

    meter: Meter | None = None  # while this process is running it on a live model

    class Meta:
        indexes = [
            models.Index(
                fields=["state", "assignment", "live", "priority", "turn", "id"], name="run_lanes"
            ),
            models.Index(fields=["team", "state", "public"], name="run_of_team"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["grading", "purpose", "agent_digest", "revision", "trial"], name="one_run"
            )
        ]

    @property
    def live_provider(self) -> Provider | None:
        return self.grading.provider if self.live else None

    @property
    def reason(self) -> Reason:
        return self.reason_of(self.stored_reason)

    @property
    def has_failed(self) -> bool:
        return self.reason.outcome.decided and self.reason.outcome is not Outcome.PASS

    @property
    def is_open_to_students(self) -> bool:
        is_private = self.purpose == Purpose.SUITE and self.grading.contents.private_agent
        return self.public and not is_private

    def as_counted(self, record: RunRecord) -> RunRecord:
        """An assignment may make `rubric` checks count, or not, without running anything again."""
        has_advice = self.purpose == Purpose.TASK and any(one.advisory for one in record.checks)
        counted = Assignment.objects.filter(pk=self.assignment_id, rubric_checks_count=True)
        return record.with_advice_counted() if has_advice and counted.exists() else record

    @staticmethod
    def reason_of(stored: str) -> Reason:
        """A run that has no result yet is undecided through no fault of the agent's."""
        return Reason(stored or Reason.INFRASTRUCTURE)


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


class Abstract(models.Model):
    """What a grading's runs came to, so that scoring a class need not read them."""

    grading = models.OneToOneField(Grading, models.PROTECT, related_name="abstract")
    stored_findings = models.JSONField()
    tallies = models.JSONField(default=dict)  # runs passed and runs decided, by task
