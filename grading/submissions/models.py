import uuid
from typing import Self

from django.db import models

from courses.assignments.models import Assignment, Counts
from courses.history import AppendOnly
from grading.grades.models import Grade
from grading.regrades.models import RegradeState
from grading.results.models import Grading


def _counts() -> models.Exists:
    return models.Exists(Grade.objects.filter(submission=models.OuterRef("pk")))


class SubmissionQuerySet(models.QuerySet["Submission"]):
    def counting(self) -> Self:
        return self.filter(_counts())

    def in_play(self) -> Self:
        """Those whose scores bear on a grade."""
        return self.filter(_counts() | models.Q(team__assignment__counts=Counts.BEST))

    def with_members(self) -> Self:
        return self.prefetch_related("members")

    def of_students(self, assignment: Assignment) -> Self:
        """Without staff's samples, or the work of those who have left."""
        students = assignment.course.memberships.students()
        # Not as a test of each submission, which SQLite makes by trying every student.
        theirs = Submission.members.through.objects.filter(user__in=students.values("user"))
        return self.filter(pk__in=theirs.values("submission"), team__assignment=assignment)

    def attempts(self) -> Self:
        return self.filter(grading__reached_model=True)


class Submission(AppendOnly):
    receipt = models.UUIDField(default=uuid.uuid4, unique=True)
    team = models.ForeignKey("courses.Team", models.PROTECT, related_name="submissions")
    number = models.PositiveIntegerField()
    members = models.ManyToManyField("courses.User", related_name="submissions")  # at upload
    uploader = models.ForeignKey("courses.User", models.PROTECT, related_name="+")
    uploaded_at = models.DateTimeField()
    file_name = models.CharField(max_length=255)
    digest = models.CharField(max_length=64)
    chosen = models.JSONField(default=dict)  # on the upload form
    notes = models.JSONField(default=list)
    grading = models.ForeignKey("grading.Grading", models.PROTECT, related_name="submissions")

    objects = SubmissionQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["team", "number"], name="one_submission_a_number")
        ]

    def __str__(self) -> str:
        return f"submission {self.number}"

    def other_gradings(self, with_previews: bool = False) -> models.QuerySet[Grading]:
        """Of the same files, before or after a regrade."""
        own = self.grading
        same = Grading.objects.filter(
            team=self.team_id, upload_digest=own.upload_digest, agent_digest=own.agent_digest
        )
        never_stood = [RegradeState.DISCARDED, *[RegradeState.PREVIEW] * (not with_previews)]
        return same.exclude(pk=own.pk).exclude(regrade__state__in=never_stood)
