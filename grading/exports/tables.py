from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from courses.assignments.models import Assignment
from courses.sheets.cells import Cell
from courses.sheets.filling import Column
from courses.sheets.filling import Entry as Filling
from grading.exports.bundles import emails_of
from grading.gradebook.sheet import UNFINISHED, Entry, Sheet, Student
from grading.queue.models import UNSETTLED
from grading.results.models import Purpose, Run
from grading.results.summaries import read_summary
from grading.rubrics.items import Line
from grading.rubrics.rubric import earned, rubric_of
from grading.submissions.models import Submission

_WHO = ["Name", "Email", "Login", "Student ID", "Sections"]
_USAGE = ("steps", "tool_calls", "tokens_in", "tokens_out")


def _who(student: Student) -> list[Cell]:
    person = student.person
    return [person.name, person.email, person.login, person.student_id, "; ".join(person.sections)]


def _number(points: float | None) -> Cell:
    return int(points) if points is not None and points == int(points) else points


def _grade(entry: Entry) -> Cell:
    return entry.status if entry.points is None else _number(entry.points)


def course_table(sheet: Sheet) -> Iterator[Sequence[Cell]]:
    yield [*_WHO, *(one.title for one in sheet.assignments), "Total", "Out of"]
    for student in sheet.students:
        total = sheet.total(student)
        points = "unfinished" if total.points is None else _number(total.points)
        yield [*_who(student), *map(_grade, student.entries), points, _number(total.out_of)]


def assignment_table(sheet: Sheet) -> Iterator[Sequence[Cell]]:
    (assignment,) = sheet.assignments
    rubric = rubric_of(assignment)
    yield [
        *(*_WHO, "Points", "Out of", "Status", "Before the penalty", "Days late", "Slip days"),
        *("Penalty %", "Overridden", "A rerun would move it by", "Submission", "Uploaded"),
        *("Tasks passed", "Tasks", "Interval from", "Interval to", *map(str, rubric)),
    ]
    counting = Submission.objects.counting().filter(team__assignment=assignment)
    details = {
        row[0]: row[1:]
        for row in counting.values_list(
            *("pk", "number", "uploaded_at", "grading__score__lines"),
            *("grading__hidden_summary", "grading__public_summary"),
        )
    }
    for student in sheet.students:
        entry = student.entries[0]
        row = [*_who(student), _grade(entry), _number(assignment.points), entry.status]
        row += [_number(entry.score), entry.days_late, entry.slip_days, _number(entry.penalty)]
        row += ["yes" if entry.overridden else None, entry.rerun_move]
        if entry.submission:
            number, at, lines, *summaries = details[entry.submission]
            row += [number, at.astimezone(assignment.course.zone).isoformat(timespec="seconds")]
        if entry.score is not None:
            found = next((one for one in map(read_summary, summaries) if one and one.tasks), None)
            row += [found.tasks_passed, found.tasks] if found else [None, None]
            row += (
                [round(end, 4) for end in found.interval]
                if found and found.interval
                else [None] * 2
            )
            row += [_number(earned(item, Line(**lines.get(item.id, {})))) for item in rubric]
        yield row


def lms_columns(sheet: Sheet, zero_missing: bool) -> list[Column]:
    def filling(assignment: Assignment, student: Student, entry: Entry) -> Filling | None:
        if entry.status in UNFINISHED:
            return "unfinished"
        if entry.status == "missing":
            return 0.0 if zero_missing and sheet.is_closed(assignment, student) else None
        return "excused" if entry.excused else entry.points

    return [
        Column(
            assignment.title,
            assignment.points,
            {
                one.user: value
                for one in sheet.students
                if (value := filling(assignment, one, one.entries[at])) is not None
            },
        )
        for at, assignment in enumerate(sheet.assignments)
    ]


def runs_table(assignments: Sequence[Assignment]) -> Iterator[Sequence[Cell]]:
    """Every run of each submission's present grading."""
    yield [
        *("assignment", "students", "submission", "counts", "purpose", "public", "task"),
        *("task_hash", "kind", "trial", "outcome", "reason", "credit", *_USAGE, "cause"),
    ]
    for assignment in assignments:
        submissions = Submission.objects.of_students(assignment).with_members().order_by("pk")
        counting = set(assignment.grades.values_list("submission", flat=True))
        owners = defaultdict(list)
        for one in submissions:
            emails = "; ".join(emails_of(one))
            owners[one.grading_id].append((emails, one.number, _yes(one.pk in counting)))
        runs = Run.objects.filter(grading__team__assignment=assignment).exclude(
            purpose=Purpose.AUDIT
        )
        causes = causes_of(assignment)
        rows = runs.order_by("grading", "pk").values_list(
            *("grading", "result", "state", "stored_reason", "purpose", "public"),
            *("revision__name", "revision__digest", "revision__kind", "trial", "credit"),
            *(f"result__{name}" for name in _USAGE),
        )
        for grading, result, state, reason, purpose, public, *rest in rows.iterator(2000):
            outcome = outcome_of(state, reason)
            run = [purpose, _yes(public), *rest[:4], outcome, reason or state, *rest[4:]]
            for owner in owners.get(grading, ()):
                yield [assignment.title, *owner, *run, causes.get(result)]


def causes_of(assignment: Assignment) -> dict[int, str]:
    """By attempt. Staff's, where the student wrote one too."""
    given = assignment.causes.order_by("by_staff")
    return {one.attempt_id: f"{one.category}: {one.line}" for one in given}


@cache
def outcome_of(state: str, reason: str) -> str:
    return "indeterminate" if state in UNSETTLED else Run.reason_of(reason).outcome.value


def _yes(holds: bool) -> str:
    return "yes" if holds else "no"
