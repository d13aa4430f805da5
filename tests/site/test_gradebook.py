from django.db import connection
from django.test.utils import CaptureQueriesContext

from courses.models import User
from tests.support.files import AGENTS, NEGATIVE, task_files
from tests.support.pages import words


def test_each_student_has_a_row_from_their_latest_submission(cast, publish, submit, work):
    files = (
        task_files("a", public=1) | task_files("b", kind="single-file") | task_files("c", NEGATIVE)
    )
    assignment = publish(files, points=10)
    submit(assignment)
    submit(assignment, person=cast.ta)
    assert "Classmate No submission Student Being graded" in words(
        cast.ta.get("gradebook", assignment.pk)
    )
    submit(assignment, person=cast.classmate)
    submit(assignment, AGENTS["never_saves"], person=cast.classmate)
    work()
    response = cast.ta.get("gradebook", assignment.pk)
    page = words(response)
    assert "2 of 2 students submitted. 2 scored, with a mean of 5 of 10 points" in page
    assert (
        "Classmate 0.00 0 1 of 2 50%, with a 95% interval of 9% to 91% 2 of 4 1 of 1 0 of 1 0 of 1"
        in page
    )
    assert "Student 10.00 10 2 of 2 100%, with a 95% interval of 34% to 100% 4 of 4" in page
    assert '<line class="range" x1="9.5%" x2="90.5%"' in response.text


def test_with_no_hidden_tasks_points_come_from_public_ones(cast, publish, submit, work):
    assignment = publish(task_files(public=1))
    submit(assignment)
    work()
    assert "Student 100.00 100 1 of 1" in words(cast.ta.get("gradebook", assignment.pk))


def test_with_no_public_tasks_hidden_ones_still_run(cast, publish, submit, work):
    assignment = publish(task_files())
    submission = submit(assignment)
    assert "hx-trigger" not in cast.student.get("submission", submission.receipt).text
    work()
    assert "Student 100.00 100 1 of 1" in words(cast.ta.get("gradebook", assignment.pk))


def test_list_pages_make_as_many_queries_for_many_as_for_few(cast, course, assignment, submit):
    def queries():
        pages = [("gradebook", assignment.pk), ("assignment", assignment.pk)]
        pages += [(name, course.pk) for name in ("course", "people", "activity", "task-sets")]
        with CaptureQueriesContext(connection) as captured:
            assert all(cast.instructor.get(*page).status_code == 200 for page in pages)
        return len(captured)

    submit(assignment)
    submit(assignment, person=cast.instructor)
    few = queries()
    for number in range(20):
        cast.outsider.user = User.objects.create(email=f"{number}@example.edu")
        course.memberships.create(user=cast.outsider.user, role="student", standing="invited")
        submit(assignment, person=cast.outsider)
        submit(assignment, f"print({number})", person=cast.instructor)
    assert queries() == few
