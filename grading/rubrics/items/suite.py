"""Items about a student's suite."""

from abc import abstractmethod
from collections import Counter
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from agentcore.audit.logs import LogReview
from agentcore.audit.suite import SuiteAudit
from agentcore.tasks.task import USUAL_KINDS, kind_named
from agentcore.text import count, series, some
from grading.rubrics.evidence import Evidence
from grading.rubrics.items.base import (
    WAITING,
    Item,
    Line,
    Offer,
    Partial,
    clauses,
    named,
    spelled,
    toward,
)

AtLeast = Annotated[int, Field(ge=1, le=1000, title="At least")]


class _OfSuite(Item, frozen=True):
    @property
    def secret(self) -> bool:
        return False

    def misfit(self, offer: Offer) -> str:
        return "" if offer.suite else "the assignment asks for no suite"

    def judge(self, evidence: Evidence) -> Line:
        if not evidence.contents.suite:
            return Line(share=0, evidence="There is no task that loads in this upload.")
        return self._judge(evidence, evidence.audit) if evidence.audit else WAITING

    @abstractmethod
    def _judge(self, evidence: Evidence, audit: SuiteAudit) -> Line: ...


class SoundTasks(_OfSuite, frozen=True):
    label = "Enough sound tasks and runs"
    type: Literal["tasks"] = "tasks"
    at_least: AtLeast = 8
    trials: Annotated[int, Field(ge=1, le=1000, title="Runs of each")] = 3
    partial: Partial = False

    def describe(self) -> str:
        return f"At least {spelled(self.at_least, 'task')}, {spelled(self.trials, 'run')} each"

    def _judge(self, evidence: Evidence, audit: SuiteAudit) -> Line:
        unreadable = evidence.contents.unreadable
        reasons = [
            one.why_not
            for one in sorted(audit.tasks, key=lambda one: bool(one.repeats))
            if not one.counts
        ]
        reasons += [f"`{where}` cannot be read" for where in unreadable]
        reasons += [
            f"`{one.task.id}` has only {count(one.task.trials, 'run')}"
            for one in audit.counted
            if one.task.trials < self.trials
        ]
        enough = [one for one in audit.counted if one.task.trials >= self.trials]
        negatives, room = sum(one.negative for one in enough), self.at_least // 2
        counted = len(enough) - max(negatives - room, 0)
        if negatives > room:
            reasons.append(f"only {room} of the {count(negatives, 'negative task')} can")
        said = f"{counted} of {count(len(audit.tasks) + len(unreadable), 'task')} count"
        if counted < self.at_least and not reasons:
            said += f", and it takes {self.at_least}"
        near = [f"`{one.task.id}` is much like `{one.task.near}`" for one in audit.near_matches]
        return Line(
            share=toward(counted, self.at_least, self.partial),
            evidence=f"{said}: {clauses(reasons)}." if reasons else f"{said}.",
            staff_note=f"Counted, but worth a look: {clauses(near)}." if near else "",
            flagged=bool(near),
        )


class Negatives(_OfSuite, frozen=True):
    label = "Negative cases"
    type: Literal["negatives"] = "negatives"
    at_least: AtLeast = 2
    partial: Partial = True

    def describe(self) -> str:
        return f"At least {spelled(self.at_least, 'negative task')}"

    def _judge(self, evidence: Evidence, audit: SuiteAudit) -> Line:
        own = [one for one in audit.tasks if one.negative]
        counted = sum(one.counts for one in own)
        reasons = clauses([one.why_not for one in own if not one.counts])
        said = f"{counted} of {count(len(own), 'negative task')} count{reasons and ': '}{reasons}."
        return Line(
            share=toward(counted, self.at_least, self.partial),
            evidence=said if own else "No task has `kind: negative`.",
        )


class Kinds(_OfSuite, frozen=True):
    label = "A mix of kinds"
    type: Literal["kinds"] = "kinds"
    kinds: Annotated[
        tuple[Annotated[str, AfterValidator(kind_named)], ...], Field(min_length=1, title="Kinds")
    ] = USUAL_KINDS
    at_least: Annotated[AtLeast, Field(title="At least, of each")] = 1
    partial: Partial = True

    def describe(self) -> str:
        return f"At least {spelled(self.at_least, 'task')} of each kind: {', '.join(self.kinds)}"

    def _judge(self, evidence: Evidence, audit: SuiteAudit) -> Line:
        found = Counter(one.task.kind for one in audit.counted if not one.task.mislabelled)
        said = f"Tasks that count: {series([f'{found[kind]} {kind}' for kind in self.kinds])}."
        if wrong := [one.task.id for one in audit.counted if one.task.mislabelled]:
            said += f" Labelled multi-file, but changing fewer than two files: {named(wrong)}."
        met = sum(found[kind] >= self.at_least for kind in self.kinds)
        return Line(share=toward(met, len(self.kinds), self.partial), evidence=said)


