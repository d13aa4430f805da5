import threading
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.db import IntegrityError, OperationalError, transaction
from django.utils import timezone
from kombu import Connection

from agentcore.outcomes import Reason, Verdict
from agentcore.runs.records import RunRecord
from grading.grades.actions import edit_assignment
from grading.models import Attempt, Run, Score
from grading.queue import leases
from grading.queue.broker import Transport
from grading.queue.dispatcher import Dispatcher
from grading.results.work import Runs
from tests.support.files import AGENTS, WORKING, task_files, working_then
from tests.support.pages import words

PASSED, FAILED = (RunRecord(verdict=Verdict(reason=r)) for r in (Reason.PASSED, Reason.CRASHED))


def claim(most=10):
    return Runs().claim(most, [])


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
    with pytest.raises(IntegrityError), transaction.atomic():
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
    cast.ta.post("control", assignment.pk, retry="")
    work()
    assert list(Run.objects.values_list("stored_reason", flat=True)) == ["passed"] * 4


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
    edit_assignment(assignment, actor=latest.uploader, due_at=timezone.now())
    work()
    work()
    assert [run.grading for run in Run.objects.filter(public=False)] == [latest.grading] * 2
    assert Score.objects.exclude(points=None).get().points == 100


def test_staff_can_run_hidden_tasks_sooner(cast, publish, submit, work, provider):
    assignment = publish(live=provider)
    submit(assignment)
    cast.ta.post("run-hidden", assignment.pk)
    assert not Run.objects.filter(public=False)
    work()
    assert Score.objects.exclude(points=None).get().points == 100


def test_public_runs_never_wait_for_hidden_ones(cast, publish, submit, work, settings):
    settings.WORKER_SLOTS = 4
    tasks = task_files("open", public=1) | task_files("secret", {"start/secret.txt": ""})
    assignment = publish(tasks, trials=4)
    stalling = submit(
        assignment, working_then("import time; time.sleep(100 * os.path.exists('secret.txt'))")
    )
    work(until=lambda: Run.objects.filter(public=False, state="running").exists())
    for person in (cast.classmate, cast.student):
        later = submit(assignment, person=person).grading.runs.filter(public=True)
        work(until=lambda later=later: not later.exclude(state="done"))
    assert not stalling.grading.runs.filter(public=False, state="done")


def test_one_result_that_cannot_be_saved_blocks_no_other(
    cast, assignment, submit, work, monkeypatch
):
    def choking(run, record):
        assert "poison" not in record.output
        return saving(run, record)

    saving = Attempt.of
    monkeypatch.setattr(Attempt, "of", choking)
    submit(assignment, working_then("print('poison')"))
    healthy = submit(assignment, person=cast.classmate)
    work()
    assert (
        Run.objects.filter(state="held").count(),
        Score.objects.exclude(points=None).get().grading,
    ) == (
        4,
        healthy.grading,
    )


def test_a_failed_run_gets_no_second_try(cast, assignment, submit, work):
    submit(assignment, AGENTS["crashes"])
    work()
    cast.ta.post("control", assignment.pk, retry="")
    work()
    assert Attempt.objects.count() == Run.objects.count() == 4


def test_a_missing_file_is_our_fault_and_stops_nobody_else(cast, assignment, submit, work):
    lost = submit(assignment, f"{WORKING}# lost")
    default_storage.delete(f"{lost.digest[:2]}/{lost.digest}.zip")
    kept = submit(assignment, person=cast.classmate)
    work()
    assert set(lost.grading.runs.values_list("state", flat=True)) == {"held"}
    assert Score.objects.exclude(points=None).get().grading == kept.grading


def test_results_outlast_a_database_error(assignment, submit, work, monkeypatch):
    def locked(*_):
        raise OperationalError("database is locked")

    submit(assignment)
    with monkeypatch.context() as patch:
        patch.setattr(Attempt, "save", locked)
        with pytest.raises(OperationalError):
            work()
    work()
    assert (Attempt.objects.count(), Score.objects.get().points) == (4, 100)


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
