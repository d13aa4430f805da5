"""The verdict that stands on an attempt: staff's, or else the judge's, or else its own."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from django.db.models import Q

from agentcore.outcomes import Outcome, Reason
from agentcore.review.judge import Answer
from agentcore.runs.records import RunRecord
from agentcore.runs.verdicts import judge_folder
from grading.judge.models import Judgement
from grading.results.actions import move_on
from grading.results.models import Attempt, Grading, Run
from grading.review.models import Decision

Answers = Mapping[int, bool]  # by the sentence's place among the task's sentences


def apply_verdicts(attempts: Collection[int], why: str) -> None:
    """In every grading that shares them. Call it in a transaction."""
    decisions = Decision.objects.filter(attempt__in=attempts).order_by("pk")
    decided = dict(decisions.values_list("attempt", "passed"))
    labelled: dict[int, dict[int, bool]] = defaultdict(dict)
    judged: dict[int, dict[int, bool]] = defaultdict(dict)
    known = Q(label__isnull=False) | Q(judge__trusted=True)
    for one in Judgement.objects.filter(known, attempt__in=attempts).order_by("pk"):
        if one.label is not None:
            labelled[one.attempt_id][one.position] = one.label
        elif one.answer in (Answer.PASS, Answer.FAIL):
            judged[one.attempt_id][one.position] = one.answer == Answer.PASS
    changed: set[int] = set()
    for attempt in Attempt.objects.filter(pk__in=attempts).iterator(20):
        pk = attempt.pk
        reason, credit = _standing(attempt.unpack(), decided.get(pk), labelled[pk], judged[pk])
        stale = Run.objects.filter(result=pk).exclude(stored_reason=reason)
        changed.update(stale.values_list("grading", flat=True))
        stale.update(stored_reason=reason, credit=credit)
    move_on(Grading.objects.filter(pk__in=changed), why)


def _standing(
    record: RunRecord, decided: bool | None, labelled: Answers, judged: Answers
) -> tuple[Reason, float | None]:
    own = record.verdict
    if own.reason is not Reason.NEEDS_REVIEW:
        # So no label and no judge can rescue a run that failed otherwise.
        if decided is None or (own.outcome.decided and (own.outcome is Outcome.PASS) == decided):
            return own.reason, own.credit
        return Reason.PASSED_BY_STAFF if decided else Reason.FAILED_BY_STAFF, None
    sentences = [check for check in record.checks if check.passed is None]
    by_staff = labelled if decided is None else dict.fromkeys(range(len(sentences)), decided)
    for answers, passed, failed in (
        (by_staff, Reason.PASSED_BY_STAFF, Reason.FAILED_BY_STAFF),
        ({**judged, **by_staff}, Reason.PASSED_BY_JUDGE, Reason.FAILED_BY_JUDGE),
    ):
        answered = [
            check.model_copy(update={"passed": answers.get(at)})
            for at, check in enumerate(sentences)
            if not check.advisory
        ]
        found = judge_folder([], [*answered, *(one for one in record.checks if one.passed)])
        # With weights, the credit for a failure waits for every answer.
        is_whole = found.credit is None or None not in [check.passed for check in answered]
        if found.outcome.decided and is_whole:
            return passed if found.outcome is Outcome.PASS else failed, found.credit
    return own.reason, own.credit
