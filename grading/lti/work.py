"""Passbacks, as a kind of queued work."""

import asyncio
from collections.abc import Coroutine, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.grade import Grade
from pylti1p3.lineitem import LineItem, TLineItem

from grading.lti import tool
from grading.lti.links import line_item
from grading.lti.models import Column, Passback, Seat
from grading.lti.scores import compare_due_columns
from grading.queue import leases
from grading.queue.executor import Executor
from grading.queue.kinds import Kind
from grading.queue.models import WorkState

_AT_ONCE = 3
_MAY_SCORE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
Result = tuple[str, str]  # the line item's URL, if it has one, and what went wrong


def _score(work: Passback, points: float | None) -> Grade:
    score = Grade().set_user_id(work.seat.subject).set_activity_progress("Completed")
    score.set_timestamp(timezone.now().isoformat(timespec="milliseconds"))
    if points is None:
        return score.set_grading_progress("Pending")
    score.set_score_given(points).set_score_maximum(work.out_of)
    return score.set_grading_progress("FullyGraded")


def take_back_scores(seat: Seat) -> list[str]:
    """At once, for a seat that is about to go. Returns the assignments that may keep theirs."""
    connection, stuck = seat.connection, []
    endpoint: Any = {"scope": connection.scopes}
    for one in seat.passbacks.exclude(column__url="").select_related("column__assignment"):
        is_stuck = one.state == WorkState.RUNNING
        try:
            with tool.calling(tool.registration(connection.platform)) as connector:
                service = AssignmentsGradesService(connector, endpoint)
                service.put_grade(_score(one, None), LineItem().set_id(one.column.url))
        except tool.LmsError:
            is_stuck = True
        stuck += [one.column.assignment.title] * is_stuck
    return stuck


class Passbacks(Kind[Passback, Result]):
    model = Passback

    def claim(self, free: int, held: Sequence[Passback]) -> list[Passback]:
        shown = Q(points=None) | Q(column__assignment__released_at__isnull=False)
        ready = leases.waiting(Passback.objects.filter(shown))
        if (room := min(free, _AT_ONCE - len(held))) <= 0 or not ready.exists():
            return []
        ready = ready.select_related("seat", "column__assignment", "column__connection__platform")
        with transaction.atomic():
            # One at a time until a column has its line item, or each would make its own.
            busy = Passback.objects.filter(state=WorkState.RUNNING).values("column")
            first = ready.filter(column__url="").exclude(column__in=busy)[:1]
            return leases.lease(Passback, [*first, *ready.exclude(column__url="")[:room]][:room])

    def job(self, work: Passback, executor: Executor) -> Coroutine[Any, Any, Result]:
        connection, score = work.column.connection, _score(work, work.points)
        platform, wanted = tool.registration(connection.platform), line_item(work.column.assignment)
        endpoint: Any = {"scope": connection.scopes, "lineitems": connection.line_items_url}
        others = connection.columns.exclude(pk=work.column_id).values_list("url", flat=True)
        taken = set() if work.column.url else set(others)  # Only a search needs them.

        def is_ours(item: TLineItem) -> bool:
            return item.get("tag") == wanted.get_tag() and item.get("id") not in taken

        def send(url: str) -> Result:
            if _MAY_SCORE not in connection.scopes or not (url or connection.line_items_url):
                return url, (
                    "The LMS does not let Thrice send scores. Its administrator must allow the "
                    "Assignment and Grade Services. Then open Thrice from the LMS once."
                )
            try:
                with tool.calling(platform) as connector:
                    service = AssignmentsGradesService(connector, endpoint)
                    if not url:
                        found = service.find_or_create_lineitem(wanted, condition=is_ours)
                        url = found.get_id() or ""
                    service.put_grade(score, LineItem().set_id(url))
            except tool.LmsError as error:
                # If the line item was deleted, the next try finds or makes another.
                return "" if error.status == 404 else url, str(error)
            return url, ""

        return asyncio.to_thread(send, work.column.url)

    def save(self, work: Passback, result: Result) -> None:
        url, fault = result
        if fault:
            leases.fail(work, fault)
        else:
            leases.finish(work, sent_to=url, last_fault="")
        if url != work.column.url:
            _move(work, url)

    def save_fault(self, work: Passback, cause: str) -> None:
        leases.fail(work, cause)

    def sweep(self) -> None:
        compare_due_columns()


def _move(work: Passback, url: str) -> None:
    """A line item that is new to us may lack the scores that another was sent."""
    column = Column.objects.filter(pk=work.column_id, url=work.column.url)
    if not url:
        column.update(url="")
    elif column.update(url=url):
        sent = work.column.passbacks.filter(state=WorkState.DONE, points__isnull=False)
        sent.exclude(sent_to=url).update(state=WorkState.QUEUED, faults=0)
