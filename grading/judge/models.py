from django.db import models

from grading.queue.models import Work


class Judge(models.Model):
    assignment = models.ForeignKey("courses.Assignment", models.PROTECT, related_name="judges")
    provider = models.ForeignKey("courses.Provider", models.PROTECT, related_name="+")
    # As they were when it was set up, since its trust is earned by these alone.
    base_url = models.URLField(max_length=500)
    model = models.CharField(max_length=200)
    prompt = models.TextField(blank=True)

    retired = models.BooleanField(default=False)
    trusted = models.BooleanField(default=False)
    reading = models.BooleanField(default=False)  # It has been given the class's runs.

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["assignment"], condition=models.Q(retired=False), name="one_judge"
            )
        ]

    def __str__(self) -> str:
        return self.model

    @property
    def has_moved(self) -> bool:
        return self.base_url != self.provider.base_url


class Judgement(Work):
    """Of one sentence, on one attempt."""

    judge = models.ForeignKey(Judge, models.PROTECT, related_name="judgements")
    attempt = models.ForeignKey("grading.Attempt", models.PROTECT, related_name="judgements")
    position = models.PositiveSmallIntegerField()  # among its task's sentences
    sentence = models.TextField()
    answer = models.CharField(max_length=10, blank=True)
    reason = models.TextField(blank=True)

    in_sample = models.BooleanField(default=False)
    label = models.BooleanField(null=True)
    labeller = models.ForeignKey("courses.User", models.PROTECT, null=True, related_name="+")

    class Meta(Work.Meta):
        constraints = [
            models.UniqueConstraint(fields=["judge", "attempt", "position"], name="one_judgement")
        ]
