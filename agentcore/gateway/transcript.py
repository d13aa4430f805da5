"""What was said in a run. Replies are our own record; the rest is what the agent sent."""

import json
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import suppress

from pydantic import BaseModel

from agentcore.gateway.conversation import Message, Request, Tool, ToolCall


class Call(BaseModel):
    sent: list[int] = []  # positions in the transcript's messages
    reply: int | None = None
    refusal: str = ""  # why the call was not answered
    abandoned: bool = False  # the agent hung up, and never saw the reply
    tokens_in: int = 0
    tokens_out: int = 0
    seconds: float = 0


class Transcript(BaseModel):
    messages: list[Message] = []  # each one once, however often it was sent
    tools: list[Tool] = []
    calls: list[Call] = []

    @property
    def replies(self) -> list[Message]:
        return [self.messages[call.reply] for call in self.calls if call.reply is not None]

    def exchanges(self) -> Iterator[tuple[Call, list[Message], Message | None]]:
        """Each call, with the messages that it was the first to send, and its reply."""
        seen: set[int | None] = set()
        for call in self.calls:
            new = [self.messages[at] for at in call.sent if at not in seen]
            seen.update(call.sent, [call.reply])
            yield call, new, None if call.reply is None else self.messages[call.reply]

    def unanswered(self) -> list[ToolCall]:
        """The tool calls whose results the model was never sent."""
        waiting: list[ToolCall] = []
        latest: set[str] = set()
        for call, new, reply in self.exchanges():
            answered = {self.messages[at].answers for at in call.sent}
            if not any(message.answers for message in new):
                # Some agents send results back as the user's words.
                answered |= latest if any(message.role == "user" for message in new) else set()
            if reply and not call.abandoned:
                waiting = [called for called in waiting if called.id not in answered]
                waiting += reply.tool_calls
                latest = {called.id for called in reply.tool_calls}
        return waiting


class Recorder:
    def __init__(self) -> None:
        self.transcript = Transcript()
        self.size = 0
        self._positions: dict[Hashable, list[int]] = {}
        self._tools: set[str] = set()

    def asked(self, request: Request) -> Call:
        for tool in request.tools:
            if tool.name not in self._tools:
                self._tools.add(tool.name)
                self.transcript.tools.append(tool)
                self.size += len(tool.model_dump_json())
        # The same words twice in one history are two messages.
        times: Counter[Hashable] = Counter()
        call = Call()
        for message in request.messages:
            key = _identity(message)
            known = self._positions.get(key, ())
            call.sent.append(known[times[key]] if times[key] < len(known) else self.add(message))
            times[key] += 1
        self.transcript.calls.append(call)
        return call

    def add(self, message: Message) -> int:
        position = len(self.transcript.messages)
        self.transcript.messages.append(message)
        self._positions.setdefault(_identity(message), []).append(position)
        self.size += len(message.model_dump_json())
        return position


def _identity(message: Message) -> Hashable:
    calls = tuple((call.id, call.name, canonical(call.arguments)) for call in message.tool_calls)
    text = message.text.strip() if message.role == "assistant" else message.text
    return message.role, text, message.answers, message.is_error, calls


def canonical(arguments: str) -> str:
    """Frameworks parse a call's arguments and write them back with other spacing."""
    with suppress(ValueError, RecursionError):
        return json.dumps(json.loads(arguments), sort_keys=True)
    return arguments
