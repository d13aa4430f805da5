"""What a grading's public runs and probes have to tell the student, besides a rate."""

from collections.abc import Sequence

from pydantic import BaseModel

from agentcore.outcomes import Outcome, Verdict
from agentcore.reports.report import merge_versions
from grading.results.models import Attempt, Grading, Purpose

_MOST_ADVICE = 3


class Feedback(BaseModel, frozen=True):
    advice: list[str] = []
    probes: dict[str, Verdict] = {}  # by probe id
    versions: dict[str, str] = {}

    @property
    def probes_passed(self) -> int:
        return sum(verdict.outcome is Outcome.PASS for verdict in self.probes.values())


def gather_feedback(grading: Grading) -> tuple[Feedback, bool]:
    """Also whether it may have reached the model. Only decided runs can show that it cannot."""
    attempts = Attempt.objects.filter(run__grading=grading, run__public=True).exclude(
        outcome=Outcome.INFRA_ERROR
    )
    verdicts: list[Verdict] = []
    probes, versions, steps = {}, [], 0
    for attempt in attempts.select_related("run__revision").order_by("run").iterator(20):
        record, revision = attempt.unpack(), attempt.run.revision
        if attempt.run.purpose == Purpose.PROBE:
            probes[revision.name] = record.verdict
            continue
        verdicts.append(record.verdict)
        versions.append(record.versions(revision.goal))
        steps += attempt.steps
    expected = grading.runs.filter(public=True, purpose=Purpose.TASK).count()
    reached = bool(steps) or not verdicts or len(verdicts) < expected
    return Feedback(
        advice=_advice(verdicts, reached), probes=probes, versions=merge_versions(versions)
    ), reached


def _advice(verdicts: Sequence[Verdict], reached: bool) -> list[str]:
    if not reached:
        return [text for text in (verdicts[0].advice, verdicts[0].detail) if text]
    notes = (one.detail if one.outcome is Outcome.INDETERMINATE else one.advice for one in verdicts)
    return list(dict.fromkeys(filter(None, notes)))[:_MOST_ADVICE]
