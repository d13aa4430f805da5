"""The verdict that stands on an attempt: staff's, or else the judge's, or else its own."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from django.db.models import Q

from agentcore.outcomes import Outcome, Reason, Verdict
from agentcore.review.judge import Answer
from agentcore.runs.records import RunRecord
from agentcore.runs.verdicts import judge_folder
from grading.judge.models import Judgement
from grading.results.actions import move_on
from grading.results.models import Attempt, Grading, Purpose, Run
from grading.review.models import Decision, Filing

Answers = Mapping[int, bool]  # by the sentence's place among the task's sentences


def apply_verdicts(attempts: Collection[int], why: str) -> None:
    """In every grading that shares them. Call it in a transaction."""
    decisions = Decision.objects.filter(attempt__in=attempts).order_by("pk")
    decided = {one.attempt_id: one for one in decisions}
    labelled: dict[int, dict[int, bool]] = defaultdict(dict)
    judged: dict[int, dict[int, bool]] = defaultdict(dict)
    known = Q(label__isnull=False) | Q(judge__trusted=True)
    for one in Judgement.objects.filter(known, attempt__in=attempts).order_by("pk"):
        if one.label is not None:
            labelled[one.attempt_id][one.position] = one.label
        elif one.answer in (Answer.PASS, Answer.FAIL):
            judged[one.attempt_id][one.position] = one.answer == Answer.PASS
    standing: dict[tuple[Reason, float | None], list[int]] = defaultdict(list)
    counted = Q(run__purpose=Purpose.TASK, run__assignment__rubric_checks_count=True)
    counting = set(Attempt.objects.filter(counted, pk__in=attempts).values_list("pk", flat=True))
    for attempt in Attempt.objects.filter(pk__in=attempts).iterator(20):
        pk, record = attempt.pk, attempt.unpack()
        record = record.with_advice_counted() if pk in counting else record
        standing[_standing(record, decided.get(pk), labelled[pk], judged[pk])].append(pk)
    changed: set[int] = set()
    for (reason, credit), some in standing.items():
        stale = Run.objects.filter(result__in=some).exclude(stored_reason=reason, credit=credit)
        changed.update(stale.values_list("grading", flat=True))
        stale.update(stored_reason=reason, credit=credit)
        if reason in (Reason.PASSED_BY_STAFF, Reason.FAILED_BY_STAFF):
            Filing.objects.filter(run__result__in=some).update(reviewed=True)
    move_on(Grading.objects.filter(pk__in=changed), why)


def _standing(
    record: RunRecord, decision: Decision | None, labelled: Answers, judged: Answers
) -> tuple[Reason, float | None]:
    own = record.verdict
    by_staff = {True: Reason.PASSED_BY_STAFF, False: Reason.FAILED_BY_STAFF}
    if own.reason is not Reason.NEEDS_REVIEW:
        # So no label and no judge can rescue a run that failed otherwise.
        is_own = (
            decision and own.outcome.decided and (own.outcome is Outcome.PASS) == decision.passed
        )
        return (
            (by_staff[decision.passed], None)
            if decision and not is_own
            else (own.reason, own.credit)
        )
    answers = {**judged, **labelled}
    if decision and decision.passed:
        return Reason.PASSED_BY_STAFF, None
    if decision:
        # To agree with a failure takes away none of its partial credit.
        answers = answers if decision.upheld is None else dict.fromkeys(decision.upheld, True)
        found = _given(record, defaultdict(bool, answers))
        found = (
            found if found and found.outcome is Outcome.FAIL else _given(record, defaultdict(bool))
        )
        return Reason.FAILED_BY_STAFF, found.credit if found else None
    by_judge = {True: Reason.PASSED_BY_JUDGE, False: Reason.FAILED_BY_JUDGE}
    for known, reasons in ((labelled, by_staff), (answers, by_judge)):
        if found := _given(record, defaultdict(lambda: None, known)):
            return reasons[found.outcome is Outcome.PASS], found.credit
    return own.reason, own.credit


def _given(record: RunRecord, answers: Mapping[int, bool | None]) -> Verdict | None:
    """The verdict, if these answers settle it. With weights, a failure's credit needs them all."""
    sentences = [check for check in record.checks if check.passed is None]
    answered = [
        check.model_copy(update={"passed": answers[at]})
        for at, check in enumerate(sentences)
        if not check.advisory
    ]
    found = judge_folder([], [*answered, *(one for one in record.checks if one.passed)])
    is_whole = found.credit is None or None not in [check.passed for check in answered]
    return found if found.outcome.decided and is_whole else None
