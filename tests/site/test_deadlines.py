from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone

from agentcore.errors import InputError
from courses.deadlines.windows import Window
from grading.grades.actions import edit_course, grant_extension
from grading.models import Attempt, Grade, Run
from grading.results.work import Runs
from tests.support.files import WORKING, task_files
from tests.support.pages import row_of, words

BERLIN, DAY = ZoneInfo("Europe/Berlin"), timedelta(days=1)
DUE = (timezone.now() + DAY).replace(microsecond=0)
LATE = {"due_at": DUE, "cutoff_at": DUE + 3 * DAY, "late_penalty": 10}


def agent(number):
    return f"{WORKING}# {number}"


def grade(assignment, person):
    return Grade.objects.get(assignment=assignment, user=person.user)


@pytest.mark.parametrize(("due", "hours"), [((2027, 3, 27), 23), ((2027, 10, 30), 25)])
def test_a_late_day_ends_at_the_same_clock_time(due, hours):
    due_at = datetime(*due, 23, 59, tzinfo=BERLIN).astimezone(UTC)
    window, second = Window(due_at, due_at, BERLIN), timedelta(seconds=1)
    end = due_at + timedelta(hours=hours)
    moments = (due_at, due_at + second, end, end + second, end + 200 * DAY - 3600 * second)
    assert [window.days_late(at) for at in moments] == [0, 1, 1, 2, 201]


def test_an_extension_moves_the_cut_off_by_the_clock():
    at = [datetime(2027, 3, day, 23, 59, tzinfo=BERLIN).astimezone(UTC) for day in (20, 22, 27, 29)]
    assert Window(at[0], at[1], BERLIN).extended_to(at[2]).closes_at == at[3]


def test_upload_time_counts_and_an_extension_reruns_nothing(
    cast, course, publish, submit, finish, clock
):
    assignment = publish(**LATE)
    submit(assignment, person=cast.classmate)
    clock(DUE + 1.5 * DAY)
    submit(assignment)
    clock(DUE + 4 * DAY)
    finish()
    assert [grade(assignment, one).points for one in (cast.classmate, cast.student)] == [100, 80]
    with pytest.raises(InputError, match="closed"):
        submit(assignment)
    attempts, place = Attempt.objects.count(), course.memberships.get(user=cast.student.user)
    until = (DUE + 2 * DAY).astimezone(BERLIN).strftime("%Y-%m-%dT%H:%M")
    cast.ta.post("student", assignment.pk, place.pk, extend="", **{"extension-due_at": until})
    assert (grade(assignment, cast.student).points, Attempt.objects.count()) == (100, attempts)
    assert "Students can still upload" in words(cast.instructor.post("release", assignment.pk))
    submit(assignment, agent(2))
    with pytest.raises(InputError, match="closed"):
        submit(assignment, person=cast.classmate)


def test_slip_days_are_spent_in_order_of_due_date(cast, course, publish, submit, finish, clock):
    edit_course(course, actor=cast.instructor.user, slip_days=3)
    first, second = publish(**LATE), publish(**LATE | {"due_at": DUE + timedelta(hours=1)})
    clock(DUE + 1.5 * DAY)
    submit(second), submit(first)
    finish()
    assert [grade(one, cast.student).points for one in (first, second)] == [100, 90]
    assert "0 slip days left" in words(cast.student.get("home"))
    grant_extension(first, cast.student.user, DUE + 2 * DAY, actor=cast.ta.user)
    assert [grade(one, cast.student).points for one in (first, second)] == [100, 100]
    assert "1 of 3 slip days left" in words(cast.student.get("course", course.pk))


def test_a_late_upload_replaces_an_earlier_one_only_once_confirmed(
    cast, publish, submit, finish, clock
):
    assignment = publish(**LATE)
    on_time = submit(assignment)
    clock(DUE + 0.5 * DAY)
    late = submit(assignment, agent(2))
    finish()
    assert grade(assignment, cast.student).submission == on_time
    assert "does not count until it is confirmed" in words(
        cast.student.get("submission", late.receipt)
    )
    cast.student.post("pick", late.receipt)
    assert (grade(assignment, cast.student).submission, grade(assignment, cast.student).points) == (
        late,
        90,
    )
    assert "cannot be chosen" in words(cast.student.post("pick", on_time.receipt))
    clock(DUE + 1.5 * DAY)
    cast.student.post("assignment", assignment.pk, agent=("agent.py", agent(3)), confirm="on")
    assert grade(assignment, cast.student).days_late == 2


