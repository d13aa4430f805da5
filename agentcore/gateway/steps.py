"""Arranges a transcript for reading: each tool call beside its result."""

import json
from dataclasses import dataclass, field

from agentcore.gateway.conversation import Message, ToolCall
from agentcore.gateway.transcript import Call, Transcript


@dataclass
class ToolUse:
    call: ToolCall
    result: str | None = None

    @property
    def arguments(self) -> list[tuple[str, str]]:
        try:
            given = json.loads(self.call.arguments).items()
        except (ValueError, AttributeError, RecursionError):
            return [("not a JSON object", self.call.arguments)]
        return [
            (key, value if isinstance(value, str) else json.dumps(value)) for key, value in given
        ]


@dataclass
class Step:
    number: int | None  # none for a call that was not answered
    call: Call
    sent: list[Message]  # new to the model, other than the results shown with their calls
    reply: Message | None
    uses: list[ToolUse] = field(default_factory=list)


def steps_of(transcript: Transcript) -> list[Step]:
    steps = []
    waiting: dict[str, ToolUse] = {}
    answered = 0
    for call, new, reply in transcript.exchanges():
        answered += bool(reply)
        step = Step(answered if reply else None, call, [], reply)
        for message in new:
            if message.role == "tool" and (use := waiting.pop(message.answers, None)):
                use.result = message.text
            else:
                step.sent.append(message)
        step.uses = [ToolUse(called) for called in reply.tool_calls] if reply else []
        waiting |= {use.call.id: use for use in step.uses}
        steps.append(step)
    return steps
