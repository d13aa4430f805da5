"""A class's grades as plain rows, for the gradebooks and the exports."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from django.utils import timezone

from courses.assignments.models import Assignment, State
from courses.deadlines.models import Extension
from courses.rosters.models import Course, Role, Standing
from courses.sheets.people import Person
from grading.grades.models import Grade, Progress, status_of

UNFINISHED = ("queued", "incomplete")


class Entry(NamedTuple):
    """The fields of a `Grade`, without the cost of a model for each of a class's thousands."""

    submission: int | None = None
    unconfirmed: int | None = None
    progress: str = Progress.MISSING
    score: float | None = None
    days_late: int = 0
    slip_days: int = 0
    penalty: float = 0
    excused: bool = False
    overridden: bool = False
    points: float | None = None
    rerun_move: float | None = None
    could_cross: str = ""
    best_of: int = 1

    @property
    def status(self) -> str:
        return status_of(self.excused, self.points, self.progress)


_NOTHING = Entry()


@dataclass(frozen=True)
class Total:
    points: float | None  # None while a grade is unfinished
    out_of: float

    @property
    def percent(self) -> float | None:
        return 100 * self.points / self.out_of if self.points is not None and self.out_of else None


@dataclass(frozen=True)
class Student:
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
        grades = Grade.objects.filter(**own).values_list("assignment", "user", *Entry._fields)
        entries = {(row[0], row[1]): Entry(*row[2:]) for row in grades}
        extensions = Extension.objects.filter(**own).values_list("assignment", "user", "due_at")
        self._extended: dict[tuple[int, int], datetime] = {row[:2]: row[2] for row in extensions}
        places = course.memberships.filter(role=Role.STUDENT)
        places = places.filter(standing=Standing.DROPPED) if dropped else places.enrolled()
        names = ("user__email", "name", "login", "student_id", "sections", "user__name")
        self.students = [
            Student(
                pk,
                user,
                Person(email, name or own_name, login, number, tuple(sections)),
                [entries.get((one.pk, user), _NOTHING) for one in assignments],
            )
            for pk, user, email, name, login, number, sections, own_name in (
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
            status = entry.status
            if status != "excused" and (status != "missing" or self.is_closed(assignment, student)):
                points, out_of = points + (entry.points or 0), out_of + assignment.points
                unfinished |= status in UNFINISHED
        return Total(None if unfinished else round(points, 2), round(out_of, 2))


def published(course: Course) -> list[Assignment]:
    return list(course.assignments.filter(state=State.PUBLISHED).order_by("due_at", "pk"))
