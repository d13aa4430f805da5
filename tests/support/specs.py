"""Holds what we send to a provider to the types of that provider's own SDK."""

from collections.abc import Iterator
from functools import cache

from anthropic.types import Message, message_create_params
from openai.types.chat import ChatCompletion, completion_create_params
from openai.types.responses import Response, response_create_params
from pydantic import ConfigDict, TypeAdapter

_REQUESTS = {
    "chat": completion_create_params.CompletionCreateParamsNonStreaming,
    "responses": response_create_params.ResponseCreateParamsNonStreaming,
    "messages": message_create_params.MessageCreateParamsNonStreaming,
}
REPLIES = {"chat": ChatCompletion, "responses": Response, "messages": Message}


@cache
def _adapter(dialect):
    config = ConfigDict(extra="forbid", arbitrary_types_allowed=True)
    return TypeAdapter(list[_REQUESTS[dialect]], config=config)


def _exhaust(value):
    """Pydantic checks an `Iterable` only as it is read."""
    if isinstance(value, dict | list | Iterator):
        for item in value.values() if isinstance(value, dict) else value:
            _exhaust(item)


def check_request(dialect, body):
    _exhaust(_adapter(dialect).validate_python([body]))
