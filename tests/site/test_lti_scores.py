"""Whose scores reach the LMS, and in which column."""

from datetime import timedelta

import pytest
from django.utils import timezone

from courses.models import User
from grading.grades.actions import edit_assignment, override_grade
from grading.models import Passback
from tests.support.launching import add_link, launch, signed_in_as, sync
from tests.support.pages import words


@pytest.fixture
def graded(lms, cast, course, assignment, submit, finish):
    lms.enrol("student"), lms.enrol("classmate"), lms.enrol("absent")
    sync(cast, course)
    submit(assignment), submit(assignment, person=cast.classmate)
    finish(lambda run: run.grading.submissions.get().uploader == cast.student.user)
    return assignment


@pytest.fixture
def send(work, dispatcher):
    def send():
        work(lambda: dispatcher.idle and not Passback.objects.filter(state="queued"))

    return send


def test_the_lms_shows_released_points_and_follows_them(lms, cast, graded, send):
    add_link(lms, "Homework")
    send()
    assert lms.scores == []
    cast.instructor.post("release", graded.pk, while_open="on")
    send()
    assert lms.gradebook() == [{"student": (100, 100), "classmate": (0, 100)}]
    assert "Scores in the LMS : ✓ 2 sent" in words(cast.ta.get("gradebook", graded.pk))

    staff = {"actor": cast.ta.user, "reason": "x"}
    override_grade(graded, cast.classmate.user, points=42.5, **staff)
    override_grade(graded, cast.student.user, excused=True, **staff)
    send(), send()
    assert lms.gradebook() == [{"student": None, "classmate": (42.5, 100)}]
    assert len(lms.scores) == 4
    assert "1 excused" in cast.ta.get("lms", graded.course_id).text
    cast.instructor.post("withdraw", graded.pk)
    send()
    assert lms.gradebook() == [{"student": None, "classmate": None}]


def test_scores_outlast_an_outage_and_a_deleted_column(lms, cast, graded, send):
    lms.is_down = True
    cast.instructor.post("release", graded.pk, while_open="on")
    send()
    page = words(cast.ta.get("lms", graded.course_id))
    assert "✕ 2 failed" in page
    assert "Student Sample, Homework: The LMS answered 503: Down for maintenance" in page
    assert set(Passback.objects.values_list("state", "faults")) == {("held", 3)}

    lms.is_down = False
    Passback.objects.update(available_at=timezone.now() - timedelta(hours=2))
    send()
    assert lms.gradebook() == [{"student": (100, 100), "classmate": (0, 100)}]

    lms.line_items.clear()
    override_grade(graded, cast.classmate.user, points=7, actor=cast.ta.user, reason="x")
    send()
    assert lms.gradebook() == [{"student": (100, 100), "classmate": (7, 100)}]
    lms.scores.clear()
    cast.ta.post("send-to-lms", graded.pk)
    send()
    assert len(lms.scores) == 2


def test_a_link_that_is_pointed_elsewhere_takes_its_column_along(lms, cast, graded, send, publish):
    other = publish(title="Other")
    add_link(lms, "Homework"), launch(lms, "teacher", link=0)
    cast.instructor.post("release", graded.pk, while_open="on")
    send()
    lms.links[0]["custom"]["thrice_assignment"] = str(other.pk)
    launch(lms, "teacher", link=0)
    send(), send()
    scores = {"student": (100, 100), "classmate": (0, 100)}
    assert lms.gradebook() == [dict.fromkeys(scores), scores]


def test_the_first_column_keeps_the_scores_even_after_archiving(lms, cast, course, graded, send):
    edit_assignment(graded, actor=cast.instructor.user, due_at=timezone.now())
    cast.instructor.post("release", graded.pk)
    send()
    add_link(lms, "Homework")
    assert "go to another column" in launch(lms, "teacher", link=0).text
    override_grade(graded, cast.classmate.user, points=55, actor=cast.ta.user, reason="x")
    assert "is archived" in cast.instructor.post("archive-course", course.pk).text
    send(), send()
    assert lms.gradebook() == [{"student": (100, 100), "classmate": (55, 100)}, {}]


def test_sending_again_clears_a_score_that_thrice_has_no_record_of(lms, cast, graded, send):
    cast.instructor.post("release", graded.pk, while_open="on")
    send()
    Passback.objects.all().delete()
    graded.course.memberships.filter(user=cast.student.user).update(standing="dropped")
    override_grade(graded, cast.classmate.user, excused=True, actor=cast.ta.user, reason="x")
    cast.ta.post("send-to-lms", graded.pk)
    send()
    assert lms.gradebook() == [{"student": (100, 100), "classmate": None}]


def test_a_classmates_account_cannot_be_taken_until_it_is_unlinked(lms, cast, course, graded):
    def use(who):
        page = launch(lms, who, cast.student.client)
        return cast.student.client.post(page.request["PATH_INFO"], {"use": ""}).text

    lms.enrol("newcomer")
    assert "In this course you are classmate@example.edu" in use("classmate")
    assert "belongs to someone else in the LMS" in use("newcomer")
    assert not cast.student.user.socialaccount_set.exists()
    cast.instructor.post("lms", course.pk, unlink="Student@example.edu")
    use("newcomer")
    assert course.lms.seats.get(subject="newcomer").membership.user == cast.student.user


def test_unlinking_shuts_the_wrong_person_out_and_takes_their_score_back(lms, cast, graded, send):
    launch(lms, "absent")
    absent = User.objects.get(email="absent@example.edu")
    override_grade(graded, absent, points=9, actor=cast.ta.user, reason="x")
    cast.instructor.post("release", graded.pk, while_open="on")
    send()
    page = cast.instructor.post("lms", graded.course_id, unlink=absent.email)
    assert "needs a password reset" in page.text
    assert lms.gradebook() == [{"student": (100, 100), "classmate": (0, 100), "absent": None}]
    assert signed_in_as(launch(lms, "absent")) is None
    lms.is_down = True
    page = cast.instructor.post("lms", graded.course_id, unlink="student@example.edu")
    assert "clear what its user student has for Homework" in page.text
