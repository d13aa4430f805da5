"""Outages, concurrency and budgets, through the worker's loop and a provider on loopback."""

import random
import threading
import time
from decimal import Decimal

import pytest
from django.utils import timezone

from agentcore.errors import InputError
from courses.models import Assignment, Budget, Provider
from grading.models import Attempt, ModelTest, Run, Score, Spend, Submission
from grading.queue.dispatcher import Dispatcher
from grading.results.work import Runs
from tests.support.files import AGENTS, WORKING, task_files, working_then
from tests.support.pages import words
from tests.support.provider import says, solves
from tests.support.site import eventually

RUN = 30  # tokens that the usual agent spends on the usual task


def reasons(submission):
    return sorted(submission.grading.runs.values_list("revision__name", "trial", "stored_reason"))


def test_a_provider_that_fails_three_calls_in_ten_changes_no_verdict(
    cast, publish, submit, work, provider
):
    def flaky(request):
        if chance.random() < 0.3:
            failures.append(chance.choice([(429, {}, ("Retry-After", "0")), (500, {}), None]))
            return failures[-1]
        return solves(request)

    harder = {
        "reference/settings.txt": "timeout=31",
        "check.py": "assert '31' in open('settings.txt').read()",
    }
    assignment = publish(
        task_files("a", public=1) | task_files("b", harder, public=1), provider, trials=15
    )
    clean = submit(assignment)
    work()
    chance, failures, provider.answer = random.Random(3), [], flaky
    troubled = submit(assignment, person=cast.classmate)
    work()
    assert reasons(troubled) == reasons(clean)
    assert {reason for *_, reason in reasons(clean)} == {"passed", "check_failed"}
    assert len(failures) > 10


@pytest.mark.parametrize("trouble", [(401, {"error": "account 42 is closed"}), (503, {}), None])
def test_while_the_provider_is_down_nobody_is_scored_and_then_grading_resumes(
    cast, publish, submit, work, provider, trouble
):
    assignment = publish(live=provider)
    provider.answer = lambda _: trouble
    submission = submit(assignment)
    cast.ta.post("run-hidden", assignment.pk)
    tests = set()
    work(until=lambda: tests.update(ModelTest.objects.values_list("ended_at")) or len(tests) > 6)
    assert not Score.objects.exclude(points=None)
    assert not Run.objects.filter(state__in=["done", "held"])
    assert Attempt.objects.count() == 2
    assert "Grading waits for m" in (gradebook := words(cast.ta.get("gradebook", assignment.pk)))
    assert "The provider " in gradebook
    pages = words(cast.student.get("submission", submission.receipt))
    pages += words(cast.student.get("run", submission.receipt, Run.objects.all()[0].key))
    assert "Grading is paused on our side" in pages
    assert "account 42" not in pages

    provider.answer = solves
    work()
    assert Score.objects.exclude(points=None).get().points == 100
    # Retries are not the student's to pay for.
    assert not Spend.objects.exclude(team=None)


def test_a_run_that_only_ever_meets_trouble_is_held(cast, publish, submit, work, provider):
    assignment = publish(live=provider)
    provider.answer = lambda request: (503, {}) if "timeout" in str(request) else says()
    submit(assignment)
    work()
    assert "2 runs: The provider answered 503" in words(cast.ta.get("gradebook", assignment.pk))
    assert Submission.objects.get().grading.reached_model


def test_workers_share_a_providers_concurrency_limit(publish, submit, work, provider):
    def counting(request):
        with lock:
            at_once.append(at_once[-1] + 1)
        time.sleep(0.2)
        with lock:
            at_once.append(at_once[-1] - 1)
        return solves(request)

    lock, at_once, provider.answer = threading.Lock(), [0], counting
    assignment = publish(live=provider, trials=9)
    Provider.objects.update(concurrency=3)
    submit(assignment)
    other = Dispatcher(threading.Event())
    try:
        other.step()
        work(until=lambda: other.step() or not Run.objects.exclude(state="done"))
    finally:
        other.close()
    assert 1 < max(at_once) <= 3


def test_probes_are_free_and_do_not_wait_for_the_provider(publish, submit, provider):
    assignment = publish(live=provider, with_probes=True)
    Provider.objects.update(trouble="It is down.")
    submit(assignment)
    assert [run.purpose for run in Runs().claim(20, [])] == ["probe"] * 9


