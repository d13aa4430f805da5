import pytest

from grading.models import Attempt
from grading.rubrics.items import TYPES
from grading.rubrics.items.runs import Gates, MustPass, PassRate, Usage
from tests.support.files import AGENTS, NEGATIVE, WORKING, task_files
from tests.support.pages import everything_fetchable, items, words


def as_shown(page):
    """What the browser would send back."""
    fields = {k: v for form in page.context["editor"].forms for k, v in form.data.items()}
    shown = {"shown": page.context["editor"].fingerprint} if page.context["impact"] else {}
    return {k: v for k, v in fields.items() if v not in (None, False)} | shown


def press(person, assignment, page, button, **fields):
    return person.post("rubric", assignment.pk, **as_shown(page) | {button: ""} | fields)


def test_a_rubric_is_built_from_presets_and_previewed_on_a_sample(cast, draft, work):
    assignment, instructor = draft(with_probes=True), cast.instructor
    page = instructor.get("rubric", assignment.pk)
    assert "Upload a sample submission" in words(page)
    instructor.post("assignment", assignment.pk, agent=("agent.py", AGENTS["short_memory"]))
    work()
    page = press(instructor, assignment, page, "add", addition="A reliable agent")
    page = press(instructor, assignment, page, "remove", remove="0")
    assert "3 items, 90 points in all. Not saved" in words(page)
    assert "Loop probes pass: partly met 8 of 9 probes passed. Failed: history" in words(page)
    press(instructor, assignment, page, "save", **{"0-points": "30"})
    assignment.refresh_from_db()
    assert assignment.points == 60


@pytest.mark.parametrize("kind", TYPES)
def test_every_item_has_a_form_that_gives_it_back(cast, draft, kind):
    tests = [("tests", "test_a.py", "def test_a(): pass")]
    tasks = task_files(must_pass="true")
    assignment = draft(
        tasks, wants_suite=True, with_probes=True, materials=tests, rubric=[PassRate()]
    )
    page = cast.instructor.get("rubric", assignment.pk)
    page = press(cast.instructor, assignment, page, "add", addition=kind)
    added = page.context["editor"].rubric
    assert "is saved" in words(press(cast.instructor, assignment, page, "save"))
    assert cast.instructor.get("rubric", assignment.pk).context["editor"].rubric == added


def test_an_item_that_cannot_be_scored_is_refused(cast, assignment):
    page = cast.instructor.get("rubric", assignment.pk)
    for change, message in {
        "0-kind": "no such task is of the kind x",
        "0-points": "Enter a number",
    }.items():
        assert message in words(press(cast.instructor, assignment, page, "save", **{change: "x"}))
    page = press(cast.instructor, assignment, page, "add", addition="flaws")
    assert "asks for no suite" in words(press(cast.instructor, assignment, page, "save"))
    assignment.refresh_from_db()
    assert len(assignment.stored_rubric) == 1


def test_editing_shows_who_moves_needs_a_reason_and_runs_nothing(
    cast, course, publish, submit, work
):
    assignment = publish(task_files("a") | task_files("b", NEGATIVE) | task_files("c", NEGATIVE))
    submit(assignment)
    submit(assignment, AGENTS["never_saves"], cast.classmate)
    work()
    attempts, instructor = Attempt.objects.count(), cast.instructor
    page = press(
        instructor, assignment, instructor.get("rubric", assignment.pk), "add", addition="usage"
    )
    unseen = press(instructor, assignment, page, "save", reason="Why", **{"1-at_most": "1"})
    assert "0 gain, 1 lose and 1 stay the same" in words(unseen)
    assert "Student 100 100 -9.09" in words(unseen)
    assert "say why" in words(press(instructor, assignment, unseen, "save"))
    assert "Usage" not in words(cast.ta.get("gradebook", assignment.pk))
    press(instructor, assignment, unseen, "save", reason="Agreed in class")
    gradebook = words(cast.ta.get("gradebook", assignment.pk))
    assert "At most 1 steps in a passing run, on average (10)" in gradebook
    assert "Student #1 100.00 100 0 " in gradebook
    assert Attempt.objects.count() == attempts
    activity = words(instructor.get("activity", course.pk))
    assert "reason: Agreed in class" in activity and "effect: 0 gain, 1 lose" in activity


def test_no_item_gives_a_hidden_task_away(cast, publish, submit, work):
    hidden = task_files("zq7marker", must_pass="true", kind="zq7marker-kind")
    rubric = [PassRate(kind="zq7marker-kind"), MustPass(tasks=["zq7marker"]), Usage(), Gates()]
    assignment = publish(task_files(public=1) | hidden, rubric=rubric)
    first, second = submit(assignment), submit(assignment, AGENTS["never_saves"])
    work()
    page = cast.student.get("submission", first.receipt)
    assert all(item.withheld and not item.evidence for item in items(page).values())
    cast.instructor.post("release", assignment.pk, while_open="on")
    assert "zq7marker" not in everything_fetchable(cast.student, assignment, second)
    assert "Did not: zq7marker" in words(cast.ta.get("submission", second.receipt))


def test_staff_decide_a_sentence_and_may_overturn_it(cast, publish, submit, work):
    assignment = publish(
        task_files(public=1, checks="[{type: state, assert: It is tidy}]"), trials=1
    )
    submission = submit(assignment)
    work()
    assert "Student #1 incomplete" in words(cast.ta.get("gradebook", assignment.pk))
    run = submission.receipt, submission.grading.runs.get().key
    assert "Say why" in words(cast.ta.post("run", *run, verdict="pass"))
    for verdict, points in (("pass", "100.00"), ("fail", "0.00")):
        cast.ta.post("run", *run, verdict=verdict, reason="I read it")
        assert f"Student #1 {points}" in words(cast.ta.get("gradebook", assignment.pk))
    page = words(cast.student.get("run", *run))
    assert "Staff decided that it fails" in page
    assert "The original verdict: ? undecided" in page


def test_comparing_two_submissions(cast, publish, submit, work):
    files = task_files("open-a", public=1) | task_files("open-b", NEGATIVE, **{"\npublic": 1})
    assignment = publish(
        files | {k: v for n in range(5) for k, v in task_files(f"secret{n}").items()}
    )
    first = submit(assignment, AGENTS["never_saves"].replace("Look first", "Look twice"))
    second, other = (
        submit(assignment, AGENTS["reference"]),
        submit(assignment, WORKING, cast.classmate),
    )
    work()
    page = words(cast.student.get("compare", second.receipt))
    assert "1 task better and 0 worse, of 2 (exact sign test, p = 1)" in page
    assert "2 tasks cannot tell the two apart" in page
    assert "about 18 tasks would show it" in page
    assert "Look twice" in page
    assert "What changed in the tools Nothing." in page
    assert "secret" not in page
    assert "Classmate" not in page
    staffs = words(cast.ta.get("compare", second.receipt))
    assert "6 tasks better and 0 worse, of 7 (exact sign test, p = 0.0312)" in staffs
    assert "The second is better" in staffs
    url = f"/submissions/{first.receipt}/compare/?with="
    assert cast.student.client.get(f"{url}{other.receipt}").status_code == 403
    assert cast.student.client.get(f"{url}x").status_code == 404
    assert '"name": "write"' in words(cast.ta.client.get(f"{url}{other.receipt}"))
