from django.db import models

from grading.queue.models import Work


class ModelTest(Work):
    """A provider's latest test."""

    provider = models.OneToOneField("courses.Provider", models.PROTECT, related_name="test")
    ended_at = models.DateTimeField(null=True)
    # Of a test that passed. A failure is the provider's trouble.
    finding = models.TextField(blank=True)
