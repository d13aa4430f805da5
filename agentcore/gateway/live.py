"""A live model: retries a provider's trouble, and works out whose fault a rejection is."""

import asyncio
import random
from collections.abc import Callable
from dataclasses import replace

from agentcore.errors import ProviderError
from agentcore.gateway.conversation import (
    Message,
    Rejection,
    Reply,
    Request,
    Tool,
    ToolCall,
    Tuning,
)
from agentcore.gateway.endpoint import Client, Connection, Endpoint, Failure
from agentcore.gateway.meter import Meter, Spent

# Clients give up at 300 s. Past this the attempt is void, so their giving up is never a verdict.
HOLD_SECONDS = 240
BACKOFF_SECONDS = 0.5
TRIES = 8

# Known to be valid. If a provider refuses these too, the fault is not in the agent's request.
_WAIT = Tool(name="wait", description="Wait.", parameters={"type": "object", "properties": {}})
_OPENING = (
    Message(role="system", text="Be brief."),
    Message(role="user", text="Call the wait tool."),
)
_CALLING = Message(
    role="assistant", tool_calls=(ToolCall(id="call00001", name="wait", arguments="{}"),)
)


def _unheard() -> None:
    pass


class LiveModel:
    meter: Meter | None

    def __init__(self, client: Client, endpoint: Endpoint, ceiling: int) -> None:
        self._ceiling = ceiling
        self.name = endpoint.model
        self._connection = Connection(client, endpoint)
        self.meter = self._connection.meter
        self._untuned = False

    async def reply(self, request: Request, on_delay: Callable[[], None]) -> Reply:
        try:
            async with asyncio.timeout(HOLD_SECONDS):
                return await self._reply(request, on_delay)
        except TimeoutError:
            raise ProviderError(f"The provider gave no answer in {HOLD_SECONDS} seconds.") from None
        except Failure as failure:
            raise ProviderError(str(failure)) from None

    async def test(self) -> tuple[bool, Spent]:
        """Whether the model called the tool that it was asked to, and what the test cost."""
        try:
            async with asyncio.timeout(HOLD_SECONDS):
                return await self._control(_unheard, 2), self._connection.meter.spent
        except (Failure, TimeoutError) as failure:
            raise ProviderError(str(failure) or "The provider gave no answer.") from None

    async def _reply(self, request: Request, on_delay: Callable[[], None]) -> Reply:
        untuned = replace(request, tuning=Tuning())
        try:
            return await self._persist(untuned if self._untuned else request, on_delay, TRIES)
        except Failure as failure:
            if failure.status != 500 and not (failure.lasting and failure.status >= 400):
                raise
            first = failure
        await self._control(on_delay, TRIES)
        # The provider may just have come back. Or the course's model may refuse a setting, such as
        # temperature, that the agent's own model took. The request is at fault if it still fails.
        try:
            reply = await self._persist(untuned, on_delay, TRIES if first.lasting else 3)
        except Failure as failure:
            if failure.status != first.status:
                raise
            raise Rejection(str(failure)) from None
        self._untuned = self._untuned or first.status in (400, 422)
        return reply

    async def _control(self, on_delay: Callable[[], None], tries: int) -> bool:
        """A whole exchange, since a provider may take a first request and no tool result."""
        opening = Request(_OPENING, [_WAIT], self._ceiling)
        said = (await self._persist(opening, on_delay, tries)).message
        turn = said if said.tool_calls else _CALLING
        results = (
            Message(role="tool", text="Waited.", answers=call.id) for call in turn.tool_calls
        )
        await self._persist(replace(opening, messages=[*_OPENING, turn, *results]), on_delay, tries)
        return turn is said

    async def _persist(self, request: Request, on_delay: Callable[[], None], tries: int) -> Reply:
        for attempt in range(tries - 1):
            try:
                return await self._connection.send(request)
            except Failure as failure:
                if failure.lasting:
                    raise
                on_delay()
                backoff = BACKOFF_SECONDS * 2**attempt * random.uniform(0.5, 1)
                await asyncio.sleep(max(backoff, failure.retry_after))
        return await self._connection.send(request)