@pytest.mark.parametrize(
    "budget", [{"tokens": 25_000}, {"tokens": None, "dollars": Decimal("0.25")}]
)
def test_a_course_budget_holds_pauses_grading_and_fails_nobody(
    cast, course, publish, submit, work, dispatcher, provider, budget
):
    def costly(request):
        status, reply = solves(request)
        return status, reply | {"usage": {"prompt_tokens": 4000, "completion_tokens": 500}}

    provider.answer = costly
    assignment = publish(live=provider, trials=6)
    Provider.objects.update(input_price=10, output_price=10)
    Budget.objects.update(**budget)
    submit(assignment)
    work(until=lambda: dispatcher.idle)
    assert (Budget.objects.get().spent_tokens, Budget.objects.get().spent_microdollars) == (
        18_000,
        180_000,
    )
    assert set(Run.objects.values_list("state", "stored_reason")) == {
        ("done", "passed"),
        ("queued", ""),
    }
    gradebook = words(cast.ta.get("gradebook", assignment.pk))
    assert "Grading is paused: the course's budget" in gradebook
    assert "used 18,000 tokens ($0.18)" in gradebook

    cast.instructor.post("providers", course.pk, tokens=10**6)
    work()
    assert Run.objects.filter(stored_reason="passed").count() == 6


def test_a_spent_student_budget_refuses_uploads_and_stops_nothing(
    cast, publish, submit, work, provider
):
    assignment = publish(live=provider, student_tokens=RUN)
    submit(assignment)
    with pytest.raises(InputError, match="still being graded"):
        submit(assignment, AGENTS["crashes"])
    cast.ta.post("run-hidden", assignment.pk)
    work()
    assert Score.objects.exclude(points=None).get().points == 100
    assert Budget.objects.get().spent_tokens == 4 * RUN
    page = words(cast.student.post("assignment", assignment.pk, agent=("a.py", f"{WORKING}#")))
    assert "Your budget of 30 tokens is spent" in page
    # Hidden runs are the course's, and their size is no business of the student's.
    assert f"have used {2 * RUN} tokens" in page
    assert submit(assignment).number == 2
    assert submit(assignment, person=cast.classmate).number == 1


def test_publishing_shows_an_estimate_and_needs_all_three_budgets(
    cast, course, draft, provider, work
):
    assignment = draft(live=provider, student_tokens=None, run_tokens=None, run_dollars=1)
    Budget.objects.update(tokens=None)
    page = words(cast.instructor.post("publish", assignment.pk))
    assert "a budget for a student" in page
    assert "a budget for the course" in page
    assert "needs the model's prices" in page
    assert not assignment.proofs.exists()

    Provider.objects.update(input_price=3, output_price=15)
    Assignment.objects.update(student_dollars=5)
    cast.instructor.post("providers", course.pk, dollars="100")
    page = words(cast.instructor.get("publishing", assignment.pk))
    assert "One upload 2 22,000 tokens ($0.09) 1,000,000 tokens ($2.00)" in page
    assert "The whole class 24 264,000 tokens ($1.08)" in page
    cast.instructor.post("publish", assignment.pk)
    work()
    assert Assignment.objects.get().limits.run_cost == 1


def test_a_run_too_dear_for_what_is_left_keeps_no_cheaper_one_waiting(publish, submit, provider):
    dear, cheap = (publish(live=provider, run_tokens=most) for most in (100_000, 5000))
    Budget.objects.update(tokens=50_000)
    submit(dear)
    grading = submit(cheap).grading
    assert [run.grading for run in Runs().claim(10, [])] == [grading] * 2


def test_runs_that_a_worker_leaves_unfinished_are_billed(publish, submit, dispatcher, provider):
    submit(publish(live=provider), working_then("import time; time.sleep(30)"))
    stopping = Dispatcher(threading.Event())
    stopping.step()
    eventually(lambda: len(provider.requests) == 4)
    stopping.close()
    assert (clean := Budget.objects.get().spent_tokens) >= 2 * RUN

    Runs().claim(1, [])
    Run.objects.update(lease_expires_at=timezone.now())
    dispatcher.step()
    assert Budget.objects.get().spent_tokens == clean + 10_000


def test_a_budget_in_dollars_cannot_be_left_without_prices(cast, course, publish, provider):
    assignment = publish(live=provider)
    assert "needs the model's prices" in words(
        cast.instructor.post("providers", course.pk, dollars=5)
    )
    assert Budget.objects.get().dollars is None

    Provider.objects.update(input_price=1, output_price=1)
    assert "budget is $5.00" in words(cast.instructor.post("providers", course.pk, dollars=5))
    fields = {"base_url": provider.url, "model": "m", "dialect": "chat", "concurrency": 8}
    page = cast.instructor.post("provider", course.pk, assignment.provider_id, **fields)
    assert "needs the model's prices" in words(page)
    assert Provider.objects.get().input_price == 1
