import threading
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.db import IntegrityError, OperationalError
from django.utils import timezone
from kombu import Connection

from agentcore.outcomes import Reason, Verdict
from agentcore.runs.records import RunRecord
from courses.models import Assignment
from grading.models import Attempt, Run, Score
from grading.queue import leases
from grading.queue.broker import Transport
from grading.queue.dispatcher import Dispatcher
from grading.results.work import Runs
from tests.support.files import AGENTS, WORKING, working_then
from tests.support.pages import words
from tests.support.provider import solves

PASSED, FAILED = (RunRecord(verdict=Verdict(reason=r)) for r in (Reason.PASSED, Reason.CRASHED))


def claim(most=10):
    return leases.claim(Runs().ready(), most)


def let_leases_lapse():
    Run.objects.update(lease_expires_at=timezone.now() - timedelta(seconds=1))
    Runs().settle(leases.expire(Run))


def test_a_run_is_claimed_once(assignment, submit):
    submit(assignment)
    assert [len(claim(1)), len(claim()), len(claim())] == [1, 1, 0]


def test_a_worker_whose_lease_passed_on_writes_nothing(assignment, submit):
    submit(assignment)
    (frozen,) = claim(1)
    let_leases_lapse()
    (successor,) = claim(1)
    Runs().save(frozen, FAILED)
    assert not Attempt.objects.exists()
    Runs().save(successor, PASSED)
    Runs().save(successor, FAILED)
    assert (frozen.pk, Attempt.objects.get().outcome) == (successor.pk, "pass")
    with pytest.raises(IntegrityError):
        Attempt.of(successor, FAILED).save()


def test_a_renewed_lease_does_not_lapse(assignment, submit):
    submit(assignment)
    kept, lost = claim()
    Run.objects.update(lease_expires_at=timezone.now() - timedelta(seconds=1))
    leases.renew(Run, [kept])
    leases.expire(Run)
    assert claim() == [lost]


def test_work_that_loses_three_leases_is_held_until_staff_retry(cast, assignment, submit, work):
    submit(assignment)
    for _ in range(3):
        claim(1)
        let_leases_lapse()
    work()
    assert "1 run: 3 workers stopped" in words(cast.ta.get("gradebook", assignment.pk))
    cast.ta.post("retry", assignment.pk)
    work()
    assert list(Run.objects.values_list("stored_reason", flat=True)) == ["passed"] * 4


def test_public_runs_go_first_and_students_take_turns(cast, assignment, submit):
    first, second = submit(assignment), submit(assignment, "print(2)")
    theirs = submit(assignment, person=cast.classmate)
    order = [run.grading for run in claim()[::2]]
    assert order == [first.grading, theirs.grading, second.grading]


def test_a_teams_hidden_runs_never_overlap_its_public_ones(assignment, submit):
    def finish(runs):
        for run in runs:
            Runs().save(run, PASSED)
        Runs().settle(runs)

    submit(assignment)
    finish(claim())
    hidden = claim(1)
    submit(assignment, "print(2)")
    assert ([run.public for run in hidden], claim()) == ([False], [])
    finish(hidden)
    assert [run.public for run in claim()] == [True, True]
    assert claim() == []


def test_live_hidden_runs_wait_for_the_due_date_and_the_latest_upload(
    publish, submit, work, provider
):
    assignment = publish(live=provider)
    submit(assignment, AGENTS["crashes"])
    latest = submit(assignment)
    work()
    assert not Run.objects.filter(public=False)
    Assignment.objects.update(due_at=timezone.now())
    work()
    work()
    assert [run.grading for run in Run.objects.filter(public=False)] == [latest.grading] * 2
    assert Score.objects.get().share == 1


def test_staff_can_run_hidden_tasks_sooner(cast, publish, submit, work, provider):
    assignment = publish(live=provider)
    submit(assignment)
    cast.ta.post("run-hidden", assignment.pk)
    assert not Run.objects.filter(public=False)
    work()
    assert Score.objects.get().share == 1


def test_a_provider_that_is_down_fails_nobody(cast, publish, submit, work, provider):
    assignment = publish(live=provider)
    provider.answer = lambda _: (401, {"error": "account 42 is closed"})
    submission = submit(assignment)
    cast.ta.post("run-hidden", assignment.pk)
    work()
    assert not Score.objects.exists()
    assert Attempt.objects.count() == 4 * 3
    gradebook = words(cast.ta.get("gradebook", assignment.pk))
    assert "4 runs: The provider answered 401" in gradebook
    assert "Not final between 0 and 1 of 1" in gradebook
    page = words(
        cast.student.get("run", submission.receipt, Run.objects.filter(public=True)[0].key)
    )
    assert "through no fault of the agent" in page
    assert "account 42" not in page

    provider.answer = solves
    cast.ta.post("retry", assignment.pk)
    work()
    assert (Score.objects.get().share, Attempt.objects.count()) == (1, 4 * 4)


def test_a_failed_run_gets_no_second_try(cast, assignment, submit, work):
    submit(assignment, AGENTS["crashes"])
    work()
    cast.ta.post("retry", assignment.pk)
    work()
    assert Attempt.objects.count() == Run.objects.count() == 4


def test_a_missing_file_is_our_fault_and_stops_nobody_else(cast, assignment, submit, work):
    lost = submit(assignment, f"{WORKING}# lost")
    default_storage.delete(f"{lost.digest[:2]}/{lost.digest}.zip")
    kept = submit(assignment, person=cast.classmate)
    work()
    assert set(lost.grading.runs.values_list("state", flat=True)) == {"held"}
    assert Score.objects.get().grading == kept.grading


def test_results_outlast_a_database_error(assignment, submit, work, monkeypatch):
    def locked(*_):
        raise OperationalError("database is locked")

    submit(assignment)
    with monkeypatch.context() as patch:
        patch.setattr(Attempt, "save", locked)
        with pytest.raises(OperationalError):
            work()
    work()
    assert (Attempt.objects.count(), Score.objects.get().share) == (4, 1)


def test_a_worker_that_stops_hands_its_runs_back(assignment, submit):
    submit(assignment, working_then("import time; time.sleep(30)"))
    stopping = Dispatcher(threading.Event())
    stopping.step()
    stopping.close()
    assert list(Run.objects.values_list("state", "leases_lost")) == [("queued", 0)] * 2


def test_the_broker_survives_a_half_written_message(tmp_path):
    options = dict.fromkeys(("data_folder_in", "data_folder_out", "control_folder"), str(tmp_path))
    (tmp_path / f"1_{tmp_path.name}.celery.msg").touch()
    with Connection(transport=Transport, transport_options=options) as connection:
        assert connection.channel().basic_get("celery") is None
