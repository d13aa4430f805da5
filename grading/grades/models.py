from django.db import models
from django.utils import timezone

from courses.history import AppendOnly


class Progress(models.TextChoices):
    """Of the grading that counts."""

    MISSING = "missing"
    QUEUED = "queued"
    WAITING = "waiting"  # for uploads to close, before hidden tasks run on a live model
    OUTDATED = "outdated"  # by a regrade that it was not part of
    INCOMPLETE = "incomplete"  # It waits for a person.
    GRADED = "graded"


class Grade(models.Model):
    """A student with no row has handed nothing in."""

    assignment = models.ForeignKey("courses.Assignment", models.PROTECT, related_name="grades")
    user = models.ForeignKey("courses.User", models.PROTECT, related_name="grades")
    submission = models.ForeignKey(
        "grading.Submission", models.PROTECT, null=True, related_name="grades"
    )
    unconfirmed = models.ForeignKey(
        "grading.Submission", models.PROTECT, null=True, related_name="+"
    )
    progress = models.CharField(max_length=12, choices=Progress, default=Progress.MISSING)
    closes_at = models.DateTimeField(null=True)  # for the last of its team

    score = models.FloatField(null=True)
    days_late = models.PositiveIntegerField(default=0)
    slip_days = models.PositiveIntegerField(default=0)
    penalty = models.FloatField(default=0)  # in percent
    excused = models.BooleanField(default=False)
    overridden = models.BooleanField(default=False)
    points = models.FloatField(null=True)  # only when it is final

    rerun_move = models.FloatField(null=True)  # in points
    could_cross = models.CharField(max_length=250, blank=True)
    best_of = models.PositiveIntegerField(default=1)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "user"], name="one_grade")]
        indexes = [models.Index(fields=["progress", "closes_at"], name="grade_progress")]

    @property
    def status(self) -> str:
        return status_of(self.excused, self.points, self.progress)


def status_of(excused: bool, points: float | None, progress: str) -> str:
    if excused:
        return "excused"
    if points is not None:
        return "graded" if points else "zero"
    return "queued" if progress in (Progress.WAITING, Progress.OUTDATED) else progress


class _ByAPerson(AppendOnly):
    actor = models.ForeignKey("courses.User", models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class Pick(_ByAPerson):
    """The team wants this one to count, though it is late or not their latest."""

    submission = models.ForeignKey("grading.Submission", models.PROTECT, related_name="picks")


class Override(_ByAPerson):
    """The latest stands. One with no points that excuses nobody undoes those before it."""

    assignment = models.ForeignKey("courses.Assignment", models.PROTECT, related_name="overrides")
    user = models.ForeignKey("courses.User", models.PROTECT, related_name="+")
    points = models.FloatField(null=True)
    excused = models.BooleanField(default=False)
    reason = models.TextField()


class GradeChange(AppendOnly):
    grade = models.ForeignKey(Grade, models.PROTECT, related_name="changes")
    at = models.DateTimeField(default=timezone.now)
    before = models.CharField(max_length=20)  # points, or a status
    after = models.CharField(max_length=20)
    why = models.TextField()
