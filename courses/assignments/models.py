from datetime import datetime
from typing import Self

from django.conf import settings
from django.db import models
from django.utils import timezone

from agentcore import scripted
from agentcore.limits import RunLimits
from agentcore.runs.environment import Environment
from agentcore.runtimes import Packages
from agentcore.tasks import Plan
from courses.accounts.models import User
from courses.budgets.amounts import Cap
from courses.deadlines.windows import Window
from courses.materials.records import Materials
from courses.tasksets.models import Listing, TaskRevision


class State(models.TextChoices):
    DRAFT = "draft"
    PROVING = "proving"
    PUBLISHED = "published"


class SuiteAgent(models.TextChoices):
    COURSE = "course", "The course's agent"
    EARLIER = "earlier", "The student's own, from the earlier assignment"
    UPLOAD = "upload", "The student's own, in the same upload"


class Counts(models.TextChoices):
    LATEST = "latest", "The latest"
    PICK = "pick", "The student's pick"
    BEST = "best", "The best"


class Split(models.TextChoices):
    NONE = "none", "Not at all: each takes the next"
    EVEN = "even", "Evenly"
    SECTIONS = "sections", "By section"


class AssignmentQuerySet(models.QuerySet["Assignment"]):
    def visible(self) -> Self:
        return self.filter(state=State.PUBLISHED).exclude(opens_at__gt=timezone.now())


class Assignment(models.Model):
    course = models.ForeignKey("courses.Course", models.PROTECT, related_name="assignments")
    title = models.CharField(max_length=200)
    folder = models.CharField(max_length=255, blank=True)  # its name, if `thrice push` keeps it
    instructions = models.TextField(blank=True)
    opens_at = models.DateTimeField(null=True)
    due_at = models.DateTimeField()
    cutoff_at = models.DateTimeField(null=True)  # With none, nothing is accepted late.
    late_penalty = models.FloatField(default=0)  # in percent a day
    takes_slip_days = models.BooleanField(default=True)
    daily_limit = models.PositiveIntegerField(null=True)
    total_limit = models.PositiveIntegerField(null=True)
    counts = models.CharField(max_length=10, choices=Counts, default=Counts.LATEST)
    team_size = models.PositiveSmallIntegerField(default=1)
    points = models.FloatField(default=100)  # the rubric's total, once there is one
    stored_rubric = models.JSONField(default=list)  # publishing fills it if nobody has
    state = models.CharField(max_length=20, choices=State, default=State.DRAFT)
    released_at = models.DateTimeField(null=True)
    first_released_at = models.DateTimeField(null=True)
    revealed_at = models.DateTimeField(null=True)
    student_tokens = models.PositiveBigIntegerField(null=True)
    student_dollars = models.DecimalField(max_digits=12, decimal_places=2, null=True)

    paused = models.BooleanField(default=False)  # Uploads are taken, and no run starts.
    review_split = models.CharField(max_length=10, choices=Split, default=Split.NONE)
    reviewers = models.JSONField(default=list)  # the ids of the users who share it
    anonymous_review = models.BooleanField(default=False)
    takes_appeals = models.BooleanField(default=True)
    rubric_checks_count = models.BooleanField(default=False)
    judge_prompt = models.TextField(blank=True)
    judge_threshold = models.FloatField(default=0.7)  # Cohen's kappa
    judge_sample = models.PositiveSmallIntegerField(default=50)

    # These decide verdicts, so outside a draft only a regrade changes them.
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
    extra_trials = models.PositiveSmallIntegerField(default=0)  # They sharpen, and never raise k.
    edition = models.PositiveBigIntegerField(default=0)  # the class's latest regrade
    with_probes = models.BooleanField(default=True)
    pypi_packages = models.JSONField(default=list)
    npm_packages = models.JSONField(default=list)
    variables = models.JSONField(default=dict)
    run_tokens = models.PositiveBigIntegerField(null=True)
    run_dollars = models.DecimalField(max_digits=12, decimal_places=4, null=True)
    # Set by publishing.
    stored_limits = models.JSONField(default=dict)
    package_pins = models.JSONField(default=dict)

    objects = AssignmentQuerySet.as_manager()

    def __str__(self) -> str:
        return self.title

    @property
    def limits(self) -> RunLimits:
        if self.state != State.DRAFT:
            return RunLimits.model_validate(self.stored_limits)
        return self.limits_under(self.task_set_version.plan if self.task_set_version else Plan())

    def limits_under(self, plan: Plan) -> RunLimits:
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
    def public_tasks(self) -> list[TaskRevision]:
        public = self.listings.filter(public=True).select_related("revision")
        return [one.revision for one in public.order_by("revision__name")]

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
    def spends_slip_days(self) -> bool:
        """Where lateness is free, a slip day would buy nothing."""
        return self.takes_slip_days and bool(self.late_penalty)

    @property
    def student_cap(self) -> Cap:
        return Cap(self.student_tokens, self.student_dollars)

    @property
    def is_scripted(self) -> bool:
        return self.provider_id is None

    @property
    def is_published(self) -> bool:
        return self.state == State.PUBLISHED

    @property
    def defers_hidden(self) -> bool:
        """On a live model, hidden tasks run once, on the submission that counts."""
        return self.task_set_version_id is not None and not self.is_scripted

    @property
    def is_visible(self) -> bool:
        return self.is_published and not (self.opens_at and self.opens_at > timezone.now())

    @property
    def closes_at(self) -> datetime:
        return max(self.cutoff_at or self.due_at, self.due_at)

    @property
    def window(self) -> Window:
        """For a student with no extension."""
        return Window(self.due_at, self.closes_at, self.course.zone)

    def is_open(self) -> bool:
        return self.is_visible and timezone.now() <= self.closes_at

    def is_open_for(self, user: User, at: datetime | None = None) -> bool:
        due_at = self.extensions.filter(user=user).values_list("due_at", flat=True).first()
        return (
            self.is_visible and (at or timezone.now()) <= self.window.extended_to(due_at).closes_at
        )

    def anyone_may_upload(self) -> bool:
        students = self.course.memberships.students().values("user")
        latest = self.extensions.filter(user__in=students).aggregate(at=models.Max("due_at"))["at"]
        return timezone.now() <= self.window.extended_to(latest).closes_at
