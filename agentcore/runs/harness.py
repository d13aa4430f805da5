"""Makes one attempt at a run. The command line and the workers both come through here."""

import asyncio

from agentcore import changes
from agentcore.agents import AGENT_FOLDER, Agent
from agentcore.checks import run_check
from agentcore.errors import InfraError
from agentcore.gateway.conversation import Model
from agentcore.gateway.scripted import ScriptedModel
from agentcore.gateway.server import Gateway
from agentcore.gateway.session import Session
from agentcore.limits import RunLimits
from agentcore.runs.records import RunRecord
from agentcore.runs.verdicts import judge_conduct, judge_folder
from agentcore.sandbox import GATEWAY_PORT, Job, Sandbox
from agentcore.tasks import Task

MOST_ATTEMPTS = 3  # at a run that keeps ending in `infra_error`


async def attempt_run(
    sandbox: Sandbox, agent: Agent, task: Task, limits: RunLimits, live: Model | None = None
) -> RunRecord:
    """With no `live` model, the scripted one answers."""
    finish_tools = agent.settings.finish_tools
    session = Session(live or ScriptedModel(task, limits.step_cap, finish_tools), limits)
    transcript = session.transcript
    try:
        result = await sandbox.run(_job(agent, task, session))
        if session.fault:
            raise InfraError(session.fault)
        verdict = judge_conduct(result, session, finish_tools)
        seen = check = None
        if result.work is not None:
            seen = await asyncio.to_thread(
                changes.inspect, task, result.work, agent.settings.ignore
            )
            try:
                check = await run_check(sandbox, task, seen.folder, transcript.last_text, limits)
            except InfraError:
                # A run that has failed already gets no second try because we could not check it.
                if not verdict:
                    raise
            else:
                verdict = verdict or judge_folder(seen.forbidden, check)
    except InfraError as error:
        return RunRecord.void(error, transcript=transcript)
    assert verdict  # A run with no folder is past the disk limit.
    return RunRecord(
        verdict=verdict,
        transcript=transcript,
        changes=seen.changes if seen else [],
        check=check,
        output=result.output,
        exit_code=result.exit_code,
        seconds=round(result.seconds, 2),
    )


def _job(agent: Agent, task: Task, session: Session) -> Job:
    settings, goal = agent.settings, task.facts.goal
    by_argument = settings.goal == "argument"
    # A prompt reads one line, so a goal of several would arrive as several goals.
    typed = ["" if by_argument else " ".join(goal.splitlines()), settings.exit_line]
    address = f"http://127.0.0.1:{GATEWAY_PORT}"
    return Job(
        command=[*agent.command, goal] if by_argument else agent.command,
        work=task.start,
        read_only={AGENT_FOLDER: agent.files},
        limits=session.limits,
        environment={
            **settings.env,
            "OPENAI_BASE_URL": f"{address}/v1",
            "OPENAI_API_KEY": "placeholder",
            "ANTHROPIC_BASE_URL": address,
            "ANTHROPIC_API_KEY": "placeholder",
            "MODEL": session.model.name,
            "STEP_CAP": str(session.limits.step_cap),
        },
        stdin="".join(f"{line}\n" for line in typed if line).encode(),
        service=Gateway(session),
        keep_work=True,
    )
