from django.db.models import Model

from courses.accounts.models import User
from courses.auditlog.models import AuditEntry
from courses.rosters.models import Course


def audit_entry(
    action: str, subject: Model, /, *, actor: User | None, course: Course | None, **details: object
) -> AuditEntry:
    return AuditEntry(
        actor=actor,
        course=course,
        action=action,
        subject_type=subject._meta.label_lower,
        subject_id=subject.pk,
        subject=str(subject),
        details=details,
    )


def record(
    action: str, subject: Model, /, *, actor: User | None, course: Course | None, **details: object
) -> None:
    """Call it in the transaction that makes the change."""
    audit_entry(action, subject, actor=actor, course=course, **details).save()
