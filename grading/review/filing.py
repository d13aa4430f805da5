"""Sorts a grading's runs into cases: its failures, its undecided runs and one of its passes."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from agentcore.outcomes import Outcome, Reason
from agentcore.review.claims import false_claim
from agentcore.review.judge import Answer
from agentcore.review.likeness import Likeness, closest, likeness_of
from grading.results.models import Attempt, Grading, Purpose, Run
from grading.review.models import Case, CaseKind, Filing

_BY_STAFF = (Reason.PASSED_BY_STAFF, Reason.FAILED_BY_STAFF)
_MOST_GROUPS = 30  # for one task and check. The rest make one group.


def file_runs(grading: Grading, runs: Sequence[Run]) -> None:
    """`runs` are those that have a result. One that staff have decided stays where it is."""
    assignment_id = grading.team.assignment_id
    filed = dict(Filing.objects.filter(grading=grading).values_list("run", "case__stored_reason"))
    moved = [
        run.pk
        for run in runs
        if filed.get(run.pk, run.reason) != run.reason and run.reason not in _BY_STAFF
    ]
    if moved:
        Filing.objects.filter(run__in=moved).delete()
    by_outcome = defaultdict(list)
    for run in runs:
        is_new = run.pk in moved or run.pk not in filed
        is_open = run.reason.outcome is Outcome.INDETERMINATE
        if is_new and run.reason not in _BY_STAFF and (is_open or run.purpose == Purpose.TASK):
            by_outcome[run.reason.outcome].append(run)
    passes, undecided = by_outcome.pop(Outcome.PASS, []), by_outcome.pop(Outcome.INDETERMINATE, [])

    def own_case(kind: CaseKind, reason: str) -> Case:
        same: dict[str, Any] = {"kind": kind, "stored_reason": reason}
        return grading.cases.filter(**same).first() or grading.cases.create(
            assignment_id=assignment_id, lot=random.random(), **same
        )

    cases = {one: own_case(CaseKind.UNDECIDED, one) for one in {run.reason for run in undecided}}
    filings = [Filing(run=run, case=cases[run.reason]) for run in undecided]
    # Not before the hidden runs are in, or the sample would be of public ones alone.
    is_whole = grading.hidden_summary is not None
    if passes and is_whole and not any(Reason(one).outcome == "pass" for one in filed.values()):
        chosen = random.choice(passes)
        filings.append(Filing(run=chosen, case=own_case(CaseKind.PASS, chosen.reason)))
    if failures := [run for some in by_outcome.values() for run in some]:
        filings += _grouped(assignment_id, failures)
    for filing in filings:
        filing.grading = grading
    Filing.objects.bulk_create(filings)


def _grouped(assignment_id: int, failures: Sequence[Run]) -> Iterator[Filing]:
    attempts = Attempt.objects.filter(pk__in=[run.result_id or 0 for run in failures])
    seen = set(
        Filing.objects.filter(run__result__in=attempts, reviewed=True).values_list(
            "run__result", flat=True
        )
    )
    groups: dict[tuple[Any, ...], list[tuple[Case, Likeness | None]]] = defaultdict(list)
    known = Case.objects.filter(
        assignment=assignment_id, revision__in={run.revision_id for run in failures}
    )
    for case in known.order_by("pk"):
        likeness = None if case.likeness is None else Likeness.model_validate(case.likeness)
        groups[case.revision_id, case.stored_reason, case.failed_check].append((case, likeness))
    by_attempt = {run.result_id: run for run in failures}
    for attempt in attempts.order_by("pk").iterator(20):
        run, record = by_attempt[attempt.pk], attempt.unpack()
        check = record.verdict.failed_check or ""
        if run.reason is Reason.FAILED_BY_JUDGE:
            failed = attempt.judgements.filter(answer=Answer.FAIL, judge__trusted=True)
            check = "; ".join(failed.order_by("position").values_list("sentence", flat=True))
        shared = run.revision_id, run.stored_reason, check[:300]
        peers, likeness = groups[shared], likeness_of(record)
        at = closest(likeness, [other for _, other in peers if other])
        if at is None and len(peers) <= _MOST_GROUPS:
            first = likeness if len(peers) < _MOST_GROUPS else None
            case = Case.objects.create(
                assignment_id=assignment_id,
                kind=CaseKind.FAILURES,
                likeness=first and first.model_dump(mode="json"),
                **dict(zip(("revision_id", "stored_reason", "failed_check"), shared, strict=True)),
            )
            peers.append((case, first))
        yield Filing(
            run=run,
            case=peers[-1 if at is None else at][0],
            reviewed=attempt.pk in seen,
            claims_success=bool(false_claim(record)),
        )
