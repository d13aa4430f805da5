"""What a grade is made of, what staff can put in its place, and when it is final."""

from grading.grades.actions import override_grade
from grading.models import Grade, Run
from grading.review.actions import decide_runs
from grading.rubrics.items.runs import PassRate
from tests.support.files import WORKING


def test_a_total_is_the_sum_of_its_items_as_they_are_shown(publish, submit, finish):
    submit(publish(trials=3, rubric=[PassRate(points=10), PassRate(points=10)]))
    finish(lambda run: run.trial == 1)
    assert Grade.objects.get().points == 6.66


def test_the_latest_override_stands_even_at_zero(cast, assignment, submit, finish):
    def after(**override):
        override_grade(assignment, cast.student.user, actor=cast.ta.user, reason="x", **override)
        grade = Grade.objects.get()
        return grade.points, grade.status

    submit(assignment)
    finish()
    assert after(points=70) == (70, "graded")
    assert after(points=0) == (0, "zero")
    assert after(points=70, excused=True) == (None, "excused")
    assert after() == (100, "graded")


def test_the_best_is_not_final_while_a_rival_is_being_graded(publish, submit, finish):
    assignment = publish(counts="best")
    submit(assignment)
    finish(lambda run: run.trial == 1)
    assert Grade.objects.get().points == 50
    submit(assignment, f"{WORKING}# better")
    assert (Grade.objects.get().points, Grade.objects.get().status) == (None, "queued")
    finish()
    assert Grade.objects.get().points == 100


def test_no_grade_is_final_while_a_worker_has_yet_to_score_it_again(
    cast, assignment, students, submit, finish
):
    def points():
        return set(Grade.objects.values_list("points", flat=True))

    for person in students(*"abcdef"):
        submit(assignment, person=person)
    finish()
    hidden = list(Run.objects.filter(public=False, trial=1))
    decide_runs(hidden, actor=cast.ta.user, passed=False, reason="The check was too lax")
    assert points() == {None}
    finish()
    assert points() == {50}
