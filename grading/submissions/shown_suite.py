"""What a viewer is shown of a student's suite. It is all the student's own, but for verdicts."""

from dataclasses import dataclass

from agentcore.audit.logs import LogReview
from agentcore.audit.suite import SuiteAudit
from agentcore.outcomes import Outcome
from agentcore.reports.report import Report, build_report, headline
from agentcore.reports.runlog import RunLine
from grading.queue.models import UNSETTLED
from grading.results.findings import findings_of
from grading.results.models import Grading, Purpose
from grading.rubrics.evidence import Evidence


@dataclass(frozen=True)
class Rates:
    report: Report
    timeouts: int

    @property
    def headline(self) -> str:
        return headline(self.report, self.report.trials)

    @property
    def runs_in_time(self) -> int:
        return self.report.runs - self.timeouts


@dataclass(frozen=True)
class ShownSuite:
    tasks: int
    examined: int
    unreadable: dict[str, list[str]]
    audit: SuiteAudit | None
    measured: Rates | None
    claimed: Rates | None
    log: LogReview | None
    log_problem: str
    private_agent: bool


def show_suite(grading: Grading) -> ShownSuite | None:
    contents = grading.contents
    if not (contents.suite or contents.unreadable):
        return None
    evidence = Evidence(False, contents, findings_of(grading), grading.trials)
    return ShownSuite(
        tasks=len(contents.suite) + len(contents.unreadable),
        examined=grading.runs.filter(purpose=Purpose.AUDIT).exclude(state__in=UNSETTLED).count(),
        unreadable=contents.unreadable,
        audit=evidence.audit,
        measured=_rates(evidence.suite_runs) if contents.suite_agent else None,
        claimed=_rates(contents.log.runs) if contents.log else None,
        log=contents.log,
        log_problem=contents.log_problem,
        private_agent=contents.private_agent,
    )


def _rates(lines: list[RunLine]) -> Rates | None:
    timeouts = sum(line.outcome is Outcome.TIMEOUT for line in lines)
    return Rates(build_report(lines), timeouts) if lines else None
