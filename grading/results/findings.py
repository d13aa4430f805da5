"""What a grading's runs came to. It names hidden tasks, so students get only what a rubric says."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from agentcore.audit.examination import Examination
from agentcore.outcomes import Outcome, Reason
from agentcore.reports.report import reduce_trials
from agentcore.reports.runlog import RunLine
from grading.results.contents import Contents
from grading.results.models import Abstract, Grading, Purpose, Run

_CATCHES = (Reason.CHECK_FAILED, Reason.CHECK_HUNG, Reason.FORBIDDEN_CHANGE, Reason.FAILED_BY_STAFF)


class TestGroup(BaseModel, frozen=True):
    passed: int
    total: int
    summary: str


class Findings(BaseModel, frozen=True):
    """What is None, or is missing from a mapping, has yet to be found."""

    public: list[RunLine] | None = None
    probes: dict[str, Outcome] = {}
    examinations: dict[str, Examination] = {}
    suite: list[RunLine] = []

    hidden: list[RunLine] | None = None
    tests: dict[str, TestGroup] = {}
    flawed: dict[str, list[str]] = {}  # by each flawed agent's name, the tasks that fail it

    @property
    def graded(self) -> list[RunLine] | None:
        """The runs that earn points: the hidden ones, or the public ones if none is hidden."""
        return None if self.hidden is None else self.hidden or self.public


def findings_of(grading: Grading) -> Findings:
    if hasattr(grading, "abstract"):
        return Findings.model_validate(grading.abstract.stored_findings)
    return Findings() if grading.public_summary is None else _gather(grading, runs_of(grading))


def runs_of(grading: Grading) -> list[Run]:
    rows = grading.runs.select_related("revision", "result")
    return list(rows.defer("revision__goal", "result__packed_record").order_by("pk"))


def store_findings(grading: Grading, runs: Sequence[Run]) -> None:
    found = _gather(grading, runs)
    tasks = reduce_trials([*(found.public or ()), *(found.hidden or ())])
    fields = {
        "stored_findings": found.model_dump(mode="json", exclude_defaults=True),
        "tallies": {name: [one.passed, one.decided] for name, one in tasks.items()},
    }
    Abstract.objects.update_or_create(grading=grading, defaults=fields)


def _gather(grading: Grading, every: Sequence[Run]) -> Findings:
    runs: dict[str, list[Run]] = defaultdict(list)
    for run in every:
        runs[run.purpose].append(run)
    rows = grading.runs.select_related("revision", "result")
    recorded = [
        (run, run.result.unpack())
        for run in rows.filter(purpose__in=(Purpose.AUDIT, Purpose.TESTS))
        if run.result
    ]
    found = Findings(
        public=_lines(run for run in runs[Purpose.TASK] if run.public),
        probes={run.revision.name: run.reason.outcome for run in runs[Purpose.PROBE]},
        examinations={run.revision.name: it.examination for run, it in recorded if it.examination},
        suite=_lines(runs[Purpose.SUITE], with_usage=not grading.contents.private_agent),
    )
    if grading.hidden_summary is None:
        return found
    hidden = {
        "hidden": _lines(run for run in runs[Purpose.TASK] if not run.public),
        "tests": {
            run.revision.name: _group(run, *record.tests, record.checks[0].summary)
            for run, record in recorded
            if record.tests
        },
        "flawed": _catches(runs[Purpose.FLAWED], grading.contents),
    }
    return found.model_copy(update=hidden)


def _lines(runs: Iterable[Run], with_usage: bool = True) -> list[RunLine]:
    names = ("steps", "tokens_in", "tokens_out") if with_usage else ()
    return [
        RunLine(
            task=run.revision.name,
            task_hash=run.revision.digest[:16],
            kind=run.revision.kind,
            trial=run.trial,
            outcome=run.reason.outcome,
            credit=run.credit,
            **{name: getattr(run.result, name) for name in names if run.result},
        )
        for run in runs
    ]


def _group(run: Run, passed: int, total: int, summary: str) -> TestGroup:
    decided = {Reason.PASSED_BY_STAFF: max(total, 1), Reason.FAILED_BY_STAFF: 0}
    passed = decided.get(run.reason, passed)
    return TestGroup(passed=passed, total=max(total, passed), summary=summary)


def _catches(runs: Sequence[Run], contents: Contents) -> dict[str, list[str]]:
    if not all(run.result_id for run in runs):
        return {}
    reasons: dict[str, dict[str, list[Reason]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        reasons[run.agent_digest][run.revision.name].append(run.reason)
    working = reasons[contents.working_agent]
    return {
        name: [
            task
            for task, ended in reasons[digest].items()
            if all(reason in _CATCHES for reason in ended)
            and all(
                one.outcome is Outcome.PASS or one is Reason.NEEDS_REVIEW for one in working[task]
            )
        ]
        for name, digest in contents.flawed_agents.items()
    }
