import asyncio

import pytest

from agentcore.agents import load_agent
from agentcore.gateway.live import LiveModel, open_client
from agentcore.limits import RunLimits
from agentcore.runs.harness import attempt_run
from agentcore.sandbox import Sandbox
from tests.support.files import make_task, tree
from tests.support.provider import KEY, Provider


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def provider():
    with Provider() as provider:
        yield provider


@pytest.fixture
def attempt(sandbox):
    """Runs an agent (its source, or its files) once in the real sandbox."""

    async def run(agent, task, live, limits):
        async with open_client() as client:
            model = live and LiveModel(client, live.url, "course-model", KEY, backoff=0.001)
            return await attempt_run(sandbox, agent, task, limits, model)

    def attempt(source, task=None, live=None, **limits):
        agent = load_agent(tree(source if isinstance(source, dict) else {"agent.py": source}))
        return asyncio.run(run(agent, task or make_task(), live, RunLimits(**limits)))

    return attempt
