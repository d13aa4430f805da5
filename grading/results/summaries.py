"""A grading's results with nothing in them that names a task."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

from agentcore.outcomes import Reason
from agentcore.reports.report import Tally, build_report, headline
from agentcore.reports.runlog import RunLine
from agentcore.tasks.task import USUAL_KINDS
from grading.results.models import Run


class Summary(Tally, frozen=True):
    trials: int | None
    by_kind: dict[str, Tally]
    reasons: dict[Reason, int]  # of the runs that did not pass
    sharpened: tuple[int, float] | None = None  # with extra trials: the runs of a task, and pass^k

    @property
    def headline(self) -> str:
        return headline(self, self.trials)

    @property
    def kinds(self) -> list[tuple[str, Tally]]:
        return sorted(self.by_kind.items())

    @property
    def commonest_reasons(self) -> list[tuple[Reason, int]]:
        return Counter(self.reasons).most_common()

    @property
    def undecided(self) -> int:
        return sum(runs for reason, runs in self.reasons.items() if not reason.outcome.decided)

    def naming_only(self, known_kinds: Collection[str]) -> "Summary":
        """A kind that the instructor made up for hidden tasks alone could give one away."""
        named = {k: v for k, v in self.by_kind.items() if k in known_kinds or k in USUAL_KINDS}
        named.pop("other", None)
        if rest := [dict(tally) for kind, tally in self.by_kind.items() if kind not in named]:
            counts = Tally.model_fields.keys() - {"interval"}
            named["other"] = Tally(interval=None, **{n: sum(t[n] for t in rest) for n in counts})
        return self.model_copy(update={"by_kind": named})


def log_lines(runs: Iterable[Run]) -> list[RunLine]:
    return [
        RunLine(
            task=run.revision.name,
            kind=run.revision.kind,
            trial=run.trial,
            outcome=run.reason.outcome,
            reason=run.reason,
        )
        for run in runs
    ]


def summarise(runs: Iterable[Run], k: int) -> Summary:
    """Of the first k trials, since a task that had to pass more would be held to a higher bar."""
    lines = log_lines(runs)
    report, sharpened = build_report([line for line in lines if line.trial <= k]), None
    if (most := max((line.trial for line in lines), default=0)) > k:
        chance = build_report(lines).pass_hat_k.get(k)
        sharpened = None if chance is None else (most, chance)
    reasons = Counter(failure.reason for failure in report.failures)
    return Summary.model_validate(
        dict(report) | {"reasons": dict(reasons.most_common()), "sharpened": sharpened}
    )


def read_summary(stored: Any) -> Summary | None:
    return None if stored is None else Summary.model_validate(stored)
