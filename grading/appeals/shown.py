"""A request as one viewer may see it. An answer could rest on hidden tasks, so it waits."""

from dataclasses import dataclass
from datetime import datetime

from courses.assignments.models import Assignment
from courses.rosters.models import Membership
from grading.access import sees_hidden_results
from grading.appeals.models import Appeal, AppealState
from grading.review.names import reviewed_as


@dataclass(frozen=True)
class ShownAppeal:
    item: str
    title: str
    state: AppealState
    remarks: list[tuple[str, datetime, str]]  # who, when and what


def show_appeal(appeal: Appeal, viewer: Membership, assignment: Assignment) -> ShownAppeal:
    sees_answers = sees_hidden_results(viewer, assignment)
    remarks = []
    for remark in appeal.remarks.select_related("author").order_by("pk"):
        who = str(remark.author)
        if remark.by_staff and not viewer.is_staff:
            who = "Staff"
        elif viewer.is_staff and not remark.by_staff:
            who = reviewed_as(assignment, appeal.submission.team_id, who)
        if sees_answers or not remark.by_staff:
            remarks.append((who, remark.at, remark.text))
    state = AppealState(appeal.state) if sees_answers else AppealState.OPEN
    return ShownAppeal(appeal.item, appeal.title, state, remarks)
