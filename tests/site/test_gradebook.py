import csv
import io
import random
import zipfile
from statistics import fmean, pstdev

import openpyxl
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from agentcore.reports.runlog import RunLine
from courses.models import User
from grading.grades.actions import override_grade
from grading.grades.luck import estimate_luck
from grading.models import Grade
from grading.results.contents import Contents
from grading.results.findings import Findings
from grading.results.work import Runs
from grading.rubrics.evidence import Evidence
from grading.rubrics.items.runs import PassRate
from tests.support.files import AGENTS, NEGATIVE, task_files
from tests.support.pages import row_of, words


def test_each_student_has_a_row_from_their_latest_submission(cast, publish, submit, work):
    files = (
        task_files("a", public=1) | task_files("b", kind="single-file") | task_files("c", NEGATIVE)
    )
    assignment = publish(files, points=10)
    submit(assignment)
    submit(assignment, person=cast.ta)
    assert "Classmate missing Student #1 queued" in words(cast.ta.get("gradebook", assignment.pk))
    submit(assignment, person=cast.classmate)
    submit(assignment, AGENTS["never_saves"], person=cast.classmate)
    work()
    response = cast.ta.get("gradebook", assignment.pk)
    page = words(response)
    assert "2 of 2 students submitted. 2 scored, with a mean of 5 of 10 points" in page
    assert (
        "#2 0.00 0 1 of 2 50%, with a 95% interval of 9% to 91% 2 of 4 1 of 1 0 of 1 0 of 1" in page
    )
    assert "Student #1 10.00 10 2 of 2 100%, with a 95% interval of 34% to 100% 4 of 4" in page
    assert '<line class="range" x1="9.5%" x2="90.5%"' in response.text


def test_with_no_hidden_tasks_points_come_from_public_ones(cast, publish, submit, work):
    assignment = publish(task_files(public=1))
    submit(assignment)
    work()
    assert "Student #1 100.00 100 1 of 1" in words(cast.ta.get("gradebook", assignment.pk))


def test_with_no_public_tasks_hidden_ones_still_run(cast, publish, submit, work):
    assignment = publish(task_files())
    submission = submit(assignment)
    assert "hx-trigger" not in cast.student.get("submission", submission.receipt).text
    work()
    assert "Student #1 100.00 100 1 of 1" in words(cast.ta.get("gradebook", assignment.pk))


def test_list_pages_make_as_many_queries_for_many_as_for_few(cast, course, assignment, submit):
    def queries():
        pages = [("gradebook", assignment.pk), ("assignment", assignment.pk)]
        pages += [
            (name, course.pk)
            for name in ("course", "people", "activity", "task-sets", "course-gradebook")
        ]
        pages += [(name, assignment.pk) for name in ("heat-map", "teams", "regrades")]
        pages += [("export", course.pk, name) for name in ("grades.csv", "runs.csv")]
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


def test_search_filter_sort_and_the_five_looks(cast, course, assignment, submit, finish, students):
    full, zero, excused, _ = students("peña", "zero", "excused", "absent")
    course.memberships.filter(user__in=[full.user, zero.user]).update(sections=["A"])
    submit(assignment, person=full), submit(assignment, person=zero)
    finish(lambda run: run.grading.submissions.get().uploader == full.user)
    override_grade(assignment, excused.user, actor=cast.ta.user, reason="Ill", excused=True)
    undecided = submit(assignment, person=cast.classmate)
    undecided.grading.runs.update(state="held")
    Runs().settle(list(undecided.grading.runs.all()))
    undecided.grading.runs.update(state="held")
    Runs().settle(list(undecided.grading.runs.all()))
    submit(assignment)

    for page, key, thing in (
        ("gradebook", "points", assignment),
        ("course-gradebook", f"of-{assignment.pk}", course),
    ):

        def names(page=page, thing=thing, **asked):
            shown = cast.ta.client.get(reverse(page, args=[thing.pk]), asked).context["page"]
            return [student.person.name for student in shown]

        assert names(q="PENA") == ["Peña"]
        assert names(section="A", sort=key) == ["Zero", "Peña"]
        assert names(sort=f"-{key}")[:3] == ["Peña", "Zero", "Absent"]
        looks = {
            "missing": "Absent",
            "queued": "Student",
            "incomplete": "Classmate",
            "excused": "Excused",
            "zero": "Zero",
        }
        assert {status: names(status=status) for status in looks} == {
            k: [v] for k, v in looks.items()
        }
        text = cast.ta.get(page, thing.pk).text
        assert all(f'class="outcome {look}"' in text for look in [*list(looks)[:4], "fail"])
    assert "Grades: 1 from 0%, 1 from 90%" in cast.ta.get("gradebook", assignment.pk).text
    assert row_of(cast.ta.get("heat-map", assignment.pk), "Zero") == "Zero 0.00 0/2 0/2"


