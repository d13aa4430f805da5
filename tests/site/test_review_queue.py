import random
import re
import zlib
from collections import Counter
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from grading.models import Attempt, Case, Cause, Comment, Filing, Grade, Regrade, Run
from grading.rubrics.items.others import Manual
from grading.rubrics.items.runs import PassRate
from tests.support.files import WORKING, task_files
from tests.support.pages import everything_fetchable, row_of, words
from tests.support.records import leaving

RIGHT = {"settings.txt": "name=demo\ntimeout=30\n"}
WRONG = {"settings.txt": "name=demo\ntimeout=31\n"}
RUBRIC = [PassRate(id="hidden"), PassRate(id="open", tasks="public"), Manual(id="style")]


def planted(cause, chance):
    """Five mistakes, each as differently as different students would make it."""
    number = chance.choice([3, 15, 20, 31, 45, 60, 300, 30000])
    word = chance.choice(["notes", "log", "debug", "backup", "plan", "scratch"])
    left = [
        {},
        {"settings.txt": f"name=demo\ntimeout={chance.choice(['', ' '])}{number}\n"},
        {"settings.txt": f"timeout={chance.choice(['30', '30 ', ' 30'])} \n"},
        RIGHT | {f"{word}{number}.{chance.choice(['txt', 'md', 'bak'])}": f"{word} {number}\n"},
        {"settings.txt": f"name=demo\ntimeout=10\n# {word}: set timeout to {number}\n"},
    ][cause]
    return leaving(left, complaint=f"The timeout is {number!r}, but '{word}' needs 30.")


def release(cast, assignment):
    cast.instructor.post("release", assignment.pk, while_open="on")


def work_on(person, case, **fields):
    page = person.get("case", case.assignment_id, case.pk)
    form = {"shown": page.context.get("key", ""), "among": page.context.get("among", "")}
    return person.post("case", case.assignment_id, case.pk, **form | fields)


@pytest.fixture
def failing(cast, publish, submit, finish):
    """Two students with the same mistake in every run."""
    assignment = publish(rubric=RUBRIC)
    sent = [submit(assignment, person=one) for one in (cast.student, cast.classmate)]
    finish(lambda run: leaving(WRONG))
    groups = assignment.cases.filter(kind="failures").order_by("revision__name")
    return assignment, sent[0], *groups


def test_a_seeded_class(cast, publish, submit, finish, students):
    chance = random.Random(6)
    files = task_files("studied") | task_files("broken") | task_files("easy")
    assignment = publish(files | task_files("fair-1") | task_files("fair-2"), trials=5)
    for person in students(*(f"s{at}" for at in range(60))):
        submit(assignment, person=person)
    weak, causes = {run.grading_id for run in Run.objects.all() if run.grading_id % 3}, {}

    def ends(run):
        task, is_weak = run.revision.name, run.grading_id in weak
        if task == "studied" and is_weak:
            causes[run.pk] = chance.randrange(5)
            return planted(causes[run.pk], chance)
        return task == "easy" or (task != "broken" and not (is_weak and chance.random() < 0.7))

    finish(ends)
    groups = Counter(
        (case, causes[run])
        for run, case in Filing.objects.values_list("run", "case")
        if run in causes
    )
    assert groups.total() == 200
    assert len(groups) == len({case for case, _ in groups}) == 5
    page = cast.ta.get("health", assignment.pk)
    assert page.context["rows"][0][0].task == "broken"
    assert "Nearly everyone fails it" in row_of(page, "broken")
    assert "Nearly everyone passes it" in row_of(page, "easy")
    queue = cast.ta.get("review", assignment.pk).context
    assert dict(queue["kinds"])["pass"] == 20

    broken = assignment.listings.get(revision__name="broken").revision_id
    assert "0 of 300 runs passed broken" in words(cast.ta.get("task-runs", assignment.pk, broken))
    cast.instructor.post("drop-and-regrade", assignment.pk, broken)
    finish()
    preview = cast.instructor.get("regrade", assignment.pk, Regrade.objects.get().pk)
    assert "60 gain, 0 lose" in words(preview)


def test_a_fix_from_task_health_leads_to_its_regrade(cast, failing):
    page = cast.instructor.get("health", failing[0].pk)
    fix = re.search(r'href="([^"]+)" aria-label="Fix secret-task"', page.text)[1]
    form = cast.instructor.client.post(
        fix, {"save": "", "text:start/notes.txt": "New"}, follow=True
    )
    assert re.search("selected>Tasks, version 2", form.text)


