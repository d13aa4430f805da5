"""Items about an agent's runs."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from math import prod
from statistics import fmean
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from agentcore import stats
from agentcore.outcomes import Outcome
from agentcore.probes import PROBES
from agentcore.reports.comparison import Gate, compare, on_same_tasks
from agentcore.reports.report import reduce_trials
from agentcore.reports.runlog import RunLine
from agentcore.tasks.task import NEGATIVE, USUAL_KINDS, kind_named
from agentcore.text import count, series
from grading.rubrics.evidence import Evidence
from grading.rubrics.items.base import WAITING, Item, Line, Offer, Partial, named, toward

Percent = Annotated[float, Field(ge=0, le=100)]
_NO_AGENT = Line(share=0, evidence="There is no agent that can be run in this upload.")
_NO_TASKS = "the assignment has no task set"


def _decided(lines: Sequence[RunLine] | None) -> bool:
    return lines is not None and all(line.outcome.decided for line in lines)


class _OfGradedRuns(Item, frozen=True):
    rests_on_runs = True

    def misfit(self, offer: Offer) -> str:
        return "" if offer.graded else _NO_TASKS

    def judge(self, evidence: Evidence) -> Line:
        if not evidence.has_agent:
            return _NO_AGENT
        lines = evidence.findings.graded
        return self._judge(evidence, lines) if lines and _decided(lines) else WAITING

    @abstractmethod
    def _judge(self, evidence: Evidence, lines: list[RunLine]) -> Line: ...


class PassRate(Item, frozen=True):
    rests_on_runs = True
    label = "Pass rate"
    type: Literal["pass_rate"] = "pass_rate"
    tasks: Annotated[
        Literal["hidden", "public", "the student's suite"],
        Field(title="Tasks", description="Hidden means public if none is hidden."),
    ] = "hidden"
    measure: Annotated[
        Literal["per run", "all runs", "any run"], Field(title="A task earns by")
    ] = "per run"
    kind: Annotated[
        str, AfterValidator(kind_named), Field(max_length=100, title="Only tasks of the kind")
    ] = ""
    threshold: Annotated[
        Percent | None, Field(title="Threshold, in %", description="Empty means in proportion.")
    ] = None

    def describe(self) -> str:
        kind = self.kind if self.kind in ("", *USUAL_KINDS) else "one kind of"
        where = {"hidden": "graded", "public": "public"}.get(self.tasks, "your suite's")
        which = " ".join(filter(None, [where, kind]))
        what = {
            "per run": f"runs passed on {which} tasks",
            "all runs": f"{which} tasks passed in every run",
            "any run": f"{which} tasks passed in some run",
        }[self.measure]
        least = "Share of" if self.threshold is None else f"At least {self.threshold:g}% of"
        return f"{least} {what}"

    @property
    def secret(self) -> bool:
        return self.tasks == "hidden"

    def misfit(self, offer: Offer) -> str:
        if self.tasks == "the student's suite":
            return "" if offer.runs_suite else "a suite is run only on a live model"
        kinds = (offer.graded if self.secret else offer.public).values()
        if not kinds:
            return "there are no public tasks" if offer.graded else _NO_TASKS
        return f"no such task is of the kind {self.kind}" * bool(
            self.kind and self.kind not in kinds
        )

    def runs(self, evidence: Evidence) -> list[RunLine] | None:
        if self.tasks == "the student's suite":
            measured = evidence.suite_runs if evidence.contents.suite_agent else []
            return measured if evidence.audit else None
        return evidence.findings.graded if self.secret else evidence.findings.public

    def judge(self, evidence: Evidence) -> Line:
        if self.tasks != "the student's suite" and not evidence.has_agent:
            return _NO_AGENT
        lines = self.runs(evidence)
        if lines is None or not _decided(lines):
            return WAITING
        own = [line for line in lines if self.kind in ("", line.kind)]
        if not own:
            return Line(share=0, evidence="No such task was run.")
        rate = self._rate(lines, None if self.tasks == "the student's suite" else evidence.k)
        tasks = reduce_trials(own).values()
        passed = {
            "per run": f"{sum(one.passed for one in tasks)} of {count(len(own), 'run')} passed",
            "all runs": f"{sum(one.passed_all for one in tasks)} of {count(len(tasks), 'task')} "
            "passed every run",
            "any run": f"{sum(one.passed > 0 for one in tasks)} of {count(len(tasks), 'task')} "
            "passed a run",
        }[self.measure]
        notes = ["partial credit"] * (self.measure == "per run" and any(one.credit for one in own))
        if any(line.kind == NEGATIVE for line in own):
            notes.append("negative tasks in proportion to the others")
        if self.measure != "per run" and self.tasks != "the student's suite":
            extra = any(line.trial > evidence.k for line in own)
            notes += [f"the chance for {count(evidence.k, 'run')} estimated from them all"] * extra
        said = f"{passed}, which comes to {100 * rate:.4g}%"
        return Line(
            # Rounded, so that a rate on the line is not under it by an error of arithmetic.
            share=rate if self.threshold is None else float(round(100 * rate, 9) >= self.threshold),
            evidence=f"{said}, with {series(notes)}." if notes else f"{said}.",
        )

    def _rate(self, lines: Sequence[RunLine], k: int | None) -> float:
        """The mean over tasks. Doing nothing passes a negative one, so those follow the others."""
        by_task = defaultdict(list)
        for line in lines:
            by_task[line.task, line.kind].append(line)
        values = [(kind, self._value(runs, k or len(runs))) for (_, kind), runs in by_task.items()]
        others = fmean([value for kind, value in values if kind != NEGATIVE] or [1])
        return fmean(
            value * others if kind == NEGATIVE else value
            for kind, value in values
            if self.kind in ("", kind)
        )

    def _value(self, runs: Sequence[RunLine], k: int) -> float:
        if self.measure == "per run":
            return fmean(1 if run.outcome is Outcome.PASS else run.credit or 0 for run in runs)
        estimate = stats.pass_hat_k if self.measure == "all runs" else stats.pass_at_k
        passed = sum(run.outcome is Outcome.PASS for run in runs)
        return estimate(passed, len(runs), min(k, len(runs))) or 0


class MustPass(Item, frozen=True):
    rests_on_runs = True
    label = "Must-pass tasks pass every run"
    type: Literal["must_pass"] = "must_pass"
    tasks: Annotated[
        tuple[str, ...],
        Field(title="Task ids", description="Empty means those with must_pass: true."),
    ] = ()
    partial: Partial = False

    def misfit(self, offer: Offer) -> str:
        if unknown := [task for task in self.tasks if task not in offer.public | offer.hidden]:
            return f"there is no task {unknown[0]}"
        return "" if self.tasks or offer.must_pass else "no task has must_pass: true"

    def judge(self, evidence: Evidence) -> Line:
        if not evidence.has_agent:
            return _NO_AGENT
        found, wanted = evidence.findings, set(self.tasks) or evidence.must_pass
        lines = [one for one in (found.public or []) + (found.hidden or []) if one.task in wanted]
        if found.hidden is None or not _decided(lines):
            return WAITING
        chances = {
            task: stats.pass_hat_k(one.passed, one.trials, min(evidence.k, one.trials)) or 0
            for task, one in reduce_trials(lines).items()
        }
        failed = [task for task, chance in chances.items() if chance < 1]
        share = fmean(chances.values()) if self.partial and chances else prod(chances.values())
        return Line(
            share=share,
            evidence=f"{len(chances) - len(failed)} of {len(chances)} passed every run.",
            staff_note=f"Did not: {named(failed)}." if failed else "",
        )


class Usage(_OfGradedRuns, frozen=True):
    label = "Few steps or tokens"
    type: Literal["usage"] = "usage"
    unit: Annotated[Literal["steps", "tokens"], Field(title="Count")] = "steps"
    at_most: Annotated[float, Field(gt=0, le=10**9, title="At most, on average")] = 10

    def describe(self) -> str:
        return f"At most {self.at_most:,.10g} {self.unit} in a passing run, on average"

    def misfit(self, offer: Offer) -> str:
        free = self.unit == "tokens" and not offer.live
        return super().misfit(offer) or "the scripted model uses no tokens" * free

    def _judge(self, evidence: Evidence, lines: list[RunLine]) -> Line:
        # Failing, or declining, is cheap.
        used = [
            (one.steps or 0)
            if self.unit == "steps"
            else (one.tokens_in or 0) + (one.tokens_out or 0)
            for one in lines
            if one.outcome is Outcome.PASS and one.kind != NEGATIVE
        ]
        if not used:
            return Line(share=0, evidence="No run that had work to do passed.")
        within = fmean(used) <= self.at_most
        return Line(
            share=float(within),
            # An agent could spell a hidden task out in its exact counts.
            evidence=f"Its passing runs were {'within' if within else 'over'} the limit.",
            staff_note=f"{fmean(used):,.1f} {self.unit} a run, over {count(len(used), 'run')}.",
        )


class Probes(Item, frozen=True):
    label = "Loop probes pass"
    type: Literal["probes"] = "probes"
    probes: Annotated[
        tuple[str, ...], Field(title="Probes", description=f"Empty means all: {', '.join(PROBES)}.")
    ] = ()
    partial: Partial = True

    @property
    def secret(self) -> bool:
        return False

    def misfit(self, offer: Offer) -> str:
        if unknown := [probe for probe in self.probes if probe not in PROBES]:
            return f"there is no probe {unknown[0]}"
        return "" if offer.probes else "the assignment does not run the probes"

    def judge(self, evidence: Evidence) -> Line:
        if not evidence.has_agent:
            return _NO_AGENT
        found = {one: evidence.findings.probes.get(one) for one in self.probes or PROBES}
        if not all(outcome and outcome.decided for outcome in found.values()):
            return WAITING
        failed = [probe for probe, outcome in found.items() if outcome is not Outcome.PASS]
        said = f"{len(found) - len(failed)} of {count(len(found), 'probe')} passed."
        return Line(
            share=toward(len(found) - len(failed), len(found), self.partial),
            evidence=f"{said} Failed: {named(failed, 9)}." if failed else said,
        )


class Gates(_OfGradedRuns, frozen=True):
    label = "Passes the release gates"
    type: Literal["gates"] = "gates"
    min_rate: Annotated[Percent | None, Field(title="Runs that must pass, in %")] = 70
    max_step_growth: Annotated[
        Annotated[float, Field(ge=0, le=10_000)] | None,
        Field(title="Step growth allowed, in %", description="Against the earlier assignment."),
    ] = None

    def misfit(self, offer: Offer) -> str:
        alone = self.max_step_growth is not None and not offer.has_earlier
        return super().misfit(offer) or "step growth needs an earlier assignment" * alone

    def _judge(self, evidence: Evidence, lines: list[RunLine]) -> Line:
        least, growth = (
            None if limit is None else Fraction(str(limit))
            for limit in (self.min_rate, self.max_step_growth)
        )
        must_pass = sorted(evidence.must_pass & {line.task for line in lines})
        # Extra trials sharpen a rate, but would only make it harder to pass every run.
        published = [line for line in lines if line.trial <= evidence.k]
        alone = compare(published, published, must_pass=must_pass).gates
        alone |= compare(lines, lines, min_rate=least).gates
        gates: dict[str, Gate] = {
            name: alone[name] for name in ("state_rate", "must_pass") if name in alone
        }
        old, new = on_same_tasks(
            [one for one in evidence.baseline or () if one.outcome.decided], lines
        )
        if old:
            paired = compare(old, new, max_step_growth=growth).gates
            gates |= {name: paired[name] for name in ("steps", "not_worse") if name in paired}
        said = [
            f"{word}: {named(names)}."
            for word, passed in (("Failed", False), ("Passed", True))
            if (names := [name for name, gate in gates.items() if gate.passed is passed])
        ]
        said += [] if old else ["There are no earlier runs of these tasks to compare with."]
        return Line(
            share=float(all(gate.passed for gate in gates.values())),
            evidence=" ".join(said),
            staff_note=" ".join(gate.evidence for gate in gates.values()),
        )
