from datetime import datetime

from django.conf import settings
from django.db import models
from django.utils import timezone

from agentcore import scripted
from agentcore.limits import RunLimits
from agentcore.runs.environment import Environment
from agentcore.runtimes import Packages
from agentcore.tasks import Plan
from courses.budgets.amounts import Cap
from courses.materials.records import Materials
from courses.tasksets.models import Listing


class State(models.TextChoices):
    DRAFT = "draft"
    PROVING = "proving"
    PUBLISHED = "published"


class SuiteAgent(models.TextChoices):
    COURSE = "course", "The course's agent"
    EARLIER = "earlier", "The student's own, from the earlier assignment"
    UPLOAD = "upload", "The student's own, in the same upload"


class Assignment(models.Model):
    course = models.ForeignKey("courses.Course", models.PROTECT, related_name="assignments")
    title = models.CharField(max_length=200)
    instructions = models.TextField(blank=True)
    due_at = models.DateTimeField()
    points = models.FloatField(default=100)  # the rubric's total, once there is one
    stored_rubric = models.JSONField(default=list)  # publishing fills it if nobody has
    state = models.CharField(max_length=20, choices=State, default=State.DRAFT)
    released_at = models.DateTimeField(null=True)
    student_tokens = models.PositiveBigIntegerField(null=True)
    student_dollars = models.DecimalField(max_digits=12, decimal_places=2, null=True)

    # These decide verdicts, so they are fixed once the assignment leaves the draft state.
    task_set_version = models.ForeignKey(
        "courses.TaskSetVersion", models.PROTECT, null=True, related_name="+"
    )
    wants_suite = models.BooleanField(default=False)
    suite_agent = models.CharField(max_length=10, choices=SuiteAgent, default=SuiteAgent.COURSE)
    earlier = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    named_files = models.JSONField(default=list)
    fixed_command = models.CharField(max_length=1000, blank=True)
    stored_materials = models.JSONField(default=dict)
    provider = models.ForeignKey("courses.Provider", models.PROTECT, null=True, related_name="+")
    model = models.CharField(max_length=200, blank=True)  # set by publishing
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
        is_draft = self.state == State.DRAFT
        return self._planned_limits() if is_draft else RunLimits.model_validate(self.stored_limits)

    def _planned_limits(self) -> RunLimits:
        plan = self.task_set_version.plan if self.task_set_version else Plan()
        limits = plan.applied_to(settings.RUN_LIMITS)
        budget = {"run_tokens": self.run_tokens, "run_cost": float(self.run_dollars or 0)}
        return limits.model_copy(update={name: most for name, most in budget.items() if most})

    @property
    def environment(self) -> Environment:
        packages = Packages(pypi=self.pypi_packages, npm=self.npm_packages, **self.package_pins)
        return Environment(packages=packages, variables=self.variables)

    @property
    def model_name(self) -> str:
        if self.state != State.DRAFT:
            return self.model
        return self.provider.model if self.provider else scripted.NAME

    @property
    def listings(self) -> models.QuerySet[Listing]:
        return Listing.objects.filter(version=self.task_set_version_id or 0)

    @property
    def materials(self) -> Materials:
        return Materials.model_validate(self.stored_materials)

    @property
    def runs_suite(self) -> bool:
        """The scripted model would only replay the student's own reference."""
        return self.wants_suite and not self.is_scripted

    @property
    def wants_agent(self) -> bool:
        for_suite = self.runs_suite and self.suite_agent == SuiteAgent.UPLOAD
        return self.task_set_version_id is not None or for_suite

    @property
    def wants_code(self) -> bool:
        return self.wants_agent or bool(self.stored_materials.get("tests"))

    @property
    def wants_only_agent(self) -> bool:
        others = self.wants_suite or self.named_files or self.stored_materials.get("tests")
        return self.wants_agent and not others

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
