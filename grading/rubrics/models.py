from django.db import models
from django.utils import timezone

from courses.history import AppendOnly


class Score(models.Model):
    """What a grading earns under its assignment's rubric."""

    grading = models.OneToOneField("grading.Grading", models.PROTECT, related_name="score")
    points = models.FloatField(null=True)  # only once every item is decided
    merit = models.FloatField(null=True)  # what "the best submission" goes by
    unmarked = models.PositiveSmallIntegerField(default=0)  # items that wait for a person
    luck = models.JSONField(null=True)
    luck_is_due = models.BooleanField(default=False, db_index=True)
    lines = models.JSONField(default=dict)  # by item id
    computed_at = models.DateTimeField(default=timezone.now)


class Mark(AppendOnly):
    """A person's judgement of one item. The latest stands, for any grading of the same files."""

    team = models.ForeignKey("courses.Team", models.PROTECT, related_name="marks")
    upload_digest = models.CharField(max_length=64)
    item = models.CharField(max_length=40)
    # Of the item's points, so that it follows them. With none, it undoes the marks before it.
    share = models.FloatField(null=True)
    comment = models.TextField(blank=True)
    marker = models.ForeignKey("courses.User", models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
