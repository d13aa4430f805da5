"""OpenAI's Chat Completions."""

import json
import time
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from agentcore.gateway.conversation import (
    JsonFormat,
    Message,
    Reply,
    Request,
    Tool,
    ToolCall,
    Tuning,
)
from agentcore.gateway.dialects.base import (
    MOST_MESSAGES,
    Arguments,
    Asked,
    Ceiling,
    Dialect,
    FunctionType,
    Json,
    Schema,
    Text,
    ToolName,
    new_id,
)

_TUNING = (
    "temperature",
    "top_p",
    "frequency_penalty",
    "presence_penalty",
    "seed",
    "reasoning_effort",
)


class _Called(BaseModel):
    name: str
    arguments: Arguments = "{}"


class _Call(BaseModel):
    id: str | None = None
    function: _Called
    extra_content: Any = None


class _Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"] = "assistant"
    content: Text = ""
    refusal: str | None = None
    tool_calls: list[_Call] | None = None
    tool_call_id: str | None = None
    function_call: _Called | None = None

    def read(self) -> Message:
        calls = (
            ToolCall(id=call.id or new_id("call_"), **dict(call.function))
            for call in self.tool_calls or ()
        )
        return Message(
            role={"developer": "system", "function": "tool"}.get(self.role, self.role),  # type: ignore[arg-type]
            text=self.content or self.refusal or "",
            tool_calls=tuple(calls) if self.role == "assistant" else (),
            answers=(self.tool_call_id or "") if self.role == "tool" else "",
        )


class _Named(BaseModel):
    name: ToolName


class _Function(_Named):
    description: str | None = None
    parameters: Schema | None = None
    strict: bool | None = None


class _Tool(BaseModel):
    type: FunctionType = None
    function: _Function


class _Shape(BaseModel):
    name: str = "reply"
    shape: Schema | None = Field(None, alias="schema")
    strict: bool | None = None


class _Format(BaseModel):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: _Shape = _Shape.model_validate({})


class _Request(BaseModel, extra="allow"):
    messages: Annotated[list[_Message], Field(min_length=1, max_length=MOST_MESSAGES)]
    tools: Annotated[list[_Tool], Field(max_length=128)] | None = None
    tool_choice: Literal["none", "auto", "required"] | _Tool | None = None
    parallel_tool_calls: bool | None = None
    functions: Annotated[list[_Function], Field(max_length=128)] | None = None
    function_call: Literal["none", "auto"] | _Named | None = None
    max_tokens: Ceiling | None = None
    max_completion_tokens: Ceiling | None = None
    stop: str | list[str] | None = None
    response_format: _Format | None = None
    stream: bool | None = None
    stream_options: Json | None = None
    # Dropping these in silence would change what the agent asked for.
    n: Literal[1] | None = None
    web_search_options: None = None


class _Reasoned(_Message):
    reasoning: Any = None
    reasoning_content: Any = None
    reasoning_details: Any = None


class _Choice(BaseModel):
    message: _Reasoned
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    choices: Annotated[list[_Choice], Field(min_length=1)]
    usage: _Usage | None = None


