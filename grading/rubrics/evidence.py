"""All that a rubric may look at. It is plain data, so scoring runs nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from agentcore.audit.suite import SuiteAudit
from agentcore.reports.runlog import RunLine
from grading.results.contents import Contents
from grading.results.findings import Findings


@dataclass(frozen=True)
class Evidence:
    has_agent: bool
    contents: Contents
    findings: Findings
    k: int  # the published number of trials
    must_pass: frozenset[str] = frozenset()  # the tasks that say so themselves
    baseline: list[RunLine] | None = None
    marks: Mapping[str, tuple[float, str]] = field(default_factory=dict)  # share and comment

    @cached_property
    def audit(self) -> SuiteAudit | None:
        found = self.findings.examinations
        examined = all(task.id in found for task in self.contents.suite)
        return SuiteAudit(self.contents.suite, found) if examined else None

    @property
    def suite_runs(self) -> list[RunLine]:
        """Of the tasks that count: measured if the suite was run, and else from the log."""
        log = self.contents.log
        runs = self.findings.suite if self.contents.suite_agent else log.runs if log else []
        counted = {one.task.id for one in self.audit.counted} if self.audit else set()
        return [line for line in runs if line.task in counted]
