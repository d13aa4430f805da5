from django.db import models


class Extension(models.Model):
    assignment = models.ForeignKey("courses.Assignment", models.PROTECT, related_name="extensions")
    user = models.ForeignKey("courses.User", models.PROTECT, related_name="+")
    due_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "user"], name="one_extension")]
