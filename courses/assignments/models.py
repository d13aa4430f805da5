from datetime import datetime

from django.conf import settings
from django.db import models
from django.utils import timezone

from agentcore.limits import RunLimits
from agentcore.runs.environment import Environment
from agentcore.runtimes import Packages
from courses.budgets.amounts import Cap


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
    student_tokens = models.PositiveBigIntegerField(null=True)
    student_dollars = models.DecimalField(max_digits=12, decimal_places=2, null=True)

    # These decide verdicts, so they are fixed once the assignment leaves the draft state.
    task_set_version = models.ForeignKey("courses.TaskSetVersion", models.PROTECT, related_name="+")
    provider = models.ForeignKey("courses.Provider", models.PROTECT, null=True, related_name="+")
    model = models.CharField(max_length=200, blank=True)
    trials = models.PositiveSmallIntegerField(default=3)
    with_probes = models.BooleanField(default=True)
    pypi_packages = models.JSONField(default=list)
    npm_packages = models.JSONField(default=list)
    variables = models.JSONField(default=dict)
    run_tokens = models.PositiveBigIntegerField(null=True)
    run_dollars = models.DecimalField(max_digits=12, decimal_places=4, null=True)
    # Set by publishing.
    stored_limits = models.JSONField(default=dict)
    package_pins = models.JSONField(default=dict)

    def __str__(self) -> str:
        return self.title

    @property
    def limits(self) -> RunLimits:
        return RunLimits.model_validate(self.stored_limits)

    def planned_limits(self) -> RunLimits:
        """Those that publishing now would fix."""
        limits = self.task_set_version.plan.applied_to(settings.RUN_LIMITS)
        budget = {"run_tokens": self.run_tokens, "run_cost": float(self.run_dollars or 0)}
        return limits.model_copy(update={name: most for name, most in budget.items() if most})

    @property
    def environment(self) -> Environment:
        packages = Packages(pypi=self.pypi_packages, npm=self.npm_packages, **self.package_pins)
        return Environment(packages=packages, variables=self.variables)

    @property
    def student_cap(self) -> Cap:
        return Cap(self.student_tokens, self.student_dollars)

    @property
    def is_scripted(self) -> bool:
        return self.provider_id is None

    @property
    def is_published(self) -> bool:
        return self.state == State.PUBLISHED

    def is_open(self, at: datetime | None = None) -> bool:
        return self.is_published and (at or timezone.now()) <= self.due_at
