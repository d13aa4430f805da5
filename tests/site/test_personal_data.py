import io
import json
import zipfile
from datetime import timedelta

from django.apps import apps
from django.db import connection
from django.utils import timezone

from courses.files import load_tree
from courses.models import User
from grading.appeals.actions import request_regrade
from grading.grades.actions import edit_assignment, grant_extension, override_grade
from grading.grades.settling import settle
from grading.models import Attempt, Grade, Run, Submission
from grading.review.actions import comment_on_runs, comment_on_source, decide_runs
from grading.rubrics.actions import mark_item
from grading.rubrics.rubric import rubric_of
from grading.teams.actions import set_teams
from tests.site.conftest import Person
from tests.support.files import WORKING, task_files, working_then
from tests.support.pages import everything_fetchable, unpacked, words

MARKER = "quillon"


def everything_stored():
    rows = [list(model._base_manager.values()) for model in apps.get_models()]
    return f"{rows}{[one.unpack() for one in Attempt.objects.all()]}".lower()


def exists(digest):
    try:
        return bool(load_tree(digest))
    except FileNotFoundError:
        return False


def erase(cast, name):
    email = f"{name}@example.edu"
    page = cast.administrator.post("personal-data", email=email, again=email, erase="")
    connection.check_constraints()
    return words(page)


def test_an_export_holds_the_persons_own_work_and_nobody_elses(cast, assignment, submit, work):
    own = submit(assignment)
    submit(assignment, WORKING + f"# {MARKER}", cast.classmate), work()

    def exported():
        data = cast.student.get("own-data").getvalue()
        assert MARKER not in unpacked(data)
        bundle = zipfile.ZipFile(io.BytesIO(data))
        assert WORKING in unpacked(bundle.read(f"submissions/{own.receipt}/files.zip"))
        assert sum("/runs/" in name for name in bundle.namelist()) == 2
        return json.loads(bundle.read("data.json"))["courses"][0]["assignments"][0]

    assert (exported()["grade"], exported()["submissions"][0]["hidden"]) == (None, None)
    cast.instructor.post("release", assignment.pk, while_open="on")
    assert exported()["grade"] == 100


def test_erasing_leaves_no_trace_and_moves_nobody_elses_grade(cast, course, publish, submit, work):
    gone = Person(MARKER)
    course.memberships.create(user=gone.user, role="student", standing="active", login=MARKER)
    alone, together = publish(), publish(team_size=2, wants_suite=True)
    same = submit(alone, person=gone)
    kept = submit(alone)
    own = submit(alone, working_then(f"sys.exit('{MARKER}')"), gone)
    task = task_files(f"suite/{MARKER}", {"start/notes.txt": MARKER})
    suite = submit(together, {"agent.py": WORKING, **task}, gone)
    work()
    set_teams(together, f"{MARKER}@example.edu student@example.edu", actor=cast.ta.user)
    shared = submit(together, {"agent.py": WORKING, **task_files("suite/ours")}, gone)
    work()
    staff, runs = {"actor": cast.ta.user}, list(own.grading.runs.all())
    decide_runs(runs[:1], passed=True, reason="It is fine", **staff)
    comment_on_runs(runs, text=MARKER, **staff)
    comment_on_source(own, text=MARKER, path="agent.py", line=1, **staff)
    mark_item(own, "rate", 5, comment=MARKER, **staff)
    grant_extension(alone, gone.user, timezone.now() + timedelta(days=3), reason=MARKER, **staff)
    override_grade(alone, gone.user, reason=MARKER, points=3, **staff)
    cast.instructor.post("release", alone.pk, while_open="on")
    request_regrade(Submission.objects.get(pk=own.pk), "rate", actor=gone.user, text=MARKER)
    cast.instructor.post("release", together.pk, while_open="on")
    ours = Submission.objects.get(pk=shared.pk)
    request_regrade(ours, rubric_of(together)[0].id, actor=gone.user, text=MARKER)
    assert gone.call("get", "me").status_code == 200
    work()
    others = Grade.objects.exclude(user=gone.user).order_by("pk").values()
    before = list(others)
    assert [one["points"] is not None for one in before] == [True, True]

    files = [own.digest, suite.digest, suite.grading.contents.suite[0].digest]
    page = cast.administrator.post("personal-data", email=gone.user.email, again="x", erase="")
    assert "Nothing was erased" in page.text
    assert "Their teammates keep 1 shared submission" in erase(cast, MARKER)
    assert MARKER not in everything_stored()
    assert set(Submission.objects.all()) == {kept, shared}
    assert not any(map(exists, files))
    assert all(map(exists, [same.digest, shared.digest, shared.grading.agent_digest]))
    assert not Run.objects.filter(result=None)
    settle(course)
    assert list(others.all()) == before
    assert gone.get("home").status_code == 302
    assert gone.call("get", "me").status_code == 401
    assert "erased person" in everything_fetchable(cast.instructor, together, shared)
    assert submit(together, {"agent.py": WORKING + "#"}).number == shared.number + 1


def test_an_export_shows_no_more_than_the_pages_did(cast, course, assignment, submit, finish):
    submit(assignment), finish()
    for points in (0, None):
        override_grade(
            assignment, cast.student.user, points=points, reason=MARKER, actor=cast.ta.user
        )
    course.memberships.filter(user=cast.student.user).update(standing="dropped")
    edit_assignment(assignment, actor=cast.instructor.user, due_at=timezone.now())
    cast.instructor.post("release", assignment.pk)
    assert "hidden tasks too" in cast.instructor.post("reveal", assignment.pk, understood="on").text
    exported = unpacked(cast.student.get("own-data").getvalue())
    assert [word in exported for word in ("open-task", "secret-task", MARKER)] == [
        True,
        False,
        False,
    ]


def test_erasing_leaves_a_namesake_in_the_activity(cast, course, assignment, submit, finish):
    User.objects.filter(pk=cast.classmate.user.pk).update(name="Student")
    submission = submit(assignment)
    finish()
    mark_item(Submission.objects.get(pk=submission.pk), "rate", 5, actor=cast.ta.user, comment="x")
    before = course.activity.get(action="marked").details
    erase(cast, "classmate")
    assert course.activity.get(action="marked").details == before


def test_who_cannot_be_erased(cast, assignment, submit):
    assert "administrator cannot" in erase(cast, "administrator")
    assert "only instructor of Agents" in erase(cast, "instructor")
    assert "Nobody here" in erase(cast, "nobody")
    submit(assignment).grading.runs.update(state="running")
    assert "being graded this minute" in erase(cast, "student")
    assert not User.objects.exclude(erased_at=None)


def test_a_course_is_archived_once_it_is_at_rest(cast, course, assignment, submit, finish):
    submit(assignment)
    cast.instructor.post("join-code", course.pk)
    assert "can still upload" in cast.instructor.post("archive-course", course.pk).text
    edit_assignment(assignment, actor=cast.instructor.user, due_at=timezone.now())
    assert "still being graded" in cast.instructor.post("archive-course", course.pk).text
    finish()
    assert "This course is archived" in cast.instructor.post("archive-course", course.pk).text
    course.refresh_from_db()
    assert course.join_code is None
    assert "1 archived course" in cast.student.get("home").text
    cast.instructor.post("archive-course", course.pk, reopen="")
    assert "archived" not in cast.student.get("home").text
