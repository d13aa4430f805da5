from datetime import UTC, datetime

from courses.models import Assignment, TaskRevision, TaskSetVersion
from tests.support.files import task_files, zipped
from tests.support.pages import words

FORM = {"title": "First", "due_at": "2099-07-01T23:59", "points": 50, "trials": 3}


def upload(cast, course, files):
    return cast.instructor.post(
        "task-sets", course.pk, name="Set", archive=("s.zip", zipped(files))
    )


def test_versions_never_change_and_share_unchanged_revisions(cast, course):
    files = task_files("a") | task_files("b")
    assert "Set, version 1 2 tasks, 0 of them public" in words(upload(cast, course, files))
    assert "version 1" in words(upload(cast, course, files))
    assert "version 2 2 tasks, 1 of" in words(
        upload(cast, course, files | task_files("a", public=1))
    )
    assert TaskRevision.objects.count() == 2
    assert not TaskSetVersion.objects.get(number=1).listings.filter(public=True)


def test_a_bad_task_set_lists_its_problems_and_stores_nothing(cast, course):
    page = words(
        upload(cast, course, task_files("a", publik=1) | task_files("b", {"check.py": None}))
    )
    assert "a/task.yaml: `publik` is not a field" in page
    assert "b/task.yaml: there is no check script" in page
    assert not TaskSetVersion.objects.exists()


def test_unsound_tasks_keep_an_assignment_from_students_until_fixed(cast, course, work):
    upload(cast, course, task_files("good") | task_files("lax", {"check.py": "pass"}))
    fields = FORM | {"task_set_version": TaskSetVersion.objects.get().pk, "publish": ""}
    assert "0 of 2 done" in words(cast.instructor.post("new-assignment", course.pk, **fields))
    assignment = Assignment.objects.get()
    assert cast.student.get("assignment", assignment.pk).status_code == 404
    work()
    page = words(cast.instructor.get("publishing", assignment.pk))
    assert "Not published: 1 of 2 tasks" in page
    assert "lax ✕ unsound The untouched start passes the check" in page
    assert "First" not in cast.student.get("course", course.pk).text

    upload(cast, course, task_files("good") | task_files("lax") | {"plan.yaml": "step_cap: 9"})
    fields["task_set_version"] = TaskSetVersion.objects.get(number=2).pk
    cast.instructor.post("edit-assignment", assignment.pk, **fields)
    work()
    assert "Published: all 2 tasks are sound" in words(cast.ta.get("publishing", assignment.pk))
    page = words(cast.student.get("assignment", assignment.pk))
    assert "Due Wed 1 Jul 2099, 23:59 CEST" in page
    assert "up to 9 model calls" in page
    assert Assignment.objects.get().due_at == datetime(2099, 7, 1, 21, 59, 59, 999_999, tzinfo=UTC)


def test_publishing_fixes_what_decides_verdicts(cast, assignment):
    cast.instructor.post("edit-assignment", assignment.pk, **FORM | {"trials": 9})
    assignment.refresh_from_db()
    assert (assignment.title, assignment.points, assignment.trials) == ("First", 100, 2)
    assert 'value="2099-07-01T23:59"' in cast.instructor.get("edit-assignment", assignment.pk).text


def test_uploads_do_not_reopen_while_results_are_released(cast, assignment):
    cast.instructor.post("edit-assignment", assignment.pk, **FORM | {"due_at": "2020-01-01T00:00"})
    cast.instructor.post("release", assignment.pk)
    assert "Withdraw them" in cast.instructor.post("edit-assignment", assignment.pk, **FORM).text


def test_instructions_are_markdown_without_html(cast, publish):
    assignment = publish(instructions="**Bold** <script>x</script> [a](javascript:alert(1))")
    response = cast.student.get("assignment", assignment.pk)
    assert "<strong>Bold</strong> &lt;script&gt;" in response.text
    assert 'href="javascript' not in response.text
    assert "default-src 'self'" in response["Content-Security-Policy"]


def test_a_first_assignment_takes_the_starter_set_and_only_a_draft_is_deleted(
    cast, course, publish
):
    assert "graded on the starter set" in cast.instructor.get("new-assignment", course.pk).text
    cast.instructor.post(
        "new-assignment", course.pk, starter_set="on", cutoff_at="2098-01-01T10:00", **FORM
    )
    assert not TaskSetVersion.objects.exists()
    cast.instructor.post("new-assignment", course.pk, starter_set="on", **FORM)
    first = Assignment.objects.get()
    assert (first.listings.count(), first.listings.filter(public=True).count()) == (20, 6)
    assert "starter set" not in cast.instructor.get("new-assignment", course.pk).text
    published = publish(earlier=first)
    assert "Only a draft" in cast.instructor.post("delete-draft", published.pk).text
    assert "another assignment follows" in cast.instructor.post("delete-draft", first.pk).text
    Assignment.objects.update(earlier=None)
    assert "Deleted the draft First" in cast.instructor.post("delete-draft", first.pk).text
    assert list(Assignment.objects.all()) == [published]