def test_luck_is_flagged_and_more_trials_sharpen_without_raising_k(cast, publish, submit, finish):
    tasks = {k: v for n in range(5) for k, v in task_files(f"t{n}").items()} | task_files(public=1)
    assignment = publish(tasks, trials=3, rubric=[PassRate(measure="all runs", points=100)])
    flaky = submit(assignment)
    submit(assignment, person=cast.classmate)
    finish(lambda run: run.grading != flaky.grading or (run.revision.name, run.trial) != ("t0", 1))
    Runs().sweep()
    page = cast.instructor.get("gradebook", assignment.pk)
    assert "⚄ luck" in row_of(page, "Student #")
    assert "±" not in row_of(page, "Classmate")
    assert "1 grade could cross a threshold on a rerun. Run more trials" in words(page)
    assert Grade.objects.get(user=cast.student.user).could_cross == "the 90% line"

    made = cast.instructor.post("regrades", assignment.pk, trials=6, reason="Luck").context[
        "regrade"
    ]
    finish()
    cast.instructor.post("regrade", assignment.pk, made.pk, apply="")
    # Five passes in six runs: half of all choices of three pass.
    assert Grade.objects.get(user=cast.student.user).points == 90
    page = words(cast.ta.get("submission", flaky.receipt))
    assert "4 of 5 tasks passed all 3 runs" in page
    assert "From all 6, a task's chance of passing 3 in a row is 90%" in page
    assert "Run 4" not in words(cast.student.get("submission", flaky.receipt))


def test_the_estimate_of_a_reruns_move_is_near_the_truth():
    chance, item = random.Random(1), PassRate(points=100)

    def graded():
        lines = [
            RunLine(task=f"t{task}", trial=trial, outcome=chance.random() < 0.7)
            for task in range(20)
            for trial in (1, 2, 3)
        ]
        return Evidence(True, Contents(), Findings(public=[], hidden=lines), 3)

    spread = pstdev(100 * item.judge(graded()).share for _ in range(400))
    assert 0.85 < fmean(estimate_luck([item], graded()).move for _ in range(10)) / spread < 1.15


def test_exports_keep_text_as_text_and_hold_every_run_and_upload(
    cast, course, assignment, submit, finish
):
    course.memberships.filter(user=cast.student.user).update(name="=1+1", student_id="007")
    submit(assignment), submit(assignment, AGENTS["reference"]), submit(assignment, person=cast.ta)
    finish()

    def export(name):
        return io.BytesIO(cast.ta.get("export", course.pk, name).getvalue())

    assert (
        export("grades.csv").read().decode().splitlines()[1]
        == "'=1+1,student@example.edu,,007,,100,100,100"
    )
    row = openpyxl.load_workbook(export("grades.xlsx")).active[2]
    assert [(cell.value, cell.data_type) for cell in (row[0], row[3], row[5])] == [
        ("=1+1", "s"),
        ("007", "s"),
        (100, "n"),
    ]
    runs = list(csv.DictReader(io.TextIOWrapper(export("runs.csv"), "utf-8-sig")))
    assert [(run["submission"], run["counts"], run["outcome"]) for run in runs] == [
        ("1", "no", "pass")
    ] * 4 + [("2", "yes", "pass")] * 4
    bundle = zipfile.ZipFile(export("submissions.zip"))
    _, counting, _ = bundle.namelist()
    assert counting.endswith("/2-counts.zip")
    assert zipfile.ZipFile(bundle.open(counting)).read("agent.py").decode() == AGENTS["reference"]
