from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.urls import reverse
from django.utils import timezone

from courses.models import Assignment, Course, TaskSetVersion
from grading.grades.actions import edit_assignment, override_grade
from grading.models import Attempt, Grade, Regrade, Run
from tests.support.files import AGENTS, CHECK, WORKING, task_files
from tests.support.pages import everything_fetchable, row_of, words

TASKS = task_files("good") | task_files("open", public=1) | task_files("broken")


def points(person):
    return Grade.objects.get(user=person.user).points


def fix(cast, assignment, task="broken", **fields):
    version = TaskSetVersion.objects.latest("pk")
    revision = version.listings.get(revision__name=task).revision_id
    fields = fields or {"text:check.py": f"{CHECK}# Fixed\r\n"}
    return cast.instructor.post(
        "task-set-task", assignment.course_id, version.pk, revision, save="", **fields
    )


@pytest.fixture
def graded(cast, publish, submit, finish):
    """Two students who failed only the broken task."""
    assignment = publish(TASKS, trials=2)
    sent = [submit(assignment, person=one) for one in (cast.student, cast.classmate)]
    finish(lambda run: run.revision.name != "broken")
    return assignment, sent[0]


@pytest.fixture
def regrade(cast, work):
    def regrade(assignment, button=None, **fields):
        fields = {
            "version": TaskSetVersion.objects.latest("pk").pk,
            "reason": "A check was wrong",
        } | fields
        page = cast.instructor.post("regrades", assignment.pk, **fields)
        if "regrade" not in page.context:
            return page
        work()
        where = "regrade", assignment.pk, page.context["regrade"].pk
        return (
            cast.instructor.post(*where, **{button: ""}) if button else cast.instructor.get(*where)
        )

    return regrade


def test_a_fixed_task_is_rerun_previewed_applied_and_restored(cast, graded, regrade):
    assignment, submission = graded
    override_grade(assignment, cast.classmate.user, actor=cast.ta.user, reason="Ill", points=70)
    cast.instructor.post("release", assignment.pk, while_open="on")
    assert "Regrade it on this version" in words(fix(cast, assignment))
    attempts = Attempt.objects.count()
    preview = regrade(assignment)
    assert "1 gain, 0 lose and 1 stay the same" in words(preview)
    assert row_of(preview, "Student 5") == "Student 50 100 +50"
    assert (Attempt.objects.count() - attempts, points(cast.student)) == (4, 50)
    assert "100 of 100" not in everything_fetchable(cast.student, assignment, submission)

    where = "regrade", assignment.pk, preview.context["regrade"].pk
    cast.instructor.post(*where, apply="")
    assert (points(cast.student), points(cast.classmate)) == (100, 70)
    assert "from 50 to 100. Regraded: A check was wrong" in words(
        cast.student.get("assignment", assignment.pk)
    )
    assert Assignment.objects.get().task_set_version.number == 2
    assert "effect: 1 gain" in words(cast.instructor.get("activity", assignment.course_id))

    old = cast.instructor.client.get(
        reverse("submission", args=[submission.receipt]), {"grading": submission.grading_id}
    )
    assert "does not stand" in words(old)
    assert "50 of 100 points" in words(old)
    cast.instructor.post(*where, undo="")
    assert (points(cast.student), Assignment.objects.get().task_set_version.number) == (50, 1)


def test_one_student_and_one_students_old_grading(cast, graded, regrade, work):
    assignment, submission = graded
    place = assignment.course.memberships.get(user=cast.student.user)
    regrade(assignment, "apply", rerun="broken", student=place.pk)
    assert (points(cast.student), points(cast.classmate)) == (100, 50)
    regrade(assignment, "apply", rerun="*")
    assert points(cast.classmate) == 100
    cast.instructor.post(
        "restore", submission.receipt, grading=submission.grading_id, reason="Fairer"
    )
    work()
    assert (points(cast.student), points(cast.classmate)) == (50, 100)


def test_a_discarded_regrade_leaves_no_trace_in_any_grade(cast, graded, regrade, submit, work):
    assignment, _ = graded
    regrade(assignment, "discard", rerun="*")
    submit(assignment)
    work()
    assert points(cast.student) == 50
    page = cast.instructor.post("regrades", assignment.pk, rerun="*", reason="x")
    assert "under way" in words(
        cast.instructor.post("regrades", assignment.pk, rerun="*", reason="x")
    )
    where = "regrade", assignment.pk, page.context["regrade"].pk
    assert "Wait until" in words(cast.instructor.post(*where, apply=""))
    cast.instructor.post(*where, discard="")
    assert not Run.objects.filter(state="queued")


def test_an_upload_during_a_regrade_catches_up(cast, graded, regrade, submit, finish, work):
    assignment, _ = graded
    fix(cast, assignment)
    pending = regrade(assignment).context["regrade"]
    submit(assignment, f"{WORKING}# New")
    finish(lambda run: run.revision.name != "broken")
    cast.instructor.post("regrade", assignment.pk, pending.pk, apply="")
    assert Grade.objects.get(user=cast.student.user).status == "queued"
    work()
    assert points(cast.student) == 100


def test_an_unsound_fix_regrades_nobody(cast, graded, regrade):
    assignment, _ = graded
    assert "Nothing would be run again" in words(regrade(assignment))
    fix(cast, assignment, **{"text:check.py": "pass"})
    assert "broken: The untouched start passes" in words(regrade(assignment))
    assert not Regrade.objects.get().gradings.exists()


