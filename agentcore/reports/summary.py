"""A report as plain text for a terminal."""

from collections import defaultdict

from agentcore.reports.report import Report, headline
from agentcore.text import printable

_MOST_FAILURES = 40


def summarise(report: Report) -> str:
    outcomes = ", ".join(f"{number} {outcome}" for outcome, number in report.outcomes.items())
    lines = [
        f"{headline(report, report.trials)}.",
        f"{report.runs_passed} of {report.runs} decided runs passed ({outcomes}).",
    ]
    if k := max(report.pass_at_k, default=0):
        lines.append(f"pass@{k} {report.pass_at_k[k]:.1%}, pass^{k} {report.pass_hat_k[k]:.1%}.")
    if len(report.by_kind) > 1:
        width = max(map(len, report.by_kind))
        lines += ["", "Tasks passed by kind"]
        lines += [
            f"  {kind:{width}}  {tally.passed_text}" for kind, tally in report.by_kind.items()
        ]

    alike = defaultdict(list)
    for failure in report.failures:
        why = failure.detail or failure.cause or failure.failed_check
        alike[failure.task, failure.outcome, why].append(str(failure.trial))
    if alike:
        lines += ["", "Runs that did not pass"]
    for (task, outcome, why), trials in list(alike.items())[:_MOST_FAILURES]:
        lines.append(f"  {task}, trial{'s' * (len(trials) > 1)} {', '.join(trials)}: {outcome}")
        lines += [f"    {why}"] if why else []
    if len(alike) > _MOST_FAILURES:
        lines.append(f"  and {len(alike) - _MOST_FAILURES} more; --json lists them all")
    if report.versions.get("model") == "scripted":
        lines += ["", "The scripted model tests an agent's loop and tools, not its prompt."]
    return printable("\n".join(lines))