def test_one_cause_and_one_comment_serve_a_group(cast, failing):
    assignment, submission, public, hidden = failing
    keys = [str(key) for key in public.filings.values_list("run__key", flat=True).order_by("run")]
    fields = {"scope": "all", "category": "reasoning", "line": "Off by one"}
    work_on(cast.ta, public, text="Read it back", listed=keys, ticked=keys[:3], **fields)
    assert (Cause.objects.count(), public.filings.filter(reviewed=False).count()) == (3, 1)
    work_on(cast.ta, hidden, text="SECRET remark", call=1, **fields)
    assert "Off by one Reasoning Staff 7" in words(cast.ta.get("health", assignment.pk))
    assert "[from a hidden run] SECRET remark" in cast.ta.get("case", assignment.pk, public.pk).text

    def seen():
        everything = everything_fetchable(cast.student, assignment, submission)
        return [
            one
            for one in ("read it back", "secret remark", "secret-task", "off by one")
            if one in everything
        ]

    assert seen() == []
    release(cast, assignment)
    assert seen() == ["read it back"]
    batch = Comment.objects.filter(hidden=True)[0].batch
    cast.ta.post("revise-comment", assignment.pk, batch=batch, change="share")
    assert seen() == ["read it back", "secret remark"]
    cast.ta.post("revise-comment", assignment.pk, batch=batch, change="delete")
    assert seen() == ["read it back"]


def test_a_run_that_joins_a_group_later_is_still_to_review(cast, failing, students, submit, finish):
    assignment, _, public, _ = failing
    among = cast.ta.get("case", assignment.pk, public.pk).context["among"]
    submit(assignment, person=students("late")[0])
    finish(lambda run: leaving(WRONG))
    cast.ta.post("case", assignment.pk, public.pk, scope="all", among=among, text="Hm")
    assert (Comment.objects.count(), public.filings.filter(reviewed=False).count()) == (4, 2)


def test_overturning_a_group_needs_a_reason_and_keeps_the_original(cast, failing):
    _, submission, _, hidden = failing
    assert "Say why" in words(work_on(cast.ta, hidden, scope="all", verdict="pass", text="x"))
    assert not Comment.objects.exists()
    work_on(cast.ta, hidden, scope="all", verdict="pass", reason="31 is as good")
    run = submission.grading.runs.filter(public=False)[0]
    page = words(cast.ta.get("run", submission.receipt, run.key))
    assert "Staff decided that it passes" in page and "The original verdict: ✕ fail" in page
    assert "10 of 10" in row_of(cast.ta.get("submission", submission.receipt), "Share of runs")


def test_no_two_work_on_one_case_unknowingly(cast, failing, clock):
    assignment = failing[0]
    mine = cast.ta.client.get(reverse("next-case", args=[assignment.pk]), follow=True).context[
        "case"
    ]
    theirs = cast.instructor.client.get(reverse("next-case", args=[assignment.pk]), follow=True)
    assert theirs.context["case"] != mine
    assert "Ta has it open" in words(cast.instructor.get("review", assignment.pk))
    refused = cast.instructor.post("case", assignment.pk, mine.pk, **{"points-style": 3})
    assert "Ta is working on this, so nothing was saved" in words(refused)
    cast.instructor.post("case", assignment.pk, mine.pk, take="")
    assert "Instructor is working" in words(cast.ta.post("hold", assignment.pk, mine.pk))
    clock(timezone.now() + timedelta(minutes=4))
    assert "is working" not in words(cast.ta.get("case", assignment.pk, mine.pk))


def test_work_is_split_evenly_or_by_section(cast, course, failing):
    assignment = failing[0]
    staff = [cast.ta.user.pk, cast.instructor.user.pk]
    page = cast.instructor.post("review", assignment.pk, review_split="even", reviewers=staff)
    assert [one[1:] for one in page.context["progress"]] == [(0, 2), (0, 2)]
    for person, section in (
        (cast.instructor, "A"),
        (cast.student, "A"),
        (cast.ta, "B"),
        (cast.classmate, "B"),
    ):
        course.memberships.filter(user=person.user).update(sections=[section])
    cast.instructor.post("review", assignment.pk, review_split="sections", reviewers=staff)
    marks = assignment.cases.filter(kind="marks").order_by("grading")
    assert [case.assignee for case in marks] == [cast.instructor.user, cast.ta.user]
    work_on(cast.ta, marks[1], **{"points-style": 7})
    assert re.match(r"Ta 1 of \d", row_of(cast.ta.get("review", assignment.pk), "Ta"))
    course.memberships.filter(user=cast.ta.user).update(standing="dropped")
    assert len(cast.instructor.get("review", assignment.pk).context["rows"]) == 3


def test_an_anonymous_review_names_nobody(cast, failing):
    assignment = failing[0]
    sent = cast.classmate.user.submissions.get()
    cast.classmate.post("appeal", sent.receipt, item="open", text="Please")
    cast.instructor.post("review", assignment.pk, review_split="none", anonymous_review="on")
    run = sent.grading.runs.first()
    pages = [cast.ta.get("review", assignment.pk), cast.ta.get("source", sent.receipt)]
    pages += [cast.ta.get("case", assignment.pk, case.pk) for case in Case.objects.all()]
    pages += [cast.ta.get(name, sent.receipt, run.key) for name in ("run", "trials")]
    pages.append(cast.ta.get("task-runs", assignment.pk, run.revision_id))
    assert all(re.search("Student [0-9A-F]{6}", page.text) for page in pages)
    assert not any("classmate" in page.text.lower() for page in pages)


