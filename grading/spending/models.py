from django.db import models
from django.utils import timezone

from courses.history import AppendOnly


class Spend(AppendOnly):
    """What one attempt, or one test of a model, cost at the prices of the time."""

    at = models.DateTimeField(default=timezone.now)
    provider = models.ForeignKey("courses.Provider", models.PROTECT, related_name="spends")
    run = models.ForeignKey("grading.Run", models.PROTECT, null=True, related_name="spends")
    # The course pays for everything. This is the team whose own budget it counts against too.
    team = models.ForeignKey("courses.Team", models.PROTECT, null=True, related_name="spends")
    tokens_in = models.PositiveBigIntegerField()
    tokens_out = models.PositiveBigIntegerField()
    microdollars = models.PositiveBigIntegerField()
