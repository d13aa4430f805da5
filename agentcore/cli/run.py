import argparse
import asyncio
import itertools
import os
import sys
from contextlib import AsyncExitStack
from pathlib import Path

from agentcore.agents import read_agent
from agentcore.cli.options import add_json, busy_jobs, positive
from agentcore.errors import InputError
from agentcore.gateway.address import address_problem
from agentcore.gateway.conversation import Model
from agentcore.limits import RunLimits, UploadLimits
from agentcore.outcomes import Outcome
from agentcore.reports.report import Report
from agentcore.reports.summary import summarise
from agentcore.runs.local import ResultFolder, grade_locally
from agentcore.sandbox import Sandbox
from agentcore.tasks import read_tasks

_LIVE_JOBS = 64


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", type=Path, metavar="AGENT", help="a file, folder or archive")
    parser.add_argument("tasks", type=Path, metavar="TASKS", help="a folder or archive")
    parser.add_argument("--trials", type=positive, metavar="N", help="runs of each task")
    parser.add_argument(
        "--base-url",
        metavar="URL",
        help="an OpenAI-compatible endpoint; its key is read from OPENAI_API_KEY",
    )
    parser.add_argument("--model", metavar="NAME", help="the model to ask for at that endpoint")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: thrice-results/N")
    parser.add_argument("--jobs", type=positive, metavar="N", help="runs at a time")
    add_json(parser)


def execute(options: argparse.Namespace) -> int:
    if bool(options.base_url) != bool(options.model):
        raise InputError("Give --base-url and --model together, or neither for the scripted model.")
    if options.base_url and (problem := address_problem(options.base_url)):
        raise InputError(problem)
    report = asyncio.run(_grade(options))
    print(report.model_dump_json(indent=2) if options.json else summarise(report))
    return int(Outcome.INFRA_ERROR in report.outcomes and not report.runs)


async def _grade(options: argparse.Namespace) -> Report:
    upload_limits = UploadLimits.from_environment()
    if (options.trials or 0) > upload_limits.max_trials:
        raise InputError(f"--trials is past the limit of {upload_limits.max_trials}.")
    agent = read_agent(options.agent, upload_limits)
    task_set = read_tasks(options.tasks, upload_limits)
    limits = task_set.plan.applied_to(RunLimits.from_environment())
    for note in agent.notes:
        print(note, file=sys.stderr)
    numbered = (Path("thrice-results", str(number)) for number in itertools.count(1))
    results = ResultFolder(options.out or next(path for path in numbered if not path.exists()))

    async with AsyncExitStack() as stack:
        sandbox = stack.enter_context(Sandbox(private=[options.tasks, results.path]))
        live: Model | None = None
        if options.base_url:
            from agentcore.gateway.live import LiveModel, open_client

            client = await stack.enter_async_context(open_client())
            key = os.environ.get("OPENAI_API_KEY", "").strip()
            live = LiveModel(client, options.base_url, options.model, key)
        report = await grade_locally(
            sandbox,
            agent,
            task_set,
            trials=options.trials,
            limits=limits,
            live=live,
            at_once=options.jobs or (_LIVE_JOBS if live else busy_jobs()),
            results=results,
            progress=_show_progress,
        )
    print(f"The run log, transcripts and report are in {results.path}", file=sys.stderr)
    return report


def _show_progress(finished: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"\r{finished} of {total} runs", end="\n" * (finished == total), file=sys.stderr)
