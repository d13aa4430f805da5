"""Anthropic's Messages."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, takewhile
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter

from agentcore.gateway.conversation import (
    JsonFormat,
    Message,
    Rejection,
    Reply,
    Request,
    Role,
    Tool,
    ToolCall,
    Tuning,
)
from agentcore.gateway.dialects.base import (
    MOST_MESSAGES,
    Asked,
    Ceiling,
    Dialect,
    Json,
    Schema,
    Text,
    ToolName,
    named_events,
    new_id,
    object_schema,
)
from agentcore.gateway.dialects.client_tools import client_tool
from agentcore.text import shorten

_FEWEST_THINKING_TOKENS = 1024
_EFFORTS = ("low", "medium", "high", "xhigh", "max")
_ERROR_TYPES = {404: "not_found_error"}


class _Said(BaseModel):
    type: Literal["text"]
    text: str


class _Use(BaseModel):
    type: Literal["tool_use"]
    id: str
    name: str
    input: Json


class _Result(BaseModel):
    type: Literal["tool_result"]
    tool_use_id: str
    content: Text = ""
    is_error: bool | None = None


class _Thought(BaseModel):
    type: Literal["thinking", "redacted_thinking"]


def _listed(content: Any) -> Any:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


_Block = Annotated[_Said | _Use | _Result | _Thought, Field(discriminator="type")]
_Blocks = Annotated[list[_Block], Field(max_length=300), BeforeValidator(_listed)]
_BLOCKS: TypeAdapter[list[_Block]] = TypeAdapter(_Blocks)


class _Turn(BaseModel):
    role: Literal["user", "assistant", "system"]
    content: _Blocks


class _Tool(BaseModel):
    type: str | None = None
    name: ToolName
    description: str | None = None
    input_schema: Schema = {}

    def read(self) -> Tool:
        if self.type in (None, "custom"):
            return Tool(
                name=self.name, description=self.description or "", parameters=self.input_schema
            )
        if tool := client_tool(self.type or "", self.name):
            return tool
        raise Rejection(
            f"`{shorten(self.name, 60)}` is not supported. Declare it with an input_schema."
        )


class _Choice(BaseModel):
    type: Literal["auto", "any", "tool", "none"]
    name: str | None = None
    disable_parallel_tool_use: bool | None = None


class _Thinking(BaseModel):
    type: str
    budget_tokens: int | None = None


class _Format(BaseModel):
    shape: Schema = Field(alias="schema")


class _Output(BaseModel):
    effort: str | None = None
    format: _Format | None = None


class _Thread(BaseModel):
    previous_message_id: str | None = None


class _Request(BaseModel):
    messages: Annotated[list[_Turn], Field(max_length=MOST_MESSAGES)]
    thread: _Thread | None = None
    system: Text = ""
    tools: Annotated[list[_Tool], Field(max_length=128)] | None = None
    tool_choice: _Choice | None = None
    max_tokens: Ceiling | None = None
    temperature: float | None = None
    top_p: float | None = None
    stop_sequences: list[str] | None = None
    thinking: _Thinking | None = None
    output_config: _Output | None = None
    stream: bool | None = None
    # These run at the provider, or reach out from it.
    container: None = None
    mcp_servers: None = None


class _Usage(BaseModel):
    input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int | None = None


class _Answer(BaseModel):
    content: list[Json]
    stop_reason: str | None = None
    usage: _Usage | None = None


class Messages(Dialect):
    name = "messages"
    title = "Anthropic Messages"
    path = "/messages"

    def __init__(self) -> None:
        # The SDK's tool runner asks the server to hold the conversation. We do, and no provider.
        self._threads: dict[str, _Request] = {}

    def _read(self, body: bytes) -> Asked:
        wire = _Request.model_validate_json(body)
        if wire.thread and (previous := wire.thread.previous_message_id):
            if previous not in self._threads:
                raise Rejection(f"`{shorten(previous, 80)}` is not an id from this run.")
            earlier = self._threads[previous]
            wire.messages[:0], wire.system, wire.tools = (
                earlier.messages,
                earlier.system,
                earlier.tools,
            )
        if not wire.messages:
            raise Rejection("`messages` is empty.")
        system = [Message(role="system", text=wire.system)] if wire.system else []
        output, thinking = wire.output_config or _Output(), wire.thinking
        tuning: Json = {"stop": wire.stop_sequences, "reasoning_effort": output.effort}
        if thinking:
            tuning["thinking"] = (
                "adaptive" if thinking.type == "adaptive" else thinking.budget_tokens
            )
        if choice := wire.tool_choice:
            tuning["forced_tool"] = choice.name
            tuning["tool_choice"] = {"any": "required", "tool": None}.get(choice.type, choice.type)
            tuning["parallel_tool_calls"] = False if choice.disable_parallel_tool_use else None
        # As at Anthropic, neighbouring turns of one role are one turn.
        turns = groupby(wire.messages, lambda turn: turn.role)
        request = Request(
            messages=system
            + [
                message
                for role, same in turns
                for message in _read_turn(role, [block for turn in same for block in turn.content])
            ],
            tools=[tool.read() for tool in wire.tools or ()],
            max_tokens=wire.max_tokens,
            tuning=Tuning(temperature=wire.temperature, top_p=wire.top_p, **tuning),
            json_format=JsonFormat(shape=output.format.shape) if output.format else None,
        )
        return Asked(request, bool(wire.stream), wire)

    def write_reply(self, asked: Asked, reply: Reply, model: str) -> Json:
        stop = "tool_use" if reply.message.tool_calls else "end_turn"
        name, content = new_id("msg_"), _write_blocks(reply.message)
        if asked.wire.thread:
            said = _Turn.model_validate({"role": "assistant", "content": content})
            history = [*asked.wire.messages, said]
            self._threads[name] = asked.wire.model_copy(update={"messages": history})
        return {
            "id": name,
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": content,
            "stop_reason": "max_tokens" if reply.cut_off else stop,
            "stop_sequence": None,
            "usage": {"input_tokens": reply.tokens_in, "output_tokens": reply.tokens_out},
        }

    def write_stream(self, asked: Asked, written: Json) -> Iterator[str]:
        usage, stop = (
            written["usage"],
            {"stop_reason": written["stop_reason"], "stop_sequence": None},
        )
        begun: Json = {
            **written,
            "content": [],
            "stop_reason": None,
            "usage": {**usage, "output_tokens": 0},
        }
        return named_events(
            [
                {"type": "message_start", "message": begun},
                *(
                    event
                    for at, block in enumerate(written["content"])
                    for event in _replay(at, block)
                ),
                {"type": "message_delta", "delta": stop, "usage": usage},
                {"type": "message_stop"},
            ]
        )

    def write_error(self, rejection: Rejection) -> Json:
        kind = _ERROR_TYPES.get(rejection.status, "invalid_request_error")
        return {"type": "error", "error": {"type": kind, "message": str(rejection)}}

    def write_models(self, model: str) -> Json:
        listed = {"id": model, "type": "model", "display_name": model, "lifecycle": "active"}
        listed["created_at"] = "1970-01-01T00:00:00Z"
        return {"data": [listed], "has_more": False, "first_id": model, "last_id": model}

    def url(self, base_url: str) -> str:
        """Anthropic's own base URL stops short of the version."""
        return f"{base_url.rstrip('/').removesuffix(self.path).removesuffix('/v1')}/v1{self.path}"

    def headers(self, key: str) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01", **({"x-api-key": key} if key else {})}

    def write_request(self, request: Request, model: str, host: str) -> Json:
        system = list(takewhile(lambda message: message.role == "system", request.messages))
        body: Json = {
            "model": model,
            "max_tokens": request.max_tokens,
            "messages": _write_turns(request.messages[len(system) :]),
            **_write_tuning(request),
        }
        if request.json_format and not request.json_format.shape:
            system.append(
                Message(role="system", text="Reply with one JSON object and nothing else.")
            )
        if text := "\n\n".join(message.text for message in system):
            body["system"] = text
        if request.tools:
            body["tools"] = [
                {
                    **tool.model_dump(include={"name", "description"}, exclude_defaults=True),
                    "input_schema": object_schema(tool.parameters),
                }
                for tool in request.tools
            ]
        if request.json_format and (shape := request.json_format.shape):
            body.setdefault("output_config", {})["format"] = {
                "type": "json_schema",
                "schema": shape,
            }
        return body

    def read_reply(self, body: bytes) -> Reply:
        wire = _Answer.model_validate_json(body)
        blocks, usage = _BLOCKS.validate_python(wire.content), wire.usage or _Usage()
        (message,) = _read_turn("assistant", blocks)
        if any(isinstance(block, _Thought) for block in blocks):
            message = message.model_copy(update={"opaque": {self.name: wire.content}})
        return Reply(
            message,
            cut_off=wire.stop_reason in ("max_tokens", "model_context_window_exceeded"),
            tokens_in=sum(usage.model_dump(exclude={"output_tokens"}, exclude_none=True).values()),
            tokens_out=usage.output_tokens or 0,
        )