def test_a_newer_submission_is_pointed_out(cast, failing, submit, finish):
    assignment, old, public, _ = failing
    submit(assignment, f"{WORKING}# 2")
    finish()
    page = words(cast.ta.get("run", old.receipt, old.grading.runs.first().key))
    assert "There is a newer upload, submission 2 . This one does not count" in page
    assert cast.ta.get("case", assignment.pk, public.pk).context["runs"] == 2


def test_students_write_causes_for_their_public_failures(cast, failing):
    assignment, submission, *_ = failing
    run = submission.grading.runs.filter(public=True)[0]
    where = "own-cause", submission.receipt, run.key
    assert "needs both" in words(cast.student.post(*where, category="tool"))
    cast.student.post(*where, category="tool", line="=My edit tool\nrounds up")
    assert "(tool): =My edit tool rounds up" in words(cast.ta.get("run", *where[1:]))
    assert b"tool: =My edit" in cast.ta.get("export", assignment.course_id, "runs.csv").getvalue()
    assert not Filing.objects.filter(reviewed=True)


def test_a_regrade_request_is_a_thread_with_a_state(cast, failing):
    assignment, submission, *_ = failing

    def ask(item="open", text="It works at home"):
        return words(cast.student.post("appeal", submission.receipt, item=item, text=text))

    assert "whose points you can see" in ask("hidden")
    ask()
    before = cast.student.get("submission", submission.receipt).text
    case = Case.objects.get(kind="appeal")
    assert "Choose “Grant”" in words(work_on(cast.ta, case, text="x", state="declined", points=6))
    work_on(cast.ta, case, text="You are partly right", state="granted", points=6)
    after = cast.student.get("submission", submission.receipt).text
    assert re.sub('value="\\w{64}"', "", before) == re.sub('value="\\w{64}"', "", after)
    cast.ta.post("mark", submission.receipt, item="style", points=1)
    release(cast, assignment)
    page = words(cast.student.get("submission", submission.receipt))
    assert "Granted" in page and "You are partly right" in page and "7 of 30 points" in page
    assert "Open" in ask(text="And the rest?")
    cast.ta.post("mark", submission.receipt, item="open", points="")
    assert Grade.objects.get(user=cast.student.user).points == 1
    cast.instructor.post("review", assignment.pk, review_split="none")
    assert "takes no more" in ask()


def test_the_pages_query_counts_do_not_grow(cast, failing, students, submit, finish):
    assignment, _, public, _ = failing

    def counts():
        found = []
        for page in (
            ("review",),
            ("health",),
            ("case", public.pk),
            ("task-runs", public.revision_id),
        ):
            cast.ta.get(page[0], assignment.pk, *page[1:])
            with CaptureQueriesContext(connection) as queries:
                cast.ta.get(page[0], assignment.pk, *page[1:])
            found.append(len(queries))
        return found

    few = counts()
    for person in students(*"abcdefgh"):
        submit(assignment, person=person)
    finish(lambda run: leaving(WRONG))
    assert counts() == few


def test_granted_points_do_not_hold_a_student_back(cast, failing):
    _, submission, _, hidden = failing
    cast.ta.post("mark", submission.receipt, item="hidden", points=2, comment="A little")
    work_on(cast.ta, hidden, scope="all", verdict="pass", reason="The task is at fault")
    assert "10 of 10" in row_of(cast.ta.get("submission", submission.receipt), "Share of runs")


def test_one_verdict_serves_only_the_runs_that_did_just_the_same(cast, publish, submit, work):
    sentence = {
        "task.yaml": "goal: Set it\nallowed_changes: ['*']\nchecks: [{type: state, assert: Tidy}]"
    }
    assignment = publish(task_files("one", sentence) | task_files("two", sentence), trials=3)
    runs = submit(assignment).grading.runs.order_by("revision__name", "trial")
    work()
    odd = runs[2].result
    record = odd.unpack()
    assert record.changes
    Attempt.objects.filter(pk=odd.pk).update(
        packed_record=zlib.compress(
            record.model_copy(update={"changes": []}).model_dump_json().encode()
        )
    )
    case = assignment.cases.get(kind="undecided")
    url = reverse("case", args=[assignment.pk, case.pk])
    assert "Also for 1 identical run" in cast.ta.client.get(url, {"run": runs[0].key}).text
    fields = {"shown": runs[0].key, "scope": "twins", "verdict": "pass", "reason": "It is tidy"}
    cast.ta.client.post(url, fields)
    assert [run.reason.outcome.decided for run in runs.all()] == [True] * 2 + [False] * 4
