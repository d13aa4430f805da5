"""OpenAI's Responses. Nothing is stored upstream: earlier responses come from the run's record."""

import time
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter

from agentcore.gateway.conversation import (
    JsonFormat,
    Message,
    Rejection,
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
    named_events,
    new_id,
    object_schema,
)
from agentcore.text import shorten

_FEWEST_TOKENS = 16


class _Said(BaseModel):
    type: Literal["message"]
    role: Literal["system", "developer", "user", "assistant"]
    content: Text


class _Call(BaseModel):
    type: Literal["function_call"]
    call_id: str
    name: str
    arguments: Arguments = "{}"


class _Result(BaseModel):
    type: Literal["function_call_output"]
    call_id: str
    output: Text


class _Reasoning(BaseModel):
    type: Literal["reasoning"]


class _Reference(BaseModel):
    type: Literal["item_reference"]
    id: str


def _typed(items: Any) -> Any:
    if isinstance(items, str):
        items = [{"role": "user", "content": items}]
    if not isinstance(items, list):
        return items
    return [
        {**item, "type": item.get("type") or ("message" if "role" in item else "item_reference")}
        if isinstance(item, dict)
        else item
        for item in items
    ]


_Item = Annotated[_Said | _Call | _Result | _Reasoning | _Reference, Field(discriminator="type")]
_Items = Annotated[list[_Item], Field(max_length=MOST_MESSAGES), BeforeValidator(_typed)]
_ITEMS: TypeAdapter[list[_Item]] = TypeAdapter(_Items)


class _Tool(BaseModel):
    type: FunctionType = "function"
    name: ToolName
    description: str | None = None
    parameters: Schema | None = None
    strict: bool | None = None


class _Format(BaseModel):
    type: Literal["text", "json_object", "json_schema"] = "text"
    name: str = "reply"
    shape: Schema | None = Field(None, alias="schema")
    strict: bool | None = None


class _Output(BaseModel):
    format: _Format | None = None


class _Request(BaseModel):
    input: _Items = []
    instructions: str | None = None
    previous_response_id: str | None = None
    tools: Annotated[list[_Tool], Field(max_length=128)] | None = None
    tool_choice: Literal["none", "auto", "required"] | _Tool | None = None
    parallel_tool_calls: bool | None = None
    max_output_tokens: Ceiling | None = None
    temperature: float | None = None
    top_p: float | None = None
    reasoning: Json | None = None
    text: _Output | None = None
    stream: bool | None = None
    # These need something stored at the provider.
    conversation: None = None
    prompt: None = None
    background: Literal[False] | None = None


class _Usage(BaseModel):
    input_tokens: int | None = None
    output_tokens: int | None = None


class _Response(BaseModel):
    output: list[Json]
    status: Literal["completed", "incomplete"] | None = None
    usage: _Usage | None = None


class Responses(Dialect):
    name = "responses"
    title = "OpenAI Responses"
    path = "/responses"

    def __init__(self) -> None:
        self._histories: dict[str, list[_Item]] = {}
        self._items: dict[str, _Item] = {}

    def _read(self, body: bytes) -> Asked:
        wire = _Request.model_validate_json(body)
        wire.input = self._resolved(wire)
        instructions = [Message(role="system", text=wire.instructions)] if wire.instructions else []
        if not (messages := [*instructions, *_read_items(wire.input)]):
            raise Rejection("`input` is empty.")
        choice, wanted = wire.tool_choice, wire.text and wire.text.format
        request = Request(
            messages=messages,
            tools=[Tool(**tool.model_dump(exclude_none=True)) for tool in wire.tools or ()],
            max_tokens=wire.max_output_tokens,
            tuning=Tuning(
                **wire.model_dump(include={"temperature", "top_p", "parallel_tool_calls"}),
                reasoning_effort=(wire.reasoning or {}).get("effort"),
                tool_choice=choice if isinstance(choice, str) else None,
                forced_tool=choice.name if isinstance(choice, _Tool) else None,
            ),
            json_format=JsonFormat(**wanted.model_dump(exclude_none=True))
            if wanted and wanted.type != "text"
            else None,
        )
        return Asked(request, bool(wire.stream), wire)

    def _resolved(self, wire: _Request) -> list[_Item]:
        unused = dict(self._items)
        try:
            earlier = (
                self._histories[wire.previous_response_id] if wire.previous_response_id else []
            )
            new = [unused.pop(it.id) if isinstance(it, _Reference) else it for it in wire.input]
        except KeyError as error:
            raise Rejection(f"`{shorten(error.args[0], 80)}` is not an id from this run.") from None
        return [*earlier, *new]

    def write_reply(self, asked: Asked, reply: Reply, model: str) -> Json:
        wire: _Request = asked.wire
        output = reply.message.opaque.get(self.name) or _as_output(reply.message)
        name, items = new_id("resp_"), _ITEMS.validate_python(output)
        self._histories[name] = [*wire.input, *items]
        self._items |= {raw.get("id", ""): item for raw, item in zip(output, items, strict=True)}
        echoed = wire.model_dump(
            exclude={"input", "stream", "text", "reasoning", "conversation", "prompt"}
        )
        return {
            **echoed,
            "id": name,
            "object": "response",
            "created_at": int(time.time()),
            "model": model,
            "status": "incomplete" if reply.cut_off else "completed",
            "error": None,
            "incomplete_details": {"reason": "max_output_tokens"} if reply.cut_off else None,
            "metadata": {},
            "output": output,
            "tools": echoed["tools"] or [],
            "tool_choice": echoed["tool_choice"] or "auto",
            "parallel_tool_calls": wire.parallel_tool_calls is not False,
            "usage": {
                "input_tokens": reply.tokens_in,
                "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
                "output_tokens": reply.tokens_out,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": reply.tokens_in + reply.tokens_out,
            },
        }

    def write_stream(self, asked: Asked, written: Json) -> Iterator[str]:
        begun: Json = {**written, "status": "in_progress", "output": [], "usage": None}
        events = [
            *((kind, {"response": begun}) for kind in ("created", "in_progress")),
            *(event for at, item in enumerate(written["output"]) for event in _replay(at, item)),
            (written["status"], {"response": written}),
        ]
        return named_events(
            {"type": f"response.{kind}", "sequence_number": number, **fields}
            for number, (kind, fields) in enumerate(events)
        )

    def write_request(self, request: Request, model: str, host: str) -> Json:
        tuning = request.tuning
        body = {
            "model": model,
            "input": [item for message in request.messages for item in _as_input(message)],
            "max_output_tokens": max(request.max_tokens or 0, _FEWEST_TOKENS),
            "store": False,
            "include": ["reasoning.encrypted_content"],
            **tuning.only("temperature", "top_p"),
        }
        if tuning.reasoning_effort:
            body["reasoning"] = {"effort": tuning.reasoning_effort}
        if request.tools:
            body["tools"] = [
                {"type": "function", **dict(tool), "parameters": object_schema(tool.parameters)}
                for tool in request.tools
            ]
            body |= tuning.only("tool_choice", "parallel_tool_calls")
            if tuning.forced_tool:
                body["tool_choice"] = {"type": "function", "name": tuning.forced_tool}
        if wanted := request.json_format:
            shape = {"name": wanted.name, "schema": wanted.shape, "strict": wanted.strict}
            body["text"] = {
                "format": {"type": "json_schema", **shape}
                if wanted.shape
                else {"type": "json_object"}
            }
        return body

    def read_reply(self, body: bytes) -> Reply:
        wire = _Response.model_validate_json(body)
        items, usage = _ITEMS.validate_python(wire.output), wire.usage or _Usage()
        message = next(iter(_read_items(items)), Message(role="assistant"))
        if any(isinstance(item, _Reasoning) for item in items):
            message = message.model_copy(update={"opaque": {self.name: wire.output}})
        cut_off = wire.status == "incomplete"
        return Reply(message, cut_off, usage.input_tokens or 0, usage.output_tokens or 0)


