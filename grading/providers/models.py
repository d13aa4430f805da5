from django.db import models

from grading.queue.models import Work


class ModelTest(Work):
    """A provider's latest test."""

    provider = models.OneToOneField("courses.Provider", models.PROTECT, related_name="test")
    ended_at = models.DateTimeField(null=True)
    finding = models.TextField(
        blank=True
    )  # of a test that passed; a failure is the provider's trouble
