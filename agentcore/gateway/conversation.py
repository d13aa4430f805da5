"""One model of a conversation, whatever dialect it was spoken in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Protocol

from pydantic import BaseModel, Field

from agentcore.gateway.meter import Meter
from agentcore.text import shorten

Role = Literal["system", "user", "assistant", "tool"]


class ToolCall(BaseModel, frozen=True):
    id: str
    name: str
    arguments: str  # JSON as the model wrote it, which need not be valid


class Message(BaseModel, frozen=True):
    role: Role
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    answers: str = ""  # in a tool result, the id of the call
    is_error: bool = False
    # Reasoning that the provider must get back untouched, under its dialect's name. Only replies
    # have it: what an agent sends back is replaced by our own record.
    opaque: dict[str, Any] = {}


class Tool(BaseModel, frozen=True):
    name: str
    description: str = ""
    parameters: dict[str, Any] = {}
    strict: bool = False


class Tuning(BaseModel, frozen=True):
    """What an agent may ask for and can do without. A dialect passes on those that it has."""

    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    top_p: Annotated[float, Field(ge=0, le=1)] | None = None
    frequency_penalty: Annotated[float, Field(ge=-2, le=2)] | None = None
    presence_penalty: Annotated[float, Field(ge=-2, le=2)] | None = None
    seed: Annotated[int, Field(ge=-(2**63), lt=2**63)] | None = None
    stop: list[str] | None = None
    reasoning_effort: str | None = None
    thinking: Literal["adaptive"] | int | None = None  # a number is a budget of tokens
    tool_choice: Literal["none", "auto", "required"] | None = None
    forced_tool: str | None = None
    parallel_tool_calls: bool | None = None

    def only(self, *names: str) -> dict[str, Any]:
        return self.model_dump(include=set(names), exclude_none=True)


class JsonFormat(BaseModel, frozen=True):
    """The reply must be JSON, and fit `shape` if there is one."""

    shape: dict[str, Any] | None = None
    name: str = "reply"
    strict: bool = False


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    tools: Sequence[Tool] = ()
    max_tokens: int | None = None
    tuning: Tuning = field(default_factory=Tuning)
    json_format: JsonFormat | None = None


@dataclass(frozen=True)
class Reply:
    message: Message
    cut_off: bool = False
    tokens_in: int = 0
    tokens_out: int = 0


class Rejection(Exception):
    """The agent sent something that cannot be answered. It is told why, and should not resend."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


class Model(Protocol):
    """The model of one run."""

    name: str
    meter: Meter | None  # none if it is free

    async def reply(self, request: Request, on_delay: Callable[[], None]) -> Reply:
        """Raises `Rejection` or `InfraError`. Calls `on_delay` if the provider holds things up."""


def check_history(messages: Sequence[Message]) -> None:
    """Refuses what real providers refuse, so that an agent fails alike on every model."""
    waiting: list[str] = []
    for message in (*messages, Message(role="user")):
        if message.role == "tool":
            if message.answers not in waiting:
                raise Rejection(
                    f"The tool result for `{shorten(message.answers, 60)}` does not follow an "
                    "assistant message with that tool call. Keep each reply in the history, and "
                    "answer each call once, under its own id."
                )
            waiting.remove(message.answers)
        elif waiting:
            raise Rejection(
                f"The tool call `{shorten(waiting[0], 60)}` has no result. Follow an assistant "
                "message with one tool message for each of its calls."
            )
        elif len(message.tool_calls) > 128:
            raise Rejection("A message may hold at most 128 tool calls.")
        else:
            waiting = [call.id for call in message.tool_calls]