def test_the_students_pick_stands_until_they_upload_again(cast, publish, submit, clock):
    assignment = publish(counts="pick", due_at=DUE)
    first, second = submit(assignment), submit(assignment, agent(2))
    cast.student.post("pick", first.receipt)
    assert grade(assignment, cast.student).submission == first
    third = submit(assignment, agent(3))
    clock(DUE + DAY)
    cast.student.post("pick", second.receipt)
    assert grade(assignment, cast.student).submission == third


def test_which_is_the_best_is_hidden_until_release(cast, publish, submit, finish):
    assignment = publish(counts="best", trials=3)
    best, last = submit(assignment), submit(assignment, agent(2))
    finish(lambda run: run.public or (run.grading == best.grading and run.trial > 1))
    assert grade(assignment, cast.student).submission == best
    pages = [
        ("assignment", assignment.pk),
        ("course", assignment.course_id),
        ("submission", last.receipt),
    ]
    seen = " ".join(words(cast.student.get(*page)) for page in pages)
    assert "Counts" not in seen
    assert "Submission 1 counts" not in seen
    assert "Your best will count" in seen
    Runs().sweep()
    cast.instructor.post("release", assignment.pk, while_open="on")
    page = words(cast.student.get("assignment", assignment.pk))
    assert "You earned 66.67 of 100 points . It is the best of 2" in page
    assert "points by luck alone" in page


def test_limits_count_distinct_attempts_by_the_courses_day(cast, publish, submit, clock):
    assignment = publish(daily_limit=2, total_limit=3, due_at=DUE + 9 * DAY)
    midnight = (DUE + DAY).astimezone(BERLIN).replace(hour=0, minute=0, second=0)
    clock(midnight - timedelta(minutes=1))
    submit(assignment, agent(1)), submit(assignment, agent(2)), submit(assignment, agent(1))
    with pytest.raises(InputError, match="2 attempts a day"):
        submit(assignment, agent(3))
    clock(midnight)
    assert "1 attempt left. 2 attempts left today." in words(cast.student.get("home"))
    submit(assignment, agent(3))
    with pytest.raises(InputError, match="limit of 3 attempts"):
        submit(assignment, agent(4))


def test_teams_share_attempts_and_are_late_one_by_one(
    cast, publish, submit, finish, clock, students
):
    (third,) = students("third")
    assignment = publish(team_size=2, total_limit=2, **LATE)
    alone = submit(assignment)
    code = cast.student.get("assignment", assignment.pk).context["team"]["code"]
    cast.classmate.post("own-team", assignment.pk, code=code)
    assert "team is full" in words(third.post("own-team", assignment.pk, code=code))
    assert cast.classmate.get("submission", alone.receipt).status_code == 403
    grant_extension(assignment, cast.student.user, DUE + DAY, actor=cast.ta.user)
    clock(DUE + 0.5 * DAY)
    shared = submit(assignment, agent(2), cast.classmate, confirmed=True)
    finish()
    pair = [grade(assignment, one) for one in (cast.student, cast.classmate)]
    assert [(one.submission, one.points) for one in pair] == [(shared, 100), (shared, 90)]
    with pytest.raises(InputError, match="limit of 2"):
        submit(assignment, agent(3))
    assert "only staff can change" in words(cast.classmate.post("own-team", assignment.pk, new=""))

    assert "no one student is x" in words(cast.ta.post("teams", assignment.pk, teams="x"))
    moved = cast.ta.post("teams", assignment.pk, teams="classmate, third@example.edu")
    assert "Classmate, Third" in words(moved)
    assert grade(assignment, cast.classmate).submission == shared
    assert "missing" in row_of(cast.ta.get("gradebook", assignment.pk), "Third")


def test_live_hidden_runs_wait_for_each_students_own_close(
    cast, publish, submit, work, provider, clock
):
    assignment = publish(live=provider, due_at=DUE)
    grant_extension(assignment, cast.student.user, DUE + DAY, actor=cast.ta.user)
    submit(assignment)
    other = submit(assignment, person=cast.classmate)
    work()
    clock(DUE + 0.5 * DAY)
    Runs().sweep()
    assert {run.grading for run in Run.objects.filter(public=False)} == {other.grading}


def test_a_scheduled_assignment_does_not_exist_until_it_opens(cast, course, publish, clock):
    assignment = publish(task_files(public=1), opens_at=DUE - 0.5 * DAY, due_at=DUE)
    assert cast.student.get("kit", assignment.pk).status_code == 404
    assert "Homework" not in words(cast.student.get("home")) + words(
        cast.student.get("course", course.pk)
    )
    clock(DUE - 0.4 * DAY)
    assert "Nothing handed in" in row_of(cast.student.get("home"), "Homework")
