"""A team's attempts. The same files again are no new one, nor is an agent that never starts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from agentcore.errors import InputError
from agentcore.text import count
from courses.assignments.models import Assignment
from courses.teams.models import Team
from grading.submissions.models import Submission

Files = tuple[str, str]  # the digests of an upload and of its agent


@dataclass(frozen=True)
class Allowance:
    tried: frozenset[Files]
    left: int | None  # None if there is no limit
    left_today: int | None

    @property
    def used(self) -> int:
        return len(self.tried)


def allowances(
    assignments: Sequence[Assignment], teams: Mapping[int, int], now: datetime
) -> dict[int, Allowance]:
    """`teams` and the result are by assignment."""
    first: dict[int, dict[Files, datetime]] = defaultdict(dict)
    attempts = (
        Submission.objects.attempts().filter(team__in=teams.values()).order_by("-uploaded_at")
    )
    for assignment_id, upload, agent, at in attempts.values_list(
        "team__assignment", "grading__upload_digest", "grading__agent_digest", "uploaded_at"
    ):
        first[assignment_id][upload, agent] = at

    def allowance(one: Assignment) -> Allowance:
        days = [at.astimezone(one.course.zone).date() for at in first[one.pk].values()]
        today = days.count(now.astimezone(one.course.zone).date())
        return Allowance(
            frozenset(first[one.pk]),
            one.total_limit and max(one.total_limit - len(days), 0),
            one.daily_limit and max(one.daily_limit - today, 0),
        )

    return {one.pk: allowance(one) for one in assignments}


def require_attempt(team: Team, assignment: Assignment, files: Files, now: datetime) -> None:
    """Call it with the team locked."""
    found = allowances([assignment], {assignment.pk: team.pk}, now)[assignment.pk]
    if files in found.tried:
        return
    if found.left == 0:
        raise InputError(
            f"The limit of {count(assignment.total_limit or 0, 'attempt')} is used up, so this "
            "upload was not accepted. Your earlier submissions stand."
        )
    if found.left_today == 0:
        raise InputError(
            f"The limit of {count(assignment.daily_limit or 0, 'attempt')} a day is used up, so "
            f"this upload was not accepted. It starts again at midnight, "
            f"{assignment.course.time_zone}."
        )
