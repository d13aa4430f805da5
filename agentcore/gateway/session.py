"""One run's dealings with its model: limits, resends and whose fault a failure is."""

import asyncio
import hashlib
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum

from agentcore.errors import InfraError
from agentcore.gateway.conversation import Model, Rejection, Reply, Request, check_history
from agentcore.gateway.transcript import Call, Recorder, Transcript
from agentcore.limits import MB, RunLimits

logger = logging.getLogger(__name__)
MOST_REFUSALS = 20
MOST_TRANSCRIPT_BYTES = 16 * MB


class Limit(StrEnum):
    STEPS = "steps"
    TOKENS = "tokens"
    REQUESTS = "requests"


@dataclass
class _Open:
    """A call whose answer the agent has not yet received."""

    answer: "asyncio.Task[Reply]"
    delayed: bool = False


class Session:
    def __init__(self, model: Model, limits: RunLimits) -> None:
        self.model = model
        self.limits = limits
        self.stop = asyncio.Event()
        self.limit_hit: Limit | None = None
        self.fault = ""  # set when the attempt is void through no fault of the agent's
        self._recorder = Recorder()
        self._open: dict[bytes, _Open] = {}
        self._turn = asyncio.Lock()
        self._waiters = self._steps = self._tokens = self._refusals = 0

    @property
    def transcript(self) -> Transcript:
        return self._recorder.transcript

    @property
    def busy(self) -> bool:
        return self._waiters > 0

    async def answer(self, body: bytes, read: Callable[[bytes], Request]) -> tuple[Request, Reply]:
        try:
            request = read(body)
        except Rejection as rejection:
            self.refuse(rejection)
            raise
        key = hashlib.sha256(body).digest()
        if key not in self._open:
            self._open[key] = _Open(asyncio.create_task(self._ask(key, request)))
        call = self._open[key]
        self._waiters += 1
        try:
            # If the client hangs up, this is cancelled and the call stays open for its resend.
            await asyncio.wait([call.answer])
        finally:
            self._waiters -= 1
        if self._open.get(key) is call:
            del self._open[key]
        return request, call.answer.result()

    def refuse(self, rejection: Rejection, call: Call | None = None) -> None:
        self._refusals += 1
        if self._refusals > MOST_REFUSALS:
            self.end_flood()
        elif not call:
            self.transcript.calls.append(call := Call())
        if call:
            call.refusal = str(rejection)

    def end_flood(self) -> None:
        self.limit_hit = self.limit_hit or Limit.REQUESTS
        self.stop.set()

    async def close(self) -> None:
        abandoned = list(self._open.values())
        if any(call.delayed for call in abandoned):
            self.fault = self.fault or "The agent's client gave up while the provider was failing."
        for call in abandoned:
            call.answer.cancel()
        await asyncio.gather(*(call.answer for call in abandoned), return_exceptions=True)

    async def _ask(self, key: bytes, request: Request) -> Reply:
        def on_delay() -> None:
            self._open[key].delayed = True

        # One at a time, so that calls made at once cannot outrun the limits.
        async with self._turn:
            if self.stop.is_set():
                raise Rejection("This run has ended.")
            call = None
            started = time.monotonic()
            try:
                self._check_size()
                call = self._recorder.asked(request)
                self._check_limits()
                check_history(request.messages)
                ceiling = min(
                    request.max_tokens or self.limits.call_tokens, self.limits.call_tokens
                )
                reply = await self.model.reply(replace(request, max_tokens=ceiling), on_delay)
            except Rejection as rejection:
                self.refuse(rejection, call)
                raise
            except Exception as error:
                if not isinstance(error, InfraError):
                    logger.exception("The gateway failed")
                self.fault = str(error) or type(error).__name__
                self.stop.set()
                raise Rejection("The model is unavailable. This attempt does not count.") from None
            self._steps += 1
            self._tokens += reply.tokens_in + reply.tokens_out
            call.reply = self._recorder.add(reply.message)
            call.tokens_in, call.tokens_out = reply.tokens_in, reply.tokens_out
            call.seconds = round(time.monotonic() - started, 3)
            return reply

    def _check_size(self) -> None:
        if self._recorder.size > MOST_TRANSCRIPT_BYTES:
            self.limit_hit = self.limit_hit or Limit.TOKENS
            raise Rejection(f"The conversation is past {MOST_TRANSCRIPT_BYTES // MB} MB.")

    def _check_limits(self) -> None:
        if self._steps >= self.limits.step_cap:
            self.limit_hit = self.limit_hit or Limit.STEPS
            raise Rejection(f"The step cap of {self.limits.step_cap} model calls is used up.")
        if self._tokens >= self.limits.run_tokens:
            self.limit_hit = self.limit_hit or Limit.TOKENS
            raise Rejection(f"The run's limit of {self.limits.run_tokens:,} tokens is used up.")
