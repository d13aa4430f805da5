"""The edges of lateness, and of which submission counts."""

from datetime import UTC, timedelta

import pytest
from django.utils import timezone

from courses.deadlines.windows import Window
from grading.grades.actions import edit_course, grant_extension, override_grade
from grading.models import Grade
from grading.teams.actions import set_teams
from tests.support.files import WORKING

DAY = timedelta(days=1)
DUE = (timezone.now() + DAY).replace(microsecond=0)
LATE = {"due_at": DUE, "cutoff_at": DUE + 3 * DAY, "late_penalty": 10}
BOTH = "student@example.edu, classmate@example.edu"


def grade(assignment, person):
    return Grade.objects.get(assignment=assignment, user=person.user)


def test_an_extension_that_the_due_date_has_passed_shortens_nothing():
    window = Window(DUE, DUE + DAY, UTC)
    assert window.extended_to(DUE - DAY) == window


def test_uploads_are_taken_up_to_the_very_moment_of_the_cut_off(cast, publish):
    assignment = publish(**LATE)
    moments = (assignment.cutoff_at, assignment.cutoff_at + timedelta(microseconds=1))
    assert [assignment.is_open_for(cast.student.user, at) for at in moments] == [True, False]


@pytest.mark.parametrize(("a_day", "points"), [(60, 0), (11.111, 77.78)])
def test_a_penalty_stops_at_zero_and_leaves_two_decimals(
    cast, publish, submit, finish, clock, a_day, points
):
    assignment = publish(**LATE | {"late_penalty": a_day})
    clock(DUE + 1.5 * DAY)
    submit(assignment)
    finish()
    assert grade(assignment, cast.student).points == points


def test_a_team_closes_with_its_last_member(cast, publish, submit):
    assignment = publish(team_size=2, due_at=DUE)
    set_teams(assignment, BOTH, actor=cast.ta.user)
    submit(assignment)
    grant_extension(assignment, cast.student.user, DUE + DAY, actor=cast.ta.user)
    assert grade(assignment, cast.classmate).closes_at == DUE + DAY


def test_the_best_is_the_best_after_its_penalty(cast, publish, submit, finish, clock):
    assignment = publish(counts="best", **LATE | {"late_penalty": 60})
    on_time = submit(assignment)
    finish(lambda run: run.trial == 1)
    clock(DUE + 0.5 * DAY)
    submit(assignment, f"{WORKING}# better", confirmed=True)
    finish()
    found = grade(assignment, cast.student)
    assert (found.submission, found.points, found.best_of) == (on_time, 50, 2)


def test_the_best_is_among_the_latest_teams_uploads(cast, publish, submit, finish, students):
    students("third")
    assignment = publish(counts="best", team_size=2)
    set_teams(assignment, BOTH, actor=cast.ta.user)
    submit(assignment)
    finish()
    set_teams(assignment, "student@example.edu, third@example.edu", actor=cast.ta.user)
    moved = submit(assignment, f"{WORKING}# moved")
    finish(lambda run: run.trial == 1)
    found = grade(assignment, cast.student)
    assert (found.submission, found.points) == (moved, 50)
    assert grade(assignment, cast.classmate).points == 100


def test_being_excused_gives_slip_days_back(cast, course, publish, submit, finish, clock):
    edit_course(course, actor=cast.instructor.user, slip_days=1)
    first, second = publish(**LATE), publish(**LATE)
    clock(DUE + 0.5 * DAY)
    submit(first), submit(second)
    finish()
    assert grade(second, cast.student).points == 90
    override_grade(first, cast.student.user, actor=cast.ta.user, reason="Ill", excused=True)
    assert grade(second, cast.student).points == 100