class Chat(Dialect):
    name = "chat"
    title = "OpenAI Chat Completions"
    path = "/chat/completions"

    def __init__(self) -> None:
        # The older `functions` form has no ids, so we keep those of the calls that we sent in it.
        self._unnamed: list[ToolCall] = []

    def _read(self, body: bytes) -> Asked:
        wire = _Request.model_validate_json(body)
        choice = wire.tool_choice or wire.function_call
        forced = choice.function if isinstance(choice, _Tool) else choice
        tuning = Tuning(
            **{name: value for name, value in (wire.model_extra or {}).items() if name in _TUNING},
            stop=[wire.stop] if isinstance(wire.stop, str) else wire.stop,
            tool_choice=choice if isinstance(choice, str) else None,
            forced_tool=forced.name if isinstance(forced, _Named) else None,
            parallel_tool_calls=False if wire.functions else wire.parallel_tool_calls,
        )
        functions = wire.functions or [tool.function for tool in wire.tools or ()]
        json_format = None
        if wire.response_format and wire.response_format.type != "text":
            json_format = JsonFormat(
                **wire.response_format.json_schema.model_dump(exclude_none=True)
            )
        request = Request(
            messages=list(self._history(wire.messages)),
            tools=[Tool(**function.model_dump(exclude_none=True)) for function in functions],
            max_tokens=wire.max_completion_tokens or wire.max_tokens,
            tuning=tuning,
            json_format=json_format,
        )
        return Asked(request, bool(wire.stream), wire)

    def _history(self, messages: list[_Message]) -> Iterator[Message]:
        unused, latest = list(self._unnamed), ""
        for at, sent in enumerate(messages):
            message = sent.read()
            if called := sent.function_call:
                made = ToolCall(id=f"call_{at}", **dict(called))
                if ours := next((one for one in unused if one.name == called.name), None):
                    unused.remove(ours)
                    made = made.model_copy(update={"id": ours.id})
                message, latest = message.model_copy(update={"tool_calls": (made,)}), made.id
            yield (
                message.model_copy(update={"answers": latest})
                if sent.role == "function"
                else message
            )

    def write_reply(self, asked: Asked, reply: Reply, model: str) -> Json:
        message = _write_message(reply.message)
        finish = "tool_calls" if reply.message.tool_calls else "stop"
        if asked.wire.functions and reply.message.tool_calls:
            self._unnamed.append(reply.message.tool_calls[0])
            message["function_call"] = message.pop("tool_calls")[0]["function"]
            finish = "function_call"
        choice = {"index": 0, "message": message, "logprobs": None}
        return {
            "id": new_id("chatcmpl-"),
            "object": "chat.completion",
            "created": int(time.time()),
            "model": model,
            "choices": [{**choice, "finish_reason": "length" if reply.cut_off else finish}],
            "usage": {
                "prompt_tokens": reply.tokens_in,
                "completion_tokens": reply.tokens_out,
                "total_tokens": reply.tokens_in + reply.tokens_out,
            },
        }

    def write_stream(self, asked: Asked, written: Json) -> Iterator[str]:
        (choice,) = written["choices"]
        for index, call in enumerate(choice["message"].get("tool_calls", ())):
            call["index"] = index
        chunks: list[Json] = [
            {"choices": [{"index": 0, "delta": choice["message"], "finish_reason": None}]},
            {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]},
        ]
        if (asked.wire.stream_options or {}).get("include_usage"):
            chunks.append({"choices": [], "usage": written["usage"]})
        envelope = written | {"object": "chat.completion.chunk", "usage": None}
        yield from (f"data: {json.dumps(envelope | chunk)}\n\n" for chunk in chunks)
        yield "data: [DONE]\n\n"

    def write_request(self, request: Request, model: str, host: str) -> Json:
        tuning = request.tuning
        body = {
            "model": model,
            "messages": [_write_message(message) for message in request.messages],
            **tuning.only(*_TUNING, "stop"),
        }
        # OpenAI's reasoning models refuse `max_tokens`, and many other servers know neither field.
        if host.endswith(("api.openai.com", ".azure.com")):
            body |= {"max_completion_tokens": request.max_tokens, "store": False}
        else:
            body["max_tokens"] = request.max_tokens
        if request.tools:
            functions = (tool.model_dump(exclude_defaults=True) for tool in request.tools)
            body["tools"] = [{"type": "function", "function": function} for function in functions]
            body |= tuning.only("tool_choice", "parallel_tool_calls")
            if tuning.forced_tool:
                body["tool_choice"] = {"type": "function", "function": {"name": tuning.forced_tool}}
        if wanted := request.json_format:
            shape = {"name": wanted.name, "schema": wanted.shape, "strict": wanted.strict}
            body["response_format"] = (
                {"type": "json_schema", "json_schema": shape}
                if wanted.shape
                else {"type": "json_object"}
            )
        return body

    def read_reply(self, body: bytes) -> Reply:
        wire = _Completion.model_validate_json(body)
        choice, usage = wire.choices[0], wire.usage or _Usage()
        if choice.finish_reason == "error":
            raise ValueError("the provider failed while it was answering")
        said = choice.message
        reasoning = _Reasoned.model_fields.keys() - _Message.model_fields.keys()
        kept = said.model_dump(include=reasoning, exclude_none=True)
        if any(extras := [call.extra_content for call in said.tool_calls or ()]):
            kept["extra_content"] = extras
        return Reply(
            message=said.read().model_copy(update={"opaque": {self.name: kept} if kept else {}}),
            cut_off=choice.finish_reason == "length",
            tokens_in=usage.prompt_tokens or 0,
            tokens_out=usage.completion_tokens or 0,
        )


def _write_message(message: Message) -> Json:
    written: Json = {
        "role": message.role,
        "content": message.text,
        **message.opaque.get(Chat.name, {}),
    }
    extras = written.pop("extra_content", [None] * len(message.tool_calls))
    if message.role == "tool":
        written["tool_call_id"] = message.answers
    if message.tool_calls:
        written["content"] = message.text or None
        written["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": call.arguments},
                **({"extra_content": extra} if extra else {}),
            }
            for call, extra in zip(message.tool_calls, extras, strict=True)
        ]
    return written
