from collections.abc import Mapping
from datetime import datetime

from django.db.models import Model

from agentcore.text import shorten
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


def set_fields(row: Model, course: Course, fields: Mapping[str, object]) -> dict[str, str]:
    """Saves those that differ, and returns each change in words."""

    def shown(value: object) -> str:
        if isinstance(value, datetime):
            return course.clock(value)
        text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        return "none" if value is None or not text else shorten(text, 200)

    changes = {}
    for name, new in fields.items():
        if (old := getattr(row, name)) != new:
            changes[name] = f"{shown(old)} to {shown(new)}"
            setattr(row, name, new)
    row.save(update_fields=list(changes))
    return {name.replace("_", " "): change for name, change in changes.items()}
