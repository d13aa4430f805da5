"""Makes one attempt at a run. The command line and the workers both come through here."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from agentcore import changes
from agentcore.agents import AGENT_FOLDER, Agent
from agentcore.checks import CheckResult, run_checks
from agentcore.errors import InfraError
from agentcore.gateway.conversation import Model
from agentcore.gateway.server import Gateway
from agentcore.gateway.session import Limit, Session
from agentcore.limits import RunLimits
from agentcore.outcomes import Outcome, Verdict
from agentcore.probes import Probe, scenarios
from agentcore.probes.verdicts import judge_probe
from agentcore.references import with_reference
from agentcore.runs.diagnosis import diagnose
from agentcore.runs.environment import Environment
from agentcore.runs.records import RunRecord
from agentcore.runs.verdicts import judge_conduct, judge_run
from agentcore.sandbox import Job, Result, Runner
from agentcore.scripted.model import ScriptedModel
from agentcore.scripted.solution import Solution
from agentcore.tasks import Task
from agentcore.trees import Tree

MOST_ATTEMPTS = 3  # at a run that keeps ending in `infra_error`


@dataclass(frozen=True)
class Harness:
    runner: Runner
    agent: Agent
    limits: RunLimits
    environment: Environment = field(default_factory=Environment)

    async def attempt(self, task: Task, live: Model | None = None) -> RunRecord:
        """With no `live` model, the scripted one answers. A live one serves a single attempt."""
        settings, limits, harbor = self.agent.settings, self.limits, task.facts.harbor
        try:
            task, unsolved = await with_reference(self.runner, task, limits)
        except InfraError as error:
            return RunRecord.void(error)
        solution = Solution(task, unsolved)
        script = ScriptedModel(solution.walk, limits.step_cap, settings.finish_tools)
        own_limits = limits.at_most(harbor.agent_seconds) if harbor else limits
        session = Session(live or script, own_limits, settings.finish_tools, task.facts.goal)
        seen = None
        checks: list[CheckResult] = []
        try:
            result = await self._run(task, session, script, {})
            verdict = judge_conduct(result, session)
            if result.work is not None:
                seen = await asyncio.to_thread(changes.inspect, task, result.work, settings.ignore)
                reply = script.last_words or session.last_text()
                replies = session.transcript.replies
                called = [call.name for said in replies for call in said.tool_calls]
                excuse = solution.lacking_tool(result.work)
                try:
                    checks = await run_checks(self.runner, task, seen.folder, reply, limits, called)
                    if harbor and not (live or verdict or excuse or checks[0].passed):
                        excuse = await self._hopeless(task, solution)
                except InfraError:
                    # A run that has failed already gets no second try for a fault in its check.
                    if not (verdict or (seen.forbidden and not excuse)):
                        raise
                verdict = judge_run(verdict, seen.forbidden, checks, excuse)
        except InfraError as error:
            return RunRecord.void(error, **_said(session))
        assert verdict  # A run with no folder is past the disk limit.
        verdict = self._advised(verdict, result, session, seen.forbidden if seen else [])
        found = {"changes": seen.changes, "own_logs": seen.own_logs} if seen else {}
        return _record(verdict, result, session, checks=checks, **found)

    async def _hopeless(self, task: Task, solution: Solution) -> str:
        """A Harbor reference is made anew by each process, so it may not be the one proved."""
        (check,) = await run_checks(self.runner, task, solution.folder(), "", self.limits)
        said = "The files that solve.sh writes, which the scripted model follows, fail the tests. "
        return "" if check.passed else said + check.summary

    async def probe(self, probe: Probe) -> RunRecord:
        finish_tools = self.agent.settings.finish_tools
        limits = self.limits.model_copy(update={"step_cap": probe.step_cap})
        script = ScriptedModel(probe.script, probe.step_cap, finish_tools)
        session = Session(script, limits, finish_tools, probe.task.facts.goal)
        try:
            result = await self._run(probe.task, session, script, {"/start": scenarios.OUTSIDE})
        except InfraError as error:
            return RunRecord.void(error, **_said(session))
        conduct = judge_conduct(result, session)
        verdict = judge_probe(
            probe,
            conduct and self._advised(conduct, result, session, []),
            replies=len(session.transcript.replies),
            overran=session.limit_hit is Limit.STEPS,
            exit_code=result.exit_code,
            finished=script.finished,
        )
        return _record(verdict, result, session)

    async def _run(
        self, task: Task, session: Session, script: ScriptedModel, beside: Mapping[str, Tree]
    ) -> Result:
        agent, goal = self.agent, task.facts.goal
        by_argument = agent.settings.goal == "argument"
        exit_line = agent.settings.exit_line
        workdir = task.facts.harbor.workdir if task.facts.harbor else None
        if workdir:
            script.work_in(workdir)
        job = Job(
            command=[*agent.command, goal] if by_argument else agent.command,
            work=task.start,
            folders={AGENT_FOLDER: agent.mounted_files, **beside},
            limits=session.limits,
            environment=self.environment.variables_for(
                agent, session.model.name, session.limits.step_cap
            ),
            # A prompt reads one line, so a goal of several would arrive as several goals.
            stdin=b"" if by_argument else f"{' '.join(goal.splitlines())}\n".encode(),
            last_input=f"{exit_line}\n".encode() if exit_line else b"",
            service=Gateway(session),
            keep_work=True,
            # Agents often keep their log beside their source.
            open_folder=AGENT_FOLDER if agent.settings.ignore else None,
            packages=self.environment.packages,
            needs_node=agent.needs_node,
            on_placed=script.work_in,
            rooted_in=workdir,
        )
        result = await self.runner.run(job)
        if session.fault:
            raise session.fault
        return result

    def _advised(
        self, verdict: Verdict, result: Result, session: Session, forbidden: list[str]
    ) -> Verdict:
        if verdict.outcome is Outcome.PASS:
            return verdict
        advice = diagnose(
            self.agent, result, self.environment.packages, session.transcript, forbidden
        )
        return verdict.model_copy(update={"advice": advice})


def _said(session: Session) -> dict[str, Any]:
    meter = session.model.meter
    return {"transcript": session.transcript, **({"spent": meter.spent} if meter else {})}


def _record(verdict: Verdict, result: Result, session: Session, **evidence: Any) -> RunRecord:
    return RunRecord(
        verdict=verdict,
        output=result.output,
        exit_code=result.exit_code,
        seconds=round(result.seconds, 2),
        **_said(session),
        **evidence,
    )
