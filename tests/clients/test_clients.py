"""Agents on real SDKs and frameworks, with nothing in them for Thrice, pass the starter set.

Agents on `openai` for Chat Completions and on `urllib` are among the shipped examples.
"""

import asyncio
from pathlib import Path

import pytest

from agentcore import examples
from agentcore.limits import UploadLimits
from agentcore.outcomes import Reason
from agentcore.runs.environment import Environment
from agentcore.runtimes import Packages
from agentcore.tasks import read_tasks

SAMPLES = Path(__file__).with_name("samples")
PACKAGES = {
    "on_responses.py": [],
    "on_anthropic.py": [],
    "on_npm_openai.ts": [],
    "on_npm_anthropic.ts": [],
    "on_openai_agents.py": ["openai-agents==0.30.0"],
    "on_pydantic_ai.py": ["pydantic-ai==2.85.0"],
    "on_smolagents.py": ["smolagents==1.26.0"],
    "on_mini_swe_agent.py": ["mini-swe-agent==2.4.6"],
}


@pytest.mark.parametrize("name", PACKAGES)
def test_it_passes_the_starter_set(harness, name):
    ending = Path(name).suffix
    tools = {".py": "file_tools.py", ".ts": "fileTools.ts"}[ending]
    files = {f"agent{ending}": (SAMPLES / name).read_text(), tools: (SAMPLES / tools).read_text()}
    grader = harness(files, Environment(packages=Packages(pypi=PACKAGES[name])))

    async def run_all():
        slots = asyncio.Semaphore(4)

        async def run(task):
            async with slots:
                return await grader.attempt(task)

        return await asyncio.gather(
            *map(run, read_tasks(examples.STARTER_TASKS, UploadLimits()).tasks)
        )

    records = asyncio.run(run_all())
    failed = [record for record in records if record.verdict.reason is not Reason.PASSED]
    assert not failed, f"{len(failed)} failed. {failed[0].verdict}\n{failed[0].output[-2000:]}"
    assert len(records) == 20
