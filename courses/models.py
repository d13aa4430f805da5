"""Django looks for models here. Each is defined with its concept."""

from courses.accounts.models import Token, User
from courses.assignments.models import Assignment
from courses.auditlog.models import AuditEntry
from courses.budgets.models import Budget
from courses.deadlines.models import Extension
from courses.providers.models import AllowedAddress, Provider
from courses.rosters.models import Course, Membership
from courses.tasksets.models import Listing, TaskRevision, TaskSet, TaskSetVersion
from courses.teams.models import Team, TeamMember

__all__ = [
    "AllowedAddress",
    "Assignment",
    "AuditEntry",
    "Budget",
    "Course",
    "Extension",
    "Listing",
    "Membership",
    "Provider",
    "TaskRevision",
    "TaskSet",
    "TaskSetVersion",
    "Team",
    "TeamMember",
    "Token",
    "User",
]