class Flaws(_OfSuite, frozen=True):
    label = "Flawed agents caught"
    type: Literal["flaws"] = "flaws"
    agents: Annotated[Literal["built-in", "the course's own"], Field(title="Which")] = "built-in"
    at_least: Annotated[
        Annotated[int, Field(ge=1, le=100)] | None,
        Field(title="At least", description="Empty means all."),
    ] = None
    partial: Partial = True

    def describe(self) -> str:
        which = "the built-in" if self.agents == "built-in" else "the course's"
        how_many = f"at least {self.at_least} of " if self.at_least else ""
        return f"Catches {how_many}{which} flawed agents"

    @property
    def secret(self) -> bool:
        return self.agents != "built-in"

    def misfit(self, offer: Offer) -> str:
        lacking = self.secret and not offer.flawed_agents
        return super().misfit(offer) or "there is no flawed agent under Materials" * lacking

    def _judge(self, evidence: Evidence, audit: SuiteAudit) -> Line:
        return self._own(evidence, audit) if self.secret else self._built_in(audit)

    def _built_in(self, audit: SuiteAudit) -> Line:
        by_check = sum(bool(result.by_check) for result in audit.flaws)
        said = f"{audit.caught} of {len(audit.flaws)} caught"
        if audit.caught:
            said += f": {by_check} by a check, {audit.caught - by_check} by `allowed_changes` alone"
        missed = [result.flaw.title.lower() for result in audit.flaws if not result.caught]
        if not audit.counted:
            said += ", since only a sound task can catch one"
        elif missed:
            said += f". Not caught: {'; '.join(missed)}"
        return Line(share=self._share(audit.caught, len(audit.flaws)), evidence=f"{said}.")

    def _own(self, evidence: Evidence, audit: SuiteAudit) -> Line:
        agents, catches = evidence.contents.flawed_agents, evidence.findings.flawed
        if not agents or catches.keys() != agents.keys():
            return WAITING
        counted = {one.task.id for one in audit.counted}
        missed = [name for name, tasks in catches.items() if counted.isdisjoint(tasks)]
        return Line(
            share=self._share(len(agents) - len(missed), len(agents)),
            evidence=f"{len(agents) - len(missed)} of {len(agents)} caught.",
            staff_note=f"Not caught: {named(missed, 10)}." if missed else "",
        )

    def _share(self, caught: int, total: int) -> float:
        return toward(caught, min(self.at_least or total, total), self.partial)


class Variations(_OfSuite, frozen=True):
    label = "Accepts harmless variations"
    type: Literal["variations"] = "variations"
    partial: Partial = True

    def _judge(self, evidence: Evidence, audit: SuiteAudit) -> Line:
        tried = [one for one in audit.counted if one.found.variations]
        if not tried:
            said = "No sound task's reference writes source, settings, JSON or text to vary."
            return Line(share=0, evidence=said)
        strict = [f"`{one.task.id}` fails with {one.rejected[0]}" for one in tried if one.rejected]
        accepting = len(tried) - len(strict)
        said = f"{accepting} of {count(len(tried), 'task')} accept them"
        return Line(
            share=toward(accepting, len(tried), self.partial),
            evidence=f"{said}: {clauses(strict, 3)}." if strict else f"{said}.",
        )


class _OfLog(_OfSuite, frozen=True):
    def _judge(self, evidence: Evidence, audit: SuiteAudit) -> Line:
        log = evidence.contents.log
        if not log:
            absent = "There is no run log, such as `runs.jsonl`, in this upload."
            return Line(share=0, evidence=evidence.contents.log_problem or absent)
        if not any(line.outcome.decided for line in log.runs):
            return Line(share=0, evidence="The log has no decided run of this suite's tasks.")
        return self._judge_log(log)

    @abstractmethod
    def _judge_log(self, log: LogReview) -> Line: ...


class Causes(_OfLog, frozen=True):
    label = "Each failure has a cause"
    type: Literal["causes"] = "causes"
    partial: Partial = True

    def _judge_log(self, log: LogReview) -> Line:
        if not log.failures:
            return Line(share=1, evidence="The log has no failure that needs one.")
        caused = log.failures - len(log.uncaused)
        said = f"{caused} of {count(log.failures, 'failure')} in the log have a cause."
        return Line(
            share=toward(caused, log.failures, self.partial),
            evidence=f"{said} These have none: {some(log.uncaused)}." if log.uncaused else said,
        )


class LogConsistent(_OfLog, frozen=True):
    label = "The run log is consistent"
    type: Literal["log"] = "log"

    def _judge_log(self, log: LogReview) -> Line:
        found = [f"{what}: {some(runs)}." for what, runs in log.inconsistencies.items()]
        fine = f"It has each of its {count(len(log.runs), 'trial')} once."
        return Line(share=float(not found), evidence=" ".join(found) or fine)
