"""What a grading's public runs and probes have to tell the student, besides a rate."""

from collections.abc import Sequence

from pydantic import BaseModel

from agentcore.outcomes import Outcome, Reason, Verdict
from agentcore.reports.report import merge_versions
from grading.results.models import Grading, Purpose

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
    runs = grading.runs.filter(public=True, purpose__in=(Purpose.TASK, Purpose.PROBE))
    verdicts: list[Verdict] = []
    probes, versions, steps = {}, [], 0
    for run in runs.select_related("revision", "result").order_by("pk").iterator(20):
        if not run.result:
            continue
        record = run.result.unpack()
        verdict = (
            record.verdict if record.verdict.reason is run.reason else Verdict(reason=run.reason)
        )
        if run.purpose == Purpose.PROBE:
            probes[run.revision.name] = verdict
            continue
        verdicts.append(verdict)
        versions.append(record.versions(run.revision.goal))
        steps += run.result.steps
    expected = grading.runs.filter(public=True, purpose=Purpose.TASK).count()
    reached = bool(steps) or not verdicts or len(verdicts) < expected
    return Feedback(
        advice=_advice(verdicts, reached), probes=probes, versions=merge_versions(versions)
    ), reached


def _advice(verdicts: Sequence[Verdict], reached: bool) -> list[str]:
    if not reached:
        return [text for text in (verdicts[0].advice, verdicts[0].detail) if text]
    notes = (one.detail if one.reason is Reason.MISSING_TOOL else one.advice for one in verdicts)
    return list(dict.fromkeys(filter(None, notes)))[:_MOST_ADVICE]
