"""Rules of access that turn on more than a role."""

import pytest
from django.utils import timezone

from courses.assignments.actions import release_results, reveal_tasks
from courses.rosters.actions import create_course
from grading.grades.actions import edit_assignment
from grading.regrades.actions import start_regrade


@pytest.fixture
def other_course(cast):
    return create_course(actor=cast.instructor.user, name="Other", time_zone="UTC")


def test_viewing_as_a_student_holds_in_that_course_alone(cast, course, other_course):
    cast.instructor.post("view-as", course.pk)
    answers = [cast.instructor.get("people", one.pk).status_code for one in (course, other_course)]
    assert answers == [403, 200]


def test_staff_cannot_open_another_courses_student(cast, assignment, other_course):
    place = other_course.memberships.create(
        user=cast.outsider.user, role="student", standing="active"
    )
    assert cast.ta.get("student", assignment.pk, place.pk).status_code == 404


def test_after_release_no_public_run_links_to_a_hidden_one(cast, assignment, submit, finish):
    sent = submit(assignment)
    finish()
    release_results(assignment, actor=cast.instructor.user, while_open=True)
    public, hidden = (
        sent.grading.runs.filter(public=side).order_by("trial") for side in (True, False)
    )
    last = cast.student.get("run", sent.receipt, public[1].key)
    assert (last.context["previous_run"], last.context["next_run"]) == (public[0].key, None)
    assert cast.student.get("run-text", sent.receipt, hidden[0].key).status_code == 404


def test_revealing_the_tasks_does_not_reveal_hidden_tests(cast, publish, submit, finish):
    assignment = publish(materials=[("tests", "test_a.py", "def test_a(): pass")])
    sent = submit(assignment)
    finish()
    edit_assignment(assignment, actor=cast.instructor.user, due_at=timezone.now())
    release_results(assignment, actor=cast.instructor.user)
    reveal_tasks(assignment, actor=cast.instructor.user, understood=True)
    answers = {
        run.purpose: cast.student.get("run", sent.receipt, run.key).status_code
        for run in sent.grading.runs.filter(public=False)
    }
    assert answers == {"task": 200, "tests": 404}


def test_only_staff_open_the_runs_of_a_regrades_preview(cast, assignment, submit, finish):
    sent = submit(assignment)
    finish()
    regrade = start_regrade(assignment, actor=cast.instructor.user, reason="x", redrawn=["*"])
    finish()
    run = "run", sent.receipt, regrade.gradings.get().runs.filter(public=True)[0].key
    assert [one.get(*run).status_code for one in (cast.ta, cast.student)] == [200, 404]
