"""A class's grades as plain rows, for the gradebooks and the exports."""

import json
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from django.utils import timezone

from courses.assignments.models import Assignment, State
from courses.deadlines.models import Extension
from courses.rosters.models import Course, Role, Standing
from courses.sheets.people import Person
from grading.grades.models import Grade, Progress, status_of
from grading.rows import plain_rows

UNFINISHED = ("queued", "incomplete")


class Entry(NamedTuple):
    """The fields of a `Grade`, without the cost of a model for each of a class's thousands."""

    points: float | None = None
    progress: str = Progress.MISSING
    excused: bool = False
    overridden: bool = False
    could_cross: str = ""
    days_late: int = 0
    unconfirmed: int | None = None
    # Only a sheet of one assignment has the rest.
    submission: int | None = None
    score: float | None = None
    slip_days: int = 0
    penalty: float = 0
    rerun_move: float | None = None
    best_of: int = 1

    @property
    def status(self) -> str:
        return status_of(self.excused, self.points, self.progress)


_NOTHING = Entry()


class Total(NamedTuple):
    points: float | None  # None while a grade is unfinished
    out_of: float

    @property
    def percent(self) -> float | None:
        return 100 * self.points / self.out_of if self.points is not None and self.out_of else None


class Student(NamedTuple):
    membership: int
    user: int
    person: Person
    entries: list[Entry]  # one for each of the sheet's assignments


class Sheet:
    def __init__(
        self, course: Course, assignments: Sequence[Assignment], *, dropped: bool = False
    ) -> None:
        self.assignments = assignments
        self._now = timezone.now()
        own: dict[str, Any] = {"assignment__in": [one.pk for one in assignments]}
        fields = Entry._fields[
            : None if len(assignments) == 1 else Entry._fields.index("submission")
        ]
        columns = {one.pk: at for at, one in enumerate(assignments)}
        entries: dict[int, list[Entry]] = defaultdict(lambda: [_NOTHING] * len(columns))
        entry = cache(Entry)
        for row in plain_rows(
            Grade.objects.filter(**own).values_list("user", "assignment", *fields)
        ):
            entries[row[0]][columns[row[1]]] = entry(*row[2:])
        listed = cache(lambda sections: tuple(json.loads(sections)))
        extensions = Extension.objects.filter(**own).values_list("assignment", "user", "due_at")
        self._extended: dict[tuple[int, int], datetime] = {row[:2]: row[2] for row in extensions}
        places = course.memberships.filter(role=Role.STUDENT)
        places = places.filter(standing=Standing.DROPPED) if dropped else places.enrolled()
        names = ("user__email", "name", "login", "student_id", "sections", "user__name")
        self.students = [
            Student(
                pk,
                user,
                Person(email, name or own_name, login, number, listed(sections)),
                entries[user],
            )
            for pk, user, email, name, login, number, sections, own_name in plain_rows(
                places.by_name().values_list("pk", "user", *names)
            )
        ]

    def is_extended(self, assignment: Assignment, student: Student) -> bool:
        return (assignment.pk, student.user) in self._extended

    def is_closed(self, assignment: Assignment, student: Student) -> bool:
        if not self.is_extended(assignment, student):
            return assignment.closes_at < self._now
        window = assignment.window.extended_to(self._extended[assignment.pk, student.user])
        return window.closes_at < self._now

    def total(self, student: Student) -> Total:
        """Missing work is 0 once it can no longer come. Excused work is left out of both sums."""
        points = out_of = 0.0
        unfinished = False
        for assignment, entry in zip(self.assignments, student.entries, strict=True):
            if entry.points is not None:
                points += entry.points
            elif entry.status in UNFINISHED:
                unfinished = True
            elif entry.excused or not self.is_closed(assignment, student):
                continue
            out_of += assignment.points
        return Total(None if unfinished else round(points, 2), round(out_of, 2))


def published(course: Course) -> list[Assignment]:
    return list(course.assignments.filter(state=State.PUBLISHED).order_by("due_at", "pk"))
