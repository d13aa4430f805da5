"""Nothing that a student can fetch gives a hidden task away."""

import re

from tests.support.files import task_files, working_then, zipped
from tests.support.pages import everything_fetchable, unpacked, words

MARKER = "zq7marker"
HIDDEN = task_files(
    f"{MARKER}-folder",
    {
        "task.yaml": f"""
            id: {MARKER}-id
            kind: {MARKER}-kind
            goal: Set the timeout to 30, {MARKER}
            allowed_changes: [settings.txt, {MARKER}.txt]
            check: {MARKER}.py
            reference_reply: Done, {MARKER}
            severity: {MARKER}
            setup: {MARKER}
        """,
        f"start/{MARKER}.txt": MARKER,
        "start/settings.txt": f"name={MARKER}\ntimeout=10\n",
        "reference/settings.txt": f"name={MARKER}\ntimeout=30\n",
        f"checks/{MARKER}.txt": MARKER,
        "check.py": None,
        f"{MARKER}.py": f"print('{MARKER}'); assert '30' in open('settings.txt').read()",
    },
)
PUBLIC = task_files("open-task", public="true")
TELLS_ALL = working_then("""
    everything = sys.argv[-1] + "".join(p.name + p.read_text() for p in Path().glob("*"))
    write(sys.argv[-1], everything)
    raise RuntimeError(everything)
""")


def test_the_marker_is_in_nothing_that_a_student_can_fetch(cast, publish, submit, work):
    assignment = publish(PUBLIC | HIDDEN, with_probes=True)
    submission = submit(assignment, TELLS_ALL)
    assert MARKER not in everything_fetchable(cast.student, assignment, submission)
    work()
    assert MARKER not in everything_fetchable(cast.student, assignment, submission)
    cast.instructor.post("release", assignment.pk, while_open="on")
    released = everything_fetchable(cast.student, assignment, submission)
    assert "the agent crashed" in released
    assert '"reasons": {"crashed": 2}' in released  # from the API
    assert f"submissions/{submission.receipt}/runs/" in released  # from their own data
    assert MARKER not in released
    for_them = cast.administrator.post("personal-data", email="student@example.edu", export="")
    assert "open-task" in (exported := unpacked(for_them.getvalue()))
    assert MARKER not in exported
    assert f"runtimeerror: set the timeout to 30, {MARKER}" in everything_fetchable(
        cast.ta, assignment, submission
    )


def test_before_release_pages_do_not_depend_on_hidden_tasks(cast, publish, submit, work):
    def seen(files):
        assignment = publish(files)
        submission = submit(assignment)
        work()
        pages = (("assignment", assignment.pk), ("submission", submission.receipt))
        text = "".join(cast.student.get(*page).text for page in pages)
        text += "".join(cast.student.call("get", *page).text for page in pages)
        text = re.sub(r'thrice submit \d+|"(id|assignment)": \d+|"20\d\d-.*?"', "", text)
        # Ids, tokens and clock times differ between any two uploads.
        return re.sub(
            r'[0-9a-f]{8}-[0-9a-f-]{27}|value="\w{64}"|\d\d:\d\d|assignments/\d+|version \d',
            "",
            text,
        )

    undecided = task_files(
        "more", {"task.yaml": "goal: x\nallowed_changes: ['*']\n"}, reference_deletes="notes.txt"
    )
    assert seen(PUBLIC) == seen(PUBLIC | HIDDEN) == seen(PUBLIC | HIDDEN | undecided)


def test_release_shows_counts_and_points_and_can_be_withdrawn(cast, assignment, submit, work):
    submission = submit(assignment)
    work()
    refused = cast.instructor.post("release", assignment.pk)
    assert "Students can still upload" in words(refused)
    assert "100 points" not in words(cast.student.get("submission", submission.receipt))

    cast.instructor.post("release", assignment.pk, while_open="on")
    page = words(cast.student.get("submission", submission.receipt))
    assert "100 of 100 points Rubric item Points Share of runs passed on graded tasks: met" in page
    assert "Hidden tasks 1 of 1 task passed all 2 runs (21% to 100%)" in page
    assert "secret-task" not in page
    assert "You earned 100 of 100" in words(cast.student.get("assignment", assignment.pk))

    cast.instructor.post("withdraw", assignment.pk)
    assert "Hidden tasks" not in words(cast.student.get("submission", submission.receipt))


def test_a_set_whose_public_checks_hold_hidden_answers_is_refused(cast, course):
    plan = "tasks: [{id: a, goal: x, check: a.py, public: true}, {id: b, goal: x, check: b.py}]"
    names = ("a/start/x", "b/start/x", "a.py", "b.py", "checks/answers.txt")
    archive = zipped(dict.fromkeys(names, "x") | {"plan.yaml": plan})
    page = cast.instructor.post("task-sets", course.pk, name="S", archive=("s.zip", archive))
    assert "Public and hidden tasks share s/checks" in page.text