def _read_turn(role: Role, blocks: Sequence[_Block]) -> Iterator[Message]:
    if role == "assistant":
        calls = (
            ToolCall(id=use.id, name=use.name, arguments=json.dumps(use.input, ensure_ascii=False))
            for use in blocks
            if isinstance(use, _Use)
        )
        text = "\n".join(block.text for block in blocks if isinstance(block, _Said))
        yield Message(role=role, text=text, tool_calls=tuple(calls))
        return
    for block in sorted(blocks, key=lambda block: not isinstance(block, _Result)):
        if isinstance(block, _Result):
            failed = bool(block.is_error)
            yield Message(
                role="tool", text=block.content, answers=block.tool_use_id, is_error=failed
            )
        elif isinstance(block, _Said):
            yield Message(role=role, text=block.text)


def _write_turns(messages: Sequence[Message]) -> list[Json]:
    turns = []
    for from_model, same in groupby(messages, lambda message: message.role == "assistant"):
        blocks = [block for message in same for block in _write_blocks(message)]
        turns.append(
            {"role": "assistant" if from_model else "user", "content": blocks or "(empty)"}
        )
    return turns or [{"role": "user", "content": "(empty)"}]


def _write_blocks(message: Message) -> list[Json]:
    if message.role == "tool":
        result = {"tool_use_id": message.answers, "content": message.text}
        return [{"type": "tool_result", **result, "is_error": message.is_error}]
    said: list[Json] = [{"type": "text", "text": message.text}] if message.text.strip() else []
    return message.opaque.get(Messages.name) or said + [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": _input(call.arguments)}
        for call in message.tool_calls
    ]


