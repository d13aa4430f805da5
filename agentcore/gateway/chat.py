"""OpenAI's Chat Completions dialect, as an agent speaks it to us and we to a provider.

A request is rebuilt from the fields named here, so nothing else can travel upstream.
"""

import json
import secrets
import time
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from agentcore.gateway.conversation import Message, Rejection, Reply, Request, Tool, ToolCall
from agentcore.text import shorten

PATH = "/chat/completions"
Json = dict[str, Any]


def _text(content: Any) -> Any:
    if not isinstance(content, list):
        return "" if content is None else content
    texts = [part.get("text") if isinstance(part, dict) else None for part in content]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("only text can be sent; images, audio, files and URLs are refused")
    return "\n".join(map(str, texts))


def _json_text(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, dict) else value or "{}"


class _Called(BaseModel):
    name: str
    arguments: Annotated[str, BeforeValidator(_json_text)] = "{}"


class _Call(BaseModel):
    id: str | None = None
    function: _Called
    extra_content: Json | None = None


class _Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool"] = "assistant"
    content: Annotated[str, BeforeValidator(_text)] = ""
    refusal: str | None = None
    tool_calls: list[_Call] | None = None
    tool_call_id: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    reasoning_details: list[Json] | None = None

    def read(self) -> Message:
        calls = tuple(
            ToolCall(
                id=call.id or f"call_{secrets.token_hex(8)}",
                name=call.function.name,
                arguments=call.function.arguments,
                opaque=call.model_dump(include={"extra_content"}, exclude_none=True),
            )
            for call in self.tool_calls or ()
        )
        reasoning = {"reasoning", "reasoning_content", "reasoning_details"}
        from_model = self.role == "assistant"
        return Message(
            role="system" if self.role == "developer" else self.role,
            text=self.content or self.refusal or "",
            tool_calls=calls if from_model else (),
            answers=self.tool_call_id or "",
            opaque=self.model_dump(include=reasoning, exclude_none=True) if from_model else {},
        )


class _Named(BaseModel):
    name: Annotated[str, Field(min_length=1, max_length=128)]


class _Function(_Named):
    description: str | None = None
    parameters: Json | None = None
    strict: bool | None = None


class _Tool(BaseModel):
    type: Literal["function"]
    function: _Function


class _ForcedTool(BaseModel):
    type: Literal["function"]
    function: _Named


class _Format(BaseModel):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: Json | None = None


class _Options(BaseModel):
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    top_p: Annotated[float, Field(ge=0, le=1)] | None = None
    frequency_penalty: Annotated[float, Field(ge=-2, le=2)] | None = None
    presence_penalty: Annotated[float, Field(ge=-2, le=2)] | None = None
    seed: Annotated[int, Field(ge=-(2**63), lt=2**63)] | None = None
    stop: str | list[str] | None = None
    reasoning_effort: str | None = None
    response_format: _Format | None = None
    tool_choice: Literal["none", "auto", "required"] | _ForcedTool | None = None
    parallel_tool_calls: bool | None = None


class _StreamOptions(BaseModel):
    include_usage: bool | None = None


class _Request(_Options):
    messages: Annotated[list[_Message], Field(min_length=1, max_length=5000, fail_fast=True)]
    tools: Annotated[list[_Tool], Field(max_length=128)] | None = None
    max_tokens: Annotated[int, Field(gt=0)] | None = None
    max_completion_tokens: Annotated[int, Field(gt=0)] | None = None
    stream: bool | None = None
    stream_options: _StreamOptions | None = None
    # Dropping these in silence would change what the agent asked for.
    n: Literal[1] | None = None
    functions: None = None
    web_search_options: None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    choices: Annotated[list[_Choice], Field(min_length=1)]
    usage: _Usage | None = None


def read_request(body: bytes) -> Request:
    try:
        wire = _Request.model_validate_json(body)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        where = shorten(".".join(map(str, first["loc"])), 100) or "body"
        problem = "not supported" if first["type"] == "none_required" else first["msg"]
        raise Rejection(f"`{where}`: {problem.removeprefix('Value error, ')}.") from None
    options = wire.model_dump(include=set(_Options.model_fields), exclude_none=True)
    return Request(
        messages=[message.read() for message in wire.messages],
        tools=[Tool(**tool.function.model_dump(exclude_none=True)) for tool in wire.tools or ()],
        max_tokens=wire.max_completion_tokens or wire.max_tokens,
        options=options,
        stream=bool(wire.stream),
        stream_usage=bool(wire.stream_options and wire.stream_options.include_usage),
    )


def write_request(request: Request, model: str, ceiling_field: str) -> Json:
    body = {
        **request.options,
        "model": model,
        "messages": [_write_message(message) for message in request.messages],
        ceiling_field: request.max_tokens,
    }
    if request.tools:
        body["tools"] = [
            {"type": "function", "function": tool.model_dump(exclude_defaults=True)}
            for tool in request.tools
        ]
    return body


def read_reply(body: bytes) -> Reply:
    """Raises `ValueError` if this is not a completion."""
    wire = _Completion.model_validate_json(body)
    choice, usage = wire.choices[0], wire.usage or _Usage()
    return Reply(
        message=choice.message.read(),
        cut_off=choice.finish_reason == "length",
        tokens_in=usage.prompt_tokens or 0,
        tokens_out=usage.completion_tokens or 0,
    )


def write_reply(reply: Reply, model: str) -> Json:
    choice = {"index": 0, "message": _write_message(reply.message), "logprobs": None}
    return {
        **_envelope("chat.completion", model),
        "choices": [{**choice, "finish_reason": _finish_reason(reply)}],
        "usage": _usage(reply),
    }


def write_stream(reply: Reply, model: str, with_usage: bool) -> Iterator[str]:
    delta = _write_message(reply.message)
    for index, call in enumerate(delta.get("tool_calls", ())):
        call["index"] = index
    chunks: list[Json] = [
        {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": _finish_reason(reply)}]},
    ]
    if with_usage:
        chunks.append({"choices": [], "usage": _usage(reply)})
    envelope = _envelope("chat.completion.chunk", model)
    for chunk in chunks:
        yield f"data: {json.dumps(envelope | chunk)}\n\n"
    yield "data: [DONE]\n\n"


def write_error(message: str) -> Json:
    error = {"message": message, "type": "invalid_request_error", "param": None, "code": None}
    return {"error": error}


def write_models(model: str) -> Json:
    listed = {"id": model, "object": "model", "created": 0, "owned_by": "thrice"}
    return {"object": "list", "data": [listed]}


def _write_message(message: Message) -> Json:
    written: Json = {"role": message.role, "content": message.text, **message.opaque}
    if message.role == "tool":
        written["tool_call_id"] = message.answers
    if message.tool_calls:
        written["content"] = message.text or None
        written["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": call.arguments},
                **call.opaque,
            }
            for call in message.tool_calls
        ]
    return written


def _envelope(kind: str, model: str) -> Json:
    name = f"chatcmpl-{secrets.token_hex(12)}"
    return {"id": name, "object": kind, "created": int(time.time()), "model": model}


def _finish_reason(reply: Reply) -> str:
    return "length" if reply.cut_off else "tool_calls" if reply.message.tool_calls else "stop"


def _usage(reply: Reply) -> Json:
    return {
        "prompt_tokens": reply.tokens_in,
        "completion_tokens": reply.tokens_out,
        "total_tokens": reply.tokens_in + reply.tokens_out,
    }
