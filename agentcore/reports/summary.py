"""A report as plain text for a terminal."""

from collections import defaultdict

from agentcore import scripted
from agentcore.outcomes import Outcome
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
    advice = dict.fromkeys(failure.advice for failure in report.failures if failure.advice)
    lines += [f"\n{one}" for one in list(advice)[:3]]
    lines += _probe_lines(report)
    if report.versions:
        made = (f"{name.replace('_', ' ')} {value}" for name, value in report.versions.items())
        lines += ["", f"Produced by: {'; '.join(made)}."]
    if report.versions.get("model") == scripted.NAME:
        lines.append("The scripted model tests an agent's loop and tools, not its prompt.")
    return printable("\n".join(lines))


def _probe_lines(report: Report) -> list[str]:
    probes = report.probes.values()
    passed = sum(probe.outcome is Outcome.PASS for probe in probes)
    lines = ["", f"Loop probes: {passed} of {len(probes)} passed"] if probes else []
    for probe in probes:
        lines.append(f"  {probe.outcome.mark:12}{probe.title}")
        lines += [f"{'':14}{note}" for note in (probe.detail, probe.advice) if note]
    return lines
