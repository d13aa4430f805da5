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