def _read_items(items: Sequence[_Item]) -> list[Message]:
    """The items of one reply are one message."""
    turns: list[tuple[Any, str, list[str], list[ToolCall]]] = []
    for item in items:
        if isinstance(item, _Result):
            turns.append(("tool", item.call_id, [item.output], []))
        elif isinstance(item, _Said) and item.role != "assistant":
            turns.append((item.role.replace("developer", "system"), "", [item.content], []))
        elif isinstance(item, _Said | _Call):
            # Some agents put each call just before its result, which is two turns and as valid.
            if not turns or turns[-1][0] != "assistant":
                turns.append(("assistant", "", [], []))
            _, _, texts, calls = turns[-1]
            if isinstance(item, _Said):
                texts.append(item.content)
            else:
                calls.append(ToolCall(id=item.call_id, name=item.name, arguments=item.arguments))
    return [
        Message(role=role, answers=answers, text="\n".join(texts), tool_calls=tuple(calls))
        for role, answers, texts, calls in turns
    ]


def _as_input(message: Message) -> list[Json]:
    if message.role == "tool":
        return [
            {"type": "function_call_output", "call_id": message.answers, "output": message.text}
        ]
    said = [{"type": "message", "role": message.role, "content": message.text}]
    calls = [
        {
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": call.arguments,
        }
        for call in message.tool_calls
    ]
    return message.opaque.get(Responses.name) or (said if message.text or not calls else []) + calls


def _as_output(message: Message) -> list[Json]:
    items = _as_input(message)
    for item in items:
        item |= {"id": new_id("msg_" if "content" in item else "fc_"), "status": "completed"}
        if "content" in item:
            part = {"type": "output_text", "text": message.text, "annotations": [], "logprobs": []}
            item["content"] = [part]
    return items


def _replay(index: int, item: Json) -> Iterator[tuple[str, Json]]:
    place = {"output_index": index, "item_id": item.get("id", "")}
    blanks: dict[str, Json] = {"message": {"content": []}, "function_call": {"arguments": ""}}
    begun = {**item, **blanks.get(item["type"], {}), "status": "in_progress"}
    yield "output_item.added", {"output_index": index, "item": begun}
    if item["type"] == "function_call":
        arguments = item.get("arguments", "")
        yield "function_call_arguments.delta", {**place, "delta": arguments}
        yield (
            "function_call_arguments.done",
            {**place, "arguments": arguments, "name": item["name"]},
        )
    for at, part in enumerate(item["content"] if item["type"] == "message" else ()):
        here = {**place, "content_index": at}
        is_text = part["type"] == "output_text"
        yield "content_part.added", {**here, "part": {**part, "text": ""} if is_text else part}
        if is_text:
            yield "output_text.delta", {**here, "delta": part["text"], "logprobs": []}
            yield "output_text.done", {**here, "text": part["text"], "logprobs": []}
        yield "content_part.done", {**here, "part": part}
    yield "output_item.done", {"output_index": index, "item": item}
