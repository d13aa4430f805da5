"""The worker's event loop, with the sandbox and the providers' client. No ORM call runs here."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from contextvars import copy_context
from functools import lru_cache
from typing import Any, TypeVar

from django.conf import settings

from agentcore.agents import Agent, load_agent
from agentcore.gateway.endpoint import Client
from agentcore.sandbox.host import Sandbox
from agentcore.sandbox.watch import DEMAND, Demand
from courses.files import load_tree
from courses.tasksets.models import TaskRevision

T = TypeVar("T")


def _stored_agent(digest: str) -> Agent:
    return load_agent(load_tree(digest))


class Executor:
    def __init__(self) -> None:
        self.sandbox = Sandbox(private=[settings.DATA])
        self.client = Client()
        self.agent = lru_cache(16)(_stored_agent)
        self.task = lru_cache(64)(TaskRevision.load)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="runs", daemon=True)
        self._thread.start()

    def submit(self, job: Coroutine[Any, Any, T], demand: Demand | None = None) -> Future[T]:
        (context := copy_context()).run(DEMAND.set, demand or Demand())
        return context.run(asyncio.run_coroutine_threadsafe, job, self._loop)

    def close(self) -> None:
        self.submit(self._cancel_all()).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self.sandbox.close()

    async def _cancel_all(self) -> None:
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
        await self.client.aclose()
