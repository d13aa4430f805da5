"""Who goes first, what a worker takes on, and what staff can do about it."""

from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from agentcore.outcomes import Reason, Verdict
from agentcore.runs.records import RunRecord
from agentcore.sandbox.watch import Demand
from courses.files import StorageDown
from courses.rosters.actions import create_course
from grading.models import Grade, Grading, Run, Worker
from grading.queue import leases, machine
from grading.queue.models import Priority
from grading.regrades.actions import start_regrade
from grading.results import actions
from grading.results.work import Runs
from tests.support.files import WORKING, task_files, working_then
from tests.support.pages import row_of, words

PASSED = RunRecord(verdict=Verdict(reason=Reason.PASSED))


def claim(most=30, held=()):
    return Runs().claim(most, held)


def test_a_superseded_upload_yields_to_everyones_latest(cast, assignment, submit):
    first, second = submit(assignment), submit(assignment, "print(2)")
    theirs = submit(assignment, person=cast.classmate)
    assert "behind 1 upload" in words(cast.classmate.get("submission", theirs.receipt))
    assert "It is next" in words(cast.student.get("submission", second.receipt))
    assert [run.grading for run in claim()[::2]] == [second.grading, theirs.grading, first.grading]


def test_where_the_best_counts_students_take_turns(cast, publish, submit):
    assignment = publish(counts="best")
    first, second = submit(assignment), submit(assignment, "print(2)")
    theirs = submit(assignment, person=cast.classmate)
    assert [run.grading for run in claim()[::2]] == [first.grading, theirs.grading, second.grading]


def test_courses_take_turns(cast, publish, submit, students):
    large, small = publish(), publish()
    small.course = create_course(actor=cast.instructor.user, name="Other", time_zone="UTC")
    small.save()
    for person in students(*"abcd"):
        submit(large, person=person)
    submit(small)
    assert [run.assignment for run in claim(4)] == [large, small, large, small]


def test_a_regrade_neither_goes_first_nor_keeps_a_student_out(
    cast, publish, submit, finish, settings
):
    settings.CORES = 1
    assignment = publish(trials=4)
    submit(assignment)
    finish()
    start_regrade(assignment, actor=cast.instructor.user, reason="x", redrawn=["*"])
    held = claim()
    assert (len(held), claim(held=held)) == (4, [])
    sent = submit(assignment, person=cast.classmate)
    assert [run.grading for run in claim(held=held)] == [sent.grading] * 4


def test_a_worker_takes_runs_by_its_cores_and_memory(publish, submit, settings, monkeypatch):
    settings.CORES = 1
    submit(publish(trials=12))
    held = claim()
    assert (len(held), claim(held=held)) == (4, [])
    for run in held:
        run.demand = Demand()
        run.demand.resting = 2
    assert len(claim(held=held)) == 4
    assert machine.free_mb() > 0
    monkeypatch.setattr(machine, "free_mb", lambda: settings.RUN_LIMITS.memory_mb + 250)
    assert machine.free_slots(5) == 2
    monkeypatch.setattr(machine, "free_mb", lambda: 10)
    assert (machine.free_slots(0), machine.free_slots(1)) == (1, 0)


@pytest.mark.parametrize("place", [0, 3, 7])
def test_a_run_that_ends_its_workers_takes_no_neighbour_with_it(publish, submit, place):
    submit(publish(task_files(public=1), trials=8))
    poison = Run.objects.order_by("pk")[place]
    while runs := claim():
        if poison not in runs:
            for run in runs:
                Runs().save(run, PASSED)
        Run.objects.update(lease_expires_at=timezone.now() - timedelta(seconds=1))
        leases.expire(Run)
    assert list(Run.objects.exclude(state="done").values_list("pk", "state")) == [
        (poison.pk, "held")
    ]


def test_pause_cancel_and_retry(cast, course, assignment, submit, work, dispatcher):
    def press(button):
        return cast.ta.post("control", assignment.pk, **{button: ""})

    press("pause")
    sent = submit(assignment, working_then("import time; time.sleep(1)"))
    dispatcher.step()
    assert dispatcher.idle and "paused" in words(cast.student.get("submission", sent.receipt))
    assert row_of(cast.ta.get("queue", course.pk), "Homework").startswith("Homework Paused 2")
    press("resume")
    dispatcher.step()
    assert "4 runs: Ta cancelled it" in words(press("cancel"))
    dispatcher.step()
    assert dispatcher.idle and Grade.objects.get().status == "incomplete"
    press("retry")
    work()
    assert Grade.objects.get().points == 100


