import uuid
from typing import Self

from django.db import models

from courses.history import AppendOnly


class SubmissionQuerySet(models.QuerySet["Submission"]):
    def counting(self) -> Self:
        """Each team's latest, by the time of upload."""
        later = Submission.objects.filter(
            models.Q(uploaded_at__gt=models.OuterRef("uploaded_at"))
            | models.Q(uploaded_at=models.OuterRef("uploaded_at"), pk__gt=models.OuterRef("pk")),
            team=models.OuterRef("team"),
        )
        return self.filter(~models.Exists(later))


class Submission(AppendOnly):
    receipt = models.UUIDField(default=uuid.uuid4, unique=True)
    team = models.ForeignKey("courses.Team", models.PROTECT, related_name="submissions")
    number = models.PositiveIntegerField()
    members = models.ManyToManyField("courses.User", related_name="submissions")  # at upload
    uploader = models.ForeignKey("courses.User", models.PROTECT, related_name="+")
    uploaded_at = models.DateTimeField()
    file_name = models.CharField(max_length=255)
    digest = models.CharField(max_length=64)
    notes = models.JSONField(default=list)
    grading = models.ForeignKey("grading.Grading", models.PROTECT, related_name="submissions")

    objects = SubmissionQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["team", "number"], name="one_submission_a_number")
        ]

    def __str__(self) -> str:
        return f"submission {self.number}"
