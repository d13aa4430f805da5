import uuid

from django.db import models
from django.utils import timezone

from agentcore.outcomes import Reason
from courses.history import AppendOnly


class Decision(AppendOnly):
    """A person's verdict on an attempt, whose own verdict is kept. The latest stands."""

    attempt = models.ForeignKey("grading.Attempt", models.PROTECT, related_name="decisions")
    passed = models.BooleanField()
    upheld = models.JSONField(null=True)  # with a fail, the weighted sentences that do hold
    reason = models.TextField()
    decider = models.ForeignKey("courses.User", models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)


class CaseKind(models.TextChoices):
    """In the order in which they are worked: what holds up a grade comes first."""

    LABEL = "label", "Label for the judge"
    UNDECIDED = "undecided", "Undecided runs"
    MARKS = "marks", "Items to mark"
    APPEAL = "appeal", "Regrade request"
    FAILURES = "failures", "Failures"
    PASS = "pass", "Sampled pass"


class Case(models.Model):
    """One sitting's worth of review."""

    assignment = models.ForeignKey("courses.Assignment", models.PROTECT, related_name="cases")
    kind = models.CharField(max_length=10, choices=CaseKind)
    # Whose it is. A group of failures is nobody's.
    grading = models.ForeignKey("grading.Grading", models.PROTECT, null=True, related_name="cases")
    appeal = models.OneToOneField("grading.Appeal", models.PROTECT, null=True, related_name="case")
    judgement = models.OneToOneField(
        "grading.Judgement", models.PROTECT, null=True, related_name="case"
    )
    # What its runs share.
    revision = models.ForeignKey(
        "courses.TaskRevision", models.PROTECT, null=True, related_name="+"
    )
    stored_reason = models.CharField(max_length=30, blank=True)
    failed_check = models.CharField(max_length=300, blank=True)
    likeness = models.JSONField(null=True)  # of its first run; none if they are like no others
    lot = models.FloatField(default=0)  # The passes with the lowest are the sample.

    assignee = models.ForeignKey("courses.User", models.PROTECT, null=True, related_name="+")
    worked_by = models.ForeignKey("courses.User", models.PROTECT, null=True, related_name="+")
    holder = models.ForeignKey("courses.User", models.PROTECT, null=True, related_name="+")
    held_until = models.DateTimeField(null=True)

    @property
    def reason(self) -> Reason | None:
        return Reason(self.stored_reason) if self.stored_reason else None


class Filing(models.Model):
    run = models.OneToOneField(
        "grading.Run", models.PROTECT, primary_key=True, related_name="filing"
    )
    grading = models.ForeignKey("grading.Grading", models.PROTECT, related_name="+", db_index=False)
    case = models.ForeignKey(Case, models.PROTECT, related_name="filings")
    reviewed = models.BooleanField(default=False)
    claims_success = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["grading", "case", "reviewed"], name="filing_counts")]


class Category(models.TextChoices):
    TOOL = "tool", "Tool"
    SOURCE = "source", "Source"
    REASONING = "reasoning", "Reasoning"
    VERIFICATION = "verification", "Verification"
    TASK = "task", "Task at fault"


class Cause(models.Model):
    """Why an attempt failed: once as its team sees it, and once as staff do."""

    attempt = models.ForeignKey("grading.Attempt", models.PROTECT, related_name="causes")
    assignment = models.ForeignKey("courses.Assignment", models.PROTECT, related_name="causes")
    by_staff = models.BooleanField()
    category = models.CharField(max_length=20, choices=Category)
    line = models.CharField(max_length=200)
    author = models.ForeignKey("courses.User", models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["attempt", "by_staff"], name="one_cause")]


class Comment(models.Model):
    """On a run or one of its steps, or else on a line of an upload."""

    team = models.ForeignKey("courses.Team", models.PROTECT, related_name="comments")
    attempt = models.ForeignKey(
        "grading.Attempt", models.PROTECT, null=True, related_name="comments"
    )
    upload_digest = models.CharField(max_length=64, blank=True)
    path = models.TextField(blank=True)
    place = models.PositiveIntegerField(null=True)  # the call, or the line
    text = models.TextField()
    hidden = models.BooleanField(default=False)  # It is on a hidden run.
    shared = models.BooleanField(default=False)  # with the student, although it is
    batch = models.UUIDField(default=uuid.uuid4, db_index=True)  # of those written at once
    author = models.ForeignKey("courses.User", models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
