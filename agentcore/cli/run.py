import argparse
import asyncio
import itertools
import os
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack
from importlib.metadata import version
from pathlib import Path

from agentcore import scripted
from agentcore.agents import read_agent
from agentcore.cli.options import add_json, positive
from agentcore.cli.runners import add_no_sandbox, busy_jobs, open_runner
from agentcore.errors import InputError
from agentcore.gateway.address import address_problem
from agentcore.gateway.conversation import Model
from agentcore.gateway.dialects import DIALECTS, Chat, Messages
from agentcore.kit import read_assignment
from agentcore.limits import RunLimits, UploadLimits
from agentcore.outcomes import Outcome
from agentcore.probes import PROBES
from agentcore.reports.report import Report
from agentcore.reports.summary import summarise
from agentcore.runs.harness import Harness
from agentcore.runs.local import LocalGrading
from agentcore.runtimes import ensure_runtime, runtime_name
from agentcore.tasks import read_tasks

_LIVE_JOBS = 64


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", type=Path, metavar="AGENT", help="a file, folder or archive")
    parser.add_argument("tasks", type=Path, metavar="TASKS", help="a folder or archive")
    parser.add_argument("--trials", type=positive, metavar="N", help="runs of each task")
    parser.add_argument(
        "--probes", action=argparse.BooleanOptionalAction, help="run the loop probes"
    )
    parser.add_argument("--base-url", metavar="URL", help="a live model's endpoint")
    parser.add_argument("--model", metavar="NAME", help="the model to ask for at that endpoint")
    parser.add_argument(
        "--dialect",
        choices=DIALECTS,
        default=Chat.name,
        help="what it speaks; its key is OPENAI_API_KEY, or for messages ANTHROPIC_API_KEY",
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: thrice-results/N")
    parser.add_argument("--jobs", type=positive, metavar="N", help="runs at a time")
    add_no_sandbox(parser)
    add_json(parser)


def execute(options: argparse.Namespace) -> int:
    if bool(options.base_url) != bool(options.model):
        raise InputError("Give --base-url and --model together, or neither for the scripted model.")
    if options.base_url and (problem := address_problem(options.base_url)):
        raise InputError(problem)
    numbered = (Path("thrice-results", str(number)) for number in itertools.count(1))
    options.out = options.out or next(path for path in numbered if not path.exists())
    report = asyncio.run(_grade(options))
    print(report.model_dump_json(indent=2) if options.json else summarise(report))
    print(f"\nEvery transcript is in {options.out / 'report.html'}", file=sys.stderr)
    return int(Outcome.INFRA_ERROR in report.outcomes and not report.runs)


async def _grade(options: argparse.Namespace) -> Report:
    upload_limits = UploadLimits.from_environment()
    if (options.trials or 0) > upload_limits.max_trials:
        raise InputError(f"--trials is past the limit of {upload_limits.max_trials}.")
    agent = read_agent(options.agent, upload_limits)
    task_set = read_tasks(options.tasks, upload_limits)
    assignment = read_assignment(options.tasks)
    limits = assignment.limits or task_set.plan.applied_to(RunLimits.from_environment())
    for note in agent.notes:
        print(note, file=sys.stderr)
    runs = [
        (task, trial + 1)
        for task in task_set.tasks
        for trial in range(options.trials or task_set.trials_of(task))
    ]
    with_probes = assignment.probes if options.probes is None else options.probes
    probes = list(PROBES.values()) if with_probes else []
    versions = {
        "agent": agent.digest[:16],
        "model": options.model or scripted.NAME,
        "task_set": f"{assignment.task_set} {task_set.digest[:16]}".strip(),
        "runtime": runtime_name() + ", with no sandbox" * options.no_sandbox,
        "thrice": version("thrice"),
    }

    async with AsyncExitStack() as stack:
        runner = stack.enter_context(open_runner(options, options.tasks, options.out))
        at_once = _LIVE_JOBS if options.base_url and not options.no_sandbox else busy_jobs(options)
        harness = Harness(runner, agent, limits, assignment.environment)
        grading = LocalGrading(harness, options.out, versions, options.jobs or at_once)
        ensure_runtime(assignment.environment.packages, agent.needs_node)
        models = await _models(options, limits, stack)
        return await grading.grade(runs, probes, models, _progress(len(runs) + len(probes), stack))


async def _models(
    options: argparse.Namespace, limits: RunLimits, stack: AsyncExitStack
) -> Callable[[], Model | None]:
    if not options.base_url:
        return lambda: None
    from agentcore.gateway.endpoint import Endpoint, open_client
    from agentcore.gateway.live import LiveModel

    variable = "ANTHROPIC_API_KEY" if options.dialect == Messages.name else "OPENAI_API_KEY"
    key = os.environ.get(variable, "").strip()
    endpoint = Endpoint(options.base_url, options.model, key, options.dialect, may_be_private=True)
    client = await stack.enter_async_context(open_client())
    return lambda: LiveModel(client, endpoint, limits.call_tokens)


def _progress(total: int, stack: AsyncExitStack) -> Callable[[], object]:
    if not sys.stderr.isatty():
        return lambda: None
    from tqdm import tqdm

    return stack.enter_context(tqdm(total=total, unit="run", leave=False)).update
