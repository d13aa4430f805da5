from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone

from courses.history import AppendOnly


class AuditEntry(AppendOnly):
    at = models.DateTimeField(default=timezone.now)
    # No actor means Thrice itself, and no course means the whole site.
    actor = models.ForeignKey("courses.User", models.PROTECT, null=True, related_name="+")
    course = models.ForeignKey("courses.Course", models.PROTECT, null=True, related_name="activity")
    action = models.CharField(max_length=60)
    subject_type = models.CharField(max_length=60)
    subject_id = models.BigIntegerField()
    subject = models.TextField()  # its name at the time
    details = models.JSONField(default=dict, encoder=DjangoJSONEncoder)

    def __str__(self) -> str:
        said = f"{self.action[:1].upper()}{self.action[1:]}: {self.subject}"
        return f"{said} ({self.in_detail})" if self.details else said

    @property
    def in_detail(self) -> str:
        return "; ".join(f"{name}: {value}" for name, value in self.details.items())
