import asyncio
import os
import subprocess
import sys
from pathlib import Path

import pytest

from agentcore.agents import load_agent
from agentcore.gateway.endpoint import open_client
from agentcore.gateway.live import LiveModel
from agentcore.limits import RunLimits
from agentcore.runs.environment import Environment
from agentcore.runs.harness import Harness
from agentcore.sandbox.host import Sandbox
from tests.support.files import WORKING, make_task, task_files, tree, write
from tests.support.provider import Provider


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def provider():
    with Provider() as provider:
        yield provider


@pytest.fixture(autouse=True)
def quick_backoff(monkeypatch):
    monkeypatch.setattr("agentcore.gateway.live.BACKOFF_SECONDS", 0.001)


@pytest.fixture
def harness(sandbox):
    """For an agent's source, or its files, in the real sandbox."""

    def harness(source, environment=None, **limits):
        agent = load_agent(tree(source if isinstance(source, dict) else {"agent.py": source}))
        return Harness(sandbox, agent, RunLimits(**limits), environment or Environment())

    return harness


@pytest.fixture
def attempt(harness):
    async def run(harness, task, live):
        async with open_client() as client:
            model = live and LiveModel(client, live.endpoint, harness.limits.call_tokens)
            return await harness.attempt(task, model)

    def attempt(source, task=None, live=None, **settings):
        return asyncio.run(run(harness(source, **settings), task or make_task(), live))

    return attempt


@pytest.fixture
def thrice(tmp_path):
    write(tmp_path, {"agent.py": WORKING, **task_files("tasks/timeout")})

    def thrice(*arguments, **environment):
        return subprocess.run(
            [Path(sys.executable).with_name("thrice"), *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )

    return thrice
