"""What a dialect must do, and the parts that they share."""

import json
import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError

from agentcore.gateway.conversation import Rejection, Reply, Request
from agentcore.text import shorten

Json = dict[str, Any]
MOST_MESSAGES = 5000
_MOST_VALUES = 40_000
_DEEPEST_SCHEMA = 50


@dataclass(frozen=True)
class Asked:
    request: Request
    stream: bool
    wire: Any  # the request as it was sent, for what a reply must echo


class Dialect(ABC):
    """One instance serves one run, and may remember what it told that agent."""

    name: ClassVar[str]
    title: ClassVar[str]
    path: ClassVar[str]

    # As an agent speaks it to us.

    def read(self, body: bytes) -> Asked:
        _check_bulk(body)
        try:
            return self._read(body)
        except ValidationError as error:
            # Of a union's complaints, the deepest is about the form that was meant.
            worst = max(error.errors(include_input=False)[:20], key=lambda item: len(item["loc"]))
            place = (str(part) for part in worst["loc"] if "[" not in str(part))
            where = shorten(".".join(place), 100) or "body"
            problem = "not supported" if worst["type"] == "none_required" else worst["msg"]
            problem = shorten(problem.removeprefix("Value error, "), 300)
            raise Rejection(f"`{where}`: {problem}.") from None

    @abstractmethod
    def _read(self, body: bytes) -> Asked: ...

    @abstractmethod
    def write_reply(self, asked: Asked, reply: Reply, model: str) -> Json: ...

    @abstractmethod
    def write_stream(self, asked: Asked, written: Json) -> Iterable[str]:
        """Replays a written reply as server-sent events, so the two forms cannot disagree."""

    def write_error(self, rejection: Rejection) -> Json:
        error = {"message": str(rejection), "type": "invalid_request_error"}
        return {"error": {**error, "param": None, "code": None}}

    def write_models(self, model: str) -> Json:
        listed = {"id": model, "object": "model", "created": 0, "owned_by": "thrice"}
        return {"object": "list", "data": [listed]}

    # As we speak it to a provider.

    def url(self, base_url: str) -> str:
        return base_url.rstrip("/").removesuffix(self.path) + self.path

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    @abstractmethod
    def write_request(self, request: Request, model: str, host: str) -> Json: ...

    @abstractmethod
    def read_reply(self, body: bytes) -> Reply:
        """Raises `ValueError` if this is not a reply."""


def _check_bulk(body: bytes) -> None:
    """Parsing happens outside the run's limits, and a value costs far more than its few bytes."""
    pieces = body.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"', 4 * _MOST_VALUES)
    outside_strings = b"".join(pieces[::2])
    values = sum(map(outside_strings.count, (b",", b"[", b"{")))
    if values > _MOST_VALUES or len(pieces) > 4 * _MOST_VALUES:
        raise Rejection(f"The request holds more than {_MOST_VALUES:,} values.")


def new_id(prefix: str) -> str:
    return f"{prefix}{secrets.token_hex(12)}"


def named_events(events: Iterable[Json]) -> Iterator[str]:
    return (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _text(content: Any) -> Any:
    if not isinstance(content, list):
        return "" if content is None else content
    texts = [
        part.get("text", part.get("refusal")) if isinstance(part, dict) else None
        for part in content
    ]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("only text can be sent; images, audio, files and URLs are refused")
    return "\n".join(map(str, texts))


def _json_text(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, dict) else value or "{}"


def _self_contained(schema: Any, depth: int = 0) -> Any:
    """Some servers fetch the addresses in a JSON Schema."""
    if depth > _DEEPEST_SCHEMA:
        raise ValueError("the schema is nested too deeply")
    if isinstance(schema, list):
        return [_self_contained(item, depth + 1) for item in schema]
    if not isinstance(schema, dict):
        return schema
    for key in ("$ref", "$dynamicRef", "$recursiveRef"):
        if isinstance(target := schema.get(key), str) and not target.startswith("#"):
            raise ValueError("a schema may refer only to its own parts")
    return {
        key: _self_contained(value, depth + 1)
        for key, value in schema.items()
        if not (key in ("$schema", "$id", "id") and isinstance(value, str))
    }


def _ours(kind: Any) -> Any:
    if kind not in (None, "function"):
        raise ValueError("only function tools are supported, and none may run at the provider")
    return kind


Text = Annotated[str, BeforeValidator(_text)]
Arguments = Annotated[str, BeforeValidator(_json_text)]
Schema = Annotated[Json, AfterValidator(lambda schema: _self_contained(schema))]
ToolName = Annotated[str, Field(min_length=1, max_length=128)]
FunctionType = Annotated[str | None, BeforeValidator(_ours)]
Ceiling = Annotated[int, Field(gt=0)]


def object_schema(parameters: Json) -> Json:
    """Some dialects need a schema even for a tool with no arguments."""
    return {"type": "object", "properties": {}, **parameters}
