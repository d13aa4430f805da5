from django.db import models

from grading.queue.models import Work


class Proof(Work):
    """Whether one task is sound, under one assignment's model and limits.

    The proof with no task is that the assignment's packages install.
    """

    assignment = models.ForeignKey("courses.Assignment", models.PROTECT, related_name="proofs")
    revision = models.ForeignKey(
        "courses.TaskRevision", models.PROTECT, null=True, related_name="+"
    )
    stored_limits = models.JSONField(default=dict)
    problems = models.JSONField(default=list)

    class Meta(Work.Meta):
        constraints = [
            models.UniqueConstraint(fields=["assignment", "revision"], name="one_proof_a_task")
        ]
