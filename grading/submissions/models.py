import uuid
from typing import Self

from django.db import models

from courses.assignments.models import Assignment
from courses.history import AppendOnly
from courses.rosters.models import Role


class SubmissionQuerySet(models.QuerySet["Submission"]):
    def counting(self) -> Self:
        """Each team's latest by time of upload, passing over any that never reached the model."""
        own = Submission.objects.filter(team=models.OuterRef("team"))
        best = own.order_by("-grading__reached_model", "-uploaded_at", "-pk").values("pk")[:1]
        return self.filter(pk=models.Subquery(best))

    def of_students(self, assignment: Assignment) -> Self:
        """Without staff's samples, or the work of those who have left."""
        students = assignment.course.memberships.enrolled().filter(role=Role.STUDENT)
        members = Submission.members.through.objects.filter(
            submission=models.OuterRef("pk"), user__in=students.values("user")
        )
        return self.filter(models.Exists(members), team__assignment=assignment)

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
