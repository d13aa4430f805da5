"""One run's dealings with its model: limits, resends and whose fault a failure is."""

import asyncio
import hashlib
import logging
import time
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum

from agentcore.errors import InfraError
from agentcore.gateway import finishing
from agentcore.gateway.conversation import Model, Rejection, Reply, Request, ToolCall, check_history
from agentcore.gateway.dialects import Asked, Dialect
from agentcore.gateway.meter import estimate_tokens
from agentcore.gateway.transcript import Call, Recorder, Transcript
from agentcore.limits import MB, RunLimits

logger = logging.getLogger(__name__)
MOST_REFUSALS = 20
_SHORTEST_REPLY = 16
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
    record: Call | None = None


class Session:
    def __init__(
        self, model: Model, limits: RunLimits, finish_tools: Collection[str], goal: str
    ) -> None:
        self.model = model
        self._goal = goal
        self._finish_tools = finish_tools
        self.limits = limits
        self.stop = asyncio.Event()
        self.limit_hit: Limit | None = None
        self.fault: InfraError | None = None  # it makes the attempt void
        self._recorder = Recorder()
        self._open: dict[bytes, _Open] = {}
        self._last: tuple[Call, Request] | None = None  # the latest that was answered
        self._turn = asyncio.Lock()
        self._waiters = self._steps = self._refusals = 0

    @property
    def transcript(self) -> Transcript:
        return self._recorder.transcript

    @property
    def busy(self) -> bool:
        return self._waiters > 0

    def last_text(self) -> str:
        said = (
            finishing.closing_text(one, self._finish_tools) for one in self.transcript.replies[::-1]
        )
        return next(filter(None, said), "")

    def unanswered(self) -> list[ToolCall]:
        """Tool calls that needed a result and have had none."""
        prompt = finishing.without_goal(finishing.prompt_of(self.transcript.messages), self._goal)
        command = finishing.finishing_command(prompt)
        return [
            call
            for call in self.transcript.unanswered()
            if not finishing.is_finishing(call, command, self._finish_tools)
        ]

    async def answer(self, body: bytes, dialect: Dialect) -> tuple[Asked, Reply]:
        try:
            asked = dialect.read(body)
        except Rejection as rejection:
            self.refuse(rejection)
            raise
        key = hashlib.sha256(body).digest()
        if key not in self._open:
            self._open[key] = _Open(asyncio.create_task(self._ask(key, asked.request)))
        call = self._open[key]
        self._waiters += 1
        try:
            # If the client hangs up, this is cancelled and the call stays open for its resend.
            await asyncio.wait([call.answer])
        finally:
            self._waiters -= 1
        if self._open.get(key) is call:
            del self._open[key]
        reply = call.answer.result()
        # An agent that has gone on to another answer did not fail for an earlier one's delay.
        for other in self._open.values():
            if other.answer.done() and other.record and other.delayed:
                other.delayed, other.record.abandoned = False, True
        return asked, reply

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

    async def conclude(self) -> None:
        """The agent has gone. If it left during our retries, they show whose fault that was."""
        for call in [call for call in self._open.values() if call.delayed]:
            await asyncio.wait([call.answer])
            if not call.answer.exception():
                self.fault = InfraError("The agent's client gave up while we were retrying.")

    async def close(self) -> None:
        abandoned = list(self._open.values())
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
                call = self._open[key].record = self._recorder.asked(request)
                # From our own record, which has the reasoning that the provider must get back.
                messages = [self.transcript.messages[at] for at in call.sent]
                room = self._room(call, request)
                check_history(messages)
                wanted = min(request.max_tokens or self.limits.call_tokens, self.limits.call_tokens)
                bounded = replace(
                    request, messages=messages, max_tokens=max(min(wanted, room), _SHORTEST_REPLY)
                )
                reply = await self.model.reply(bounded, on_delay)
            except Rejection as rejection:
                self.refuse(rejection, call)
                raise
            except Exception as error:
                if not isinstance(error, InfraError):
                    logger.exception("The gateway failed")
                self.fault = error if isinstance(error, InfraError) else InfraError(repr(error))
                self.stop.set()
                raise Rejection("The model is unavailable. This attempt does not count.") from None
            self._steps += 1
            self._last = call, request
            if reply.cut_off and room < wanted:
                self.limit_hit = self.limit_hit or Limit.TOKENS
            call.reply = self._recorder.add(reply.message)
            call.tokens_in, call.tokens_out = reply.tokens_in, reply.tokens_out
            call.seconds = round(time.monotonic() - started, 3)
            return reply

    def _check_size(self) -> None:
        if self._recorder.size > MOST_TRANSCRIPT_BYTES:
            self.limit_hit = self.limit_hit or Limit.TOKENS
            raise Rejection(f"The conversation is past {MOST_TRANSCRIPT_BYTES // MB} MB.")

    def _room(self, call: Call, request: Request) -> int:
        """The tokens that this call's reply may have, if the call may be made at all."""
        if self._steps >= self.limits.step_cap:
            self.limit_hit = self.limit_hit or Limit.STEPS
            raise Rejection(f"The step cap of {self.limits.step_cap} model calls is used up.")
        if not (meter := self.model.meter):
            return self.limits.call_tokens
        room = meter.room_for_reply(self._tokens_in(call, request), self.limits)
        if room < _SHORTEST_REPLY:
            self.limit_hit = self.limit_hit or Limit.TOKENS
            raise Rejection("The run's budget has no room for this call.")
        return room

    def _tokens_in(self, call: Call, request: Request) -> int:
        """The provider's own count of what it has seen before, and an estimate for the rest."""
        new, tools, known = set(call.sent), request.tools, 0
        if self._last and new.issuperset(self._last[0].sent) and tools == self._last[1].tools:
            last = self._last[0]
            new, tools, known = new - {*last.sent, last.reply}, (), last.tokens_in + last.tokens_out
        extras = (*tools, request.tuning, *filter(None, [request.json_format]))
        parts = (*(self.transcript.messages[at] for at in new), *extras)
        text = "".join(part.model_dump_json(exclude_defaults=True) for part in parts)
        return known + estimate_tokens(text.encode())
