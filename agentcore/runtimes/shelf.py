"""Hands runtimes to concurrent runs, without holding up the event loop while one is built."""

import asyncio
from concurrent.futures import Future, ThreadPoolExecutor

from agentcore.runtimes.building import Runtime, ensure_runtime
from agentcore.runtimes.packages import Packages


class Shelf:
    def __init__(self) -> None:
        self._builders = ThreadPoolExecutor(2, "runtimes")
        self._runtimes: dict[tuple[Packages, bool], Future[Runtime]] = {}

    async def get(self, packages: Packages, node: bool) -> Runtime:
        building = self._runtimes.get((packages, node))
        if not building or (building.done() and building.exception()):
            building = self._builders.submit(ensure_runtime, packages, node)
            self._runtimes[packages, node] = building
        if building.done():
            return building.result()
        return await asyncio.shield(asyncio.wrap_future(building))
