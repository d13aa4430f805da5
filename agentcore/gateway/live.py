"""A live model at an OpenAI-compatible endpoint."""

import asyncio
import random
import re
from collections.abc import Callable
from dataclasses import replace

import httpx

from agentcore.errors import InfraError
from agentcore.gateway import chat
from agentcore.gateway.conversation import Message, Rejection, Reply, Request, Tool, ToolCall
from agentcore.text import printable, shorten

# Clients give up at 300 s. Past this the attempt is void, so their giving up is never a verdict.
HOLD_SECONDS = 240
TRIES = 8
_PASSING_TROUBLE = (408, 409, 429)

# Known to be valid. If a provider refuses these too, the fault is not in the agent's request.
_PLAIN = Request(
    messages=[Message(role="system", text="Be brief."), Message(role="user", text="Say OK.")],
    tools=[Tool(name="wait", description="Wait.", parameters={"type": "object", "properties": {}})],
)
_WITH_RESULT = replace(
    _PLAIN,
    messages=[
        *_PLAIN.messages,
        Message(
            role="assistant", tool_calls=(ToolCall(id="call00001", name="wait", arguments="{}"),)
        ),
        Message(role="tool", text="Waited.", answers="call00001"),
    ],
)


class _Failure(Exception):
    def __init__(self, message: str, status: int = 0, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after

    @property
    def lasting(self) -> bool:
        return 300 <= self.status < 500 and self.status not in _PASSING_TROUBLE


def open_client() -> httpx.AsyncClient:
    return httpx.AsyncClient(
        follow_redirects=False,
        timeout=httpx.Timeout(None, connect=20),
        limits=httpx.Limits(max_connections=None, max_keepalive_connections=8),
    )


class LiveModel:
    def __init__(
        self, client: httpx.AsyncClient, base_url: str, name: str, key: str, backoff: float = 0.5
    ) -> None:
        self.name = name
        self._client = client
        self._url = httpx.URL(base_url.rstrip("/").removesuffix(chat.PATH) + chat.PATH)
        self._key = key
        self._backoff = backoff
        # OpenAI's reasoning models refuse `max_tokens`, and many other servers know nothing else.
        at_openai = self._url.host.endswith(("api.openai.com", ".azure.com"))
        self._ceiling_field = "max_completion_tokens" if at_openai else "max_tokens"

    async def reply(self, request: Request, on_delay: Callable[[], None]) -> Reply:
        try:
            async with asyncio.timeout(HOLD_SECONDS):
                return await self._reply(request, on_delay)
        except TimeoutError:
            raise InfraError(f"The provider gave no answer in {HOLD_SECONDS} seconds.") from None
        except _Failure as failure:
            raise InfraError(str(failure)) from None

    async def _reply(self, request: Request, on_delay: Callable[[], None]) -> Reply:
        try:
            return await self._persist(request, on_delay)
        except _Failure as failure:
            if failure.status != 500 and not (failure.lasting and failure.status >= 400):
                raise
            first = failure
        control = _PLAIN if first.lasting else _WITH_RESULT
        await self._persist(replace(control, max_tokens=request.max_tokens), lambda: None)
        # The provider may just have come back. The request is at fault only if it still fails.
        try:
            return await self._persist(request, on_delay, tries=3)
        except _Failure as failure:
            if failure.status != first.status:
                raise
        raise Rejection(str(first))

    async def _persist(
        self, request: Request, on_delay: Callable[[], None], tries: int = TRIES
    ) -> Reply:
        for attempt in range(tries - 1):
            try:
                return await self._send(request)
            except _Failure as failure:
                if failure.lasting:
                    raise
                on_delay()
                backoff = self._backoff * 2**attempt * random.uniform(0.5, 1)
                await asyncio.sleep(max(backoff, failure.retry_after))
        return await self._send(request)

    async def _send(self, request: Request) -> Reply:
        try:
            response = await self._client.post(
                self._url,
                json=chat.write_request(request, self.name, self._ceiling_field),
                headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            )
        except httpx.HTTPError as error:
            cause = self._scrubbed(str(error)) or type(error).__name__
            raise _Failure(f"The provider could not be reached: {cause}") from None
        except ValueError:
            raise Rejection("The request holds a value that is not valid JSON.") from None
        if response.status_code != 200:
            wait = response.headers.get("retry-after", "")
            raise _Failure(
                f"The provider answered {response.status_code}: {self._scrubbed(response.text)}",
                response.status_code,
                float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else 0,
            )
        try:
            return chat.read_reply(response.content)
        except ValueError:
            raise _Failure("The provider's answer was not a chat completion.") from None

    def _scrubbed(self, text: str) -> str:
        if self._key:
            # Providers also quote a key with its middle starred out.
            text = re.sub(r"[\w-]+\*{3,}[\w-]*", "[key]", text[:5000].replace(self._key, "[key]"))
        return printable(shorten(text.strip(), 500))