def _input(arguments: str) -> Json:
    """This dialect cannot carry arguments that are not an object, so they arrive as a wrong one."""
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(arguments), dict):
            return parsed
    return {"malformed_json": arguments}


def _write_tuning(request: Request) -> Json:
    tuning = request.tuning
    written = tuning.only("top_p")
    if tuning.temperature is not None:
        written["temperature"] = min(tuning.temperature, 1)
    if tuning.stop:
        written["stop_sequences"] = tuning.stop
    if tuning.reasoning_effort in _EFFORTS:
        written["output_config"] = {"effort": tuning.reasoning_effort}
    if tuning.thinking == "adaptive":
        written["thinking"] = {"type": "adaptive"}
    elif (
        budget := min(tuning.thinking or 0, (request.max_tokens or 0) - 1)
    ) >= _FEWEST_THINKING_TOKENS:
        written["thinking"] = {"type": "enabled", "budget_tokens": budget}
    if request.tools and tuning.only("tool_choice", "forced_tool", "parallel_tool_calls"):
        choice: Json = {"type": (tuning.tool_choice or "auto").replace("required", "any")}
        if tuning.forced_tool:
            choice = {"type": "tool", "name": tuning.forced_tool}
        if tuning.parallel_tool_calls is False and choice["type"] != "none":
            choice["disable_parallel_tool_use"] = True
        written["tool_choice"] = choice
    return written


def _replay(index: int, block: Json) -> Iterator[Json]:
    deltas: list[Json] = []
    begun = dict(block)
    if block["type"] == "tool_use":
        begun["input"] = {}
        deltas.append({"type": "input_json_delta", "partial_json": json.dumps(block["input"])})
    for field in ("text", "thinking", "signature"):
        if field in block:
            begun[field] = ""
            deltas.append({"type": f"{field}_delta", field: block[field]})
    yield {"type": "content_block_start", "index": index, "content_block": begun}
    yield from ({"type": "content_block_delta", "index": index, "delta": one} for one in deltas)
    yield {"type": "content_block_stop", "index": index}
