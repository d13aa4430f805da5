from django.db import models


class Score(models.Model):
    """What a grading earned. It exists only once every run that it rests on is decided."""

    grading = models.OneToOneField("grading.Grading", models.PROTECT, related_name="score")
    share = models.FloatField()  # of the assignment's points
    computed_at = models.DateTimeField(auto_now=True)

    def points(self, out_of: int) -> float:
        return round(self.share * out_of, 2)