def test_hidden_tests_can_be_fixed(cast, publish, submit, work, regrade):
    test = "import tools\ndef test_it(): assert tools.N == {}"
    assignment = publish(None, materials=[("tests", "test_n.py", test.format(2))])
    submit(assignment, {"tools.py": "N = 1"})
    work()
    page = cast.instructor.post(
        "regrades", assignment.pk, reason="x", tests=("test_n.py", test.format(1))
    )
    work()
    assert points(cast.student) == 0
    cast.instructor.post("regrade", assignment.pk, page.context["regrade"].pk, apply="")
    assert points(cast.student) == 100


def test_tasks_are_edited_switched_compared_and_downloaded(cast, course, draft):
    crlf = {"start/notes.txt": "\r\nOne\r\nTwo\r\n", "start/logo.png": b"\x89\0"}
    assignment = draft(task_files("a", crlf) | task_files("b"))
    first = assignment.task_set_version
    assert "Nothing changed" in words(
        fix(cast, assignment, "a", **{"text:start/notes.txt": "\r\nOne\r\nTwo\r\n"})
    )
    wrong = fix(cast, assignment, "a", **{"text:task.yaml": "id: a\ngaol: Mine"})
    assert "Did you mean `goal`" in words(wrong)
    assert "gaol: Mine" in wrong.text
    assert "leaves the folder" in words(fix(cast, assignment, "a", new_path="../../x"))
    fix(cast, assignment, "a", **{"text:start/notes.txt": "One\r\n2\r\n"})
    second = TaskSetVersion.objects.latest("pk")
    assert (
        second.listings.get(revision__name="a").revision.load().start["notes.txt"].data
        == b"One\r\n2\r\n"
    )
    assert "newer version" in words(
        cast.instructor.post("task-set", course.pk, first.pk, save="", public="b")
    )
    third = cast.instructor.post("task-set", course.pk, second.pk, save="", public="b").context[
        "version"
    ]
    changes = words(cast.ta.get("task-set-changes", course.pk, third.pk, first.pk))
    assert "a: changed start/notes.txt @@ line 1 @@ - One -Two +2 b: made public" in changes
    archive = cast.ta.get("task-set-archive", course.pk, third.pk).getvalue()
    again = cast.instructor.post("task-sets", course.pk, name="Tasks", archive=("t.zip", archive))
    assert again.context["version"] == third


def test_a_task_that_shares_its_checks_cannot_be_made_public_alone(cast, course, draft):
    plan = "tasks: [{id: a, goal: x, check: a.py}, {id: b, goal: x, check: b.py}]"
    names = ("a/start/x", "b/start/x", "a.py", "b.py", "checks/answers.txt")
    version = draft(dict.fromkeys(names, "x") | {"plan.yaml": plan}).task_set_version
    assert "share t/checks" in words(
        cast.instructor.post("task-set", course.pk, version.pk, save="", public="a")
    )


def test_the_starter_set_is_drawn_for_each_course_and_a_copy_has_no_students(
    cast, course, publish, submit, work
):
    def hidden(version):
        return set(version.listings.filter(public=False).values_list("revision", flat=True))

    drawn = cast.instructor.post("draw-task-set", course.pk).context["version"]
    zone = ZoneInfo("Europe/Berlin")
    due = datetime(2097, 1, 15, 23, 59, tzinfo=zone)
    first = publish(
        None, task_set_version=drawn, due_at=due, cutoff_at=due + timedelta(days=2), trials=1
    )
    publish(TASKS, title="Second", due_at=due + timedelta(days=7), earlier=first)
    submit(first, AGENTS["reference"])
    work()
    assert points(cast.student) == 100
    cast.administrator.post("instructors", email="instructor@example.edu", name="I")
    cast.instructor.post(
        "copy-course", course.pk, name="Next", first_due="2097-07-15", draw_again="on"
    )
    copy = Course.objects.get(name="Next")
    one, two = copy.assignments.order_by("due_at")
    assert [
        f"{at.astimezone(zone):%m-%d %H:%M}" for at in (one.due_at, one.cutoff_at, two.due_at)
    ] == ["07-15 23:59", "07-17 23:59", "07-22 23:59"]
    assert (one.state, one.stored_rubric, two.earlier) == ("draft", first.stored_rubric, one)
    assert len(hidden(one.task_set_version) - hidden(drawn)) == 14
    assert two.task_set_version.task_set.course == copy
    assert [place.user for place in copy.memberships.all()] == [cast.instructor.user]
    assert not one.teams.exists()


def test_staff_can_view_the_course_as_a_student(cast, course, graded, draft):
    assignment, submission = graded
    hidden_draft = draft(title="Secret plan")
    assert "Secret plan" not in words(cast.ta.post("view-as", course.pk))
    refused = [
        ("gradebook", assignment.pk),
        ("assignment", hidden_draft.pk),
        ("submission", submission.receipt),
    ]
    assert [cast.ta.get(*page).status_code for page in refused] == [403, 404, 403]
    assert "Secret plan" in words(cast.ta.post("view-as", course.pk))


def test_revealing_is_separate_and_waits_for_every_assignment_on_those_tasks(cast, graded, draft):
    assignment, submission = graded
    run = submission.receipt, submission.grading.runs.filter(public=False)[0].key
    other = draft(TASKS, title="Next week")
    edit_assignment(assignment, actor=cast.instructor.user, due_at=timezone.now())
    cast.instructor.post("release", assignment.pk)
    assert "Next week has the same hidden tasks" in words(
        cast.instructor.post("reveal", assignment.pk, understood="on")
    )
    edit_assignment(other, actor=cast.instructor.user, task_set_version=None)
    assert "Tick the box" in words(cast.instructor.post("reveal", assignment.pk))
    assert cast.student.get("run", *run).status_code == 404
    cast.instructor.post("reveal", assignment.pk, understood="on")
    assert cast.student.get("run", *run).status_code == 200
    cast.instructor.post("withdraw", assignment.pk)
    assert cast.student.get("run", *run).status_code == 404