def test_staff_see_workers_errors_and_spend(cast, course, publish, submit, work, provider):
    submit(publish(live=provider))
    work()
    course.providers.update(trouble="The provider answered 503.")
    page = words(cast.ta.get("queue", course.pk))
    assert (
        "with 1 worker" in page and "answered 503" in page and "60 tokens in the last hour" in page
    )


def test_health(dispatcher):
    assert Client().get("/health/").json()["workers"] is False
    dispatcher.step()
    well = Client().get("/health/")
    assert (well.status_code, set(well.json().values())) == (200, {True})
    Worker.objects.update(seen_at=timezone.now() - timedelta(minutes=5))
    assert Client().get("/health/").status_code == 503


def test_a_grading_that_could_not_move_on_is_tried_again(
    assignment, submit, finish, clock, monkeypatch
):
    submit(assignment)
    with monkeypatch.context() as patch:
        patch.setattr(actions, "gather_feedback", None)
        finish()
    assert Grading.objects.get().due_at and Grade.objects.get().points is None
    clock(timezone.now() + timedelta(seconds=2))
    finish()
    assert Grade.objects.get().points == 100


def test_text_that_a_database_could_refuse(cast, publish, submit, work):
    assignment = publish(wants_suite=True)
    odd = {"task.yaml": 'goal: "a\\0b"\nkind: "k\\0"\nallowed_changes: [settings.txt]\n'}
    log = '{"task": "t\\u0000", "trial": 1, "outcome": "fail", "cause": "\\u0000"}'
    sent = submit(assignment, {"agent.py": WORKING, "runs.jsonl": log} | task_files("tasks/t", odd))
    work()
    assert Grade.objects.get().points is not None
    assert cast.student.get("submission", sent.receipt).status_code == 200


def test_the_upload_that_counts_never_yields(assignment, submit):
    first, second = submit(assignment), submit(assignment, "print(2)")
    submit(assignment)
    assert [run.grading for run in claim()[::2]] == [first.grading, second.grading]


def test_hidden_runs_do_not_wait_for_their_own_teams_regrade(cast, assignment, submit, finish):
    submit(assignment)
    finish()
    start_regrade(assignment, actor=cast.instructor.user, reason="x", redrawn=["*"])
    submit(assignment, f"{WORKING}# 2")
    for run in (public := claim(2)):
        Runs().save(run, PASSED)
    Runs().settle(public)
    assert [run.priority for run in claim(2)] == [Priority.HIDDEN] * 2


def test_a_cancelled_regrade_starts_nothing_and_cannot_be_applied(
    cast, assignment, students, submit, finish
):
    for person in students(*"abcdefg"):
        submit(assignment, person=person)
    finish()
    made = start_regrade(assignment, actor=cast.instructor.user, reason="x", redrawn=["*"])
    cast.ta.post("control", assignment.pk, cancel="")
    finish(lambda run: pytest.fail("It ran."))
    assert "were cancelled" in words(
        cast.instructor.post("regrade", assignment.pk, made.pk, apply="")
    )
    cast.ta.post("control", assignment.pk, retry="")
    finish()
    assert "is applied" in words(cast.instructor.post("regrade", assignment.pk, made.pk, apply=""))


def test_a_storage_outage_holds_no_run(assignment, submit, work, dispatcher, monkeypatch):
    def unreachable(_):
        raise ConnectionRefusedError

    submit(assignment)
    with monkeypatch.context() as patch:
        patch.setattr("courses.files.open_stored", unreachable)
        for _ in range(5):
            with pytest.raises(StorageDown):
                dispatcher.step()
    work()
    assert (Grade.objects.get().points, Run.objects.filter(faults__gt=0).count()) == (100, 0)


def test_the_activity_log_is_searched_by_every_word(cast, course, assignment):
    def found(text):
        page = cast.instructor.client.get(reverse("activity", args=[course.pk]), {"q": text})
        return [entry.action for entry in page.context["page"]]

    cast.ta.post("control", assignment.pk, pause="")
    cast.ta.post("control", assignment.pk, resume="")
    assert found("HOME\0WORK paused") == ["paused the grading of"]
    assert found("paused resumed") == []
    assert len(found("")) == course.activity.count()
